//go:build linux

// Package ros2 tests Espalier against a real ROS 2 install, as its users meet it: built by colcon,
// started by ros2 launch, and asked by the ros2 command and by rclpy. Source ROS 2, and run
//
//	go test -v -count 1 -timeout 30m ./test/ros2
package ros2

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// workspaceVariable names a folder to build in and keep, which makes later runs quicker.
const workspaceVariable = "ESPALIER_ROS2_WORKSPACE"

func TestWithROS2(t *testing.T) {
	if os.Getenv("ROS_DISTRO") == "" || os.Getenv("AMENT_PREFIX_PATH") == "" {
		t.Skip("SKIPPED: ROS 2 is not sourced, so nothing was tested against it (source its setup.bash first)")
	}
	env := buildWorkspace(t)
	onCyclone := filepath.Join(t.TempDir(), "espalier")
	output, err := exec.Command("go", "build", "-o", onCyclone, "../../cmd/espalier").CombinedOutput()
	require.NoError(t, err, "%s", output)
	for _, rmw := range []string{"rmw_cyclonedds_cpp", "rmw_fastrtps_cpp"} {
		t.Run(os.Getenv("ROS_DISTRO")+"/"+rmw, func(t *testing.T) {
			t.Parallel()
			if !installed(rmw) {
				t.Skip("SKIPPED: " + rmw + " is not installed")
			}
			cases := []testCase{
				{"TheROS2CommandWorksOnTheNode", theROS2CommandWorksOnTheNode},
				{"DoorLaunchFinishes", doorLaunchFinishes},
				{"CtrlCCancelsAndLeavesNoProcess", ctrlCCancelsAndLeavesNoProcess},
				{"TwoRobotsDoNotDisturbEachOther", twoRobotsDoNotDisturbEachOther},
				{"BackupLaunches", launchesOnSimTime("backup", "1 canceled")},
				{"DeliveryLaunches", launchesOnSimTime("delivery", "notifications: 1; collisions: 0")},
				{"Nav2Launches", launchesOnSimTime("nav2", "collisions: 0")},
				{"PatrolLaunchesOrNamesWhatIsMissing", patrolLaunchesOrNamesWhatIsMissing},
				{"TheHazardLaunchCollides", theHazardLaunchCollides},
				{"AFailedMissionFailsTheLaunch", aFailedMissionFailsTheLaunch},
				{"AnUnseenTypeGetsGoalAndCancel", anUnseenTypeGetsGoalAndCancel},
				{"SendGoalRunsATree", sendGoalRunsATree},
				{"AnRclpyClientNavigates", anRclpyClientNavigates},
				{"TheNavigatorReadsNav2sFileInANamespace", theNavigatorReadsNav2sFileInANamespace},
				{"EndsGoalsAsNav2Does", endsGoalsAsNav2Does("")},
				{"EndsGoalsAsNav2DoesInANamespace", endsGoalsAsNav2Does("robot1")},
				{"TheExamplePackageLaunches", theExamplePackageLaunches},
			}
			cases = append(cases, guardCases("librcl", "espalier")...)
			if rmw == "rmw_cyclonedds_cpp" {
				cases = append(cases, guardCases("cyclone", onCyclone)...)
			}
			for _, c := range cases {
				t.Run(c.name, func(t *testing.T) {
					t.Parallel()
					c.run(newWorld(t, append(slices.Clone(env), "RMW_IMPLEMENTATION="+rmw)))
				})
			}
		})
	}
}

type testCase struct {
	name string
	run  func(*world)
}

func guardCases(transport, binary string) []testCase {
	return []testCase{
		{"ALatchedStopIsFoundFirst/" + transport, aLatchedStopIsFoundFirst(binary)},
		{"AGoThatLeavesCancels/" + transport, aGoThatLeavesCancels(binary)},
		{"ASampleThatWaitedOutAFreezeIsOld/" + transport, aSampleThatWaitedOutAFreezeIsOld(binary)},
		{"OneFalseInABurstCancels/" + transport, oneFalseInABurstCancels(binary)},
	}
}

func installed(pkg string) bool {
	return installedFile("share/ament_index/resource_index/packages/" + pkg)
}

func installedFile(path string) bool {
	return slices.ContainsFunc(filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")), func(prefix string) bool {
		_, err := os.Stat(filepath.Join(prefix, path))
		return err == nil
	})
}

// buildWorkspace builds and tests the package, and gives the environment of a shell that has sourced the workspace.
func buildWorkspace(t *testing.T) []string {
	workspace := os.Getenv(workspaceVariable)
	if workspace == "" {
		workspace = t.TempDir()
	}
	workspace, err := filepath.Abs(workspace)
	require.NoError(t, err)
	repository, err := filepath.Abs("../..")
	require.NoError(t, err)
	run := func(command ...string) string {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir = workspace
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s:\n%s", command, out)
		return string(out)
	}
	writeUnseenPackage(t, filepath.Join(workspace, "unseen"))
	// Espalier is built first, so that it cannot know the other package.
	for _, sources := range [][]string{{repository, filepath.Join(repository, "examples/custom-node")}, {"unseen"}} {
		output := run(append([]string{"colcon", "build", "--base-paths"}, sources...)...)
		t.Log("colcon build:", strings.Join(strings.Fields(output), " "))
	}
	t.Run("ColconTestPasses", func(t *testing.T) {
		cmd := exec.Command("colcon", "test", "--base-paths", repository, "--return-code-on-test-failure", "--event-handlers", "console_direct+")
		cmd.Dir = workspace
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		require.Regexp(t, `[1-9]\d* passed, 0 failed`, string(out))
	})
	return strings.Split(strings.TrimSuffix(run("bash", "-c", "source install/setup.bash && env -0"), "\x00"), "\x00")
}

func writeUnseenPackage(t *testing.T, folder string) {
	for name, text := range map[string]string{
		"action/Polish.action": "string surface\nuint8 passes\n---\nfloat32 shine\n---\nuint32 strokes\n",
		"CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
project(unseen_msgs)
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
rosidl_generate_interfaces(unseen_msgs action/Polish.action)
ament_package()
`,
		"package.xml": `<package format="3">
  <name>unseen_msgs</name><version>0.0.0</version><description>An action that Espalier has never seen.</description>
  <maintainer email="maintainers@espalier.invalid">The Espalier maintainers</maintainer><license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend><buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>action_msgs</depend><member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
`,
	} {
		path := filepath.Join(folder, name)
		if old, err := os.ReadFile(path); err != nil || string(old) != text {
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
			require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		}
	}
}

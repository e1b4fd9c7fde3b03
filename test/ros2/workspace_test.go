//go:build linux

// Package ros2 tests Espalier against a real ROS 2 install, as its users meet it: built by colcon,
// started by ros2 launch, and asked by the ros2 command and by rclpy. Source ROS 2, and run
//
//	go test -v -count 1 -timeout 30m ./test/ros2
package ros2

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// workspaceVariable names a folder to build in and keep, which makes later runs quicker.
const workspaceVariable = "ESPALIER_ROS2_WORKSPACE"

func TestWithROS2(t *testing.T) {
	env, workspace := buildWorkspace(t)
	t.Run("ColconTestPasses", func(t *testing.T) {
		output := run(t, workspace, "colcon", "test", "--base-paths", absolute(t, "../.."), "--return-code-on-test-failure",
			"--event-handlers", "console_direct+")
		require.Regexp(t, `[1-9]\d* passed, 0 failed`, output)
	})
	onCyclone := filepath.Join(t.TempDir(), "espalier")
	run(t, ".", "go", "build", "-o", onCyclone, "../../cmd/espalier")
	for _, rmw := range []string{"rmw_cyclonedds_cpp", "rmw_fastrtps_cpp", "rmw_zenoh_cpp"} {
		t.Run(os.Getenv("ROS_DISTRO")+"/"+rmw, func(t *testing.T) {
			t.Parallel()
			need(t, rmw)
			cases := []testCase{
				{"TheROS2CommandWorksOnTheNode", theROS2CommandWorksOnTheNode},
				{"TheDemoRuns", theDemoRuns},
				{"DoorLaunchFinishes", doorLaunchFinishes},
				{"CtrlCCancelsAndLeavesNoProcess", ctrlCCancelsAndLeavesNoProcess},
				{"TwoRobotsDoNotDisturbEachOther", twoRobotsDoNotDisturbEachOther},
				{"BackupLaunches", launchesOnSimTime("backup", "1 canceled")},
				{"DeliveryLaunches", launchesOnSimTime("delivery", "notifications: 1; collisions: 0")},
				{"Nav2Launches", launchesOnSimTime("nav2", "collisions: 0")},
				{"CreepLaunches", launchesOnSimTime("creep", "collisions: 0")},
				{"PatrolLaunchesOrNamesWhatIsMissing", patrolLaunchesOrNamesWhatIsMissing},
				{"TheHazardLaunchCollides", theHazardLaunchCollides},
				{"AFailedMissionFailsTheLaunch", aFailedMissionFailsTheLaunch},
				{"AnUnseenTypeGetsGoalAndCancel", anUnseenTypeGetsGoalAndCancel},
				{"WideStringsCrossBothWays", wideStringsCrossBothWays},
				{"AnEnclaveSecuresTheNodeAndItsGuardian", anEnclaveSecuresTheNodeAndItsGuardian},
				{"TheManualsServerPrintsALabel", theManualsServerPrintsALabel("espalier")},
				{"SendGoalRunsATree", sendGoalRunsATree},
				{"AnRclpyClientNavigates", anRclpyClientNavigates},
				{"TheNavigatorReadsNav2sFileInANamespace", theNavigatorReadsNav2sFileInANamespace},
				{"EndsGoalsAsNav2Does", endsGoalsAsNav2Does("")},
				{"EndsGoalsAsNav2DoesInANamespace", endsGoalsAsNav2Does("robot1")},
			}
			cases = append(cases, guardCases("librcl", "espalier")...)
			if rmw == "rmw_cyclonedds_cpp" {
				cases = append(cases, guardCases("cyclone", onCyclone)...)
			}
			for _, c := range cases {
				t.Run(c.name, func(t *testing.T) {
					t.Parallel()
					c.run(newWorld(t, env, rmw))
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
		{"AStreamStopsAndItsLockShuts/" + transport, aStreamStopsAndItsLockShuts(binary)},
	}
}

// need skips a test unless these packages are installed.
func need(t *testing.T, packages ...string) {
	for _, name := range packages {
		if !installedFile("share/ament_index/resource_index/packages/" + name) {
			t.Skip("SKIPPED: " + name + " is not installed")
		}
	}
}

func installedFile(path string) bool { return findInstalled(path) != "" }

func findInstalled(path string) string {
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		if _, err := os.Stat(filepath.Join(prefix, path)); err == nil {
			return filepath.Join(prefix, path)
		}
	}
	return ""
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	require.NoError(t, err)
	return path
}

func run(t *testing.T, folder string, command ...string) string {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = folder
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s:\n%s", command, out)
	return string(out)
}

// buildWorkspace builds the packages, and gives the environment of a shell that has sourced the workspace.
// Each further folder is built on top of those before it.
func buildWorkspace(t *testing.T, further ...string) (env []string, workspace string) {
	if os.Getenv("ROS_DISTRO") == "" || os.Getenv("AMENT_PREFIX_PATH") == "" {
		t.Skip("SKIPPED: ROS 2 is not sourced, so nothing was tested against it (source its setup.bash first)")
	}
	workspace = absolute(t, cmp.Or(os.Getenv(workspaceVariable), t.TempDir()))
	source := ""
	// Espalier is built first, so that it cannot know the other packages.
	for _, folder := range append([]string{"../..", "testdata/unseen_msgs"}, further...) {
		run(t, workspace, "bash", "-c", source+`colcon build --base-paths "$0"`, absolute(t, folder))
		source = "source install/setup.bash && "
	}
	variables := run(t, workspace, "bash", "-c", source+"env -0")
	return strings.Split(strings.TrimSuffix(variables, "\x00"), "\x00"), workspace
}

//go:build linux

package ros2

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runNav2Trials puts Nav2's own servers on the simulated base, and gives a line for the end of each goal.
func runNav2Trials(w *world, namespace string, launch ...string) (lines []string, log string) {
	inNamespace := []string{"--ros-args", "-r", "__ns:=/" + namespace, "-r", "/tf:=tf", "-r", "/tf_static:=tf_static"}
	base := []string{"ros2", "run", "espalier", "espalier", "sim", w.write("world.yaml", "{version: 1, serve_navigate_to_pose: false}")}
	base = append(base, inNamespace...)
	for _, server := range []string{
		"compute_path_to_pose", "compute_path_through_poses", "follow_path", "spin", "backup", "drive_on_heading", "wait",
		"is_path_valid", "local_costmap/clear_entirely_local_costmap", "global_costmap/clear_entirely_global_costmap",
	} {
		base = append(base, "-r", server+":=unused/"+server)
	}
	robot := w.start(base...)
	defer robot.ctrlC()
	trials := w.start(append([]string{"python3", w.testdata("nav2_trials.py")}, inNamespace...)...)
	launch = append(launch, "params_file:="+w.testdata("nav2_params.yaml"))
	if namespace != "" {
		launch = append(launch, "namespace:="+namespace)
	}
	nav2 := w.start(append([]string{"ros2", "launch"}, launch...)...)
	defer nav2.ctrlC()
	nav2.await("Managed nodes are active")

	for _, step := range []string{"arrival:", "off the map:", "the controller may die"} {
		trials.await(step)
	}
	started := regexp.MustCompile(`controller_server-\d+\]: process started with pid \[(\d+)`).FindStringSubmatch(nav2.output())
	require.NotNil(w, started)
	controller, err := strconv.Atoi(started[1])
	require.NoError(w, err)
	require.NoError(w, syscall.Kill(controller, syscall.SIGKILL))
	require.Zero(w, trials.exit())
	w.Log(launch, "\n"+trials.output())
	return strings.Split(strings.TrimSpace(trials.output()), "\n"), nav2.output()
}

func endsGoalsAsNav2Does(namespace string) func(*world) {
	return func(w *world) {
		if !installed("nav2_bt_navigator") || !installed("nav2_regulated_pure_pursuit_controller") || os.Getenv("ROS_DISTRO") == "humble" {
			w.Skip("SKIPPED: this needs Nav2, from Jazzy on")
		}
		servers := w.testdata("nav2_servers.launch.py")
		theirs, _ := runNav2Trials(w, namespace, servers)
		ours, log := runNav2Trials(w, namespace, "espalier", "navigation.launch.py", "nav2_launch:="+servers, "freeze_timeout:=1m")
		assert.Contains(w, log, "navigate_to_pose runs /", "Espalier took the navigator's place")
		assert.NotContains(w, log, "has no section")

		require.Len(w, ours, len(theirs))
		last := len(ours) - 1
		assert.Equal(w, theirs[:last], ours[:last])
		assert.Regexp(w, `arrival: succeeded 0\n(?s:.*)blocked: aborted 208 Clear.* Spin.* Wait.* BackUp`, strings.Join(ours, "\n"))
		// Nav2's navigator does not notice this by itself, so the codes differ.
		assert.Contains(w, ours[last], "dead controller: aborted")
	}
}

func theNavigatorReadsNav2sFileInANamespace(w *world) {
	w.write("own.xml", `<root BTCPP_format="4"><BehaviorTree ID="Own"><AlwaysSuccess/></BehaviorTree></root>`)
	file := w.write("nav2.yaml", `
amcl: {ros__parameters: {base_frame_id: &base base_footprint}}
bt_navigator:
  ros__parameters:
    robot_base_frame: *base
    default_nav_to_pose_bt_xml: $(env ROS_HOME)/own.xml
    default_nav_through_poses_bt_xml: $(env ROS_HOME)/own.xml
`)
	launch := w.launch("espalier", "mode:=navigator", "namespace:=robot1", "params_file:="+file)
	launch.await("navigate_to_pose runs " + w.folder + "/own.xml")
}

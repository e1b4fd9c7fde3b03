//go:build linux

package ros2

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// nav2Stack is Nav2's own servers on the simulated base, with a navigator and the client that gives it goals.
type nav2Stack struct {
	robot, client, launch *process
}

func needNav2(t *testing.T) {
	need(t, "nav2_bt_navigator", "nav2_regulated_pure_pursuit_controller")
	if os.Getenv("ROS_DISTRO") == "humble" {
		t.Skip("SKIPPED: this needs Nav2 from Jazzy on")
	}
}

func (w *world) theirNavigator() []string { return []string{w.testdata("nav2_servers.launch.py")} }

func (w *world) ourNavigator() []string {
	return []string{
		"espalier", "navigation.launch.py", "nav2_launch:=" + w.testdata("nav2_servers.launch.py"), "freeze_timeout:=1m",
	}
}

// startNav2 takes what nav2_client.py is to do, and the arguments of ros2 launch.
func (w *world) startNav2(namespace, task string, launch []string) nav2Stack {
	inNamespace := []string{"--ros-args", "-r", "__ns:=/" + namespace, "-r", "/tf:=tf", "-r", "/tf_static:=tf_static"}
	floor := w.write("world.yaml", "{version: 1, serve_navigate_to_pose: false}")
	base := append([]string{"ros2", "run", "espalier", "espalier", "sim", floor}, inNamespace...)
	for _, server := range []string{
		"compute_path_to_pose", "compute_path_through_poses", "follow_path", "spin", "backup", "drive_on_heading", "wait",
		"is_path_valid", "local_costmap/clear_entirely_local_costmap", "global_costmap/clear_entirely_global_costmap",
	} {
		base = append(base, "-r", server+":=unused/"+server)
	}
	launch = append(launch, "params_file:="+w.testdata("nav2_params.yaml"))
	if namespace != "" {
		launch = append(launch, "namespace:="+namespace)
	}
	stack := nav2Stack{
		robot:  w.start(base...),
		client: w.start(append([]string{"python3", w.testdata("nav2_client.py"), task}, inNamespace...)...),
	}
	stack.launch = w.start(append([]string{"ros2", "launch"}, launch...)...)
	ended := regexp.MustCompile("Managed nodes are active|Aborting bringup")
	w.until("the end of the bring-up", func() bool {
		return stack.launch.hasExited() || ended.MatchString(stack.launch.output())
	})
	require.Equal(w, "Managed nodes are active", ended.FindString(stack.launch.output()))
	return stack
}

// pidOf finds a process of a launch.
func (p *process) pidOf(name string) int {
	started := regexp.MustCompile(name + `-\d+\]: process started with pid \[(\d+)`).FindStringSubmatch(p.output())
	require.NotNil(p, started)
	pid, err := strconv.Atoi(started[1])
	require.NoError(p, err)
	return pid
}

// runNav2Trials gives a line for the end of each goal.
func runNav2Trials(w *world, namespace string, launch []string) (lines []string, log string) {
	stack := w.startNav2(namespace, "trials", launch)
	defer stack.robot.ctrlC()
	defer stack.launch.ctrlC()
	for _, step := range []string{"arrival:", "off the map:", "the controller may die"} {
		stack.client.await(step)
	}
	require.NoError(w, syscall.Kill(stack.launch.pidOf("controller_server"), syscall.SIGKILL))
	require.Zero(w, stack.client.exit())
	w.Log(launch, "\n"+stack.client.output())
	return strings.Split(strings.TrimSpace(stack.client.output()), "\n"), stack.launch.output()
}

func endsGoalsAsNav2Does(namespace string) func(*world) {
	return func(w *world) {
		needNav2(w.T)
		theirs, _ := runNav2Trials(w, namespace, w.theirNavigator())
		ours, log := runNav2Trials(w, namespace, w.ourNavigator())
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

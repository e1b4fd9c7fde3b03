//go:build linux

package ros2

import (
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func anUnseenTypeGetsGoalAndCancel(w *world) {
	server := w.start("python3", w.testdata("polish_server.py"))
	w.write("tree.xml", `<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence>
  <Polish passes="1"/>
  <ScriptCondition code="shine == 0.5"/>
  <Parallel success_count="1"><Polish passes="255"/><RetryUntilSuccessful num_attempts="-1">
    <Delay delay_msec="20"><ScriptCondition code="strokes > 3"/></Delay>
  </RetryUntilSuccessful></Parallel>
</Sequence></BehaviorTree></root>`)
	mission := w.write("mission.yaml", `version: 1
tree: tree.xml
blackboard: {strokes: 0}
actions:
  Polish:
    action: polish
    type: unseen_msgs/action/Polish
    goal: {surface: brass, passes: "{passes}"}
    feedback: {strokes: "{strokes}"}
    result: {shine: "{shine}"}
    server_timeout: 1m
    accept_timeout: 1m
`)
	server.await("ready")
	node := w.start("ros2", "run", "espalier", "espalier", "run", mission, "--freeze-timeout=1m")
	assert.Zero(w, node.exit())
	server.await("goal brass 1\nsucceeded\ngoal brass 255\ncanceled\n")
}

func theROS2CommandWorksOnTheNode(w *world) {
	launch := w.launch("door", "mode:=managed", "autostart:=false", "namespace:=r1")
	launch.followHint()
	launch.await("the node is unconfigured")
	const node = "/r1/espalier"
	var info string
	w.until("the node's endpoints", func() bool {
		info = w.ros2("node", "info", node)
		return strings.Contains(info, "change_state")
	})
	for _, want := range []string{"/r1/espalier/status: espalier/msg/MissionStatus", "/rosout", "/diagnostics", "/r1/espalier/pause: std_srvs/srv/Trigger"} {
		assert.Contains(w, info, want)
	}

	assert.Contains(w, w.ros2("param", "list", node), "use_sim_time")
	mission := strings.TrimSpace(strings.TrimPrefix(w.ros2("param", "get", node, "mission"), "String value is:"))
	assert.Contains(w, w.ros2("param", "set", node, "mission", "missing.yaml"), "successful")
	assert.Contains(w, w.ros2("lifecycle", "set", node, "configure"), "Transitioning failed")
	assert.Regexp(w, `(?s)state: 6.*missing.yaml: cannot read`, w.echo(node+"/status", "espalier/msg/MissionStatus", "--qos-durability", "transient_local"))

	// A line on /rosout lives for only 10 s, so this listens before the mission starts.
	rosout := w.start("ros2", "topic", "echo", "/rosout", "rcl_interfaces/msg/Log", "--once", "--no-daemon",
		"--qos-reliability", "reliable", "--qos-durability", "transient_local", "--filter", "m.name == 'r1.espalier'")
	assert.Contains(w, w.ros2("param", "set", node, "mission", mission), "successful")
	assert.Contains(w, w.ros2("param", "set", node, "run_on_activate", "true"), "successful")
	assert.Contains(w, w.ros2("lifecycle", "set", node, "configure"), "Transitioning successful")
	assert.Contains(w, w.ros2("lifecycle", "set", node, "activate"), "Transitioning successful")
	assert.Contains(w, w.ros2("lifecycle", "get", node), "active [3]")
	launch.await("mission ended: SUCCESS")
	assert.Contains(w, w.echo("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray"), "message: SUCCESS")
	assert.Zero(w, rosout.exit())
	assert.Contains(w, rosout.output(), "level: ")
	assert.Contains(w, w.ros2("lifecycle", "set", node, "shutdown"), "Transitioning successful")
	assert.Zero(w, launch.ctrlC())
}

func (w *world) echo(topic, typeName string, options ...string) string {
	w.Helper()
	return w.ros2(append([]string{"topic", "echo", topic, typeName, "--once", "--full-length", "--qos-reliability", "reliable"}, options...)...)
}

func sendGoalRunsATree(w *world) {
	launch := w.launch("door", "mode:=managed", "speed:=0.5", "use_sim_time:=true")
	launch.followHint()
	launch.await("the node is active")
	if !installedFile("share/btcpp_ros2_interfaces/action/ExecuteTree.action") {
		assert.Contains(w, launch.output(), "running without the ExecuteTree action")
		w.Skip("SKIPPED: no btcpp_ros2_interfaces with the ExecuteTree action is installed")
	}
	send := func(payload string) *process {
		return w.start("ros2", "action", "send_goal", "--feedback", "/bt_execution", "btcpp_ros2_interfaces/action/ExecuteTree", "{payload: '"+payload+"'}")
	}
	call := func(service string) {
		p := w.start("ros2", "service", "call", "/espalier/"+service, "std_srvs/srv/Trigger")
		require.Zero(w, p.exit())
		assert.Contains(w, p.output(), "success=True")
	}
	near := send("{approach_x: 0.5, exit_x: 1.0}")
	assert.Zero(w, near.exit())
	assert.Regexp(w, `(?s)message: 'RUNNING: .*status: 2.*SUCCEEDED`, near.output())

	far := send("{approach_x: 0.0, exit_x: 6.0}")
	far.await("RUNNING: ")
	call("pause")
	far.await("PAUSED")
	call("resume")
	assert.Zero(w, far.exit())
	assert.Contains(w, far.output(), "SUCCEEDED")
}

func anRclpyClientNavigates(w *world) {
	launch := w.launch("nav2", "mode:=navigator")
	launch.followHint()
	launch.await("the node is active")
	client := w.start("python3", w.testdata("navigate_client.py"))
	assert.Zero(w, client.exit())
	assert.Contains(w, client.output(), "first: aborted\nsecond: canceled\nspeed: 0.0\nthird: succeeded\nlogged: True\nbonded: True\n")
	assert.Zero(w, launch.ctrlC())
	assert.Contains(w, launch.output(), "collisions: 0")
}

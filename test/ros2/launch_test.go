//go:build linux

package ros2

import (
	"cmp"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func theDemoRuns(w *world) {
	demo := w.start("espalier", "demo")
	assert.Zero(w, demo.exit())
	assert.Regexp(w, `(?s)halted, as IsDoorOpen is false.*SUCCESS`, demo.output())
	assert.NotRegexp(w, "ERROR|WARN|has been unknown", demo.output())
}

func doorLaunchFinishes(w *world) {
	launch := w.launch("door")
	assert.Zero(w, launch.exit())
	assert.Regexp(w, `(?s)WalkThrough halted, as IsDoorOpen is false.*mission ended: SUCCESS.*collisions: 0`, launch.output())
	assert.NotRegexp(w, `ERROR|running without`, launch.output())
}

func ctrlCCancelsAndLeavesNoProcess(w *world) {
	launch := w.launch("door", "speed:=0.5")
	launch.await("goal accepted")
	require.Len(w, w.processes(), 4, "launch, the robot, the node and its guardian")
	assert.Zero(w, launch.ctrlC())
	assert.Contains(w, launch.output(), "goals: 1 (0 succeeded, 1 canceled, 0 aborted)")
	assert.NotContains(w, launch.output(), "ERROR")
	assert.Empty(w, w.processes())
}

func twoRobotsDoNotDisturbEachOther(w *world) {
	slow := w.launch("door", "namespace:=robot1", "use_sim_time:=true", "speed:=0.01")
	slow.await("goal accepted")
	quick := w.launch("door", "namespace:=robot2", "use_sim_time:=true")
	quick.await("/robot2/navigate_to_pose")
	assert.Zero(w, quick.exit())
	assert.Regexp(w, `(?s)halted, as IsDoorOpen is false.*mission ended: SUCCESS.*collisions: 0`, quick.output())

	assert.NotRegexp(w, "halted|cancel|mission ended|jumped|robot2", slow.output(), "the other's door closed, and its clock ran")
	// At this speed it brakes for longer than an exit waits.
	slow.ctrlC()
	assert.Regexp(w, `(?s)goal canceling.*goals: 1 \(0 succeeded`, slow.output())
}

func launchesOnSimTime(mission, want string) func(*world) {
	return func(w *world) {
		launch := w.launch(mission, "use_sim_time:=true", "speed:=2")
		assert.Zero(w, launch.exit())
		assert.Contains(w, launch.output(), "mission ended: SUCCESS")
		assert.Contains(w, launch.output(), want)
	}
}

func patrolLaunchesOrNamesWhatIsMissing(w *world) {
	if installedFile("share/nav2_msgs/action/DockRobot.action") {
		launchesOnSimTime("patrol", "collisions: 0")(w)
		return
	}
	launch := w.launch("patrol")
	assert.Equal(w, 1, launch.exit())
	assert.Regexp(w, `espalier-1\] .*no type support for nav2_msgs/action/DockRobot.*install or update the package nav2_msgs`, launch.output())
	w.Log("the patrol did not run, as this nav2_msgs has no docking actions")
}

func theHazardLaunchCollides(w *world) {
	launch := w.launch("door-hazard")
	launch.exit()
	assert.Contains(w, launch.output(), "collisions: 1")
}

func aFailedMissionFailsTheLaunch(w *world) {
	w.write("tree.xml", `<root BTCPP_format="4"><BehaviorTree ID="Main"><ScriptCondition code="ready"/></BehaviorTree></root>`)
	mission := w.write("mission.yaml", "{version: 1, tree: tree.xml, blackboard: {ready: false}}")
	failing := w.launch("espalier", "mission:="+mission)
	assert.Equal(w, 1, failing.exit())
	assert.Contains(w, failing.output(), "mission ended: FAILURE")

	file := w.write("params.yaml", "/**/espalier: {ros__parameters: {mission: mission.yaml, blackboard: {ready: true}}}")
	assert.Zero(w, w.launch("espalier", "params_file:="+file, "namespace:=robot1").exit())
	assert.Equal(w, 1, w.launch("espalier", "params_file:=missing.yaml", "mission:="+mission).exit())

	file = w.write("overruled.yaml", "/**: {ros__parameters: {blackboard: {ready: true}}}\n"+
		"espalier: {ros__parameters: {mission: missing.yaml}}")
	assert.Zero(w, w.launch("espalier", "params_file:="+file, "mission:="+mission).exit(), "an argument wins")

	file = w.write("nav2.yaml", "bt_navigator: {ros__parameters: {default_nav_to_pose_bt_xml: entrepôt.xml}}")
	navigator := w.launch("espalier", "params_file:="+file, "mode:=navigator", "namespace:=robot1")
	navigator.await("entrepôt.xml")
	navigator.ctrlC()
}

func TestTheExamplePackageLaunches(t *testing.T) {
	env, _ := buildWorkspace(t, "../../examples/custom-node")
	w := newWorld(t, env, cmp.Or(os.Getenv("RMW_IMPLEMENTATION"), "rmw_fastrtps_cpp"))
	w.start("ros2", "run", "espalier", "espalier", "sim", "--speed=5").await("ready")
	mission := absolute(t, "../../examples/custom-node/mission/mission.yaml")
	launch := w.launch("espalier", "package:=espalier_lanes", "executable:=lanes", "mission:="+mission)
	assert.Zero(w, launch.exit())
	assert.Regexp(w, "(?s)DriveLane.*mission ended: SUCCESS", launch.output())
}

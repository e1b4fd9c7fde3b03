package nav2_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
)

// numbers reads a field of each message in a list, or of each pose of a path.
func (r *rig) numbers(key, field string) (numbers []float64) {
	v := r.Machine().Get(key)
	if path, isPath := values.Message(v); isPath {
		v = values.Of(path.Messages("poses"))
	}
	list, isList := v.List()
	require.True(r.t, isList, key)
	for i := range list.Len() {
		item, _ := values.Message(list.Index(i))
		numbers = append(numbers, item.Float(field))
	}
	return numbers
}

func (r *rig) xs(key string) []float64 { return r.numbers(key, "pose.position.x") }

// reporting ticks A for each SUCCESS of a node and B for each FAILURE, and never resets it.
func reporting(node string) string {
	return `<PipelineSequence><Fallback><Sequence>` + node + `<A/></Sequence><B/></Fallback><Sleep msec="9999999"/></PipelineSequence>`
}

// guarded has a node watch over a running leaf, A.
func guarded(node string) string { return `<ReactiveFallback>` + node + `<A/></ReactiveFallback>` }

func TestTruncatePathLocal(t *testing.T) {
	for _, test := range []struct {
		distro, ports string
		want          []float64
	}{
		{"jazzy", `distance_forward="1.5" distance_backward="1.5"`, []float64{1, 2, 3}},
		{"jazzy", `distance_forward="-1" distance_backward="0"`, []float64{2}},
		{"lyrical", `distance_forward="-1" distance_backward="0"`, []float64{2, 3, 4, 5}},
		{"jazzy", `distance_forward="0" distance_backward="0" pose="4;0"`, []float64{4}},
		{"jazzy", `distance_forward="0" distance_backward="0" max_robot_pose_search_dist="1.5"`, []float64{1}},
		{"jazzy", ``, []float64{0, 1, 2, 3, 4, 5}},
	} {
		r := startOn(t, test.distro, "", `<TruncatePathLocal input_path="{path}" output_path="{near}" `+test.ports+`/>`)
		r.setPath(0, 0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0)
		r.moveTo(2.2, 0.3)
		r.ticks("SUCCESS")
		assert.Equal(t, test.want, r.xs("near"), test.ports)
	}
}

func TestGoalIsNearbyOnlyAtTheEndOfALoop(t *testing.T) {
	r := startOn(t, "lyrical", "", guarded(`<IsGoalNearby path="{path}" proximity_threshold="0.5" max_robot_pose_search_dist="1.5"/>`), "R")
	r.setPath(0, 0, 1, 0, 1, 1, 0, 1, 0, 0.1)
	for _, point := range [][2]float64{{0, 0.1}, {1, 0}, {1, 1}, {0, 1}} {
		r.moveTo(point[0], point[1])
		r.ticks("A")
	}
	r.moveTo(0, 0.1)
	r.ticks("!A SUCCESS")
}

func TestPathsAreJoinedAndIndexed(t *testing.T) {
	r := start(t, "", `<Sequence><ConcatenatePaths input_path1="{path}" input_path2="0;map;0;;7;0;0;0;0;0;1" output_path="{both}"/>
		<GetPoseFromPath path="{both}" index="-1" pose="{last}"/><GetPoseFromPath path="{both}" index="3"/></Sequence>`)
	r.setPath(1, 0, 2, 0)
	r.ticks("FAILURE")
	assert.Equal(t, []float64{1, 2, 7}, r.xs("both"))
	assert.Equal(t, r.make(r.message("last").Type(), at(7)).String(), r.message("last").String())
	start(t, "", `<ConcatenatePaths input_path1="{a}" input_path2="{b}"/>`).ticks("FAILURE")
}

func TestGoalLists(t *testing.T) {
	r := startOn(t, "kilted", "blackboard: {route: {header: {frame_id: map}, nodes: [{position: {x: 1}}, {position: {x: 2}}]}}",
		`<Sequence><ExtractRouteNodesAsGoals route="{route}" goals="{goals}"/>
		<AppendGoalPoseToGoals input_goals="{goals}" goal_pose="3;0" output_goals="{goals}"/>
		<GetNextFewGoals input_goals="{goals}" num_goals="2" output_goals="{few}"/>
		<GetNextFewGoals input_goals="{unset}" num_goals="2"/></Sequence>`)
	r.ticks("FAILURE")
	assert.Equal(t, []float64{1, 2, 3}, r.xs("goals"))
	assert.Equal(t, []float64{1, 2}, r.xs("few"))
}

func TestPassedGoalsAreMarkedCompleted(t *testing.T) {
	r := startOn(t, "kilted", "blackboard: {goals: {goals: [{x: 3}, {x: 4}]}, s: [{waypoint_pose: {x: 3}}, {waypoint_pose: {x: 4}}]}",
		`<RemovePassedGoals input_goals="{goals}" input_waypoint_statuses="{s}" output_waypoint_statuses="{s}"/>`)
	r.moveTo(3, 0)
	r.ticks("SUCCESS")
	assert.Equal(t, []float64{1, 0}, r.numbers("s", "waypoint_status"))
}

func TestGoalUpdaterPassesOnANewerList(t *testing.T) {
	r := startOn(t, "kilted", twoGoals, `<GoalUpdater input_goals="{goals}" output_goals="{newest}"><A/></GoalUpdater>`, "R")
	r.publish("/goals_update", fields{"goals": []fields{at(9)}})
	r.ticks("A")
	assert.Equal(t, []float64{3, 4}, r.xs("newest"), "an update needs a stamp")
	r.publish("/goals_update", fields{"header": fields{"stamp": time.Second}, "goals": []fields{at(9)}})
	r.ticks("A")
	assert.Equal(t, []float64{9}, r.xs("newest"))
}

func TestPoseConditions(t *testing.T) {
	for tree, want := range map[string]string{
		`<GoalReached goal="2.2;0"/>`:                                                                               "SUCCESS",
		`<GoalReached goal="2.4;0"/>`:                                                                               "FAILURE",
		`<GoalReached goal="0;dock;-3;0;0;0;0;0;1"/>`:                                                               "SUCCESS",
		`<ArePosesNear ref_pose="5.4;0" target_pose="0;dock;0;0;0;0;0;0;1"/>`:                                       "SUCCESS",
		`<ArePosesNear ref_pose="0;0" target_pose="0;dock;0;0;0;0;0;0;1"/>`:                                         "FAILURE",
		`<TransformAvailable child="dock" parent="base_link"/>`:                                                     "SUCCESS",
		`<TransformAvailable child="arm" parent="base_link"/>`:                                                      "FAILURE",
		`<Sequence><GetCurrentPose current_pose="{p}"/><ArePosesNear ref_pose="{p}" target_pose="2;0"/></Sequence>`: "SUCCESS",
	} {
		r := start(t, "nav2: {goal_reached_tol: 0.3}", tree)
		r.moveTo(2, 0)
		r.link("/tf_static", "map", "dock", tf.Planar(5, 0, 0))
		t.Run(tree, func(t *testing.T) {
			r.t = t
			r.ticks(want)
		})
	}
}

func TestTimeAndDistanceFireUnderAReactiveParent(t *testing.T) {
	r := start(t, "", guarded(`<TimeExpired seconds="2"/>`), "R")
	r.ticks("A")
	r.wait(1900 * ms).ticks("A")
	r.wait(100 * ms).ticks("!A SUCCESS")

	r = start(t, "", guarded(`<DistanceTraveled distance="2"/>`), "R")
	for _, x := range []float64{1, 2, 2.9} {
		r.moveTo(x, 0)
		r.ticks("A")
	}
	r.moveTo(3, 0)
	r.ticks("!A SUCCESS")
}

func TestBatteryConditions(t *testing.T) {
	for node, states := range map[string][2]fields{
		`<IsBatteryLow min_battery="0.25"/>`:                 {{"percentage": 0.3}, {"percentage": 0.25, "voltage": 30}},
		`<IsBatteryLow min_battery="22" is_voltage="true"/>`: {{"voltage": 23}, {"voltage": 21, "percentage": 50}},
		`<IsBatteryCharging/>`:                               {{"power_supply_status": 2}, {"power_supply_status": 1}},
	} {
		r := start(t, "", reporting(node), "S", "S")
		r.ticks("B")
		r.publish("/battery_status", states[0])
		r.ticks("B")
		r.publish("/battery_status", states[1])
		r.ticks("A")
	}
}

func (r *rig) drive(speed float64) {
	r.publish("/odom", fields{"header": fields{"stamp": r.now.ROS}, "twist": fields{"twist": fields{"linear": fields{"x": speed}}}})
}

func TestStoppedNeedsQuietOdometryForItsWholeDuration(t *testing.T) {
	r := startOn(t, "lyrical", "", reporting(`<CheckStopStatus duration_stopped="500"/>`), "S", "S")
	r.ticks("B")
	r.drive(0)
	r.ticks("")
	r.wait(400 * ms).drive(0.1)
	r.ticks("B")
	r.drive(0)
	r.ticks("")
	r.wait(400 * ms).ticks("")
	r.wait(100 * ms).ticks("A")
	r.wait(time.Second).ticks("B")
}

func TestStuckIsASuddenStop(t *testing.T) {
	r := start(t, "", guarded(`<IsStuck/>`), "R")
	for _, speed := range []float64{1, 0.6} {
		r.wait(50 * ms).drive(speed)
		r.ticks("A", "A")
	}
	r.wait(50 * ms).drive(0)
	r.ticks("!A SUCCESS")
}

package nav2_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/internal/sim/model"
)

const (
	shared      = "../../../../shared/"
	defaultTree = "navigate_to_pose_w_replanning_and_recovery"
	clearLocal  = "local_costmap/clear_entirely_local_costmap"
	clearGlobal = "global_costmap/clear_entirely_global_costmap"

	// pillarWorld has an obstacle on the straight line to the goal.
	pillarWorld = "obstacles: [{name: pillar, at: [3, 0], radius: 0.4}]\n"
	// corridor has no way round an obstacle.
	corridor = "walls: [{from: [-1, -0.6], to: [7, -0.6]}, {from: [-1, 0.6], to: [7, 0.6]}, {from: [-1, -0.6], to: [-1, 0.6]}, {from: [7, -0.6], to: [7, 0.6]}]\n"
	boxedIn  = corridor + "obstacles: [{name: box, at: [3, 0], radius: 0.45, unmapped: true}]\n"
)

// stockFolder holds a distribution's trees. Without it the test is skipped.
func stockFolder(t *testing.T, distro string) string {
	folder := shared + "trees/nav2-" + distro
	if distro == "kilted" || distro == "lyrical" {
		folder = shared + "nav2/" + distro + "/trees"
	}
	if _, err := os.Stat(folder); err != nil {
		t.Skip("Nav2's trees are not beside the repository")
	}
	return folder
}

func stockNames(t *testing.T, distro string) (names []string) {
	files, err := filepath.Glob(stockFolder(t, distro) + "/*.xml")
	require.NoError(t, err)
	for _, file := range files {
		if name := strings.TrimSuffix(filepath.Base(file), ".xml"); name != "nav2_tree_nodes" {
			names = append(names, name)
		}
	}
	require.Len(t, names, map[string]int{"humble": 12, "jazzy": 12, "kilted": 14, "lyrical": 15}[distro])
	return names
}

// stock loads one of Nav2's own trees, unchanged, from a mission that only sets its goal.
func stock(t *testing.T, distro, name string) *plan.Plan {
	text := "version: 1\ntree: " + stockFolder(t, distro) + "/" + name + ".xml\n" +
		"blackboard: {goal: {x: 6, y: 0}, goals: [{x: 2, y: 2}, {x: 4, y: -2}, {x: 6, y: 0}], number_recoveries: 0}\n"
	loaded, err := plan.Load("m.yaml", plan.Options{Options: mission.Options{Distro: distro, ReadFile: func(path string) ([]byte, error) {
		if path == "m.yaml" {
			return []byte(text), nil
		}
		return os.ReadFile(path)
	}}})
	require.NoError(t, err)
	return loaded
}

func TestStockTreesDoTheirJob(t *testing.T) {
	// plans bounds how often a tree plans on the way round the pillar, which takes 7 to 8 s.
	plans := func(least, most int) func(*testing.T, *trip) {
		return func(t *testing.T, tr *trip) {
			tr.run(t).arrived(t, 6, 0)
			count := tr.count(model.RecordGoalStart, model.ComputePathToPose)
			assert.True(t, least <= count && count <= most, "it planned %d times", count)
		}
	}
	jobs := map[string]func(*testing.T, *trip){
		defaultTree: plans(7, 9),
		"navigate_to_pose_w_replanning_goal_patience_and_recovery":           plans(7, 9),
		"navigate_w_replanning_time":                                         plans(7, 9),
		"navigate_w_replanning_distance":                                     plans(6, 7),
		"navigate_w_replanning_speed":                                        plans(6, 9),
		"navigate_w_replanning_only_if_goal_is_updated":                      plansForNewGoal,
		"navigate_w_replanning_only_if_path_becomes_invalid":                 plansForBlockedPath,
		"navigate_w_recovery_and_replanning_only_if_path_becomes_invalid":    plansForBlockedPath,
		"nav_to_pose_with_consistent_replanning_and_if_path_becomes_invalid": plansForBlockedPath,
		"navigate_through_poses_w_replanning_and_recovery":                   passesEachPose,
		"navigate_to_pose_w_bounds_check":                                    plans(1, 1),
		"follow_point":                                                       followsPoint,
		"odometry_calibration":                                               drivesSquares,
	}
	for _, distro := range simulatedDistros {
		for _, name := range stockNames(t, distro) {
			job := jobs[name]
			if strings.Contains(name, "_rout") {
				continue // The simulated robot has no route server.
			}
			if distro == "lyrical" && strings.HasPrefix(name, "navigate_to_pose_w_replanning") {
				job = plans(3, 4) // It keeps a free path over the last 4 m.
			}
			t.Run(distro+"/"+name, func(t *testing.T) {
				job(t, &trip{plan: stock(t, distro, name), distro: distro, world: parseWorld(t, pillarWorld)})
			})
		}
	}
}

func plansForNewGoal(t *testing.T, tr *trip) {
	tr.before = func(h *host.Host, node *ros.Node) {
		node.After(3*time.Second, func() { assert.NoError(t, h.Apply(newGoal(6, 2))) })
	}
	tr.run(t).arrived(t, 6, 2)
	assert.Equal(t, 2, tr.count(model.RecordGoalStart, model.ComputePathToPose))
}

func plansForBlockedPath(t *testing.T, tr *trip) {
	tr.world = parseWorld(t, "obstacles: [{name: cart, at: [4.5, 0], radius: 0.4, absent: true}]\nevents: [{when: {x_above: 2}, do: add_obstacle, obstacle: cart}]")
	tr.run(t).arrived(t, 6, 0)
	plans := 2
	if tr.distro == "lyrical" && strings.Contains(t.Name(), "consistent") {
		plans++ // It first asks GlobalUpdatedGoal when it already has a path.
	}
	assert.Equal(t, plans, tr.count(model.RecordGoalStart, model.ComputePathToPose))
	assert.Zero(t, tr.summary.Canceled)
}

func passesEachPose(t *testing.T, tr *trip) {
	tr.run(t).arrived(t, 6, 0)
	for _, pose := range []model.Pose{{X: 2, Y: 2}, {X: 4, Y: -2}} {
		assert.True(t, slices.ContainsFunc(tr.records, func(r model.Record) bool {
			return r.State != nil && math.Hypot(r.State.Pose.X-pose.X, r.State.Pose.Y-pose.Y) < 0.7
		}), "it missed %v", pose)
	}
}

func followsPoint(t *testing.T, tr *trip) {
	tr.limit = 15 * time.Second
	tr.before = func(h *host.Host, node *ros.Node) {
		pose, err := tr.plan.Mission.Types.Message("geometry_msgs/msg/PoseStamped")
		require.NoError(t, err)
		updates, err := node.Publisher("goal_update", pose, ros.DefaultQoS())
		require.NoError(t, err)
		node.After(8*time.Second, func() {
			moved, err := pose.New(fields{"header": fields{"stamp": time.Now(), "frame_id": "map"}, "pose": fields{"position": fields{"x": 7, "y": 4}}})
			require.NoError(t, err)
			assert.NoError(t, updates.Publish(moved))
		})
	}
	require.Equal(t, core.Stopped, tr.run(t).phase, "it follows for ever")
	assert.InDelta(t, 1, math.Hypot(tr.end.Pose.X-7, tr.end.Pose.Y-4), 0.2, "it keeps its distance")
}

func drivesSquares(t *testing.T, tr *trip) {
	tr.run(t).arrived(t, 0, 0)
	assert.Equal(t, slices.Repeat([]string{model.DriveOnHeading, model.Spin}, 12), tr.requests())
	assert.InDelta(t, 24, tr.summary.Distance, 0.1)
}

func TestDefaultTreeRecoversInOrder(t *testing.T) {
	tr := (&trip{plan: stock(t, "jazzy", defaultTree), world: parseWorld(t, boxedIn)}).run(t)
	assert.Equal(t, core.Failed, tr.phase)
	// Each failure of the controller first clears its own costmap, and only the second reaches the round robin.
	var want []string
	for _, recovery := range [][]string{{clearLocal, clearGlobal}, {model.Spin}, {model.Wait}, {model.BackUp}, {clearLocal, clearGlobal}, {model.Spin}, {}} {
		want = append(append(want, clearLocal), recovery...)
	}
	assert.Equal(t, want, tr.requests(model.ComputePathToPose, model.FollowPath))

	cleared := boxedIn + "events: [{after: backup.succeeded, do: remove_obstacle, obstacle: box}]"
	(&trip{plan: stock(t, "jazzy", defaultTree), world: parseWorld(t, cleared)}).run(t).arrived(t, 6, 0)
}

func TestDefaultTreeRecoversFromPlannerFailure(t *testing.T) {
	world := corridor + "obstacles: [{name: box, at: [3, 0], radius: 0.45}]\nevents: [{after: wait.succeeded, do: remove_obstacle, obstacle: box}]"
	tr := (&trip{plan: stock(t, "jazzy", defaultTree), world: parseWorld(t, world)}).run(t)
	tr.arrived(t, 6, 0)
	assert.Equal(t, []string{clearGlobal, clearLocal, clearGlobal, clearGlobal, model.Spin, clearGlobal, model.Wait}, tr.requests(model.ComputePathToPose, model.FollowPath))
}

func TestReplanningDoesNotStopTheRobot(t *testing.T) {
	tr := (&trip{plan: stock(t, "jazzy", defaultTree), world: parseWorld(t, "")}).run(t)
	tr.arrived(t, 6, 0)
	assert.GreaterOrEqual(t, tr.summary.Replaced, 5)
	assert.Zero(t, tr.count(model.RecordGoalCancel, model.FollowPath))
	for _, r := range tr.records {
		if r.State != nil && r.State.Pose.X > 0.5 && r.State.Pose.X < 5.3 {
			require.Greater(t, r.State.Speed, 0.9, "at x=%.2f", r.State.Pose.X)
		}
	}
}

func TestPatienceTreeWaitsOutADetour(t *testing.T) {
	world := `
walls: [{from: [5, -4], to: [5, -0.6]}, {from: [5, 0.6], to: [5, 4]}]
door: {from: [5, -0.6], to: [5, 0.6]}
events: [{name: shut, when: {x_above: 3.9}, do: close_door}, {after: shut, delay: 3s, do: open_door}]`
	tr := (&trip{plan: stock(t, "jazzy", "navigate_to_pose_w_replanning_goal_patience_and_recovery"), world: parseWorld(t, world)}).run(t)
	tr.arrived(t, 6, 0)
	assert.Equal(t, []string{model.Wait}, tr.requests(model.ComputePathToPose, model.FollowPath))
	assert.Equal(t, 1, tr.count(model.RecordGoalCancel, model.FollowPath))
	assert.Less(t, tr.summary.Distance, 6.5)
}

// In Nav2 the recovery runs on, as its issue 6082 reports.
func TestNewGoalInterruptsARecovery(t *testing.T) {
	waiting := &waitWatch{}
	tr := &trip{plan: stock(t, "jazzy", defaultTree), world: parseWorld(t, boxedIn), taps: []host.Tap{waiting}}
	tr.before = func(h *host.Host, node *ros.Node) {
		waiting.began = func() {
			node.After(time.Second, func() { assert.NoError(t, h.Apply(newGoal(0.5, 0))) })
		}
	}
	tr.run(t).arrived(t, 0.5, 0)
	assert.Equal(t, []string{"cancel Wait", "goal ComputePathToPose"}, waiting.nextTick)
}

// waitWatch notes what is sent in the first tick after the blackboard is written.
type waitWatch struct {
	core     core.View
	began    func()
	written  bool
	nextTick []string
}

func (w *waitWatch) Started(c core.View) { w.core = c }

func (w *waitWatch) Applied(_ core.Clock, e core.Event) {
	_, written := e.(core.SetEntries)
	w.written = w.written || written
}

func (w *waitWatch) Stepped(_ core.Clock, out *core.Output) {
	if slices.Contains(sent(w.core, out), "goal Wait") {
		w.began()
	}
	if w.written && out.Ticked {
		w.written, w.nextTick = false, sent(w.core, out)
	}
}

package nav2_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
	"github.com/espalier-bt/espalier/msgs"
)

type fields = map[string]any

// rig ticks a core by hand. Its trees have the scripted leaves A to D.
type rig struct {
	core.View
	core *core.Core
	plan *plan.Plan
	tree *core.Tree
	t    *testing.T
	// distro is Jazzy if empty.
	distro string
	now    core.Clock
	// scripts holds the results that each leaf has yet to give, as letters. The last one repeats.
	scripts map[string]string
	trace   []string
	last    map[core.EffectKind]core.Effect
	// register, if set, adds more nodes.
	register func(add func(bt.Spec, func(*bt.Builder) bt.Behavior[bt.NoState]))
}

func (r *rig) load(missionText, tree string) (*plan.Plan, error) {
	registry := nodes.NewRegistry()
	for _, id := range []string{"A", "B", "C", "D"} {
		require.NoError(r.t, bt.Register(registry, bt.Spec{ID: id, Kind: bt.Action}, func(*bt.Builder) bt.Behavior[bt.NoState] {
			return bt.Behavior[bt.NoState]{
				Tick: func(*bt.Context, *bt.NoState) bt.Status { return r.play(id) },
				Halt: func(*bt.Context, *bt.NoState) { r.trace = append(r.trace, "!"+id) },
			}
		}))
	}
	if r.register != nil {
		r.register(func(spec bt.Spec, build func(*bt.Builder) bt.Behavior[bt.NoState]) {
			require.NoError(r.t, bt.Register(registry, spec, build))
		})
	}
	files := fstest.MapFS{
		"m.yaml": {Data: []byte("version: 1\ntree: t.xml\n" + missionText)},
		"t.xml":  {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Main">` + tree + `</BehaviorTree></root>`)},
	}
	read := func(path string) ([]byte, error) { return fs.ReadFile(files, path) }
	return plan.Load("m.yaml", plan.Options{Options: mission.Options{Distro: r.distro, ReadFile: read}, Nodes: registry})
}

func (r *rig) play(id string) bt.Status {
	script := r.scripts[id]
	if len(script) > 1 {
		r.scripts[id] = script[1:]
	}
	r.trace = append(r.trace, id)
	return map[byte]bt.Status{'S': bt.Success, 'F': bt.Failure, 'R': bt.Running, 'K': bt.Skipped}[script[0]]
}

// start takes the scripts of A, B and so on.
func start(t *testing.T, missionText, tree string, scripts ...string) *rig {
	t.Helper()
	return startOn(t, "", missionText, tree, scripts...)
}

func startOn(t *testing.T, distro, missionText, tree string, scripts ...string) *rig {
	t.Helper()
	r := &rig{t: t, distro: distro, scripts: map[string]string{}}
	for i, script := range scripts {
		r.scripts[string(rune('A'+i))] = script
	}
	return r.start(missionText, tree)
}

func (r *rig) start(missionText, tree string) *rig {
	r.t.Helper()
	r.now, r.last = core.Clock{ROS: 1000 * time.Second}, map[core.EffectKind]core.Effect{}
	loaded, err := r.load(missionText, tree)
	require.NoError(r.t, err)
	main, err := loaded.Tree("")
	require.NoError(r.t, err)
	r.plan, r.tree, r.core = loaded, main.Tree, core.New(loaded.Setup(), r.now)
	r.View = r.core.View()
	for i := range loaded.Actions {
		r.apply(core.ActionReady{Action: i, Ready: true})
	}
	for i := range loaded.Services {
		r.apply(core.ServiceReady{Service: i, Ready: true})
	}
	r.apply(core.Start{Tree: r.tree})
	return r
}

// looping resets a node when it has finished, and ticks it again in the next tick.
func looping(node string) string {
	return `<KeepRunningUntilFailure><ForceSuccess>` + node + `</ForceSuccess></KeepRunningUntilFailure>`
}

func (r *rig) apply(e core.Event) { require.NoError(r.t, r.core.Apply(r.now, e)) }

func (r *rig) wait(d time.Duration) *rig {
	r.now.Steady, r.now.ROS = r.now.Steady+d, r.now.ROS+d
	return r
}

// ticks expects, for each tick, the scripted leaves visited, the effects, and the root's result unless it is RUNNING.
func (r *rig) ticks(want ...string) {
	r.t.Helper()
	var got []string
	for range want {
		r.trace = nil
		out := r.core.Tick(r.now)
		for _, effect := range out.Effects {
			r.last[effect.Kind] = effect
		}
		words := slices.Concat(r.trace, sent(r.View, out))
		if r.Phase() != core.Running {
			words = append(words, r.Phase().String())
		}
		got = append(got, strings.Join(words, " "))
	}
	require.Equal(r.t, want, got, r.Reason())
}

func sent(c core.View, out *core.Output) (words []string) {
	for _, e := range out.Effects {
		if verb, shown := map[core.EffectKind]string{core.SendGoal: "goal ", core.CancelGoal: "cancel ", core.CallService: "call "}[e.Kind]; shown {
			words = append(words, verb+c.Tree().Nodes[e.Node].ID)
		}
	}
	return words
}

func (r *rig) make(t *msgs.Type, content fields) *msgs.Message {
	m, err := t.New(content)
	require.NoError(r.t, err)
	return m
}

func (r *rig) publish(name string, content fields) {
	r.t.Helper()
	i := slices.IndexFunc(r.Endpoints().Topics, func(e core.Endpoint[msgs.Type]) bool { return e.Resolved == name })
	require.GreaterOrEqual(r.t, i, 0, name)
	r.apply(core.Sample{Topic: i, Message: r.make(r.Endpoints().Topics[i].Type, content)})
}

func (r *rig) link(topic, parent, child string, pose tf.Transform) {
	r.publish(topic, fields{"transforms": []fields{{"header": fields{"frame_id": parent}, "child_frame_id": child, "transform": pose.TransformFields()}}})
}

func (r *rig) moveTo(x, y float64) { r.link("/tf", "map", "base_link", tf.Planar(x, y, 0)) }

// finish ends the last goal.
func (r *rig) finish(status goals.Status, result fields) {
	goal := r.last[core.SendGoal]
	r.apply(core.GoalResult{GoalRef: core.GoalRef{Action: goal.Endpoint, Goal: goal.Goal}, Status: status, Result: r.make(r.Endpoints().Actions[goal.Endpoint].Type.Result, result)})
}

func (r *rig) respond(accepted bool) {
	goal := r.last[core.SendGoal]
	r.apply(core.GoalResponse{GoalRef: core.GoalRef{Action: goal.Endpoint, Goal: goal.Goal}, Accepted: accepted})
}

func (r *rig) reply(response fields) {
	call := r.last[core.CallService]
	r.apply(core.ServiceReply{Service: call.Endpoint, Call: call.Call, Response: r.make(r.Endpoints().Services[call.Endpoint].Type.Response, response)})
}

// setPath writes {path}, through the points x0, y0, x1, y1 and so on.
func (r *rig) setPath(coordinates ...float64) {
	poses := []fields{}
	for point := range slices.Chunk(coordinates, 2) {
		poses = append(poses, fields{"pose": tf.Planar(point[0], point[1], 0).PoseFields()})
	}
	path, err := r.plan.Mission.Types.Message("nav_msgs/msg/Path")
	require.NoError(r.t, err)
	r.apply(core.SetEntries{Blackboard: map[string]bt.Value{"path": values.Of(r.make(path, fields{"poses": poses}))}})
}

func (r *rig) message(key string) *msgs.Message {
	m, ok := values.Message(r.Machine().Get(key))
	require.True(r.t, ok, key)
	return m
}

func newGoal(x, y float64) core.Event {
	goal := bt.NewRecord(map[string]bt.Value{"x": bt.Float(x), "y": bt.Float(y)})
	return core.SetEntries{Blackboard: map[string]bt.Value{"goal": goal}}
}

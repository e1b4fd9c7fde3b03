package core_test

import (
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

const epoch = 1_000_000 * time.Second

// load reads a mission, given without its first two lines, and the body of its tree.
func load(bindings, tree string, more ...string) (*plan.Plan, error) {
	files := fstest.MapFS{
		"m.yaml": {Data: []byte("version: 1\ntree: t.xml\n" + bindings)},
		"t.xml":  {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Main">` + tree + `</BehaviorTree></root>`)},
	}
	for i := 0; i < len(more); i += 2 {
		files[more[i]] = &fstest.MapFile{Data: []byte(more[i+1])}
	}
	read := func(path string) ([]byte, error) { return fs.ReadFile(files, path) }
	return plan.Load("m.yaml", plan.Options{Options: mission.Options{ReadFile: read}})
}

// rig drives a core on a virtual clock, as a driver would.
type rig struct {
	core.View
	core    *core.Core
	plan    *plan.Plan
	tree    *core.Tree
	t       *testing.T
	now     core.Clock
	effects []core.Effect
	lines   []string
}

// start runs a mission whose servers are all there.
func start(t *testing.T, bindings, tree string, more ...string) *rig {
	r := startAlone(t, bindings, tree, more...)
	for i := range r.Endpoints().Actions {
		r.apply(core.ActionReady{Action: i, Ready: true})
	}
	for i := range r.Endpoints().Services {
		r.apply(core.ServiceReady{Service: i, Ready: true})
	}
	return r
}

func startAlone(t *testing.T, bindings, tree string, more ...string) *rig {
	t.Helper()
	loaded, err := load(bindings, tree, more...)
	require.NoError(t, err)
	r := &rig{t: t, now: core.Clock{ROS: epoch}}
	main, err := loaded.Tree("")
	require.NoError(r.t, err)
	r.plan, r.tree, r.core = loaded, main.Tree, core.New(loaded.Setup(), r.now)
	r.View = r.core.View()
	r.apply(core.Start{Tree: r.tree})
	return r
}

func (r *rig) apply(e core.Event) { require.NoError(r.t, r.core.Apply(r.now, e)) }

func (r *rig) publish(topic int, fields map[string]any) {
	m, err := r.Endpoints().Topics[topic].Type.New(fields)
	require.NoError(r.t, err)
	r.apply(core.Sample{Topic: topic, Message: m})
}

func (r *rig) say(value bool) { r.publish(0, map[string]any{"data": value}) }

func (r *rig) accept(id goals.ID) {
	r.apply(core.GoalResponse{GoalRef: core.GoalRef{Goal: id}, Accepted: true})
}

func (r *rig) finish(id goals.ID, status goals.Status) {
	r.apply(core.GoalResult{GoalRef: core.GoalRef{Goal: id}, Status: status, Result: r.Endpoints().Actions[0].Type.Result.Zero()})
}

// run lets time pass, and gives the goals, cancels, calls and messages that went out.
func (r *rig) run(d time.Duration) (sent []string) {
	end := r.now.Steady + d
	for {
		out := r.core.Step(r.now)
		for _, e := range out.Effects {
			r.effects = append(r.effects, e)
			switch name := r.Tree().Nodes[e.Node].Name; e.Kind {
			case core.SendGoal:
				sent = append(sent, fmt.Sprint("goal ", e.Goal, " ", name))
			case core.CancelGoal:
				sent = append(sent, fmt.Sprint("cancel ", e.Goal))
			case core.CallService:
				sent = append(sent, "call "+name)
			case core.Publish:
				sent = append(sent, "publish "+name)
			}
		}
		for _, n := range out.Notices {
			r.lines = append(r.lines, n.String())
		}
		next := r.core.Next()
		wait := max(0, min(next.Steady-r.now.Steady, next.ROS-r.now.ROS))
		due := wait <= end-r.now.Steady
		wait = min(wait, end-r.now.Steady)
		r.now.Steady, r.now.ROS = r.now.Steady+wait, r.now.ROS+wait
		if !due {
			return sent
		}
	}
}

func (r *rig) expect(d time.Duration, sent ...string) {
	r.t.Helper()
	require.Equal(r.t, sent, r.run(d))
}

func (r *rig) last(kind core.EffectKind) core.Effect {
	for i := len(r.effects) - 1; i >= 0; i-- {
		if r.effects[i].Kind == kind {
			return r.effects[i]
		}
	}
	require.FailNow(r.t, "no such effect")
	return core.Effect{}
}

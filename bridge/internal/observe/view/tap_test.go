package view

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
)

const bindings = `version: 1
tree: t.xml
conditions:
  Open: {topic: open, type: std_msgs/msg/Bool, when: data, max_age: 1s, on_unknown: running}
actions:
  Drive: {action: drive, type: nav2_msgs/action/NavigateToPose}
streams:
  Creep: {topic: cmd_vel, type: geometry_msgs/msg/Twist}
`

// rig drives a core by hand, with a tap if it has a view.
type rig struct {
	*core.Core
	t    testing.TB
	view *View
	now  core.Clock
}

func start(t testing.TB, view *View, tree string, more ...string) *rig {
	files := fstest.MapFS{
		"m.yaml": {Data: []byte(bindings + strings.Join(more, ""))},
		"t.xml":  {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Main">` + tree + `</BehaviorTree></root>`)},
	}
	loaded, err := plan.Load("m.yaml", plan.Options{Options: mission.Options{ReadFile: func(path string) ([]byte, error) { return fs.ReadFile(files, path) }}})
	require.NoError(t, err)
	r := &rig{Core: core.New(loaded.Setup(), core.Clock{}), t: t, view: view}
	if view != nil {
		view.Tap().Started(r.View())
	}
	main, err := loaded.Tree("")
	require.NoError(t, err)
	r.apply(core.Start{Tree: main.Tree})
	for i := range loaded.Actions {
		r.apply(core.ActionReady{Action: i, Ready: true})
	}
	r.say(true)
	r.tick(0)
	return r
}

func (r *rig) apply(e core.Event) {
	require.NoError(r.t, r.Apply(r.now, e))
	if r.view != nil {
		r.view.Tap().Applied(r.now, e)
	}
}

func (r *rig) say(values ...bool) {
	for _, value := range values {
		for i, topic := range r.View().Endpoints().Topics {
			m, err := topic.Type.New(map[string]any{"data": value})
			require.NoError(r.t, err)
			r.apply(core.Sample{Topic: i, Message: m})
		}
	}
}

func (r *rig) tick(after time.Duration) {
	r.now.Steady, r.now.ROS = r.now.Steady+after, r.now.ROS+after
	if out := r.Tick(r.now); r.view != nil {
		r.view.Tap().Stepped(r.now, out)
	}
}

func TestEachStopHasItsSentence(t *testing.T) {
	const guarded = `<ReactiveSequence><Open/><Drive/></ReactiveSequence>`
	wait := func(*rig) {}
	abort := func(r *rig) {
		first := core.GoalRef{Goal: 1}
		r.apply(core.GoalResponse{GoalRef: first, Accepted: true})
		r.apply(core.GoalResult{GoalRef: first, Status: goals.StatusAborted, Result: r.View().Endpoints().Actions[0].Type.Result.Zero()})
	}
	for _, c := range []struct {
		tree  string
		do    func(*rig)
		after time.Duration
		want  string
	}{
		{guarded, func(r *rig) { r.say(false) }, 0, "Drive was halted because Open became false: /open sent {data: false}, and the mission failed."},
		{guarded, func(r *rig) { r.say(false, true) }, 0, "Drive was halted because Open became false: /open sent {data: false}, and the mission failed."},
		{`<ReactiveSequence><Open/><Creep/></ReactiveSequence>`, func(r *rig) { r.say(false) }, 0,
			"Creep was halted because Open became false: /open sent {data: false}, and the mission failed."},
		{guarded, wait, 1500 * time.Millisecond, "Drive was halted because Open became unknown: the last sample is older than max_age on /open."},
		{`<ReactiveSequence><Fallback><Open/><AlwaysFailure/></Fallback><Drive/></ReactiveSequence>`, func(r *rig) { r.say(false) }, 0,
			"Drive was halted because Open became false: /open sent {data: false}, and the mission failed."},
		{`<ForceSuccess><Timeout msec="50"><Drive/></Timeout></ForceSuccess>`, wait, time.Second, `Drive was halted because Timeout (msec="50") ran out.`},
		{`<Parallel success_count="1"><Drive/><Sleep name="Nap" msec="5"/><Sleep msec="9000"/></Parallel>`, wait, time.Second,
			`Drive and 1 more were halted because Nap (msec="5") returned SUCCESS.`},
		{`<Sequence><Script code="go := true"/><Drive _while="go"/></Sequence>`, func(r *rig) {
			r.apply(core.SetEntries{Blackboard: map[string]executive.Value{"go": executive.Bool(false)}})
		}, 0, `Drive was halted because the precondition of Drive (_while="go") no longer holds.`},
		{`<Sequence><Open/><Drive/></Sequence>`, abort, 0, "The mission failed because Drive failed (aborted): /drive aborted the goal; see that server's log."},
		{`<ForceSuccess><Drive/></ForceSuccess>`, abort, 0, "Drive failed (aborted): /drive aborted the goal; see that server's log."},
		{guarded, func(r *rig) { r.apply(core.Stop{Reason: "asked to stop"}) }, 0, "The mission was stopped: asked to stop."},
		{guarded, func(r *rig) { r.apply(core.Pause{}) }, 0, "The mission paused."},
	} {
		r := start(t, Recorded(""), c.tree)
		require.Nil(t, r.view.history.state.set[stopKey], c.tree)
		c.do(r)
		r.tick(c.after)
		if got, ok := r.view.history.state.set[stopKey].(*stop); assert.True(t, ok, c.want) {
			assert.Equal(t, c.want, got.Text)
		}
	}
}

func TestEachKindOfBrokenInvariantHasAChain(t *testing.T) {
	for _, c := range []struct{ tree, rule, want string }{
		{`<Sequence><Open/><Drive/></Sequence>`, "{while: Drive, holds: Open}",
			"/open {data: false}, Open false, and not read, Sequence passes it over, Drive acts"},
		{`<Parallel><Open/><Drive/></Parallel>`, `{always: Open}`,
			"/open {data: false}, Open false, and not read, Parallel passes it over"},
		{`<Parallel><Drive/><Creep/></Parallel>`, "{never_together: [Drive, Creep]}", "Drive acts, Creep acts"},
		{`<Parallel><Drive/><Creep/></Parallel>`, "{leaf: Creep, only_after: Drive}", "Drive has not succeeded, Creep acts"},
		{`<ReactiveSequence><Open/><Sleep msec="900"/><Drive/></ReactiveSequence>`, `{when: "!Open", eventually: Drive}`,
			"/open {data: false}, Open false, Drive was not started"},
	} {
		r := start(t, Recorded(""), c.tree, "invariants: ["+c.rule+"]\n")
		r.say(false)
		r.tick(time.Millisecond)
		got, ok := r.view.history.state.set[stopKey].(*stop)
		require.True(t, ok, c.rule)
		var links []string
		for _, l := range got.Chain {
			links = append(links, l.Label+" "+l.Text)
		}
		assert.Equal(t, c.want, strings.Join(links, ", "), c.rule)
		assert.Equal(t, brokenInvariant, got.Kind)
		assert.NotEqual(t, executive.NoNode, got.Cause, c.rule)
	}
}

func TestAGuardThatAScenarioSetsIsNotBlamedOnItsLastSample(t *testing.T) {
	r := start(t, Recorded(""), `<ReactiveSequence><WaitUntil><Open/></WaitUntil><Drive/></ReactiveSequence>`)
	r.apply(core.ForceCondition{Name: "Open", Truth: core.False})
	r.tick(0)
	got, ok := r.view.history.state.set[stopKey].(*stop)
	require.True(t, ok)
	assert.Equal(t, "Drive was halted because Open became false.", got.Text)
}

func wideTree(control string, leaves int) string {
	return fmt.Sprintf(`<%s><Open/>%s<Drive/></%[1]s>`, control, strings.Repeat("<AlwaysSuccess/>", leaves))
}

func TestOnlyChangesAreSent(t *testing.T) {
	r := start(t, Recorded(""), wideTree("Sequence", 10_000))
	r.tick(time.Millisecond)
	assert.Equal(t, mark(executive.Success)|held, r.view.history.state.marks[5000])
	before := r.view.history.size
	for range 50 {
		r.tick(20 * time.Millisecond)
	}
	assert.Less(t, r.view.history.size-before, 1000)
}

func TestAFullQueueMergesStepsAndLosesNoState(t *testing.T) {
	const tree = `<KeepRunningUntilFailure><ForceSuccess><ReactiveSequence><Open/><Script code="n += 1"/><Drive/></ReactiveSequence></ForceSuccess></KeepRunningUntilFailure>`
	stalled, prompt := Recorded(""), Recorded("")
	stalled.queue = make(queue, 2)
	stalled.tap.sink, stalled.stopPump = stalled.queue, stalled.pump
	var states []string
	for _, view := range []*View{stalled, prompt} {
		r := start(t, view, `<Sequence><Script code="n := 0"/>`+tree+`</Sequence>`)
		for i := range 3 * maxEvents {
			r.say(i%3 == 0)
			r.tick(time.Millisecond)
		}
		assert.LessOrEqual(t, len(view.tap.next.Events), maxEvents)
		assert.LessOrEqual(t, len(view.tap.next.Quiet), maxQuiet)
		view.Finish()
		state, err := json.Marshal(view.history.state.frame())
		require.NoError(t, err)
		states = append(states, string(state))
	}
	assert.Equal(t, states[0], states[1])
}

func TestATrimmedHistoryStillHasTheTreeAndTheLastStop(t *testing.T) {
	view := Recorded("")
	view.history.limit = 16 << 10
	r := start(t, view, `<ReactiveSequence><Open/><Drive/></ReactiveSequence>`)
	r.say(false)
	for range 5000 {
		r.tick(time.Millisecond)
		view.post(func(f *frame) { f.set(robotKey, 1) })
	}
	parts, _, err := view.history.begin(view.header)
	require.NoError(t, err)
	stream := string(bytes.Join(parts, nil))
	assert.Less(t, len(stream), 20<<10)
	assert.Contains(t, stream, `"trimmed":true`)
	assert.Contains(t, stream, `"type":"ReactiveSequence"`)
	assert.Contains(t, stream, "Drive was halted because Open became false")
	assert.Contains(t, stream, `"step":"halted","leaf":"Drive"`, "a goal that has not ended is kept")
	_, _, more := view.history.read(0)
	assert.Nil(t, more, "a viewer that has fallen behind starts afresh")
}

// BenchmarkTick times a step that visits every node, without and with a live tap.
func BenchmarkTick(b *testing.B) {
	for _, leaves := range []int{10, 10_000} {
		for _, tapped := range []bool{false, true} {
			b.Run(fmt.Sprintf("leaves=%d/tap=%v", leaves, tapped), func(b *testing.B) {
				var view *View
				if tapped {
					view = Live()
					defer view.Finish()
				}
				r := start(b, view, wideTree("ReactiveSequence", leaves))
				for b.Loop() {
					r.tick(0)
				}
			})
		}
	}
}

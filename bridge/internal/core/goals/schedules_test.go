package goals_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/executive"
)

const (
	schedulesPerTree = 250
	turnsPerSchedule = 80

	randomMission = `version: 1
tree: tree.xml
tick_rate: 5
blackboard: {target: 0}
conditions:
  G0: {topic: g0, type: std_msgs/msg/Bool, when: data, on_unknown: running}
  G1: {topic: g1, type: std_msgs/msg/Bool, when: data, on_unknown: failure}
actions:
  Drive: {action: one, resource: base, TYPE}
  Dock: {action: two, resource: base, TYPE}
  Follow: {action: one, resource: base, replace: true, goal: {time: {sec: "{target}"}}, TYPE}
  Lift: {action: two, resource: arm, TYPE}
  Brake: {action: two, resource: none, TYPE}
`
	actionKeys = "type: nav2_msgs/action/Wait, server_timeout: 1s, accept_timeout: 500ms, cancel_timeout: 1s"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomTree(random *rand.Rand, depth int) string {
	if depth == 0 || depth < 3 && random.IntN(4) == 0 {
		return "<" + pick(random, "Drive", "Drive", "Dock", "Dock", "Follow", "Follow", "Lift", "Brake", "G0", "G1") + "/>"
	}
	var tag, children string
	if random.IntN(4) == 0 {
		tag = pick(random, "Inverter", "ForceSuccess", "KeepRunningUntilFailure", `Timeout msec="700"`, `Delay delay_msec="50"`,
			`RetryUntilSuccessful num_attempts="3"`, `Repeat num_cycles="2"`, "RunOnce")
	} else {
		tag = pick(random, "Sequence", "Fallback", "SequenceWithMemory", "ReactiveSequence", "ReactiveSequence", "ReactiveFallback",
			`Parallel success_count="1"`, "ParallelAll", "WhileDoElse", "IfThenElse")
		children = pick(random, "<G0/>", "<G1/>", randomTree(random, depth-1)) + pick(random, "", randomTree(random, depth-1))
	}
	return fmt.Sprintf("<%s>%s%s</%s>", tag, children, randomTree(random, depth-1), strings.Fields(tag)[0])
}

// randomPlan gives a tree that uses both servers.
func randomPlan(t *testing.T, seed uint64) (*core.Plan, string) {
	for random := rand.New(rand.NewPCG(seed, 0)); ; {
		tree := randomTree(random, 3)
		files := fstest.MapFS{
			"mission.yaml": {Data: []byte(strings.ReplaceAll(randomMission, "TYPE", actionKeys))},
			"tree.xml":     {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Main">` + tree + `</BehaviorTree></root>`)},
		}
		plan, err := core.Load("mission.yaml", core.Options{Options: mission.Options{ReadFile: func(path string) ([]byte, error) { return fs.ReadFile(files, path) }}})
		require.NoError(t, err, tree)
		if len(plan.Actions) == 2 {
			return plan, tree
		}
	}
}

// schedule is one run of a core against the world.
type schedule struct {
	core   *core.Core
	world  world
	random *rand.Rand
	// seen counts notices by kind and reason, to show that the schedules reach them all.
	seen map[string]int
}

func (s *schedule) clock() core.Clock { return core.Clock{Steady: s.world.now, ROS: s.world.now} }

func (s *schedule) apply(e core.Event) {
	if err := s.core.Apply(s.clock(), e); err != nil {
		s.world.violation = err.Error()
	}
}

func (s *schedule) step() {
	out := s.core.Step(s.clock())
	for i := range out.Notices {
		switch n := &out.Notices[i]; n.Kind {
		case core.LeafFailed:
			s.seen[string(n.Reason)]++
			s.world.failed(n.Goal, n.Reason)
			// The leaf may be told only later, or may have started again since.
			if l := s.world.leaves[n.Node]; l.last != 0 {
				s.world.orphan(int(n.Node))
			}
		case core.GoalSent:
			s.seen["sent"]++
		case core.GoalSucceeded:
			s.seen["succeeded"]++
		case core.GoalResurfaced:
			s.seen["resurfaced"]++
		}
	}
	s.world.perform(out.Effects)
}

// observe tells the world what the leaves do, straight from the engine.
func (s *schedule) observe(tree *core.Tree) {
	isAction := make([]bool, len(tree.Nodes))
	for node, l := range tree.Leaves {
		isAction[node], s.world.leaves[node].resource = l.Kind == core.ActionLeaf, l.Resource
	}
	s.core.Observe(executive.Observer{
		Halted: func(node executive.NodeID) { s.world.release(int(node)) },
		Visited: func(node executive.NodeID, result executive.Status) {
			switch {
			case !isAction[node]:
			case result == executive.Success:
				s.world.succeeded(int(node))
			case result != executive.Running:
				s.world.release(int(node))
			case !s.world.leaves[node].running:
				s.world.start(int(node), tree.Nodes[node].ID == "Follow")
			}
		},
	})
}

func (s *schedule) happen() {
	w, random := &s.world, s.random
	switch chance := random.IntN(100); {
	case chance < 58:
		s.deliver()
	case chance < 68:
		s.work()
	case chance < 80:
		w.now += pick[time.Duration](random, 1, 10, 10, 50, 100, 100, 300, 700) * time.Millisecond
	case chance < 88:
		s.apply(core.Event{Kind: core.ForceCondition, Text: pick(random, "G0", "G1"), Flag: true, Truth: pick(random, core.True, core.True, core.False, core.Unknown)})
	case chance < 92:
		s.apply(core.Event{Kind: core.SetEntries, Blackboard: map[string]executive.Value{"target": executive.Int(random.Int64N(100))}})
	case chance < 94:
		// Another client's goal, and one of our numbers on the wrong action.
		id := goals.ID(random.IntN(len(w.goals) + 2))
		if g := w.record(id); g.sent {
			s.apply(core.Event{Kind: core.GoalResult, Endpoint: 1 - g.action, Goal: id, Status: goals.StatusSucceeded})
		} else {
			s.apply(core.Event{Kind: pick(random, core.GoalResult, core.GoalStatus), Endpoint: random.IntN(2), Goal: id, Status: pick(random, goals.StatusExecuting, goals.StatusSucceeded)})
		}
	case chance < 95:
		s.apply(w.restart(random.IntN(2)))
	case chance < 98:
		s.apply(w.connect(random.IntN(2), chance > 95))
	case s.core.Phase == core.Paused:
		s.apply(core.Event{Kind: core.Resume})
	case chance == 99:
		s.pause()
	}
}

// pause stops every goal. A leaf whose goal has already ended keeps its result.
func (s *schedule) pause() {
	s.apply(core.Event{Kind: core.Pause})
	for owner := range s.world.leaves {
		s.world.orphan(owner)
	}
}

func (s *schedule) deliver() {
	w, random := &s.world, s.random
	if len(w.flight) == 0 {
		return
	}
	i := pick(random, 0, random.IntN(len(w.flight)))
	m, fate := w.flight[i], random.IntN(10)
	if fate != 0 {
		w.flight = slices.Delete(w.flight, i, i+1)
	}
	switch {
	case m.answer != core.GoalRegistered && (fate == 1 || w.cutOff[w.goals[m.goal].action]):
	case m.answer != 0:
		s.apply(w.hear(m))
	default:
		w.serve(m, pick(random, willingly, willingly, willingly, willingly, willingly, refusing, mutely))
	}
}

// work has a server move one of the latest goals on.
func (s *schedule) work() {
	w := &s.world
	id := goals.ID(max(0, len(w.goals)-1-s.random.IntN(3)))
	switch status := w.record(id).status; {
	case status == goals.StatusExecuting && s.random.IntN(8) == 0:
		// Another client cancels it.
		w.setStatus(id, goals.StatusCanceling)
	case status == goals.StatusExecuting && s.random.IntN(4) == 0:
		w.post(message{goal: id, answer: core.GoalFeedback})
	case status != goals.StatusUnknown:
		w.progress(id, pick(s.random, nextStatuses(status)...))
	}
}

func runSchedule(plan *core.Plan, tree *core.Tree, seed uint64, seen map[string]int) (violation string) {
	s := &schedule{random: rand.New(rand.NewPCG(seed, 1)), seen: seen}
	s.world = world{facts: facts{library: library(seed % 2), guarded: seed%4 < 2}, leaves: make([]leaf, len(tree.Nodes))}
	s.core = core.New(plan, s.clock(), s.world.guarded)
	s.observe(tree)
	s.apply(s.world.connect(0, true))
	s.apply(s.world.connect(1, true))
	for range turnsPerSchedule {
		if !s.core.Phase.Live() {
			// Goals outlive the tree that sent them.
			s.apply(core.Event{Kind: core.Start})
			s.apply(core.Event{Kind: core.ForceCondition, Text: "G0", Flag: true, Truth: core.True})
			s.apply(core.Event{Kind: core.ForceCondition, Text: "G1", Flag: true, Truth: pick(s.random, core.True, core.False)})
		}
		for range 1 + s.random.IntN(2) {
			s.happen()
		}
		s.step()
	}
	s.apply(core.Event{Kind: core.Stop})
	s.world.settle(&s.core.Tracker, s.apply, s.step)
	return s.world.violation
}

func runSchedules(t *testing.T, trees, each uint64) {
	seen := map[string]int{}
	for number := range trees {
		plan, text := randomPlan(t, number)
		tree, err := plan.Tree("")
		require.NoError(t, err)
		for i := range each {
			if seed := number*schedulesPerTree + i; runSchedule(plan, tree, seed, seen) != "" {
				require.FailNow(t, runSchedule(plan, tree, seed, seen), "seed %d on %s", seed, text)
			}
		}
	}
	t.Logf("%d schedules: %v", trees*each, seen)
	for _, reached := range []goals.Reason{
		"succeeded", "resurfaced", goals.Rejected, goals.Aborted, goals.Canceled, goals.Unknown, goals.ServerLost,
		goals.NoServer, goals.AcceptTimeout, goals.ResultLost, goals.Busy, goals.StopTimeout, goals.Unguarded,
	} {
		require.Positive(t, seen[string(reached)], "no schedule reached %s", reached)
	}
}

func TestRandomSchedulesOnRandomTrees(t *testing.T) { runSchedules(t, 100, 40) }

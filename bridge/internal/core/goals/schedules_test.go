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
	"github.com/espalier-bt/espalier/bridge/internal/plan"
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
func randomPlan(t *testing.T, seed uint64) (*plan.Plan, string) {
	for random := rand.New(rand.NewPCG(seed, 0)); ; {
		tree := randomTree(random, 3)
		files := fstest.MapFS{
			"mission.yaml": {Data: []byte(strings.ReplaceAll(randomMission, "TYPE", actionKeys))},
			"tree.xml":     {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Main">` + tree + `</BehaviorTree></root>`)},
		}
		read := func(path string) ([]byte, error) { return fs.ReadFile(files, path) }
		p, err := plan.Load("mission.yaml", plan.Options{Options: mission.Options{ReadFile: read}})
		require.NoError(t, err, tree)
		if len(p.Actions) == 2 {
			return p, tree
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

func (s *schedule) apply(m message) {
	goal := core.GoalRef{Action: m.action, Goal: m.goal}
	switch m.kind {
	case registered:
		s.event(core.GoalRegistered{GoalRef: goal})
	case response:
		s.event(core.GoalResponse{GoalRef: goal, Accepted: m.flag})
	case feedback:
		s.event(core.GoalFeedback{GoalRef: goal})
	case status:
		s.event(core.GoalStatus{GoalRef: goal, Status: m.status})
	case result:
		s.event(core.GoalResult{GoalRef: goal, Status: m.status})
	case cancelReply:
		s.event(core.CancelReply{GoalRef: goal, Code: m.code, Listed: m.flag})
	case serverReady:
		s.event(core.ActionReady{Action: m.action, Ready: m.flag})
	case serverChanged:
		s.event(core.ActionServerChanged{Action: m.action})
	}
}

func (s *schedule) settled() bool            { return s.core.View().Settled() }
func (s *schedule) deadline() time.Duration  { return s.core.Next().Steady }
func (s *schedule) wait(until time.Duration) { s.world.now = until }

func (s *schedule) event(e core.Event) {
	if err := s.core.Apply(s.clock(), e); err != nil {
		s.world.violation = err.Error()
	}
}

var effectKinds = map[core.EffectKind]goals.EffectKind{
	core.CancelGoal: goals.Cancel, core.AskResult: goals.AskResult, core.RegisterGoal: goals.Register,
	core.SendGoal: goals.Send, core.ForgetGoal: goals.Forget,
}

func (s *schedule) turn() {
	out := s.core.Step(s.clock())
	for i := range out.Notices {
		switch n := &out.Notices[i]; n.Kind {
		case core.LeafFailed:
			s.seen[string(n.Reason)]++
			s.world.failed(int(n.Node), n.Goal, n.Reason)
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
		case core.GoalWatched:
			if n.Reason == goals.Parked {
				s.world.takeAsParked(n.Goal)
			}
		}
	}
	effects := make([]goals.Effect, len(out.Effects))
	for i, e := range out.Effects {
		request := goals.Request{Owner: goals.Owner(e.Node), Action: e.Endpoint}
		effects[i] = goals.Effect{Kind: effectKinds[e.Kind], Goal: e.Goal, Request: request}
	}
	s.world.perform(effects)
}

// observe tells the world what the leaves do, straight from the engine.
func (s *schedule) observe(tree *core.Tree) {
	isAction := make([]bool, len(tree.Nodes))
	for node, l := range tree.Leaves {
		isAction[node], s.world.leaves[node].resource = l.Kind == core.ActionLeaf, l.Resource
	}
	s.core.View().Observe(executive.Observer{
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
		truth := pick(random, core.True, core.True, core.False, core.Unknown)
		s.event(core.ForceCondition{Name: pick(random, "G0", "G1"), Truth: truth})
	case chance < 92:
		s.event(core.SetEntries{Blackboard: map[string]executive.Value{"target": executive.Int(random.Int64N(100))}})
	case chance < 94:
		s.hearOfAStranger()
	case chance < 95:
		s.apply(w.restart(random.IntN(2)))
	case chance < 98:
		s.apply(w.connect(random.IntN(2), chance > 95))
	case s.core.View().Phase() == core.Paused:
		s.event(core.Resume{})
	case chance == 99:
		s.pause()
	}
}

// hearOfAStranger gives news of another client's goal, or of one of our numbers on the wrong action.
func (s *schedule) hearOfAStranger() {
	id := goals.ID(s.random.IntN(len(s.world.goals) + 2))
	if g := s.world.record(id); g.sent {
		s.apply(message{kind: result, action: 1 - g.action, goal: id, status: goals.StatusSucceeded})
		return
	}
	s.apply(message{
		kind: pick(s.random, result, status), action: s.random.IntN(2), goal: id,
		status: pick(s.random, goals.StatusExecuting, goals.StatusSucceeded),
	})
}

// pause stops every goal. A leaf whose goal has already ended keeps its result.
func (s *schedule) pause() {
	s.event(core.Pause{})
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
	case m.kind != registered && (fate == 1 || w.servers[w.goals[m.goal].action].cutOff):
	case m.isAnswer():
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
		w.post(message{kind: feedback, goal: id})
	case status != goals.StatusUnknown:
		w.progress(id, pick(s.random, w.goals[id].nextStatuses()...))
	}
}

func runSchedule(setup core.Setup, tree *core.Tree, seed uint64, seen map[string]int) (violation string) {
	s := &schedule{random: rand.New(rand.NewPCG(seed, 1)), seen: seen}
	set := setting{library: library(seed % 2), feedback: sometimes, guarded: seed%4 < 2}
	s.world = world{facts: facts{setting: set}, leaves: make([]leaf, len(tree.Nodes))}
	setup.Guarded = s.world.guarded
	s.core = core.New(setup, s.clock())
	s.observe(tree)
	s.apply(s.world.connect(0, true))
	s.apply(s.world.connect(1, true))
	for range turnsPerSchedule {
		if !s.core.View().Phase().Live() {
			// Goals outlive the tree that sent them.
			s.event(core.Start{Tree: tree})
			s.event(core.ForceCondition{Name: "G0", Truth: core.True})
			s.event(core.ForceCondition{Name: "G1", Truth: pick(s.random, core.True, core.False)})
		}
		for range 1 + s.random.IntN(2) {
			s.happen()
		}
		s.turn()
	}
	s.event(core.Stop{})
	s.world.settle(s)
	return s.world.violation
}

func runSchedules(t *testing.T, trees, each uint64) {
	seen := map[string]int{}
	for number := range trees {
		p, text := randomPlan(t, number)
		tree, err := p.Tree("")
		require.NoError(t, err)
		for i := range each {
			seed := number*schedulesPerTree + i
			require.Empty(t, runSchedule(p.Setup(), tree.Tree, seed, seen), "seed %d on %s", seed, text)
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

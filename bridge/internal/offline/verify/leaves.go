package verify

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// A leaf that is written in Go is never run, since it looks inside messages. Its handles are the real ones.

// leafModels runs the leaves that have handles, whether the mission file binds them or they are written in Go.
type leafModels struct {
	*world
	bindings map[string]binding
	// watched holds the leaves whose acts an invariant looks at.
	watched map[executive.NodeID]bool
	// published counts this tick's messages that an invariant limits, up to maxRounds for each leaf.
	published int
	// metArbitrary is set when a bound leaf reads an arbitrary value.
	metArbitrary bool
}

// runFunc is a handle's Run.
type runFunc = func(*executive.Context, *core.Steps) executive.Status

// stepsOf gives a leaf's steps, if running them on its one handle is all that it does.
func stepsOf(leaf core.Leaf) (*core.Steps, runFunc) {
	switch {
	case len(slices.Collect(leaf.Handles)) > 1:
	case leaf.Action != nil:
		return leaf.Action.Steps, leaf.Action.Run
	case leaf.Stream != nil:
		return leaf.Stream.Steps, leaf.Stream.Run
	case leaf.Service != nil:
		return leaf.Service.Steps, leaf.Service.Run
	}
	return nil, nil
}

// ended does what follows a leaf's own tick.
func ended(c *executive.Context, leaf core.Leaf, result executive.Status) executive.Status {
	if result != executive.Running {
		leaf.End(c, result)
	}
	return result
}

func (m *leafModels) modelLeaf(node *executive.NodeInfo, leaf core.Leaf) {
	r := &m.models[node.Node]
	r.kind = m.authorOf(node)
	if condition := m.guards.conditions[node.Node]; condition != nil {
		m.guards.modelGoCondition(condition)
		return
	}
	own, run := stepsOf(leaf)
	if own == nil {
		r.hasOwnTick = true
		m.modelOwnTick(node, leaf)
		return
	}
	r.reason = own.Reason
	steps := &core.Steps{Message: func(*executive.Context) *msgs.Message { return nil }, Reason: own.Reason}
	if own.Changed != nil {
		steps.Changed = func(*executive.Context) bool { return m.maybe() }
	}
	if own.SuccessWhen != nil {
		steps.SuccessWhen = func(c *executive.Context, _ *msgs.Message) bool { return m.Truth(c) }
	}
	m.replace(node.Node, func(c *executive.Context) executive.Status {
		m.servers.deliverAnswers(c)
		m.standIns.writeArbitrary(c)
		return ended(c, leaf, run(c, steps))
	}, func(c *executive.Context) {
		m.standIns.writeArbitrary(c)
		leaf.End(c, executive.Idle)
	})
}

// modelOwnTick lets a leaf do anything with its handles, and return whatever its traits allow.
func (m *leafModels) modelOwnTick(node *executive.NodeInfo, leaf core.Leaf) {
	results := members(node.Traits.Returns)
	if len(results) == 0 {
		results = members(^executive.StatusSet(0))
	}
	var movers []mover
	if leaf.Action != nil {
		movers = append(movers, leaf.Action)
	}
	if leaf.Stream != nil {
		movers = append(movers, leaf.Stream)
	}
	m.replace(node.Node, func(c *executive.Context) executive.Status {
		m.standIns.writeArbitrary(c)
		result := m.standIns.answer(c, results...)
		// A goal does not outlast a result, so what the leaf does with it then makes no difference.
		if leaf.Moves() && result == executive.Running {
			m.useAction(c, pick(&m.choices, movers...))
		}
		m.useService(c, leaf.Service)
		m.usePublisher(c, leaf.Publisher)
		return ended(c, leaf, result)
	}, func(c *executive.Context) {
		m.standIns.writeArbitrary(c)
		m.usePublisher(c, leaf.Publisher)
		leaf.End(c, executive.Idle)
	})
}

// mover is the handle of an action or of a stream. A leaf has a goal on one of them at a time.
type mover interface {
	Send(*executive.Context, *msgs.Message, time.Duration)
	Poll(*executive.Context) core.Progress
	Cancel(*executive.Context)
}

func (m *leafModels) useAction(c *executive.Context, action mover) {
	if g := m.servers.wanted(c.Node()); g != nil {
		m.servers.endGoal(g, false)
	}
	hasGoal := action.Poll(c).Running
	if hasGoal && m.maybe() {
		action.Cancel(c)
		hasGoal = false
	}
	// The ordinary thing is to send a goal only when there is none.
	if hasGoal == m.maybe() {
		action.Send(c, nil, 0)
	}
}

// useService may call. That matters only to an invariant that names the leaf, and an open call breaks the most.
func (m *leafModels) useService(c *executive.Context, service *core.Service) {
	if service != nil && m.watched[c.Node()] && m.maybe() {
		service.Send(c, nil, 0)
	}
}

func (m *leafModels) usePublisher(c *executive.Context, publisher *core.Publisher) {
	if publisher == nil || !m.watched[c.Node()] {
		return
	}
	for range m.choose(maxRounds + 1) {
		m.countMessage(c)
		publisher.Publish(c, nil)
	}
}

// tickCanceller runs a node that cancels other leaves' goals, once those have had their chance to end first.
func (m *leafModels) tickCanceller(c *executive.Context) executive.Status {
	for i := range m.Tracker.Goals {
		if g := &m.Tracker.Goals[i]; g.Claim == goals.Wanted {
			m.servers.deliverAnswersTo(executive.NodeID(g.Owner))
		}
	}
	return m.probe.TickOwn(c)
}

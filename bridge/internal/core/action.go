package core

import (
	"cmp"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// The timeouts of a leaf that sets none.
const (
	DefaultServerTimeout = 10 * time.Second
	DefaultAcceptTimeout = 2 * time.Second
	DefaultCancelTimeout = 5 * time.Second
	DefaultReplyTimeout  = 5 * time.Second
)

// ActionSpec says where a leaf sends its goals.
type ActionSpec struct {
	Name string
	Type *msgs.Action
	// Resource is empty for the default, which is the action's name.
	Resource string
	Timeouts goals.Timeouts
	// AlsoCancel names the actions to which the server passes a goal on.
	AlsoCancel []string
}

// Action is a leaf's handle on an action. The leaf has at most one wanted goal.
type Action struct {
	// Steps is set if Run with them is all that the leaf does.
	Steps   *Steps
	request goals.Request
	naming  *Naming
}

// Action gives a leaf its handle.
func (l *Linker) Action(b *executive.Builder, spec ActionSpec) *Action {
	endpoint := Endpoint[msgs.Action]{Name: spec.Name, TypeName: spec.Type.Name, Type: spec.Type}
	index, naming := linkNamed(l, b, &l.tree.Actions, endpoint)
	a := &Action{naming: naming, request: goals.Request{
		Owner: goals.Owner(b.Node()), Name: b.Name(), Action: index,
		Resource: resourceOf(l, b, spec.Resource, l.tree.Actions[index], naming), Timeouts: spec.Timeouts,
		AlsoCancel: l.driven(b, spec.AlsoCancel),
	}}
	b.Traits().Takes = cmp.Or(b.Traits().Takes, executive.Long)
	l.attach(b, ActionLeaf, func(leaf *Leaf) { leaf.Action = a })
	return a
}

func (l *Linker) action(b *executive.Builder, name string, t *msgs.Action) int {
	l.checkName(b, name)
	return link(l, &l.tree.Actions, Endpoint[msgs.Action]{Name: name, TypeName: t.Name, Type: t})
}

// Timeouts are those of the leaf's goals.
func (a *Action) Timeouts() goals.Timeouts { return a.request.Timeouts }

// Send queues a goal, which replaces any earlier one without a cancel. A timeout above zero replaces Timeouts.Accept.
func (a *Action) Send(c *executive.Context, goal *msgs.Message, timeout time.Duration) {
	request := a.request
	request.Message = goal
	if timeout > 0 {
		request.Timeouts.Accept = timeout
	}
	if a.naming != nil {
		aim(c, &request, a.naming)
	}
	coreOf(c).request(c, request)
}

// request starts a goal or a stream, or replaces one that a tick has already let through.
func (c *Core) request(leaf *executive.Context, request goals.Request) {
	isOwn := func(g goals.Goal) bool { return g.Owner == request.Owner && g.Claim == goals.Wanted }
	if !slices.ContainsFunc(c.tracker.Goals, isOwn) {
		c.reads.noteGoal(leaf)
	}
	c.tracker.Start(request)
}

// Poll tells how the leaf's goal is doing.
func (a *Action) Poll(c *executive.Context) Progress {
	core := coreOf(c)
	goal := core.tracker.Poll(a.request.Owner)
	if goal.Done || goal.Feedback != nil && a.readsFeedback() {
		core.reads.unrepeatable = true
	}
	return Progress{Running: goal.Running, Done: goal.Done, Reason: goal.Reason, Feedback: goal.Feedback, Answer: goal.Result}
}

// Cancel stops the leaf's goals. The leaf hears no more of them.
func (a *Action) Cancel(c *executive.Context) { coreOf(c).haltGoals(c.Node()) }

// Run is the tick of a leaf that sends a goal and is RUNNING until that ends.
func (a *Action) Run(c *executive.Context, steps *Steps) executive.Status { return steps.run(c, a) }

// haltGoals cancels a leaf's goals, and notes what led to that.
func (c *Core) haltGoals(node executive.NodeID) {
	c.tracker.Halt(goals.Owner(node))
	c.halts = append(c.halts, halt{node, c.lastChanged})
}

// Canceller gives a node a way to stop the goals that other leaves have at an action.
// Those leaves fail, unless they are halted first.
func (l *Linker) Canceller(b *executive.Builder, name string, t *msgs.Action) func(*executive.Context) {
	action := l.action(b, name, t)
	l.tree.Cancellers[b.Node()] = true
	return func(c *executive.Context) {
		core := coreOf(c)
		var owners []goals.Owner
		for i := range core.tracker.Goals {
			if g := &core.tracker.Goals[i]; !g.IsStream() && g.Action == action && g.Claim == goals.Wanted {
				owners = append(owners, g.Owner)
			}
		}
		for _, owner := range owners {
			core.haltGoals(executive.NodeID(owner))
			// Without an outcome, a leaf that is still ticked would send its goal again.
			core.tracker.Outcomes = append(core.tracker.Outcomes, goals.Outcome{Owner: owner, Action: action, Reason: goals.Canceled})
		}
	}
}

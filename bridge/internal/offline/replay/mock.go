package replay

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	// DefaultDelay is how long a mock takes to accept, to stop and to reply.
	DefaultDelay = 10 * time.Millisecond
	// DefaultGoalTime is how long a mock takes to succeed.
	DefaultGoalTime = time.Second
	// AnyLeaf is the key of the mocks for every leaf that has none of its own.
	AnyLeaf = "*"
)

// Ending is how a goal ends by itself.
type Ending uint8

// The endings.
const (
	Succeed Ending = iota
	Abort
	// Preempt is a cancel by another client.
	Preempt
	// Forget is a server that restarts, and no longer knows the goal.
	Forget
	// Die takes the server away, with all its goals.
	Die
)

// CancelMode is how a server takes a cancel.
type CancelMode uint8

// The modes.
const (
	AcceptCancel CancelMode = iota
	RefuseCancel
	IgnoreCancel
)

// GoalMock is how a server treats one goal. Any delay may be Never.
type GoalMock struct {
	// AnswerAfter is the time from the goal to its acceptance, or its rejection if Reject.
	AnswerAfter time.Duration
	Reject      bool
	// EndAfter and each feedback's After count from acceptance.
	Ending   Ending
	EndAfter time.Duration
	Feedback []Feedback
	// Result is by default what DefaultAnswer gives.
	Result *msgs.Message

	Cancel CancelMode
	// Refusals is how many cancels are refused before Cancel applies.
	Refusals int
	// StopAfter is the time from an accepted cancel to CANCELED.
	StopAfter time.Duration
}

// Feedback is one message of progress.
type Feedback struct {
	After   time.Duration
	Message *msgs.Message
}

// DefaultGoalMock accepts a goal and succeeds, or stops when it is asked to.
func DefaultGoalMock() GoalMock {
	return GoalMock{AnswerAfter: DefaultDelay, EndAfter: DefaultGoalTime, StopAfter: DefaultDelay}
}

// CallMock is how a server treats one call.
type CallMock struct {
	ReplyAfter time.Duration
	// Die takes the server away in place of the reply.
	Die bool
	// Response is by default what DefaultAnswer gives.
	Response *msgs.Message
	// Problem, if set, fails the call as a task that returns an error does.
	Problem string
}

// DefaultAnswer is a result or response with its defaults, but for a field
// named success, which says how it went.
func DefaultAnswer(t *msgs.Type, success bool) *msgs.Message {
	if answer, err := t.New(map[string]any{"success": success}); err == nil {
		return answer
	}
	return t.Zero()
}

// Mocks is a world of scripted servers, for one run. Every server starts ready.
type Mocks struct {
	// Goals and Calls are keyed by a leaf's name, else its ID, else the full name
	// of its action or service, else AnyLeaf. The n-th goal or call under a key
	// gets the n-th mock, and the last mock serves all that follow.
	Goals map[string][]GoalMock
	Calls map[string][]CallMock

	driver               *Driver
	goalsSeen, callsSeen map[string]int
	// goals and calls are those that a server has received, oldest first.
	goals                     []*goal
	calls                     []*call
	actionsDown, servicesDown map[int]bool
	outages                   []outage
}

type call struct {
	core.Effect
	mock CallMock
}

// Start makes every server ready.
func (m *Mocks) Start(d *Driver) {
	m.driver = d
	m.goalsSeen, m.callsSeen = map[string]int{}, map[string]int{}
	m.actionsDown, m.servicesDown = map[int]bool{}, map[int]bool{}
	m.startServers(core.Endpoints{})
	d.opened = m.startServers
}

// Do hands an effect to its server.
func (m *Mocks) Do(_ *Driver, effect core.Effect) {
	switch effect.Kind {
	case core.SendGoal:
		m.receive(effect)
	case core.CancelGoal:
		m.cancel(effect)
	case core.AskResult:
		m.askResult(effect)
	case core.ForgetGoal:
		m.dropGoals(func(g *goal) bool { return g.Goal == effect.Goal })
	case core.CallService:
		m.receiveCall(effect)
	}
}

// pick finds the mock for a leaf's next goal or call.
func pick[M any](mocks map[string][]M, seen map[string]int, node *executive.NodeInfo, endpoint string, fallback M) M {
	for _, key := range []string{node.Name, node.ID, endpoint, AnyLeaf} {
		if list := mocks[key]; len(list) > 0 {
			seen[key]++
			return list[min(seen[key], len(list))-1]
		}
	}
	return fallback
}

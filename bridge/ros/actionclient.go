package ros

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// ActionHandler receives what happens on an action. Any field may be nil.
// Replies, feedback and status can come in any order, or never.
type ActionHandler struct {
	// Ready tells, after it changes, whether every part of the client is matched.
	Ready func(ready bool)
	// Servers identifies the servers by their status publishers, after any change.
	// A server that crashed and restarted shows twice until its old lease ends.
	Servers func(ids [][16]byte)
	// Unreachable tells, after it changes, whether a server is on a middleware that we cannot call.
	Unreachable func(unreachable bool)

	Response func(id GoalID, accepted bool)
	// CancelReply's listed tells whether the server names the goal among those it now cancels.
	CancelReply func(id GoalID, code CancelCode, listed bool)
	// Result has the status GoalUnknown if the server does not know the goal.
	// The result is nil if it cannot be read as the action's type.
	Result func(id GoalID, status GoalStatus, result *msgs.Message)
	// Feedback comes for the goals of all clients, unless WantFeedback says no before it is decoded.
	Feedback     func(id GoalID, feedback *msgs.Message)
	WantFeedback func(id GoalID) bool
	// Status is one server's list, which holds the goals of all clients.
	Status func(goals []GoalState)
}

// feedbackDepth and statusDepth are deep enough that one busy turn loses neither.
const feedbackDepth, statusDepth = 100, 100

var errZeroGoal = errors.New("a goal ID must not be all zeros: a cancel would stop every client's goals")

// CancelClient can cancel the goals of an action, and follow their status, without knowing its type.
type CancelClient struct {
	node        *Node
	names       actionNames
	handler     ActionHandler
	endpoints   endpoints
	parts       []bool // whether each is matched
	ready       bool
	servers     [][16]byte
	unreachable bool
	cancels     goalCalls
	request     [encapsulationSize + goalInfoSize]byte
}

// ActionClient puts an action's requests on the wire, and reports what comes
// back. It has no policy: no retry, no deadline and no state for a goal.
type ActionClient struct {
	CancelClient
	typ            *msgs.Action
	goals, results goalCalls
}

// CancelClient makes a client that is Ready once the cancel service alone is.
// It never calls Response, Result or Feedback.
func (n *Node) CancelClient(action string, h ActionHandler) (*CancelClient, error) {
	c := &CancelClient{node: n, handler: h}
	if err := c.open(action, nil); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// ActionClient makes a client of an action, whose server need not exist yet.
func (n *Node) ActionClient(action string, t *msgs.Action, h ActionHandler) (*ActionClient, error) {
	c := &ActionClient{CancelClient: CancelClient{node: n, handler: h}, typ: t}
	if err := c.open(action); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *CancelClient) open(action string, statusMatched func(int)) (err error) {
	if c.names, err = c.node.resolveAction(action); err != nil {
		return err
	}
	cancel, status, err := c.node.actionTypes()
	if err != nil {
		return err
	}
	c.request[1] = 1 // little-endian; the stamp stays zero
	port := c.node.transport
	return errors.Join(
		c.openCalls(&c.cancels, c.names.cancelGoal, cancel, func(id GoalID, payload []byte) {
			c.onCancelReply(id, c.node.decode(c.names.cancelGoal, cancel.Response, payload))
		}),
		c.endpoints.keep(port.Subscription(c.names.status, messageType(status),
			QoS{Reliable: true, TransientLocal: true, Depth: statusDepth},
			transport.SubscriptionHandler{Sample: c.onStatus, Matched: statusMatched})),
		c.endpoints.keep(port.WatchPublishers(c.names.status, c.onServers)))
}

func (c *ActionClient) open(action string) error {
	if err := c.CancelClient.open(action, c.newTopicPart()); err != nil {
		return err
	}
	return errors.Join(
		c.openCalls(&c.goals, c.names.sendGoal, c.typ.SendGoal, c.onResponse),
		c.openCalls(&c.results, c.names.getResult, c.typ.GetResult, c.onResult),
		c.endpoints.keep(c.node.transport.Subscription(c.names.feedback, messageType(c.typ.FeedbackMessage),
			QoS{Reliable: true, Depth: feedbackDepth},
			transport.SubscriptionHandler{Sample: c.onFeedback, Matched: c.newTopicPart()})))
}

func (c *CancelClient) openCalls(
	calls *goalCalls, name string, t *msgs.Service, reply func(GoalID, []byte),
) (err error) {
	calls.client, err = c.node.transport.Client(name, serviceType(t), transport.ClientHandler{
		Ready: c.newPart(),
		Reply: func(sequence int64, payload []byte) {
			if id, ok := calls.answered(sequence); ok {
				reply(id, payload)
			}
		},
	})
	return c.endpoints.keep(calls.client, err)
}

// newPart adds a condition for Ready, and returns the function that sets it.
func (c *CancelClient) newPart() func(bool) {
	index := len(c.parts)
	c.parts = append(c.parts, false)
	return func(matched bool) {
		c.parts[index] = matched
		change(&c.ready, !slices.Contains(c.parts, false), c.handler.Ready)
	}
}

func (c *CancelClient) newTopicPart() func(int) {
	set := c.newPart()
	return func(publishers int) { set(publishers > 0) }
}

func change(state *bool, value bool, changed func(bool)) {
	if *state != value {
		*state = value
		if changed != nil {
			changed(value)
		}
	}
}

// CancelName returns the name under which a CancelClient with no remaps
// reaches the same server. It is the action's full name, unless the parts are remapped.
func (c *CancelClient) CancelName() string {
	if name, ok := strings.CutSuffix(c.names.cancelGoal, "/_action/cancel_goal"); ok {
		return name
	}
	return c.names.action
}

// Ready tells whether every part was matched at the last Spin.
func (c *CancelClient) Ready() bool { return c.ready }

// Close ends the client. It cancels nothing.
func (c *CancelClient) Close() error { return c.endpoints.close() }

// Cancel asks the server to cancel one goal and no other. It is sent even if the client is not Ready.
func (c *CancelClient) Cancel(id GoalID) error {
	if id == (GoalID{}) {
		return errZeroGoal
	}
	copy(c.request[encapsulationSize:], id[:])
	return c.cancels.call(id, c.request[:])
}

// Forget drops the replies to all that has been asked about a goal so far.
func (c *CancelClient) Forget(id GoalID) { c.cancels.forget(id) }

// Forget drops the replies to all that has been asked about a goal so far.
func (c *ActionClient) Forget(id GoalID) {
	c.cancels.forget(id)
	c.goals.forget(id)
	c.results.forget(id)
}

// SendGoal sends a goal. Never send an ID twice: that aborts an rclcpp server.
func (c *ActionClient) SendGoal(id GoalID, goal *msgs.Message) error {
	if id == (GoalID{}) {
		return errZeroGoal
	}
	if err := checkType(c.names.action, c.typ.Goal, goal); err != nil {
		return err
	}
	return c.ask(&c.goals, id, c.typ.SendGoal, map[string]any{"goal_id": goalIDField(id), "goal": goal})
}

// AskResult asks for a goal's result, which comes when the goal has ended.
func (c *ActionClient) AskResult(id GoalID) error {
	return c.ask(&c.results, id, c.typ.GetResult, map[string]any{"goal_id": goalIDField(id)})
}

func (c *ActionClient) ask(calls *goalCalls, id GoalID, t *msgs.Service, fields map[string]any) error {
	request, err := t.Request.New(fields)
	if err != nil {
		return fmt.Errorf("%s: %w", c.names.action, err)
	}
	return calls.call(id, c.node.encode(request))
}

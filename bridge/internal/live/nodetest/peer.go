package nodetest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/espalier-bt/espalier/bridge/internal/yamltext"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

// Fields is a message, as msgs.Type.New takes it.
type Fields = map[string]any

// Build makes a message.
func (r *Rig) Build(t *msgs.Type, fields Fields) *msgs.Message {
	r.Helper()
	m, err := t.New(fields)
	require.NoError(r, err)
	return m
}

// Topic is what the peer has received on one.
type Topic struct {
	rig      *Rig
	name     string
	Messages []*msgs.Message
	seen     int
}

// Listen subscribes the peer.
func (r *Rig) Listen(name, typeName string) *Topic {
	t, err := r.Peer.Config().Types.Message(typeName)
	require.NoError(r, err)
	topic := &Topic{rig: r, name: name}
	_, err = r.Peer.Subscribe(name, t, ros.SubscribeOptions{Depth: 2000, Message: func(m *msgs.Message) { topic.Messages = append(topic.Messages, m) }})
	require.NoError(r, err)
	return topic
}

// Await gives the first message that fits, after the one that it last gave.
func (t *Topic) Await(fits func(*msgs.Message) bool) *msgs.Message {
	t.rig.Helper()
	t.rig.Until("a fitting message on "+t.name, func() bool {
		for t.seen < len(t.Messages) {
			t.seen++
			if fits(t.Messages[t.seen-1]) {
				return true
			}
		}
		return false
	})
	return t.Messages[t.seen-1]
}

// Advertise gives a function that publishes from the peer.
func (r *Rig) Advertise(name, typeName string, qos ros.QoS) func(Fields) {
	t, err := r.Peer.Config().Types.Message(typeName)
	require.NoError(r, err)
	publisher, err := r.Peer.Publisher(name, t, qos)
	require.NoError(r, err)
	return func(fields Fields) { require.NoError(r, publisher.Publish(r.Build(t, fields))) }
}

type serviceClient struct {
	*ros.Client
	replies map[int64]*msgs.Message
}

// Ask calls one of the node's own services. The result gives the reply so far, or nil.
func (r *Rig) Ask(service, typeName string, fields Fields) func() *msgs.Message {
	r.Helper()
	t, err := r.Peer.Config().Types.Service(typeName)
	require.NoError(r, err)
	c := r.clients[service]
	if c == nil {
		c = &serviceClient{replies: map[int64]*msgs.Message{}}
		c.Client, err = r.Peer.Client(r.Name+"/"+service, t, ros.ClientHandler{Reply: func(call int64, m *msgs.Message) { c.replies[call] = m }})
		require.NoError(r, err)
		r.clients[service] = c
	}
	r.Until("the service "+service, c.Ready)
	call, err := c.Call(r.Build(t.Request, fields))
	require.NoError(r, err)
	var reply *msgs.Message
	return func() *msgs.Message {
		reply = cmp.Or(reply, c.replies[call])
		delete(c.replies, call)
		return reply
	}
}

// Call is Ask, and waits for the reply.
func (r *Rig) Call(service, typeName string, fields Fields) *msgs.Message {
	r.Helper()
	reply := r.Ask(service, typeName, fields)
	r.Until("a reply from "+service, func() bool { return reply() != nil })
	return reply()
}

// Transition asks for a lifecycle transition, and tells whether it succeeded.
func (r *Rig) Transition(label string) bool {
	r.Helper()
	return r.Call("change_state", "lifecycle_msgs/srv/ChangeState", Fields{"transition": Fields{"label": label}}).Bool("success")
}

// State is the label of the lifecycle state.
func (r *Rig) State() string {
	r.Helper()
	return r.Call("get_state", "lifecycle_msgs/srv/GetState", nil).Text("current_state.label")
}

// Set sets a parameter to a ParameterValue, and gives why it was refused, or "".
func (r *Rig) Set(name string, value Fields) string {
	r.Helper()
	reply := r.Call("set_parameters", "rcl_interfaces/srv/SetParameters", Fields{"parameters": []Fields{{"name": name, "value": value}}})
	return reply.Text("results[0].reason")
}

// HasDefaultsOf checks that a file lists exactly the node's parameters, each at the value that it has.
func (r *Rig) HasDefaultsOf(path string, except ...string) {
	text, err := yamltext.ReadLimited(path)
	require.NoError(r, err)
	var file map[string]map[string]map[string]any
	require.NoError(r, yaml.Unmarshal(text, &file))
	written := file["/**/"+r.Name]["ros__parameters"]
	names := slices.Sorted(maps.Keys(written))
	listed, _ := r.Call("list_parameters", "rcl_interfaces/srv/ListParameters", nil).Get("result.names")
	require.Equal(r, listed, names)
	for i, value := range r.Call("get_parameters", "rcl_interfaces/srv/GetParameters", Fields{"names": names}).Messages("values") {
		// The fields of a ParameterValue are in the order of its types.
		if has := value.At(int(value.Uint("type"))); !slices.Contains(except, names[i]) {
			require.Equal(r, fmt.Sprint(has), fmt.Sprint(written[names[i]]), names[i])
		}
	}
}

// Client is the peer's client of an action.
type Client struct {
	rig    *Rig
	client *ros.ActionClient
	action *msgs.Action
	goals  map[ros.GoalID]*Goal
}

// Goal is one that the peer has sent.
type Goal struct {
	client             *Client
	id                 ros.GoalID
	answered, Accepted bool
	Feedback           []*msgs.Message
	Status             ros.GoalStatus
	Result             *msgs.Message
}

// Client makes a client, and waits for its server.
func (r *Rig) Client(name, typeName string) *Client {
	r.Helper()
	action, err := r.Peer.Config().Types.Action(typeName)
	require.NoError(r, err)
	c := &Client{rig: r, action: action, goals: map[ros.GoalID]*Goal{}}
	c.client, err = r.Peer.ActionClient(name, action, ros.ActionHandler{
		Response:     func(id ros.GoalID, accepted bool) { c.goals[id].answered, c.goals[id].Accepted = true, accepted },
		WantFeedback: func(id ros.GoalID) bool { return c.goals[id] != nil },
		Feedback:     func(id ros.GoalID, m *msgs.Message) { c.goals[id].Feedback = append(c.goals[id].Feedback, m) },
		Result: func(id ros.GoalID, status ros.GoalStatus, result *msgs.Message) {
			c.goals[id].Status, c.goals[id].Result = status, result
		},
	})
	require.NoError(r, err)
	r.Until("the action "+name, c.client.Ready)
	return c
}

// Send is Offer, and asks for the result of an accepted goal.
func (c *Client) Send(fields Fields) *Goal {
	c.rig.Helper()
	g := c.Offer(fields)
	if g.Accepted {
		g.AskResult()
	}
	return g
}

// Offer sends a goal, and waits until it is accepted or rejected.
func (c *Client) Offer(fields Fields) *Goal {
	c.rig.Helper()
	g := &Goal{client: c, id: uuid.New()}
	c.goals[g.id] = g
	require.NoError(c.rig, c.client.SendGoal(g.id, c.rig.Build(c.action.Goal, fields)))
	c.rig.Until("an answer to the goal", func() bool { return g.answered })
	return g
}

// AskResult asks for the result, and does not wait.
func (g *Goal) AskResult() { require.NoError(g.client.rig, g.client.client.AskResult(g.id)) }

// Cancel asks for a cancel, and does not wait.
func (g *Goal) Cancel() { require.NoError(g.client.rig, g.client.client.Cancel(g.id)) }

// End waits for the result.
func (g *Goal) End() ros.GoalStatus {
	g.client.rig.Helper()
	require.True(g.client.rig, g.Accepted, "the goal was rejected")
	g.client.rig.Until("the goal's result", func() bool { return g.Status.Ended() })
	return g.Status
}

// AwaitFeedback waits for feedback whose text holds this one.
func (g *Goal) AwaitFeedback(text string) {
	g.client.rig.Helper()
	g.client.rig.Until("the feedback "+text, func() bool {
		return slices.ContainsFunc(g.Feedback, func(m *msgs.Message) bool { return strings.Contains(m.Text("message"), text) })
	})
}

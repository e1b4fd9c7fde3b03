package ros

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

func (c *CancelClient) onServers(peers []transport.Peer) {
	var servers [][16]byte
	unreachable := false
	for _, p := range peers {
		servers = append(servers, p.ID)
		unreachable = unreachable || p.ServicesUnreachable
	}
	change(&c.unreachable, unreachable, c.handler.Unreachable)
	if !slices.Equal(servers, c.servers) && c.handler.Servers != nil {
		c.servers = servers
		c.handler.Servers(slices.Clone(servers))
	}
}

func (c *CancelClient) onStatus(payload []byte, _ transport.Origin) {
	if c.handler.Status == nil {
		return
	}
	goals, err := decodeStatusList(payload)
	if err != nil {
		c.node.warn("dropped a message that cannot be read", c.names.status, err)
		return
	}
	c.handler.Status(goals)
}

func (c *CancelClient) onCancelReply(id GoalID, reply *msgs.Message) {
	if reply == nil || c.handler.CancelReply == nil {
		return
	}
	listed := slices.ContainsFunc(reply.Messages("goals_canceling"), func(info *msgs.Message) bool {
		return goalIDOf(info) == id
	})
	c.handler.CancelReply(id, CancelCode(reply.Int("return_code")), listed)
}

func (c *ActionClient) onResponse(id GoalID, payload []byte) {
	reply := c.node.decode(c.names.sendGoal, c.typ.SendGoal.Response, payload)
	if reply != nil && c.handler.Response != nil {
		c.handler.Response(id, reply.Bool("accepted"))
	}
}

// onResult reports the status even where the server's definition of the result is not ours.
func (c *ActionClient) onResult(id GoalID, payload []byte) {
	var result *msgs.Message
	if reply := c.node.decode(c.names.getResult, c.typ.GetResult.Response, payload); reply != nil {
		result = reply.Message("result")
	}
	if len(payload) > encapsulationSize && c.handler.Result != nil {
		c.handler.Result(id, GoalStatus(payload[encapsulationSize]), result)
	}
}

func (c *ActionClient) onFeedback(payload []byte, _ transport.Origin) {
	id, ok := leadingGoalID(payload)
	if c.handler.Feedback == nil || ok && c.handler.WantFeedback != nil && !c.handler.WantFeedback(id) {
		return
	}
	if m := c.node.decode(c.names.feedback, c.typ.FeedbackMessage, payload); m != nil {
		c.handler.Feedback(id, m.Message("feedback"))
	}
}

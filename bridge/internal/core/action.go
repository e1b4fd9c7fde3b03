package core

import (
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Reasons for failure beyond the tracker's.
const (
	// Unsuccessful is a result or response that success_when does not accept.
	Unsuccessful goals.Reason = "unsuccessful"
	// NoReply is a service call that was not answered in time.
	NoReply goals.Reason = "no_reply"
	// NoPose is a Nav2 node that needed a pose from TF.
	NoPose goals.Reason = "no_pose"
)

// buildAction makes a leaf that sends a goal and is RUNNING until that ends.
// Only SUCCEEDED is SUCCESS. A halt hands the goal to the tracker to cancel.
func (p *Plan) buildAction(b *executive.Builder, binding *mission.Action) behavior {
	tree := p.building
	action := link(p, &p.Actions, binding.Name.Value, binding.Type.Name, binding.Type, transport.QoS{})
	request := goals.Request{Owner: goals.Owner(b.Node()), Name: b.Name(), Action: action, Resource: p.linkResource(binding.Resource, action), Timeouts: binding.Timeouts}
	tree.Leaves[b.Node()] = Leaf{Kind: ActionLeaf, Endpoint: action, Resource: request.Resource}
	goal := tree.bindTemplate(b, &binding.Goal)
	feedback := tree.bindOutputs(b, binding.Feedback)
	ending := tree.bindEnding(b, binding.Result, binding.SuccessWhen, binding.Type.Result)
	sentInputs := b.Slot()

	return behavior{
		Tick: func(c *executive.Context, _ *executive.NoState) executive.Status {
			tracker := &Of(c).Tracker
			progress := tracker.Poll(request.Owner)
			feedback.write(c, progress.Feedback)
			if progress.Done {
				return ending.finish(c, progress.Reason, progress.Result)
			}
			changed := false
			if binding.Replace {
				inputs := goal.inputs(c)
				changed = !values.Same(inputs, sentInputs.Get(c))
				sentInputs.Set(c, inputs)
			}
			// A running leaf also has no goal after a pause.
			if !progress.Running || changed {
				next := request
				next.Message = goal.fill(c)
				tracker.Start(next)
			}
			return executive.Running
		},
		Halt: func(c *executive.Context, _ *executive.NoState) { Of(c).HaltGoals(c.Node()) },
	}
}

// HaltGoals cancels a leaf's goals, and notes what led to that.
func (c *Core) HaltGoals(node executive.NodeID) {
	c.Tracker.Halt(goals.Owner(node))
	c.halts = append(c.halts, halt{node, c.lastChanged})
}

// ending turns a result or a response into a leaf's status and outputs.
type ending struct {
	outputs outputs
	accept  *executive.Expression
	reason  executive.Key
}

func (t *Tree) bindEnding(b *executive.Builder, copies []mission.Output, successWhen mission.Text, of *msgs.Type) ending {
	return ending{t.bindOutputs(b, copies), t.bindExpression(b, successWhen, of), t.outputKey(b, ReasonKey)}
}

func (e ending) finish(c *executive.Context, reason goals.Reason, answer *msgs.Message) executive.Status {
	e.outputs.write(c, answer)
	if reason == "" && e.accept != nil {
		if accepted, err := e.accept.Truth(c, values.Record{Message: answer}); err != nil {
			c.Fault(err)
		} else if !accepted {
			reason = Unsuccessful
			Of(c).notify(Notice{Kind: LeafFailed, Node: c.Node(), Reason: reason, Message: answer})
		}
	}
	if reason != "" {
		e.reason.Set(c, executive.String(string(reason)))
		return executive.Failure
	}
	Of(c).LeafSucceeded(c.Node())
	return executive.Success
}

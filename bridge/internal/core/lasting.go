package core

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Lasting is what would still be true for another process. It numbers no endpoint, as that one may open others.
type Lasting struct {
	Run Run `json:"run"`
	// InDoubt lists the leaves whose goal, stream or call has left, with no end known.
	InDoubt []executive.NodeID `json:"in_doubt"`
	Queues  []Queue            `json:"queues"`
	// Ends are those that their leaves have yet to read, with a failure for each doubt that is not to be repeated.
	Ends []End `json:"ends"`
	// Reads holds the last value that each condition has given the tree.
	Reads []Read `json:"reads"`
	// Unsent are the messages that may not have left, although their leaves have gone on.
	Unsent []Unsent `json:"unsent"`
}

// End is how a leaf's goal, stream or call ended.
type End struct {
	Node     executive.NodeID `json:"node"`
	OfCall   bool             `json:"of_call"`
	Reason   goals.Reason     `json:"reason"`
	Feedback *msgs.Message    `json:"feedback"`
	Answer   *msgs.Message    `json:"answer"`
}

// Read is a value that the tree has acted on.
type Read struct {
	Node  executive.NodeID `json:"node"`
	Truth Truth            `json:"truth"`
}

// Unsent is a publisher's message. Message is nil if it is not to be repeated.
type Unsent struct {
	Node    executive.NodeID `json:"node"`
	Message *msgs.Message    `json:"message"`
	// Topic is its name, which may have come from entries.
	Topic string `json:"topic"`
}

func (c *Core) lasting() Lasting {
	l := Lasting{Run: c.run, Queues: cloneQueues(c.queues.all), Unsent: slices.Clone(c.restart.Unsent)}
	l.Run.Invariants = slices.Clone(l.Run.Invariants)
	if !c.run.Phase.Live() {
		return l
	}
	for _, o := range c.tracker.Outcomes {
		l.Ends = append(l.Ends, End{
			Node: executive.NodeID(o.Owner), Reason: o.Reason, Feedback: o.Feedback, Answer: o.Result,
		})
	}
	for i := range c.tracker.Goals {
		if g := &c.tracker.Goals[i]; g.InDoubt() && !slices.Contains(l.InDoubt, executive.NodeID(g.Owner)) {
			l.doubt(c.tree, executive.NodeID(g.Owner), ActionLeaf)
		}
	}
	for _, call := range c.calls.Open {
		if call.Done {
			l.Ends = append(l.Ends, End{Node: call.Node, OfCall: true, Reason: call.Reason, Answer: call.Response})
		} else if call.ID != 0 {
			l.doubt(c.tree, call.Node, ServiceLeaf)
		}
	}
	for _, leaf := range c.tree.conditions {
		if state := &c.inputs.Conditions[leaf.index]; state.WasShown {
			l.Reads = append(l.Reads, Read{leaf.Node, state.Shown})
		}
	}
	return l
}

func (l *Lasting) doubt(tree *Tree, node executive.NodeID, kind LeafKind) {
	l.InDoubt = append(l.InDoubt, node)
	if !tree.Repeats(node, kind) {
		l.Ends = append(l.Ends, End{Node: node, OfCall: kind == ServiceLeaf, Reason: InDoubt})
	}
}

// Checkpoint is a mission as another process would take it up. It never changes, so any goroutine may read it.
type Checkpoint struct {
	tree    *Tree
	machine *executive.Snapshot
	lasting Lasting
}

// Checkpoint copies what outlasts the process. It is nil unless the mission is live.
// pending are the effects that the driver has been given and has not done yet.
func (v View) Checkpoint(pending []Effect) *Checkpoint {
	c := v.core
	if !c.run.Phase.Live() {
		return nil
	}
	p := &Checkpoint{c.tree, c.machine.Snapshot(), c.lasting()}
	if c.restart.AwaitsResume {
		// Only an operator's pause outlasts the next restart.
		p.lasting.Run.Phase = Running
	}
	for _, e := range pending {
		if e.Kind != Publish {
			continue
		}
		if !c.tree.Repeats(e.Node, PublisherLeaf) {
			e.Message = nil
		}
		p.lasting.Unsent = append(p.lasting.Unsent, Unsent{e.Node, e.Message, c.endpoints.Publishers[e.Endpoint].Name})
	}
	return p
}

// Restart gives the event that brings the mission back. That takes a while for a large blackboard.
func (p *Checkpoint) Restart() Restart {
	return Restart{Tree: p.tree, Machine: p.machine.Encode(values.Codec(nil)), Lasting: p.lasting}
}

// Timeless is Restart without the clock, and only for comparing. Two missions for which it is equal go on alike.
func (p *Checkpoint) Timeless() Restart {
	machine := p.tree.Program.NewMachine(nil)
	_ = machine.Restore(p.machine) // It is of this program.
	e := Restart{Tree: p.tree, Machine: machine.AppendKey(nil), Lasting: p.lasting}
	e.Lasting.Run.Ticks, e.Lasting.Run.TreeTime = 0, 0
	return e
}

// machineCodec decodes the messages on a blackboard with a registry's types.
func machineCodec(types *msgs.Registry) executive.Codec {
	return values.Codec(func(typeName string, payload []byte) (*msgs.Message, error) {
		t, err := types.Message(typeName)
		if err != nil {
			return nil, err
		}
		return t.Decode(payload)
	})
}

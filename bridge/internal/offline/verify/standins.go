package verify

import (
	"encoding/binary"
	"slices"

	"github.com/espalier-bt/espalier/executive"
)

// A stand-in can do all that the node it stands for can, and usually more.

// maxRounds is how often a stand-in ticks one child within a tick. Twice is enough to break at_most_once.
const maxRounds = 2

// maxItems bounds the different states that a ForEach may pass through within a tick.
const maxItems = 256

// standIn puts the narrowest stand-in that can do all that a node's traits allow in place of its own code.
func (w *world) standIn(node *executive.NodeInfo, kind modelKind) {
	w.models[node.Node].kind = kind
	tick := w.narrowStandIn(node)
	switch {
	case tick != nil:
		w.replace(node.Node, func(c *executive.Context) executive.Status {
			result := tick(c)
			if c.Children() > 0 {
				// It may write after a child has.
				w.writeArbitrary(c)
			}
			return result
		}, w.writeArbitrary)
	case kind == arbitraryInput && mayCountRounds(node):
		w.unsupported = where(node) + " takes a count that is not known, so it could run its children " +
			"any number of times within a tick; give it a literal"
	default:
		w.replace(node.Node, w.anyNode, w.anySteps)
	}
}

// mayCountRounds tells whether a port could make a node tick a child more often than anyNode does.
func mayCountRounds(node *executive.NodeInfo) bool {
	isCount := func(port executive.Port) bool {
		return (port.Type == executive.TypeInt || port.Type == executive.TypeUnsigned) && isKey(attribute(node, port.Name))
	}
	return len(node.Children) > 0 && !node.Traits.Concurrent && slices.ContainsFunc(node.Ports, isCount)
}

// narrowStandIn gives nil for a node whose traits rule nothing out.
func (w *world) narrowStandIn(node *executive.NodeInfo) tickFunc {
	traits := node.Traits
	switch {
	case len(node.Children) == 0 && traits.Returns != 0:
		results := members(traits.Returns)
		if node.Kind == executive.Condition && traits.Effect == executive.Senses {
			// Most of these ask whether something has changed, and a run in which nothing does is the likelier to replay.
			slices.Reverse(results)
		}
		return w.returning(results...)
	case traits.Order == executive.ByPorts:
		return w.anyCase
	case node.Kind != executive.Decorator || traits.OnSuccess == 0 || traits.OnFailure == 0:
	case !loops(node):
		return w.anyGate
	case traits.Pauses:
		return w.anyLoop
	case traits.Returns == success && traits.OnSuccess&^success == running &&
		traits.OnFailure == executive.OneOf(executive.Failure) &&
		(traits.OnSkipped == 0 || traits.OnSkipped == traits.OnSuccess):
		return w.anyList
	}
	return nil
}

const (
	running executive.StatusSet = 1 << executive.Running
	success executive.StatusSet = 1 << executive.Success
)

// loops tells whether a decorator may run its child again.
func loops(node *executive.NodeInfo) bool {
	return (node.Traits.OnSuccess | node.Traits.OnFailure | node.Traits.OnSkipped).Has(executive.Running)
}

func members(set executive.StatusSet) []executive.Status {
	all := []executive.Status{executive.Success, executive.Failure, executive.Running, executive.Skipped}
	return slices.DeleteFunc(all, func(result executive.Status) bool { return !set.Has(result) })
}

// anyGate is a decorator that returns a result of its own, or else ticks its child once.
func (w *world) anyGate(c *executive.Context) executive.Status {
	w.writeArbitrary(c)
	traits := &w.Tree.Nodes[c.Node()].Traits
	if own := ownResults(c, traits); own != 0 && w.maybe() {
		return w.answer(c, members(own)...)
	}
	return w.answer(c, members(traits.After(c.TickChild(0)))...)
}

// ownResults gives what a decorator may return without ticking its child.
func ownResults(c *executive.Context, traits *executive.Traits) executive.StatusSet {
	if c.ChildStatus(0) == executive.Running {
		// No node may stay RUNNING and leave a running child unticked.
		return traits.Returns &^ running
	}
	return traits.Returns
}

// writeArbitrary writes anything to a node's outputs. A leaf that runs steps writes its reason itself.
func (w *world) writeArbitrary(c *executive.Context) { w.probe.Scramble(c, w.models[c.Node()].reason) }

// answer chooses what a stand-in returns.
func (w *world) answer(c *executive.Context, results ...executive.Status) executive.Status {
	result := pick(&w.choices, results...)
	if len(results) > 1 {
		w.happen(Happening{Kind: NodeReturns, Node: c.Node(), Status: result})
	}
	return result
}

// returning stands for a leaf that writes anything to its outputs.
func (w *world) returning(results ...executive.Status) tickFunc {
	return func(c *executive.Context) executive.Status {
		w.writeArbitrary(c)
		return w.answer(c, results...)
	}
}

func (w *world) anyResult(c *executive.Context) executive.Status {
	return w.answer(c, executive.Success, executive.Failure, executive.Running, executive.Skipped)
}

// anyNode does anything with its children, and returns anything.
func (w *world) anyNode(c *executive.Context) executive.Status {
	w.anySteps(c)
	return w.anyResult(c)
}

// anySteps ticks and halts a node's children in any order. A node may do that when it is halted too.
func (w *world) anySteps(c *executive.Context) {
	rounds := make([]int, c.Children())
	for {
		w.writeArbitrary(c)
		var ticks, resets []int
		for child, done := range rounds {
			if done < maxRounds {
				ticks = append(ticks, child)
			}
			if !w.probe.IsReset(c, child) {
				resets = append(resets, child)
			}
		}
		switch choice := w.choose(1+len(ticks)+len(resets)) - 1; {
		case choice < 0:
			return
		case choice < len(ticks):
			rounds[ticks[choice]]++
			c.TickChild(ticks[choice])
		default:
			c.ResetChild(resets[choice-len(ticks)])
		}
	}
}

// anyLoop runs its child any number of times. Within a tick, it starts a round only after one that took longer.
func (w *world) anyLoop(c *executive.Context) executive.Status {
	traits := &w.Tree.Nodes[c.Node()].Traits
	if own := ownResults(c, traits); own != 0 && w.maybe() {
		// While its child runs, its count may have been lowered.
		return w.answer(c, members(own)...)
	}
	for {
		resumed := c.ChildStatus(0) == executive.Running
		w.writeArbitrary(c)
		result := c.TickChild(0)
		if result == executive.Running {
			return result
		}
		// A skipped child that is not reset keeps its place.
		if !w.probe.IsReset(c, 0) && (result != executive.Skipped || w.maybe()) {
			c.ResetChild(0)
		}
		next := w.answer(c, members(traits.After(result))...)
		if next != executive.Running || !resumed || w.maybe() {
			return next
		}
	}
}

// anyList is a ForEach over any list. Unlike the other loops it may run any
// number of rounds within a tick, so it goes on until a round leads nowhere new.
// An entry that still changes after maxRounds becomes arbitrary, so that one soon does.
func (w *world) anyList(c *executive.Context) executive.Status {
	passesSkips := w.Tree.Nodes[c.Node()].Traits.OnSkipped != 0
	for seen := map[string]bool{}; len(seen) < maxItems; {
		if c.ChildStatus(0) != executive.Running {
			// The list's length comes from a message, so a replay has one to guess.
			if !w.Truth(c) {
				return executive.Success
			}
			w.writeArbitrary(c)
		}
		var before *executive.Mark
		if len(seen) >= maxRounds {
			before = w.probe.Mark()
		}
		if result := c.TickChild(0); result != executive.Success && (result != executive.Skipped || !passesSkips) {
			return result
		}
		c.ResetChild(0)
		if before != nil {
			w.probe.WidenSince(before, w.noteCounted)
		}
		key := w.roundKey()
		if seen[key] {
			return executive.Success
		}
		seen[key] = true
	}
	w.unsupported = where(&w.Tree.Nodes[c.Node()]) +
		" runs through a list from a message within one tick, and can reach too many states on the way"
	return executive.Success
}

// roundKey tells states apart within one tick, where what the invariants have seen only grows.
func (w *world) roundKey() string {
	return string(w.appendMemories(binary.AppendUvarint(w.probe.AppendKey(nil), uint64(w.published)<<1|w.hasRead())))
}

// anyCase is a Switch on any value.
func (w *world) anyCase(c *executive.Context) executive.Status {
	w.writeArbitrary(c)
	chosen := w.choose(c.Children())
	w.happen(Happening{Kind: CaseChosen, Node: c.Node(), Case: chosen + 1})
	for i := range c.Children() {
		if i != chosen && c.ChildStatus(i) == executive.Running {
			c.ResetChild(i)
		}
	}
	return c.TickChild(chosen)
}

package verify

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/espalier-bt/espalier/executive"
)

// A stand-in can do all that the node it stands for can, and usually more.

// maxRounds is how often a stand-in ticks one child within a tick. Twice is enough to break at_most_once.
const maxRounds = 2

// maxItems bounds the different states that a ForEach may pass through within a tick.
const maxItems = 256

// standInFor gives the narrowest stand-in that can do all that a node's traits allow.
func (w *world) standInFor(node *executive.NodeInfo) tickFunc {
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
		traits.OnFailure == executive.OneOf(executive.Failure) && traits.OnSkipped == 0:
		return w.anyList
	}
	return w.anyNode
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
	own := traits.Returns
	if c.ChildStatus(0) == executive.Running {
		// No node may stay RUNNING and leave a running child unticked.
		own &^= running
	}
	if own != 0 && w.maybe() {
		return w.answer(c, members(own)...)
	}
	return w.answer(c, members(traits.After(c.TickChild(0)))...)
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

// anyNode ticks and halts its children in any order, and returns anything.
func (w *world) anyNode(c *executive.Context) executive.Status {
	if c.Children() == 0 {
		w.writeArbitrary(c)
		return w.anyResult(c)
	}
	rounds := make([]int, c.Children())
	for {
		w.writeArbitrary(c)
		var ticks, resets []int
		for child, done := range rounds {
			if done < maxRounds {
				ticks = append(ticks, child)
			}
			if c.ChildStatus(child) != executive.Idle {
				resets = append(resets, child)
			}
		}
		switch choice := w.choose(1+len(ticks)+len(resets)) - 1; {
		case choice < 0:
			return w.anyResult(c)
		case choice < len(ticks):
			rounds[ticks[choice]]++
			c.TickChild(ticks[choice])
		default:
			c.ResetChild(resets[choice-len(ticks)])
		}
	}
}

// anyLoop runs its child any number of times. Unlike anyNode, it never leaves a running child unticked.
func (w *world) anyLoop(c *executive.Context) executive.Status {
	own := w.Tree.Nodes[c.Node()].Traits.Returns &^ running
	if c.ChildStatus(0) == executive.Running && own != 0 && w.maybe() {
		// Its count may have been lowered.
		return w.answer(c, members(own)...)
	}
	for range maxRounds {
		if c.ChildStatus(0) != executive.Running {
			if w.maybe() {
				break
			}
			w.writeArbitrary(c)
		}
		if c.TickChild(0) == executive.Running {
			return executive.Running
		}
		c.ResetChild(0)
	}
	return w.anyResult(c)
}

// anyList is a ForEach over any list. Unlike the other loops it may run any
// number of rounds within a tick, so it goes on until a round leads nowhere new.
// An entry that still changes after maxRounds becomes arbitrary, so that one soon does.
func (w *world) anyList(c *executive.Context) executive.Status {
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
		if result := c.TickChild(0); result != executive.Success {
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
	w.unsupported = fmt.Sprintf("%s runs through a list from a message within one tick, and can reach too many states on the way", where(&w.Tree.Nodes[c.Node()]))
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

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

// standIns takes the place of the nodes whose own code the search does not run.
type standIns struct {
	*world
	// counted names the entries made arbitrary within a ForEach.
	counted []string
}

// standIn puts the narrowest stand-in that can do all that a node's traits allow in place of its own code.
func (s *standIns) standIn(node *executive.NodeInfo, kind modelKind) {
	s.models[node.Node].kind = kind
	tick := s.narrowStandIn(node)
	switch {
	case tick != nil:
		s.replace(node.Node, func(c *executive.Context) executive.Status {
			result := tick(c)
			if c.Children() > 0 {
				// It may write after a child has.
				s.writeArbitrary(c)
			}
			return result
		}, s.writeArbitrary)
	case kind == arbitraryInput && mayCountRounds(node):
		s.unsupported = where(node) + " takes a count that is not known, so it could run its children " +
			"any number of times within a tick; give it a literal"
	default:
		s.replace(node.Node, s.anyNode, s.anySteps)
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
func (s *standIns) narrowStandIn(node *executive.NodeInfo) tickFunc {
	traits := node.Traits
	switch {
	case len(node.Children) == 0 && traits.Returns != 0:
		results := members(traits.Returns)
		if node.Kind == executive.Condition && traits.Effect == executive.Senses {
			// Most of these ask whether something has changed, and a run in which nothing does is the likelier to replay.
			slices.Reverse(results)
		}
		return s.returning(results...)
	case traits.Order == executive.ByPorts:
		return s.anyCase
	case node.Kind != executive.Decorator || traits.OnSuccess == 0 || traits.OnFailure == 0:
	case !loops(node):
		return s.anyGate
	case traits.Pauses:
		return s.anyLoop
	case traits.Returns == success && traits.OnSuccess&^success == running &&
		traits.OnFailure == executive.OneOf(executive.Failure) &&
		(traits.OnSkipped == 0 || traits.OnSkipped == traits.OnSuccess):
		return s.anyList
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
func (s *standIns) anyGate(c *executive.Context) executive.Status {
	s.writeArbitrary(c)
	traits := &s.Tree.Nodes[c.Node()].Traits
	if traits.Returns != 0 && s.maybe() {
		return s.ownResult(c, traits)
	}
	return s.answer(c, members(traits.After(c.TickChild(0)))...)
}

// ownResult is what a decorator returns without ticking its child.
func (s *standIns) ownResult(c *executive.Context, traits *executive.Traits) executive.Status {
	result := s.answer(c, members(traits.Returns)...)
	// No node may leave a running child unticked, but it may halt it. One that was skipped may keep its place.
	if !result.Finished() && !s.probe.IsReset(c, 0) && (c.ChildStatus(0) == executive.Running || s.maybe()) {
		c.ResetChild(0)
	}
	return result
}

// writeArbitrary writes anything to a node's outputs. A leaf that runs steps writes its reason itself.
func (s *standIns) writeArbitrary(c *executive.Context) {
	s.probe.Scramble(c, s.models[c.Node()].reason)
}

// answer chooses what a stand-in returns.
func (s *standIns) answer(c *executive.Context, results ...executive.Status) executive.Status {
	result := pick(&s.choices, results...)
	if len(results) > 1 {
		s.happen(Happening{Kind: NodeReturns, Node: c.Node(), Status: result})
	}
	return result
}

// returning stands for a leaf that writes anything to its outputs.
func (s *standIns) returning(results ...executive.Status) tickFunc {
	return func(c *executive.Context) executive.Status {
		s.writeArbitrary(c)
		return s.answer(c, results...)
	}
}

func (s *standIns) anyResult(c *executive.Context) executive.Status {
	return s.answer(c, executive.Success, executive.Failure, executive.Running, executive.Skipped)
}

// anyNode does anything with its children, and returns anything.
func (s *standIns) anyNode(c *executive.Context) executive.Status {
	s.anySteps(c)
	return s.anyResult(c)
}

// anySteps ticks and halts a node's children in any order. A node may do that when it is halted too.
func (s *standIns) anySteps(c *executive.Context) {
	rounds := make([]int, c.Children())
	for {
		s.writeArbitrary(c)
		var ticks, resets []int
		for child, done := range rounds {
			if done < maxRounds {
				ticks = append(ticks, child)
			}
			if !s.probe.IsReset(c, child) {
				resets = append(resets, child)
			}
		}
		switch choice := s.choose(1+len(ticks)+len(resets)) - 1; {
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
func (s *standIns) anyLoop(c *executive.Context) executive.Status {
	traits := &s.Tree.Nodes[c.Node()].Traits
	if traits.Returns != 0 && s.maybe() {
		// While its child runs, its count may have been lowered.
		return s.ownResult(c, traits)
	}
	for {
		resumed := c.ChildStatus(0) == executive.Running
		s.writeArbitrary(c)
		result := c.TickChild(0)
		if result == executive.Running {
			return result
		}
		// A skipped child that is not reset keeps its place.
		if !s.probe.IsReset(c, 0) && (result != executive.Skipped || s.maybe()) {
			c.ResetChild(0)
		}
		next := s.answer(c, members(traits.After(result))...)
		if next != executive.Running || !resumed || s.maybe() {
			return next
		}
	}
}

// anyList is a ForEach over any list. Unlike the other loops it may run any
// number of rounds within a tick, so it goes on until a round leads nowhere new.
// An entry that still changes after maxRounds becomes arbitrary, so that one soon does.
func (s *standIns) anyList(c *executive.Context) executive.Status {
	passesSkips := s.Tree.Nodes[c.Node()].Traits.OnSkipped != 0
	for seen := map[string]bool{}; len(seen) < maxItems; {
		if c.ChildStatus(0) != executive.Running {
			// The list's length comes from a message, so a replay has one to guess.
			if !s.Truth(c) {
				return executive.Success
			}
			s.writeArbitrary(c)
		}
		var before *executive.Mark
		if len(seen) >= maxRounds {
			before = s.probe.Mark()
		}
		if result := c.TickChild(0); result != executive.Success && (result != executive.Skipped || !passesSkips) {
			return result
		}
		c.ResetChild(0)
		if before != nil {
			s.probe.WidenSince(before, s.noteCounted)
		}
		key := s.roundKey()
		if seen[key] {
			return executive.Success
		}
		seen[key] = true
	}
	s.unsupported = where(&s.Tree.Nodes[c.Node()]) +
		" runs through a list from a message within one tick, and can reach too many states on the way"
	return executive.Success
}

func (s *standIns) noteCounted(key string) {
	if !slices.Contains(s.counted, key) {
		s.counted = append(s.counted, key)
	}
}

// roundKey tells states apart within one tick, where what the invariants have seen only grows.
func (s *standIns) roundKey() string {
	seen := uint64(s.leaves.published)<<1 | s.guards.hasRead()
	return string(s.appendMemories(binary.AppendUvarint(s.probe.AppendKey(nil), seen)))
}

// anyCase is a Switch on any value.
func (s *standIns) anyCase(c *executive.Context) executive.Status {
	s.writeArbitrary(c)
	chosen := s.choose(c.Children())
	s.happen(Happening{Kind: CaseChosen, Node: c.Node(), Case: chosen + 1})
	for i := range c.Children() {
		if i != chosen && c.ChildStatus(i) == executive.Running {
			c.ResetChild(i)
		}
	}
	return c.TickChild(chosen)
}

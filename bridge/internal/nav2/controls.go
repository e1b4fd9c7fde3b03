package nav2

import (
	"fmt"

	bt "github.com/espalier-bt/espalier/executive"
)

func (l library) registerControls() {
	pure := bt.Traits{Effect: bt.Pure}
	overlapping := bt.Traits{Effect: bt.Pure, Order: bt.UntilFailure, Reactive: true, Concurrent: true}
	add(l, bt.Spec{
		ID: "PipelineSequence", Kind: bt.Control, Traits: overlapping,
		Doc: "Ticks its children from the first on every tick, passing over a RUNNING child once a later one has run. " +
			"Any FAILURE, or the last child's SUCCESS, halts them all.",
	}, func(*bt.Builder) bt.Behavior[int64] {
		return bt.Behavior[int64]{Tick: tickPipeline, Halt: rewind[int64]}
	})
	add(l, bt.Spec{
		ID: "RecoveryNode", Kind: bt.Control, Traits: pure,
		Doc: "Runs its first child. When that fails it runs the second and, if that succeeds, the first again. " +
			"A halt clears the count.",
	}, buildRecovery)
	add(l, bt.Spec{
		ID: "RoundRobin", Kind: bt.Control, Traits: pure,
		Doc: "Runs one child after another until one succeeds, and starts its next visit at the child after that. " +
			"It fails when all have, or without wrap_around when the last has ended. " +
			"That, or a halt while it runs, takes it back to the first.",
	}, l.buildRoundRobin)
	add(l.only(sinceLyrical), bt.Spec{
		ID: "NonblockingSequence", Kind: bt.Control, Traits: overlapping,
		Doc: "Ticks every child on every tick. It fails as soon as one does, and succeeds when all do in one tick.",
	}, func(*bt.Builder) stateless { return ticking(tickNonblocking) })
	add(l.only(sinceLyrical), bt.Spec{
		ID: "PersistentSequence", Kind: bt.Control, Traits: pure, Example: `current_child_idx="{index}"`,
		Doc: "A sequence that keeps its place in an entry, so that a halt does not rewind it and a script can move it.",
	}, buildPersistentSequence)
}

func tickNonblocking(c *bt.Context) bt.Status {
	outcome := bt.Skipped
	for i := range c.Children() {
		switch result := c.TickChild(i); {
		case result == bt.Failure:
			return result
		case result != bt.Skipped && outcome != bt.Running:
			outcome = result
		}
	}
	return outcome
}

func buildPersistentSequence(b *bt.Builder) stateless {
	const port = "current_child_idx"
	place := b.Key(port)
	if !place.Writable() {
		b.Errorf(`write `+port+`="{index}"`, "%s of %s is written too, and needs a blackboard key", port, b.ID())
	}
	return ticking(func(c *bt.Context) bt.Status {
		first := int64(0)
		if stored := place.Get(c); !stored.IsNone() {
			index, err := c.Convert(bt.TypeUnsigned, stored)
			if err != nil {
				return c.Fault(fmt.Errorf("%s: %w", port, err))
			}
			first, _ = index.Int()
		}
		outcome := bt.Success
		for i := first; 0 <= i && i < int64(c.Children()); i++ {
			for other := range c.Children() {
				if other != int(i) && c.ChildStatus(other) == bt.Running {
					c.ResetChild(other) // The entry has been moved on.
				}
			}
			result := c.TickChild(int(i))
			if result == bt.Running {
				return result
			}
			if result == bt.Failure {
				outcome = result
				break
			}
			place.Set(c, bt.Int(i+1))
		}
		place.Set(c, bt.Int(0))
		return outcome
	})
}

func rewind[S any](_ *bt.Context, state *S) {
	var zero S
	*state = zero
}

// The state is the furthest child that has been RUNNING. Children that succeed
// are not reset, which is how RateController knows that it has not just started.
func tickPipeline(c *bt.Context, furthest *int64) bt.Status {
	outcome := bt.Skipped
	for i := range c.Children() {
		switch c.TickChild(i) {
		case bt.Failure:
			*furthest = 0
			return bt.Failure
		case bt.Running:
			if int64(i) >= *furthest {
				*furthest = int64(i)
				return bt.Running
			}
			outcome = bt.Success
		case bt.Success:
			outcome = bt.Success
		}
	}
	*furthest = 0
	c.ResetChildren()
	return outcome
}

type recovery struct{ Child, Retries int64 }

func buildRecovery(b *bt.Builder) bt.Behavior[recovery] {
	if b.Children() != 2 {
		b.Errorf("give it the task and then its recovery", "RecoveryNode takes two children, not %d", b.Children())
	}
	retries := bt.In[uint](b, "number_of_retries", 1, "how often the first child may run again")
	return bt.Behavior[recovery]{Halt: rewind[recovery], Tick: func(c *bt.Context, s *recovery) bt.Status {
		for limit := int64(retries.Get(c)); s.Retries <= limit; {
			child := int(s.Child)
			result := c.TickChild(child)
			if result == bt.Running {
				return result
			}
			c.ResetChild(child)
			switch {
			case child == 0 && result == bt.Failure && s.Retries < limit:
				s.Child = 1
			case child == 1 && result == bt.Success:
				s.Child, s.Retries = 0, s.Retries+1
			case child == 1 && result == bt.Skipped:
				s.Child = 0
				return bt.Failure
			default:
				*s = recovery{}
				return result
			}
		}
		*s = recovery{}
		return bt.Failure
	}}
}

type rotation struct{ Child, Failed int32 }

func (l library) buildRoundRobin(b *bt.Builder) bt.Behavior[rotation] {
	wraps := bt.In(b, "wrap_around", !l.is(sinceLyrical), "whether the first child follows the last")
	return bt.Behavior[rotation]{Halt: rewind[rotation], Tick: func(c *bt.Context, s *rotation) bt.Status {
		return tickRoundRobin(c, s, wraps.Get(c))
	}}
}

func tickRoundRobin(c *bt.Context, s *rotation, wraps bool) bt.Status {
	children, skipped := int32(c.Children()), int32(0)
	for s.Failed+skipped < children {
		result := c.TickChild(int(s.Child))
		if result == bt.Running {
			return result
		}
		s.Child = (s.Child + 1) % children
		isOver := s.Child == 0 && !wraps
		switch {
		case result == bt.Success && !isOver:
			s.Failed = 0
			return result
		case result == bt.Failure:
			s.Failed++
		case result == bt.Skipped:
			skipped++
		}
		if isOver {
			break
		}
	}
	*s = rotation{}
	if skipped == children {
		c.ResetChildren()
		return bt.Skipped
	}
	return bt.Failure
}

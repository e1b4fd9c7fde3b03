package nav2

import bt "github.com/espalier-bt/espalier/executive"

func (l library) registerControls() {
	add(l, "PipelineSequence", bt.Control, bt.Traits{Effect: bt.Pure, Order: bt.UntilFailure, Reactive: true, Concurrent: true},
		"Ticks its children from the first on every tick, passing over a RUNNING child once a later one has run. "+
			"Any FAILURE, or the last child's SUCCESS, halts them all.",
		func(*bt.Builder) bt.Behavior[int64] {
			return bt.Behavior[int64]{Tick: tickPipeline, Halt: rewind[int64]}
		})
	add(l, "RecoveryNode", bt.Control, bt.Traits{Effect: bt.Pure},
		"Runs its first child. When that fails it runs the second and, if that succeeds, the first again. A halt clears the count.",
		buildRecovery)
	add(l, "RoundRobin", bt.Control, bt.Traits{Effect: bt.Pure},
		"Runs one child after another until one succeeds, and starts its next visit at the child after that. "+
			"It fails when all have. That, or a halt while it runs, takes it back to the first.",
		func(*bt.Builder) bt.Behavior[rotation] {
			return bt.Behavior[rotation]{Tick: tickRoundRobin, Halt: rewind[rotation]}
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

func tickRoundRobin(c *bt.Context, s *rotation) bt.Status {
	children, skipped := int32(c.Children()), int32(0)
	for s.Failed+skipped < children {
		result := c.TickChild(int(s.Child))
		if result == bt.Running {
			return result
		}
		s.Child = (s.Child + 1) % children
		switch result {
		case bt.Success:
			s.Failed = 0
			return result
		case bt.Failure:
			s.Failed++
		default:
			skipped++
		}
	}
	*s = rotation{}
	if skipped == children {
		c.ResetChildren()
		return bt.Skipped
	}
	return bt.Failure
}

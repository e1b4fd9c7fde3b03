package nodes

import (
	"fmt"

	bt "github.com/espalier-bt/espalier/executive"
)

func registerParallel(r *bt.Registry) {
	add(r, bt.Spec{ID: "Parallel", Kind: bt.Control,
		Traits: bt.Traits{Order: bt.UntilFailure, Concurrent: true},
		Doc: "Ticks each unfinished child, and decides after each one: SUCCESS with enough successes, FAILURE with enough " +
			"failures or once success is out of reach. The rest are then halted. A skipped child is tried again on each " +
			"tick, and counts as a success only if `success_count` is negative. If nothing runs and nothing is decided, it " +
			"fails, or is SKIPPED if all children are. A halt clears the counts.",
	}, buildParallel)
}

type parallelState struct{ Successes, Failures int32 }

func buildParallel(b *bt.Builder) bt.Behavior[parallelState] {
	successCount := threshold(b, "success_count", -1, "successes needed; -1 is all children, -2 all but one")
	failureCount := threshold(b, "failure_count", 1, "failures that end it; negative as above")
	needed, neededKnown := successCount.Literal()
	fatal, fatalKnown := failureCount.Literal()
	if needsAll := neededKnown && needed == -1 && fatalKnown && (fatal > 0 || fatal == -1); !needsAll {
		b.Traits().Order = 0
	}
	decide := func(c *bt.Context, s *parallelState) bt.Status {
		children, skipsCount := c.Children(), successCount.Get(c) < 0
		needed, fatal := resolve(c, &successCount), resolve(c, &failureCount)
		skipped, running := 0, false
		for i := range children {
			if !c.ChildStatus(i).Finished() {
				switch c.TickChild(i) {
				case bt.Success:
					s.Successes++
				case bt.Failure:
					s.Failures++
				case bt.Skipped:
					skipped++
				default:
					running = true
				}
			}
			successes, failures := int(s.Successes), int(s.Failures)
			if successes >= needed || skipsCount && successes+skipped >= needed {
				return bt.Success
			}
			if failures == fatal || children-failures < needed {
				return bt.Failure
			}
		}
		switch {
		case running:
			return bt.Running
		case skipped == children:
			return bt.Skipped
		}
		return bt.Failure
	}
	return bt.Behavior[parallelState]{Halt: forget[parallelState], Tick: func(c *bt.Context, s *parallelState) bt.Status {
		result := decide(c, s)
		if result != bt.Running {
			forget(c, s)
		}
		return result
	}}
}

// threshold declares a port that counts children.
func threshold(b *bt.Builder, name string, fallback int, doc string) bt.InPort[int] {
	port := bt.In(b, name, fallback, doc)
	if n, known := port.Literal(); known && n > b.Children() && b.Children() > 0 {
		b.Errorf("lower it, or write -1 for all", "%s of %s is %d, but there are %d children", name, b.ID(), n, b.Children())
	}
	return port
}

func resolve(c *bt.Context, port *bt.InPort[int]) int {
	n := port.Get(c)
	if n > c.Children() {
		c.Fault(fmt.Errorf("a count of %d is more than its %d children", n, c.Children()))
	}
	if n < 0 {
		return max(c.Children()+n+1, 0)
	}
	return n
}

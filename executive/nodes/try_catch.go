package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerTryCatch(r *bt.Registry) {
	add(r, bt.Spec{ID: "TryCatch", Kind: bt.Control,
		Doc: "Runs all children but the last as a Sequence. If one fails, the last runs, starting in the same tick, " +
			"and the result is FAILURE however that ends. It does not catch faults.",
	}, buildTryCatch)
}

type tryCatchState struct {
	Next, Skipped    int32
	Trying, Catching bool
	_                [2]byte
}

func buildTryCatch(b *bt.Builder) bt.Behavior[tryCatchState] {
	catchOnHalt := bt.In(b, "catch_on_halt", false, "if halted before a failure, tick the last child once")
	if b.Children() == 1 {
		b.Errorf("add the child that runs after a failure", "TryCatch takes 2 or more children")
	}
	return bt.Behavior[tryCatchState]{
		Tick: func(c *bt.Context, s *tryCatchState) bt.Status {
			result := tryCatch(c, s)
			if result != bt.Running {
				forget(c, s)
			}
			return result
		},
		Halt: func(c *bt.Context, s *tryCatchState) {
			trying := s.Trying
			forget(c, s)
			if catch, _ := catchOnHalt.Lookup(c); catch && trying {
				c.ResetChildren()
				c.TickChild(c.Children() - 1)
			}
		},
	}
}

func tryCatch(c *bt.Context, s *tryCatchState) bt.Status {
	last := c.Children() - 1
	for !s.Catching {
		s.Trying = true
		switch c.TickChild(int(s.Next)) {
		case bt.Running:
			return bt.Running
		case bt.Failure:
			c.ResetChildren()
			*s = tryCatchState{Catching: true}
			continue
		case bt.Skipped:
			s.Skipped++
		}
		s.Next++
		if int(s.Skipped) == last {
			c.ResetChildren()
			return bt.Skipped
		} else if int(s.Next) == last {
			return bt.Success
		}
	}
	if c.TickChild(last) == bt.Running {
		return bt.Running
	}
	return bt.Failure
}

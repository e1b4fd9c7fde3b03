package lint

import (
	"cmp"
	"fmt"
	"slices"

	bt "github.com/espalier-bt/espalier/executive"
)

// rerun is a child that its reactive control starts afresh on every tick of a later, running node.
type rerun struct {
	control, child, later *node
	// wanted is the result of the node at hand that lets the later one go on, or Idle for either.
	wanted bt.Status
	// optional is set where an earlier sibling decides whether the node is ticked.
	optional bool
}

// checkRepeats reports what should not start afresh on every tick.
func (t *tree) checkRepeats() {
	reruns := make([]rerun, len(t.nodes))
	looping := map[*node]bool{}
	for i := 1; i < len(t.nodes); i++ {
		n := &t.nodes[i]
		r := t.rerunOf(n, reruns[n.Parent])
		reruns[i] = r
		if r.control == nil {
			continue
		}
		pauses := n.Traits.Pauses && len(n.Children) > 1 &&
			r.wanted == n.proceedsOn() && t.nodes[i+1].results&skips == 0
		if !r.optional && (n.takesTime() || pauses) && !looping[r.child] {
			looping[r.child] = true
			t.reportRestart(n, r)
		} else if r.optional && r.wanted == bt.Success && (n.takesTime() || n.isLong() && !n.computes()) {
			t.reportInterruption(n, r)
		}
		// The first child of a WhileDoElse is its question, whatever it is declared as.
		asked := r.control.Traits.Order == bt.ByFirstChild
		mayAct := n.Effect == Declared && n.deed != asks && !n.computes() && !asked
		if n.Effect == Instant || n.consumes() && r.wanted == bt.Success || !r.optional && n.Kind == bt.Action && mayAct {
			t.reportRepeat(n, r)
		}
	}
}

// consumes tells a condition whose SUCCESS has an effect, as when it takes a sample from a queue.
func (n *node) consumes() bool {
	return n.Kind == bt.Condition && n.Traits.Effect == bt.Acts && n.Traits.Takes == 0
}

// computes tells whether an action has an output, and so is probably there to keep that fresh.
func (n *node) computes() bool {
	return slices.ContainsFunc(n.Ports, func(p bt.Port) bool { return p.Direction&bt.Output != 0 })
}

func (t *tree) rerunOf(n *node, r rerun) rerun {
	parent := &t.nodes[n.Parent]
	later, proceed, isFirst := t.runningAfter(n), parent.proceedsOn(), n.Node == parent.Node+1
	switch {
	case later != nil && parent.rereads(n) && !parent.Traits.Concurrent:
		r = rerun{control: parent, child: n, later: later, wanted: proceed}
	case proceed != bt.Idle:
		if r.wanted != proceed {
			r.optional = r.optional || !isFirst
			if n.end < parent.end {
				r.wanted = bt.Idle
			}
		}
	case parent.Traits.Order == bt.ByFirstChild:
		r.optional = r.optional || !isFirst
		if isFirst {
			r.wanted = bt.Idle
		}
	case parent.isParallel():
		// Unless it must wait for every child, it may end before this one has run.
		if order := parent.Traits.Order; order != bt.UntilFailure || r.wanted != bt.Success {
			r.wanted, r.optional = bt.Idle, r.optional || order != bt.UntilAllEnd
		}
	case parent.startsChild():
		r.wanted = parent.needs(r.wanted)
	default:
		// RunOnce, a rate limit or a node unknown here may not tick its child at all.
		return rerun{}
	}
	if n.HasPreconditions || r.wanted != bt.Idle && !n.results.Has(r.wanted) {
		return rerun{}
	}
	return r
}

func (t *tree) reportRestart(n *node, r rerun) {
	f := t.report(restartLoop, n, r.control, r.child)
	if f == nil {
		return
	}
	f.Message = fmt.Sprintf("%s is RUNNING each time it starts, and %s starts it again on every tick: %s is halted "+
		"and restarted without end",
		n.Name, r.control.place(n), r.later.Name)
	switch {
	case n.Kind == bt.Condition:
		f.Fix = "guard with a condition that answers at once"
	case n.isLeaf() || n.Kind == bt.Decorator:
		f.Fix = "put the two in a Sequence, so that the first runs once; as a guard, use a condition that answers at once"
		if r.control.proceedsOn() == bt.Failure {
			f.Fix = "put the two in a Fallback, so that the first is tried once; as a guard, use a " +
				"condition that answers at once"
		}
	default:
		f.Fix = "use a plain Sequence or Fallback, which does not pause between its children"
	}
	f.restsOn(guessOfRunning(r.later))
}

// reportInterruption gives only a note: an action behind a condition is often meant to interrupt.
func (t *tree) reportInterruption(n *node, r rerun) {
	if f := t.report(restartLoop, n, r.control, r.child); f != nil {
		f.Message = fmt.Sprintf("%s can finish, let %s start, and then run again and halt it, since %s ticks its branch on "+
			"every tick", n.Name, r.later.Name, r.control.place(n))
		f.Fix, f.Note = fmt.Sprintf("if %s can undo what %s achieved, put the two in a Sequence", r.later.Name, n.Name), true
		f.blame(r.control, "interrupts")
	}
}

func (t *tree) reportRepeat(n *node, r rerun) {
	if f := t.report(repeatedSideEffect, n, r.control, r.child); f != nil {
		f.Message = fmt.Sprintf("%s runs again on every tick of %s, since %s always starts from its first child", n.Name,
			r.later.Name, r.control.place(n))
		f.Fix = fmt.Sprintf("move it out, ahead of the %s, or wrap it in RunOnce", r.control.ID)
		f.restsOn(cmp.Or(guessOfEffect(n), guessOfRunning(r.later)))
		f.blame(r.control, "repeats")
	}
}

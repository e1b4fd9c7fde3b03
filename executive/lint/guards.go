package lint

import (
	"fmt"
	"slices"
	"strings"

	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// gate is a child whose result decides whether its control goes on to a long-running action.
type gate struct {
	control, child, action *node
	// wanted is the result of the node at hand that lets the action start.
	wanted bt.Status
	// waiting is set inside a loop that waits for that result.
	waiting bool
}

// gates says what a node's result decides. Each gate is the nearest of its kind, or zero.
type gates struct {
	// once is passed once, and watch on every tick while the action runs.
	once, watch gate
}

// guardChange lists the conditions that begin and cease to be watched at one node, and those that let it start.
type guardChange struct {
	starts, ends []string
	gating       []*node
}

// checkGuards reports each condition that lets a long-running action start,
// unless the same condition is also read on every tick of that action.
func (t *tree) checkGuards() {
	gatesAt := make([]gates, len(t.nodes))
	changes := make([]guardChange, len(t.nodes)+1)
	for i := range t.nodes {
		n := &t.nodes[i]
		if n.Parent != bt.NoNode {
			gatesAt[i] = t.gatesOf(n, gatesAt[n.Parent])
		}
		if n.Kind != bt.Condition || n.consumes() {
			continue
		}
		if watch := gatesAt[i].watch; watch.control != nil {
			from, to := &changes[watch.child.end], &changes[watch.control.end]
			if watch.control.isParallel() {
				from = &changes[watch.control.Node]
			}
			identity := t.identity(n)
			from.starts, to.ends = append(from.starts, identity), append(to.ends, identity)
			t.checkAge(n, watch)
			t.checkInversion(n, watch)
		}
		// In a fallback, the action after a wait is what to do once the wait has been given up.
		once := gatesAt[i].once
		if once.action != nil && n.Effect != Local && n.Effect != Brief &&
			(!once.waiting || once.control.proceedsOn() == bt.Success) {
			changes[once.action.Node].gating = append(changes[once.action.Node].gating, n)
		}
	}
	watched := map[string]int{}
	for _, here := range changes {
		for _, identity := range here.ends {
			watched[identity]--
		}
		for _, identity := range here.starts {
			watched[identity]++
		}
		// Of several checks of one condition, the last is the one to change.
		reported := map[string]bool{}
		for _, condition := range slices.Backward(here.gating) {
			if identity := t.identity(condition); watched[identity] == 0 && !reported[identity] {
				reported[identity] = true
				t.reportUnwatched(condition, gatesAt[condition.Node].once)
			}
		}
	}
}

func (t *tree) gatesOf(n *node, r gates) gates {
	parent := &t.nodes[n.Parent]
	r.once.wanted, r.watch.wanted = parent.needs(r.once.wanted), parent.needs(r.watch.wanted)
	holds := parent.Traits.Reactive && parent.proceedsOn() != bt.Idle && !parent.acts && t.runningAfter(n) != nil
	r.once.waiting = r.once.waiting || parent.waits || holds
	here := gate{control: parent, child: n, action: t.longAfter(n), wanted: parent.proceedsOn()}
	switch {
	case parent.Kind == bt.Decorator && parent.Traits.Remembers && !parent.loops():
		// What runs only once is meant to be read only once.
		return gates{}
	case parent.isParallel() && n.waits && parent.nextLong < parent.end:
		here.action = &t.nodes[parent.nextLong]
		return gates{watch: here}
	case here.action == nil:
	case parent.rereads(n):
		r = gates{watch: here}
	case here.wanted != bt.Idle:
		r.once = here
	default:
		r.once = gate{}
	}
	if decides := n.results&succeeds != 0 && n.results&fails != 0; !decides && !n.waits {
		r.once = gate{}
		// One that can be RUNNING still interrupts the action.
		if n.nextRunning >= n.end {
			r.watch = gate{}
		}
	}
	return r
}

// identity is equal for conditions that ask the same question.
func (t *tree) identity(n *node) string {
	var parts []string
	for _, a := range n.Attributes {
		if !xmltree.IsPortName(a.Name) {
			continue
		}
		value := a.Value
		if key, ok := xmltree.KeyIn(a.Name, value); ok {
			value = fmt.Sprint(t.entry(n, key))
		}
		parts = append(parts, a.Name+"="+value)
	}
	slices.Sort(parts)
	return n.ID + "\x00" + strings.Join(parts, "\x00")
}

func (t *tree) reportUnwatched(condition *node, g gate) {
	rule, reactive := staleGuard, "ReactiveSequence"
	consequence := "%s is not checked again once %s has started: %s resumes at its running child, so the action goes on " +
		"whatever the condition says"
	if g.control.proceedsOn() == bt.Failure {
		rule, reactive = missedRecovery, "ReactiveFallback"
		consequence = "%s is not checked again once %s has started: %s resumes at its running child, so the action runs to " +
			"its end even when it is no longer needed"
	}
	if f := t.report(rule, condition, g.control, g.child); f != nil {
		f.Message = fmt.Sprintf(consequence, condition.Name, g.action.Name, g.control.place(condition))
		f.Fix = fmt.Sprintf("check it in a %s above the action", reactive)
		f.Rewrite = t.rewrite(condition, g, reactive)
		f.restsOn(t.guessOfGuard(condition, g))
		f.blame(g.control, "resumes")
	}
}

func (t *tree) checkAge(condition *node, g gate) {
	if !condition.Ageless {
		return
	}
	if f := t.report(noAgeLimit, condition, g.control); f != nil {
		f.Message = fmt.Sprintf("%s guards %s, and has no age limit: if its source falls silent, the last reading goes on "+
			"counting", condition.ID, g.action.Name)
		f.Fix = "limit the age of its readings"
	}
}

// checkInversion gives only a note in a fallback, where true often means that the work is done.
func (t *tree) checkInversion(condition *node, g gate) {
	if condition.Reluctant == "" || g.wanted != bt.Failure {
		return
	}
	if f := t.report(invertedGuard, condition, g.control); f != nil {
		f.Message = fmt.Sprintf("%s stops %s by being true, so its %s holds back the stop, and not the start",
			condition.ID, g.action.Name, condition.Reluctant)
		f.Fix = "write the condition so that it is true while the action may run, and do not invert it"
		f.Note = g.control.proceedsOn() == bt.Failure
	}
}

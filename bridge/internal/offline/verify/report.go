package verify

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// A long table keeps this many ticks at its start and at its end, and a long list this many lines.
const (
	firstRows = 10
	lastRows  = 30
	mostLines = 30
)

// String is the report for people.
func (r *Result) String() string {
	out := &report{Result: r}
	switch r.Verdict {
	case Proved:
		out.proof()
	case Refuted:
		out.refutation()
	default:
		out.line("INCONCLUSIVE: %s.", r.Why)
		if found := r.Counterexample; found != nil {
			out.line("\nThis run would break %q (%s), but may be impossible:\n", found.Invariant.String(), place(found.Invariant.At))
			out.table(found.Run, false)
			out.line("\n%s", found.Obstacle)
		}
	}
	out.line("\nExplored %s in %v.", r.Effort, r.Elapsed.Round(time.Millisecond))
	return out.text.String()
}

func (e Effort) String() string { return count(e.States, "state") + " and " + count(e.Ticks, "tick") }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func place(at executive.Position) string { return fmt.Sprintf("%s:%d", at.File, at.Line) }

type report struct {
	*Result
	text strings.Builder
}

func (r *report) line(format string, args ...any) { fmt.Fprintf(&r.text, format+"\n", args...) }

func (r *report) list(n int, item func(i int) string) {
	for i := range min(n, mostLines) {
		r.line("  %s", item(i))
	}
	if n > mostLines {
		r.line("  and %d more", n-mostLines)
	}
}

func (r *report) proof() {
	rules := r.Tree.Invariants
	r.line("PROVED: %s of %s", count(len(rules), "invariant"), r.Plan.Mission.Path)
	r.list(len(rules), func(i int) string { return rules[i].String() })
	r.line("\nAssumptions:")
	r.list(len(r.Assumptions), func(i int) string { return "- " + r.Assumptions[i] })
	if len(r.Unreachable) > 0 {
		r.line("\nThese nodes can never run, nor can any below them:")
		r.list(len(r.Unreachable), func(i int) string {
			node := &r.Tree.Nodes[r.Unreachable[i]]
			return place(node.Position) + ": " + node.Name
		})
	}
	switch endless := r.Endless; {
	case endless == nil:
	case len(endless.Run) == 0:
		r.line("\nThe mission can never end by itself.")
	default:
		r.line("\nThe mission can never end from %s. The nearest is after this run:\n", count(endless.States, "state"))
		r.table(endless.Run, false)
	}
}

func (r *report) refutation() {
	found := r.Counterexample
	rule := found.Invariant
	r.line("REFUTED: %s (%s)\n", rule.String(), place(rule.At))
	if found.Shortest == len(found.Run) {
		r.line("The shortest counterexample has %s:\n", count(len(found.Run), "tick"))
	} else {
		r.line("This counterexample has %s. A shorter one was found, but did not replay.\n", count(len(found.Run), "tick"))
	}
	r.table(found.Run, true)
	if end := fmt.Sprintf("\nIn tick %d,", len(found.Run)); r.guardUnread() {
		r.line("%s %s is false, but the tree does not read it, and the goal of %s goes on.", end, rule.Other, rule.Leaf)
		r.line("To check it on every tick, put it first in a ReactiveSequence above %s.", rule.Leaf)
	} else {
		r.line("%s %s.", end, rule.Breach())
	}
	if found.Late {
		r.line("It replays with ticks at just these times, as on a busy machine.")
	}
}

// guardUnread tells whether the counterexample's last tick does not read the condition that must hold.
func (r *report) guardUnread() bool {
	rule, run := r.Counterexample.Invariant, r.Counterexample.Run
	return guardsOf(rule) != nil && !run[len(run)-1].has(func(h Happening) bool { return r.Tree.IsNamed(h.Node, rule.Other) })
}

func (r *report) table(run []Step, timed bool) {
	table := tabwriter.NewWriter(&r.text, 0, 0, 2, ' ', 0)
	row := func(tick, at string, cells ...string) {
		if timed {
			tick += "\t" + at
		}
		fmt.Fprintf(table, "  %s\t%s\n", tick, strings.Join(cells, "\t"))
	}
	row("tick", "time", "world", "sent", "running")
	last := map[executive.NodeID]string{}
	for i, step := range run {
		var world, sent []string
		for _, h := range step.World {
			text, isCondition := r.describe(h), h.Kind == ConditionIs || h.Kind == ConditionSilent
			if h.Kind != GoalReports && (!isCondition || last[h.Node] != text) {
				world, last[h.Node] = append(world, text), text
			}
		}
		if timed && i == len(run)-1 && r.guardUnread() {
			world = append(world, r.Counterexample.Invariant.Other+" is false (not read)")
		}
		for _, e := range step.Effects {
			verb := map[core.EffectKind]string{core.SendGoal: "goal", core.CancelGoal: "cancel", core.CallService: "call", core.Publish: "publish"}
			sent = append(sent, verb[e.Kind]+" "+r.Tree.Nodes[e.Node].Name)
		}
		if i < firstRows || i >= len(run)-lastRows {
			row(fmt.Sprint(i+1), step.At.String(), cmp.Or(some(world), "-"), cmp.Or(some(sent), "-"), cmp.Or(some(step.Running), "-"))
		} else if i == firstRows {
			row("...", "", "", "", "")
		}
	}
	_ = table.Flush() // It writes to memory.
}

func (r *report) describe(h Happening) string {
	name := r.Tree.Nodes[h.Node].Name
	switch h.Kind {
	case ConditionIs:
		return name + " is " + h.Truth.String()
	case ConditionSilent:
		return name + " awaits a sample"
	case ConditionFlickers:
		return name + " has already changed again"
	case GoalEnds, CallEnds:
		if h.Reason != "" {
			return name + " fails (" + string(h.Reason) + ")"
		}
		if h.Kind == CallEnds {
			return name + " is answered"
		}
		return name + " succeeds"
	case GoalStops:
		return name + " has just ended"
	case ServerAbsent:
		return name + " cannot be sent yet"
	case TimerExpires:
		return name + " runs out"
	case DataDecides:
		return "the test in " + name + " is " + h.Truth.String()
	case CaseChosen:
		return fmt.Sprint(name, " chooses child ", h.Case)
	}
	return name + " returns " + h.Status.String()
}

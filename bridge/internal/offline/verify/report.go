package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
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

// mostRuns is how many counterexamples a report shows in full.
const mostRuns = 3

// String is the report for people.
func (r *Result) String() string {
	out := &report{Result: r}
	if r.Verdict == Proved {
		out.line("PROVED: %s of %s", count(len(r.Outcomes), "invariant"), r.Plan.Mission.Path)
		out.list(len(r.Outcomes), func(i int) string { return r.Outcomes[i].Invariant.String() })
	} else {
		out.problems()
		out.verdicts()
	}
	if len(r.Assumptions) > 0 {
		out.line("\nAssumptions:")
		out.list(len(r.Assumptions), func(i int) string { return "- " + r.Assumptions[i] })
	}
	if r.Verdict != Refuted {
		out.findings()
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

// problems shows the real counterexamples. With none, it shows the first thing that stands in the way of a proof.
func (r *report) problems() {
	var found []*Counterexample
	for _, o := range r.Outcomes {
		found = append(found, o.Counterexample)
	}
	found = slices.DeleteFunc(append(found, r.Fault), func(c *Counterexample) bool { return !c.isReal() })
	for i, c := range found {
		if i >= mostRuns && c != r.Fault {
			continue
		}
		if i > 0 {
			r.line("")
		}
		r.refutation(c)
	}
	if len(found) > 0 {
		return
	}
	first := r.Outcomes[slices.IndexFunc(r.Outcomes, func(o Outcome) bool { return o.Verdict != Proved })]
	r.line("INCONCLUSIVE: %s.", first.Why)
	if c := cmp.Or(first.Counterexample, r.Fault); c != nil {
		would := "end in the fault " + strconv.Quote(c.Fault)
		if c.Invariant != nil {
			would = fmt.Sprintf("break %q (%s)", c.Invariant.String(), place(c.Invariant.At))
		}
		r.line("\nThis run would %s, but may be impossible:\n", would)
		r.table(c.Run, false)
		r.line("\n%s", c.Obstacle)
	}
}

// verdicts lists the invariants, those that need attention first.
func (r *report) verdicts() {
	order := map[Verdict]int{Refuted: 0, Inconclusive: 1, Proved: 2}
	list := slices.SortedStableFunc(slices.Values(r.Outcomes), func(a, b Outcome) int {
		return order[a.Verdict] - order[b.Verdict]
	})
	if len(list) == 1 && list[0].Verdict == Refuted {
		return
	}
	r.line("\nVerdicts:")
	r.list(len(list), func(i int) string {
		text := fmt.Sprintf("%-12v  %v", list[i].Verdict, list[i].Invariant)
		if why := list[i].Why; why != "" && (i == 0 || why != list[i-1].Why) && len(list) > 1 {
			text += ": " + why
		}
		return text
	})
}

// findings tells what nobody asked.
func (r *report) findings() {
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

func (r *report) refutation(found *Counterexample) {
	rule, ticks := found.Invariant, len(found.Run)
	if rule == nil {
		r.line("FAULT: %s\n", found.Fault)
	} else {
		r.line("REFUTED: %s (%s)\n", rule.String(), place(rule.At))
	}
	switch found.Shortest {
	case ticks:
		r.line("The shortest counterexample has %s:\n", count(ticks, "tick"))
	case 0:
		r.line("This counterexample has %s:\n", count(ticks, "tick"))
	default:
		r.line("This counterexample has %s. A shorter one was found, but did not replay.\n", count(ticks, "tick"))
	}
	r.table(found.Run, true)
	r.inputs(found)
	switch {
	case rule == nil && len(found.Run[ticks-1].Running) > 0:
		r.line("\nAfter tick %d, a stream's next message ends the mission in that fault.", ticks)
	case rule == nil:
		r.line("\nIn tick %d, the mission ends in that fault.", ticks)
	case found.Loop == 1:
		r.line("\nTick %d can repeat for ever, and %s is never started.", ticks, rule.Texts[0])
	case found.Loop > 1:
		r.line("\nTicks %d to %d can repeat for ever, and %s is never started.",
			ticks-found.Loop+1, ticks, rule.Texts[0])
	default:
		r.line("\nIn tick %d, %s.", ticks, rule.Breach())
	}
	r.advise(found)
	if found.Late {
		r.line("It replays with ticks at just these times, as on a busy machine.")
	}
}

// inputs gives those that the run sets. Flags are in the table.
func (r *report) inputs(found *Counterexample) {
	var set []string
	for _, input := range r.Plan.Mission.Inputs {
		if value, isSet := found.script.events[0].fields[input.Value]; isSet && !input.IsFlag {
			set = append(set, input.Value+" = "+brief(fmt.Sprint(value)))
		}
	}
	if len(set) > 0 {
		r.line("\nIt starts with %s.", some(set))
	}
}

// advise names a condition that the last tick has not read, and that the invariant looks at.
func (r *report) advise(found *Counterexample) {
	last := found.Run[len(found.Run)-1].World
	unread := slices.IndexFunc(last, func(h Happening) bool { return h.Unread })
	if unread < 0 {
		return
	}
	r.line("%s", found.Invariant.Unread(&r.Tree.Nodes[last[unread].Node], last[unread].Truth == core.False))
}

var verbs = map[core.EffectKind]string{
	core.SendGoal: "goal", core.CancelGoal: "cancel", core.CallService: "call", core.Publish: "publish",
	core.StartStream: "stream", core.StopStream: "stop",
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
			isNew := !isCondition || last[h.Node] != text
			if isCondition {
				last[h.Node] = text
			}
			if h.Unread {
				text += " (not read)"
			}
			repeated := h.Unread && slices.Contains(world, text)
			if h.Kind != GoalReports && isNew && !repeated {
				world = append(world, text)
			}
		}
		for _, e := range step.Effects {
			sent = append(sent, verbs[e.Kind]+" "+r.Tree.Nodes[e.Node].Name)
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
	case ConditionGivesUp:
		return name + " gives up"
	case PauseEnds:
		return "the mission is paused and resumed"
	case Restarts:
		return "the executive restarts"
	case FlagIs:
		return r.Plan.Mission.Inputs[h.Case].Value + " starts " + h.Truth.String()
	case GoalStops:
		return name + " has just ended"
	case ServerAbsent:
		return name + " cannot be sent yet"
	case TimerExpires:
		return name + " runs out"
	case DataDecides:
		if h.Node == 0 && len(r.Tree.Nodes[0].Attributes) == 0 {
			// An invariant's expression runs as the root.
			name = "the invariant"
		}
		return "the test in " + name + " is " + h.Truth.String()
	case CaseChosen:
		return fmt.Sprint(name, " chooses child ", h.Case)
	}
	return name + " returns " + h.Status.String()
}

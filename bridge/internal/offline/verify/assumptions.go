package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
)

// notes holds, for each sentence that a proof may need, the names that go in it.
type notes map[string][]string

// These stand in notes for the sentences that need more than names.
const (
	startingValues = "starting values"
	flagInputs     = "These inputs may start as true or as false"
	guardsAsRead   = "These conditions count as the tick read them. If it then changes an entry that one reads, " +
		"messages and calls still leave, and a goal under way stops a tick later"
	restartsAllowed = "The executive may restart at any time, with --state, though not for ever. " +
		"A message counts as sent once its leaf has succeeded."
	fairness = "Where a leaf must start in the end, each goal and call ends, each deadline passes, " +
		"and neither pauses nor changes that outrun the ticks go on for ever."
)

// steadyInputs is assumed of every mission with inputs, since a search chooses only their first values.
const steadyInputs = "No parameter changes an input while the mission runs. If one does, the proof ends there."

// ValuesFit is among the assumptions of a proof in which some value was not known.
const ValuesFit = "Unknown values fit where they are used. One that does not ends the mission with a fault."

// takeNotes adds what a search has rested on, and where it allowed more than can happen.
func (w *world) takeNotes(n notes) {
	add := func(sentence string, names ...string) { n[sentence] = append(n[sentence], names...) }
	sentences := map[modelKind]string{
		longLoop:       "These loops may run any number of times",
		arbitraryInput: "These nodes read unknown values, so they may do whatever any value would make them do",
		navigation:     "These Nav2 nodes may do whatever any pose, path or error code would make them do",
		transforms:     "These nodes may wait, fail or give any pose, whatever TF says",
		goNode: "These Go nodes may do all that their traits and handles allow. With no traits, " +
			"they may return anything, write anything to the entries that they declare " +
			"except through input ports, and tick or halt their children in any order, each at most twice in a tick",
	}
	for node, r := range w.models {
		kind := r.kind
		if r.followsArbitrary {
			kind = arbitraryInput
		}
		if sentences[kind] != "" {
			add(sentences[kind], w.Tree.Nodes[node].ID)
		}
		if id := w.Tree.Nodes[node].ID; len(w.leaves.bindings[id].outputs) > 0 || w.leaves.bindings[id].judges {
			add("What these leaves take from messages may be any value", id)
		}
	}
	add(fmt.Sprintf("These entries may hold any value once they have had %d different ones", max(w.limit, 1)),
		w.widened...)
	add("These entries may hold any value once a ForEach has changed them after its second round in a tick",
		w.standIns.counted...)
	add("These entries may hold any number whenever they are read", w.loosened...)
	for name := range w.Plan.Mission.Blackboard {
		if w.probe.IsKept(w.entry(name)) {
			add(startingValues, name)
		}
	}
	add(guardsAsRead, w.guardsOnWrittenEntries()...)
	if w.probe.GuessedTime() {
		add("In scripts, this may be any number", "now()")
	}
	if w.restarts {
		add(restartsAllowed)
	}
	if w.followsLoops {
		add(fairness)
	}
}

// guardsOnWrittenEntries names the conditions of the invariants that read an entry which some node may write.
func (w *world) guardsOnWrittenEntries() (ids []string) {
	readers := map[int32][]string{}
	for formula := range w.formulas {
		for _, condition := range formula.Conditions {
			for _, node := range condition.Leaves {
				leaf := w.guards.conditions[node]
				if len(leaf.entries) == 0 {
					continue
				}
				reads, _ := w.probe.Uses(node, nil, executive.Key{})
				for _, entry := range reads {
					readers[entry] = append(readers[entry], leaf.id)
				}
			}
		}
	}
	for i := 0; i < len(w.models) && len(readers) > 0; i++ {
		if leaf := w.guards.conditions[executive.NodeID(i)]; leaf != nil && leaf.Store == nil {
			continue
		}
		_, writes := w.probe.Uses(executive.NodeID(i), w.models[i].inputs, w.models[i].reason)
		for _, entry := range writes {
			ids = append(ids, readers[entry]...)
			delete(readers, entry)
		}
	}
	return ids
}

// assumptions gives the sentences, and the entries on whose first values they rest.
func (n notes) assumptions(m *mission.Mission) (list, entries []string) {
	list = []string{
		"Conditions change only between ticks. Each binding may be true, false or unknown, " +
			"whatever its topic and the other bindings say.",
		"Servers may answer late, wrongly or never, and deadlines may pass in any order. " +
			"A goal counts as stopped once it is cancelled.",
		"The mission runs once, and may be paused and resumed at any time. " +
			"Nobody writes to its blackboard from outside while it runs.",
	}
	if len(m.Inputs) > 0 {
		list = append(list, steadyInputs)
	}
	for _, sentence := range []string{restartsAllowed, fairness} {
		if _, needed := n[sentence]; needed {
			list = append(list, sentence)
		}
	}
	rest, inexact := maps.Clone(n), false
	entries = slices.Compact(slices.Sorted(slices.Values(n[startingValues])))
	delete(rest, startingValues)
	for _, input := range m.Inputs {
		sentence := "These inputs may start with any value that fits where it is used"
		if input.IsFlag {
			sentence = flagInputs
		}
		rest[sentence] = append(rest[sentence], input.Value)
		entries = slices.DeleteFunc(entries, func(name string) bool { return name == input.Value })
	}
	if len(entries) > 0 {
		var values []string
		for _, name := range entries {
			values = append(values, name+" = "+brief(m.Blackboard[name].String()))
		}
		list = append(list, "These entries start as the mission sets them. If a request or a parameter can set one, "+
			"list it under inputs: "+strings.Join(values, ", ")+".")
	}
	exact := []string{flagInputs, guardsAsRead}
	for _, sentence := range slices.Sorted(maps.Keys(rest)) {
		if names := slices.Compact(slices.Sorted(slices.Values(rest[sentence]))); len(names) > 0 {
			list, inexact = append(list, sentence+": "+some(names)+"."), inexact || !slices.Contains(exact, sentence)
		}
	}
	if inexact {
		list = append(list, ValuesFit)
	}
	return list, entries
}

// misspeltInputs finds those that have no value and are never read, where a proof rests on an entry of a like name.
func (n notes) misspeltInputs(m *mission.Mission) (problems executive.Diagnostics) {
	_, entries := n.assumptions(m)
	for _, input := range m.Inputs {
		hint := executive.Suggest(input.Value, entries)
		if hint != "" && m.Blackboard[input.Value].IsNone() && !slices.Contains(n[startingValues], input.Value) {
			problem := yamlfile.Problem(input.At, hint, "the tree never reads the input %q", input.Value)
			problems = append(problems, problem)
		}
	}
	return problems
}

// brief cuts a long value short, and keeps it to one line.
func brief(text string) string {
	const most = 40
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most-3]) + "..."
	}
	return strings.Trim(fmt.Sprintf("%q", text), `"`)
}

// some joins a list, or the start of a long one.
func some(items []string) string {
	const most = 12
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most-1], ", "), len(items)-most+1)
	}
	return strings.Join(items, ", ")
}

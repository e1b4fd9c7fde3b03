package verify

import (
	"fmt"
	"slices"
	"strings"
)

// assumptions lists what a proof rests on, and where it allowed more than can happen.
func (w *world) assumptions() []string {
	list := []string{
		"Conditions change only between ticks. Each binding may be true, false or unknown, whatever its topic and the other bindings say.",
		"Servers may answer late, wrongly or never, and deadlines may pass in any order. A goal counts as stopped once it is cancelled.",
		"The mission runs once. Nobody pauses it or writes to its blackboard from outside.",
	}
	add := func(format string, names []string) {
		if slices.Sort(names); len(names) > 0 {
			list = append(list, fmt.Sprintf(format, some(slices.Compact(names))))
		}
	}
	ids := map[modelKind][]string{}
	for node, r := range w.models {
		kind := r.kind
		if r.followsArbitrary {
			kind = arbitraryInput
		}
		ids[kind] = append(ids[kind], w.Tree.Nodes[node].ID)
	}
	add("What these leaves take from messages may be any value: %s.", w.messageReaders())
	add("These entries may hold any value once they have had "+fmt.Sprint(w.limit)+" different ones: %s.", slices.Clone(w.widened))
	add("These entries may hold any value once a ForEach has changed them after its second round in a tick: %s.", slices.Clone(w.counted))
	add("These loops may run any number of times: %s.", ids[longLoop])
	add("These nodes read such values, so they may do whatever any value would make them do: %s.", ids[arbitraryInput])
	add("These Nav2 nodes may do whatever any pose, path or error code would make them do: %s.", ids[navigation])
	add("These Go nodes may do all that their traits and handles allow. With no traits, they may return anything, write anything to the entries that they declare except through input ports, "+
		"and tick or halt their children in any order, each at most twice in a tick: %s.", ids[goNode])
	return list
}

func (w *world) messageReaders() (ids []string) {
	for id, b := range w.bindings {
		if len(b.outputs) > 0 || b.judges {
			ids = append(ids, id)
		}
	}
	return ids
}

// some joins a list, or the start of a long one.
func some(items []string) string {
	const most = 12
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most-1], ", "), len(items)-most+1)
	}
	return strings.Join(items, ", ")
}

package node

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/executive"
)

const (
	payloadKey     = "payload"
	longestPayload = 1 << 20
)

var word = regexp.MustCompile(`\w+`)

// keysOf lists, sorted, every key that a tree could read. A value for any other
// is a misspelling, after which the robot would act on the mission's default.
func keysOf(loaded *plan.Plan, trees ...*plan.Tree) []string {
	keys := slices.Collect(maps.Keys(loaded.Mission.Blackboard))
	for _, tree := range trees {
		for _, node := range tree.Nodes {
			for _, attribute := range node.Attributes {
				if attribute.Value == "{=}" {
					keys = append(keys, attribute.Name)
				} else if attribute.Name != "name" && attribute.Name != "ID" {
					keys = append(keys, word.FindAllString(attribute.Value, -1)...)
				}
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func unknownKey(key string, known []string) error {
	if _, found := slices.BinarySearch(known, key); found {
		return nil
	}
	hint := executive.Suggest(key, known)
	if hint == "" {
		hint = "add it under blackboard in the mission"
	}
	return fmt.Errorf("neither the mission nor the tree has an entry %q (%s)", key, hint)
}

// Entries gives what the blackboard.* parameters set.
func (n *Node) Entries(loaded *plan.Plan) Blackboard {
	entries := Blackboard{}
	for _, name := range n.Params.Names() {
		if rest, isEntry := strings.CutPrefix(name, entriesPrefix); isEntry && !n.inputs.untouched[name] {
			path := strings.Split(rest, ".")
			before, given := entries[path[0]]
			if !given {
				before = loaded.Mission.Blackboard[path[0]]
			}
			entries[path[0]] = withField(before, path[1:], values.Of(params.Get[any](n.Params, name)))
		}
	}
	return entries
}

// CheckEntries refuses the blackboard.* parameters that none of the trees could read.
func (n *Node) CheckEntries(loaded *plan.Plan, trees ...*plan.Tree) error {
	keys := slices.Sorted(maps.Keys(n.Entries(loaded)))
	if len(keys) == 0 {
		return nil
	}
	known := keysOf(loaded, trees...)
	var problems executive.Diagnostics
	for _, key := range keys {
		if err := unknownKey(key, known); err != nil {
			problems = append(problems, executive.Diagnostic{Message: fmt.Sprintf("parameter %s%s: %v", entriesPrefix, key, err)})
		}
	}
	return problems.Err()
}

// withField replaces one field of a record, as a parameter file writes {goal: {x: 1}} as goal.x.
func withField(in executive.Value, path []string, value executive.Value) executive.Value {
	if len(path) == 0 {
		return value
	}
	fields := Blackboard{}
	if record, ok := in.Record(); ok {
		for _, name := range record.Names() {
			fields[name], _ = record.Field(name)
		}
	}
	fields[path[0]] = withField(fields[path[0]], path[1:], value)
	return executive.NewRecord(fields)
}

// readPayload gives the entries that an ExecuteTree payload sets. A tree that has
// the key "payload" gets the text as it is. For any other it is a YAML or JSON mapping.
func readPayload(payload string, known []string) (Blackboard, error) {
	switch {
	case len(payload) > longestPayload:
		return nil, fmt.Errorf("the payload is larger than %d MiB", longestPayload>>20)
	case unknownKey(payloadKey, known) == nil:
		return Blackboard{payloadKey: executive.String(payload)}, nil
	case strings.TrimSpace(payload) == "":
		return nil, nil
	}
	file, err := yamlfile.Read(payloadKey, func(string) ([]byte, error) { return []byte(payload), nil })
	if err != nil {
		return nil, err
	}
	if !file.Root.IsMapping() {
		return nil, errors.New(`the payload is not a mapping such as {"x": 2}, and the tree does not read {payload}`)
	}
	entries := Blackboard{}
	for _, entry := range file.Root.Entries() {
		entries[entry.Name] = entry.Value.Value()
		if err := unknownKey(entry.Name, known); err != nil {
			entry.Key.Errorf("", "%v", err)
		}
	}
	return entries, file.Problems().Err()
}

package mission

import (
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core/invariants"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
)

// Invariant is a rule that every run must keep, with the place of each of its texts.
type Invariant struct {
	invariants.Rule
	Places []executive.Position
}

func readInvariant(item yamlfile.Node) (Invariant, bool) {
	var names, examples []string
	for _, kind := range invariants.Kinds {
		examples = append(examples, kind.Example)
		for _, key := range kind.Keys {
			names = append(names, key.Name)
		}
	}
	keys := item.Mapping(slices.Compact(names)...)
	for _, kind := range invariants.Kinds {
		parts, fits := partsOf(kind, keys, len(item.Entries()))
		if !fits {
			continue
		}
		rule, complete := Invariant{Rule: invariants.Rule{Kind: kind, At: item.Position()}}, true
		for _, part := range parts {
			read := text(part)
			rule.Texts, rule.Places = append(rule.Texts, read.Value), append(rule.Places, read.At)
			complete = complete && (read.Value != "" || !part.Present())
		}
		return rule, complete
	}
	item.Errorf("write one of "+strings.Join(examples, ", "), "this is not an invariant")
	return Invariant{}, false
}

// partsOf gives the value for each of a kind's keys, if a mapping with so many keys has just those.
func partsOf(kind *invariants.Kind, keys yamlfile.Mapping, size int) (parts []yamlfile.Node, fits bool) {
	for i := 0; i < len(kind.Keys); i++ {
		key := kind.Keys[i]
		values := []yamlfile.Node{keys.Get(key.Name)}
		if values[0].Present() {
			size--
		} else if !key.Optional {
			return nil, false
		}
		if isPair := i+1 < len(kind.Keys) && kind.Keys[i+1].Name == key.Name; isPair {
			values, i = values[0].List(), i+1
		}
		parts = append(parts, values...)
	}
	return parts, size == 0 && len(parts) == len(kind.Keys)
}

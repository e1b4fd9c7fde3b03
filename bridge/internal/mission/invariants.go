package mission

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
)

func readInvariant(item yamlfile.Node) (Invariant, bool) {
	keys := item.Mapping("while", "holds", "never_together", "leaf", "only_after", "at_most_once")
	has := func(key string) bool { return keys.Get(key).Present() }
	var kind *core.InvariantKind
	var leaf, other Text
	size := 2
	switch {
	case has("while") && has("holds"):
		kind, leaf, other = core.WhileHolds, text(keys.Get("while")), text(keys.Get("holds"))
	case has("leaf") && has("only_after"):
		kind, leaf, other = core.OnlyAfter, text(keys.Get("leaf")), text(keys.Get("only_after"))
	case has("at_most_once"):
		kind, leaf, size = core.AtMostOnce, text(keys.Get("at_most_once")), 1
	case has("never_together"):
		if pair := keys.Get("never_together").List(); len(pair) == 2 {
			kind, leaf, other, size = core.NeverTogether, text(pair[0]), text(pair[1]), 1
		}
	}
	if leaf.Value == "" || len(item.Entries()) != size {
		item.Errorf("write {while: A, holds: C}, {never_together: [A, B]}, {leaf: B, only_after: A} or {at_most_once: A}",
			"this is not an invariant")
		return Invariant{}, false
	}
	rule := core.Rule{Kind: kind, At: item.Position(), Leaf: leaf.Value, Other: other.Value}
	return Invariant{rule, leaf.At, other.At}, true
}

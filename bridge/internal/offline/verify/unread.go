package verify

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// guess is the value chosen in one tick for a condition that the tick has not read.
type guess struct {
	turn  int
	truth core.Truth
}

// isNow tells an invariant whether a condition has a value. One that the tick has not read may have any.
func (g *guards) isNow(invariant int, node executive.NodeID, truth core.Truth) bool {
	leaf, rule := g.conditions[node], g.rules[invariant]
	if leaf.turn == g.turn {
		return leaf.read == truth
	}
	// An equal leaf that this tick did read gives its value, unless they read entries:
	// a leaf that is not ticked sees a changed entry only with its next sample.
	chosen := &leaf.guess
	if len(leaf.entries) == 0 {
		if twin := g.recall(leaf, nil); twin != nil {
			return twin.truth == truth
		}
		chosen = &leaf.question.guess
	}
	if g.Tree.Invariants[rule].Kind.WantsTruth {
		// No answer is worse for it than no.
		opposite := map[core.Truth]core.Truth{core.True: core.False, core.False: core.True}[truth]
		g.happen(Happening{Kind: ConditionIs, Node: node, Truth: opposite, Unread: true, invariant: rule})
		return false
	}
	if chosen.turn != g.turn {
		g.about(node, ConditionSilent)
		*chosen = guess{g.turn, pick(&g.choices, core.True, core.False, core.Unknown)}
	}
	g.happen(Happening{Kind: ConditionIs, Node: node, Truth: chosen.truth, Unread: true, invariant: rule})
	return chosen.truth == truth
}

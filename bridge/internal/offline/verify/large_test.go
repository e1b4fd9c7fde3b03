package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
)

// shapes are the ways in which a large mission's guards are laid out.
func shapes() []string { return []string{"stages", "nested", "flat"} }

// largeMission has a guard for each stage, with an invariant, and as many
// goals as make up the nodes. In "stages" each guard is above its own stage, in
// "nested" above the later stages too, and in "flat" all are above everything.
// The guard numbered moved is inside its stage's Sequence instead.
func largeMission(shape string, nodes, guards, moved int) *fixture {
	var conditions, actions, invariants, above, tree strings.Builder
	for i := range guards {
		fmt.Fprintf(&conditions, "  Guard%d: {topic: guard%[1]d, type: std_msgs/msg/Bool, when: data, max_age: 1s}\n", i)
		fmt.Fprintf(&actions, "  Move%d: {action: move%[1]d, type: nav2_msgs/action/Spin, resource: base}\n", i)
		fmt.Fprintf(&invariants, "  - {while: Move%d, holds: Guard%[1]d}\n", i)
		outside, inside := fmt.Sprintf("<Guard%d/>", i), ""
		if i == moved {
			outside, inside = inside, outside
		}
		moves := func(others int) string {
			return inside + strings.Repeat(fmt.Sprintf("<Move%d/>", i), nodes/guards-others)
		}
		switch shape {
		case "stages":
			tree.WriteString("<ReactiveSequence>" + outside + "<Sequence>" + moves(3) + "</Sequence></ReactiveSequence>")
		case "nested":
			tree.WriteString("<ReactiveSequence>" + outside + "<Sequence>" + moves(3))
		default:
			above.WriteString(outside)
			tree.WriteString(moves(1))
		}
	}
	body := "<Sequence>" + tree.String() + "</Sequence>"
	switch shape {
	case "nested":
		body = tree.String() + strings.Repeat("</Sequence></ReactiveSequence>", guards)
	case "flat":
		body = "<ReactiveSequence>" + above.String() + body + "</ReactiveSequence>"
	}
	return newFixture("conditions:\n"+conditions.String()+"actions:\n"+actions.String()+"invariants:\n"+invariants.String(), body)
}

func checkLarge(t *testing.T, shape string, nodes, guards int) (proof, refutation *verify.Result) {
	proof = largeMission(shape, nodes, guards, -1).verify(t)
	require.Equal(t, verify.Proved, proof.Verdict, proof)
	require.GreaterOrEqual(t, len(proof.Tree.Nodes), nodes)
	require.Empty(t, proof.Unreachable)
	require.Less(t, proof.States, 2*nodes, "states grow with the nodes, not with the guards' combinations")

	refutation = largeMission(shape, nodes, guards, guards-1).verify(t)
	require.Equal(t, verify.Refuted, refutation.Verdict, refutation)
	require.Equal(t, fmt.Sprint("Guard", guards-1), refutation.Counterexample.Invariant.Texts[1])
	return proof, refutation
}

func TestManyGuards(t *testing.T) {
	for _, shape := range shapes() {
		t.Run(shape, func(t *testing.T) {
			_, refutation := checkLarge(t, shape, 300, 30)
			require.Less(t, strings.Count(refutation.String(), "\n"), 95, "a long table is cut")
		})
	}
}

package verify_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
)

// formula gives an expression over the tree's conditions and the flag.
func (g *grower) formula(depth int) string {
	if depth > 0 && g.IntN(2) == 0 {
		return "(" + g.formula(depth-1) + g.one(" && ", " || ") + g.formula(depth-1) + ")"
	}
	return g.one("", "", "!") + g.one(append(g.among("P", "Q", "R", "Patient"), "flag")...)
}

func (g *grower) among(ids ...string) []string {
	return slices.DeleteFunc(ids, func(id string) bool { return !slices.Contains(g.leaves, id) })
}

// claim gives an invariant that has an expression, or "".
func (g *grower) claim() string {
	actors := g.among("A", "B", "C", "D", "S", "N", "Creep")
	if len(actors) == 0 {
		return ""
	}
	while := fmt.Sprintf("while: %s, holds: %q", g.one(actors...), g.formula(1))
	eventually := fmt.Sprintf("eventually: %s, when: %q", g.one(actors...), g.formula(1))
	return g.one(while, while, fmt.Sprintf("always: %q", g.formula(1)), eventually, fmt.Sprintf("%s, given: %q", eventually, g.formula(0)))
}

// holds tells whether no run breaks the only invariant.
func holds(result *verify.Result) bool {
	return result.Verdict == verify.Proved || result.Outcomes[0].NeverRan
}

// compareClaim checks the choosing of unread conditions against the enumeration, which sets them all in each tick.
func compareClaim(t *testing.T, seed uint64) (proved, compared bool) {
	g := &grower{Rand: rand.New(rand.NewPCG(seed, 9))}
	tree, rule := "", ""
	for rule == "" {
		g.leaves = nil
		tree = g.tree(3 + g.IntN(4))
		rule = g.claim()
	}
	f := withInvariants(tree, rule)
	result, shortest := f.verify(t), (&enumeration{codes: []int{0}}).enumerate(f.load(t))
	if shortest > 0 {
		about := fmt.Sprintf("seed %d: {%s} of %s\n%v", seed, rule, tree, result)
		require.False(t, holds(result), about)
		require.LessOrEqual(t, result.Counterexample.Shortest, shortest, about)
	}
	return result.Verdict == verify.Proved, shortest != tooMany
}

func TestExpressionsAgreeWithEnumeration(t *testing.T) {
	verdicts := map[bool]int{}
	for seed := range uint64(25) {
		if proved, compared := compareClaim(t, seed); compared {
			verdicts[proved]++
		}
	}
	require.Len(t, verdicts, 2)
}

// wide makes a tree with rows of leaves that have little to do with each other, so that a slice has much to hide.
func (g *grower) wide(depth int) string {
	if depth == 0 || g.IntN(5) == 0 {
		if g.IntN(3) == 0 {
			return g.tree(1 + g.IntN(2))
		}
		leaf := g.one("A", "B", "C", "C", "D", "D", "P", "R", "Q", "N", "N", "S", "Creep", "Patient", "AlwaysSuccess", "AlwaysFailure",
			`AlwaysSuccess _skipIf="true"`, `Sleep msec="100"`, `Script code="n = 1 - n"`, `SetBlackboard output_key="flag" value="{n}"`,
			g.one(`AlwaysSuccess _post="flag = n"`, `Script code="flag = n ? missing : 0"`, "CancelControl", `FollowPath path="{n}"`))
		g.leaves = append(g.leaves, leaf)
		return "<" + leaf + "/>"
	}
	head := g.one("Sequence", "Fallback", "ReactiveSequence", "ReactiveSequence", "ReactiveFallback", "SequenceWithMemory",
		"Parallel", "Parallel", `Parallel success_count="1"`, `Parallel success_count="2" failure_count="2"`, "ParallelAll", "PipelineSequence")
	var body strings.Builder
	if head == "ReactiveSequence" {
		guard := g.one("P", "R")
		g.leaves = append(g.leaves, guard)
		body.WriteString("<" + guard + "/>")
	}
	for range 2 + g.IntN(2) {
		body.WriteString(g.wide(depth - 1))
	}
	tree := "<" + head + ">" + body.String() + "</" + strings.Fields(head)[0] + ">"
	if g.IntN(5) == 0 {
		above := g.one("Inverter", "KeepRunningUntilFailure", `RetryUntilSuccessful num_attempts="2"`, `Timeout msec="100"`)
		tree = "<" + above + ">" + tree + "</" + strings.Fields(above)[0] + ">"
	}
	return tree
}

// partsTally counts the invariants that hold for the whole tree, and those of them that hold in parts.
type partsTally struct{ held, heldInParts, refuted, faulty int }

// compare checks that what is proved in parts holds for the whole tree.
func (sum *partsTally) compare(t *testing.T, seed uint64) {
	g := &grower{Rand: rand.New(rand.NewPCG(seed, 10))}
	var tree string
	var rules []string
	for len(rules) < 4 {
		g.leaves = nil
		tree = g.wide(2)
		rules = []string{g.invariant(), g.invariant(), g.invariant(), g.invariant(), g.claim(), g.claim()}
		rules = slices.DeleteFunc(rules, func(rule string) bool { return rule == "" })
	}
	f := withInvariants(tree, rules...)
	f.options.MaxStates = 3000
	whole := f.verify(t)
	held, faultFree := verify.ProveInParts(t.Context(), whole.Plan, whole.Tree, seed%4 == 3)
	about := fmt.Sprintf("seed %d: %s\n%v", seed, tree, whole)
	if whole.Fault != nil && whole.Fault.Replayed {
		sum.faulty++
		require.False(t, faultFree, about)
	}
	for i, o := range whole.Outcomes {
		switch {
		case o.Verdict == verify.Refuted:
			sum.refuted++
			require.False(t, held[i], "{%s} of %s", rules[i], about)
		case o.Verdict == verify.Proved || o.NeverRan:
			sum.held++
			if held[i] {
				sum.heldInParts++
			}
		}
	}
}

func TestPartsAgreeWithTheWhole(t *testing.T) {
	var sum partsTally
	for seed := range uint64(25) {
		sum.compare(t, seed)
	}
	require.Positive(t, sum.heldInParts)
	require.Positive(t, sum.refuted)
}

// Each of these is broken only through something that a slice must not lose.
func TestSliceKeepsAllThatCanReachALeaf(t *testing.T) {
	const idle = `<Sleep msec="100"/><Sleep msec="200"/>`
	again := func(child string) string { return `<KeepRunningUntilFailure>` + child + `</KeepRunningUntilFailure>` }
	for name, e := range map[string][2]string{
		"a script's write":      {`<Parallel>` + guarded(`<P _skipIf="flag == 1"/><A/>`) + inOrder(`<S/><Script code="flag = 1"/>`) + idle + `</Parallel>`, "while: A, holds: P"},
		"a write through two":   {inOrder(`<S _onSuccess="n = 1"/><SetBlackboard output_key="flag" value="{n}"/>` + guarded(`<P _skipIf="flag == 1"/><A/>`)), "while: A, holds: P"},
		"a result":              {inOrder(`<ForceSuccess><Coded/></ForceSuccess>` + guarded(`<P _skipIf="code == 1"/><C/>`)), "while: C, holds: P"},
		"a reason":              {inOrder(`<ForceSuccess><S/></ForceSuccess>` + guarded(`<P _skipIf="failure_reason != 'none'"/><C/>`)), "while: C, holds: P"},
		"a taken resource":      {`<ParallelAll><Creep/>` + again(`<ForceSuccess><A/></ForceSuccess>`) + `</ParallelAll>`, "when: flag == 0, eventually: A"},
		"a busy resource":       {`<ParallelAll><A/>` + inOrder(`<Script code="reason := ''"/><Inverter><B failure_reason="{reason}"/></Inverter><C _skipIf="reason != 'busy'"/>`) + `</ParallelAll>`, "while: C, holds: flag == 1"},
		"a message held back":   {inOrder(`<P/><Parallel success_count="1"><N/><AlwaysSuccess/></Parallel><C/>`), "leaf: C, only_after: N"},
		"a skipped row":         {inOrder(`<Sequence _post="flag = 1"><S _skipIf="true"/><C _skipIf="true"/></Sequence><A/>`), "while: A, holds: flag == 1"},
		"a child out of order":  {`<IfThenElse _onFailure="flag = 1"><P/><AlwaysSuccess/><AlwaysFailure/></IfThenElse>`, "always: flag == 0"},
		"an early end":          {inOrder(`<Parallel success_count="1"><A/>` + idle + `</Parallel><C/>`), "leaf: C, only_after: A"},
		"an end before a child": {`<Fallback><Parallel><AlwaysFailure/><AlwaysFailure/><N/></Parallel><C/></Fallback>`, "leaf: C, only_after: N"},
		"giving up":             {`<ParallelAll>` + again(`<Script code="n = 1"/>`) + `<Patient/>` + again(`<Script code="n = 0"/>`) + `</ParallelAll>`, "always: n == 0"},
	} {
		t.Run(name, func(t *testing.T) {
			f := withInvariants(e[0], e[1])
			whole := f.verify(t)
			require.Equal(t, verify.Refuted, whole.Outcomes[0].Verdict, whole)
			for _, loose := range []bool{false, true} {
				held, _ := verify.ProveInParts(t.Context(), whole.Plan, whole.Tree, loose)
				require.False(t, held[0])
			}
		})
	}
}

package verify_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
	"github.com/espalier-bt/espalier/executive"
)

// grower makes a small random tree.
type grower struct {
	*rand.Rand
	leaves []string
	// withData lets the tree branch on a result's error code.
	withData bool
}

func (g *grower) one(options ...string) string { return options[g.IntN(len(options))] }

func (g *grower) tree(size int) string {
	extra := ""
	if g.IntN(12) == 0 {
		extra = g.one(` _skipIf="flag == 1"`, ` _while="flag == 0"`, ` _onHalted="flag = 1"`, ` _onSuccess="flag = 1 - flag"`, ` _successIf="flag == 1"`)
	}
	if size == 1 {
		return "<" + g.leaf() + extra + "/>"
	}
	head, body := "", ""
	if size == 2 || g.IntN(4) == 0 {
		head = g.one("Inverter", "ForceSuccess", "KeepRunningUntilFailure", "RunOnce", "WaitUntil", `RetryUntilSuccessful num_attempts="2"`,
			`Repeat num_cycles="2"`, `Repeat num_cycles="-1"`, `Timeout msec="100"`, `Delay delay_msec="100"`)
		body = g.tree(size - 1)
	} else {
		head = g.one("Sequence", "Fallback", "ReactiveSequence", "ReactiveSequence", "ReactiveSequence", "ReactiveFallback", "SequenceWithMemory",
			"Parallel", `Parallel success_count="1"`, "ParallelAll", "PipelineSequence", "RoundRobin")
		left := size - 1
		for first := true; left > 0; first = false {
			share := 1 + g.IntN(left)
			if first && head == "ReactiveSequence" {
				for _, guard := range [][]string{{"P"}, {"P"}, {"Q"}, {"R", "P"}}[g.IntN(4)] {
					body, g.leaves = body+"<"+guard+"/>", append(g.leaves, guard)
				}
				left--
				continue
			} else if first {
				share = min(share, left-1)
			}
			body, left = body+g.tree(share), left-share
		}
	}
	return "<" + head + extra + ">" + body + "</" + strings.Fields(head)[0] + ">"
}

func (g *grower) leaf() string {
	leaf := g.one("A", "A", "A", "B", "B", "C", "D", "P", "P", "Q", "S", "N", "N", `Sleep msec="100"`, `Script code="flag = 1"`,
		g.one(`ScriptCondition code="flag == 1"`, `ScriptCondition code="failure_reason == 'rejected'"`, `ScriptCondition code="failure_reason != 'no_server'"`))
	if g.withData && g.IntN(2) == 0 {
		leaf = g.one("Coded", `ScriptCondition code="code == 1"`, `Script code="flag = code"`)
	}
	g.leaves = append(g.leaves, leaf)
	return leaf
}

// invariant gives one over the tree's leaves, or "".
func (g *grower) invariant() string {
	among := func(ids ...string) string {
		ids = slices.DeleteFunc(ids, func(id string) bool { return !slices.Contains(g.leaves, id) })
		if len(ids) == 0 {
			return "?"
		}
		return g.one(ids...)
	}
	action, other, actor := among("A", "B", "C", "D", "Coded"), among("A", "B", "C", "D"), among("A", "B", "C", "D", "S", "N")
	while := "while: " + action + ", holds: " + among("P", "Q", "R")
	rule := g.one(while, while, "never_together: ["+action+", "+other+"]", "at_most_once: "+actor, "leaf: "+actor+", only_after: "+among("A", "B", "P", "Q", "S", "N"))
	if strings.Contains(rule, "?") || strings.HasPrefix(rule, "never") && action == other {
		return ""
	}
	return rule
}

// tally counts the verdicts. Of the refuted, late need their ticks fixed, and longer are not the shortest.
type tally struct{ proved, refuted, late, longer, mistimed, leftOut int }

// compare checks one seed's tree against the enumeration.
func (sum *tally) compare(t *testing.T, seed uint64) {
	g := &grower{Rand: rand.New(rand.NewPCG(seed, 8)), withData: seed%10 == 0}
	tree, rule := "", ""
	for rule == "" {
		g.leaves = nil
		tree = g.tree(4 + g.IntN(5))
		rule = g.invariant()
	}
	f, brute := withInvariants(tree, rule), enumeration{codes: []int{0}}
	if g.withData {
		brute.codes = []int{0, 1}
	}
	result, shortest := f.verify(t), brute.enumerate(f.load(t))
	about := fmt.Sprintf("seed %d: {%s} of %s\n%v", seed, rule, tree, result)
	switch {
	case shortest == tooMany:
		sum.leftOut++
	case result.Verdict == verify.Proved || result.Outcomes[0].NeverRan:
		sum.proved++
		require.Zero(t, shortest, about)
		for _, node := range result.Tree.Nodes {
			reported := false
			for above := node.Node; above != executive.NoNode; above = result.Tree.Nodes[above].Parent {
				reported = reported || slices.Contains(result.Unreachable, above)
			}
			// The observer also sees a visit that a pre-condition decides, and arbitrary data reaches more.
			// So does a publisher that holds its message back for a tick, which the enumeration never sees.
			mayReachMore := g.withData || slices.Contains(g.leaves, "N")
			if !node.HasPreconditions && (reported || !mayReachMore) {
				require.Equal(t, reported, !brute.ticked[node.Node], "node %d, %s", node.Node, about)
			}
		}
	case result.Verdict == verify.Refuted:
		if sum.refuted++; result.Counterexample.Late {
			sum.late++
		}
		if len(result.Counterexample.Run) > shortest {
			sum.longer++
		}
		require.Equal(t, shortest, result.Counterexample.Shortest, about)
	default:
		// Both let deadlines pass in any order, and only the replay knows their lengths.
		sum.mistimed++
		require.Contains(t, result.String(), "Its deadlines cannot pass in this order", about)
		require.Equal(t, shortest, result.Counterexample.Shortest, about)
	}
}

func TestAgreesWithEnumeration(t *testing.T) {
	var sum tally
	for seed := range uint64(40) {
		sum.compare(t, seed)
	}
	require.Positive(t, sum.proved)
	require.Positive(t, sum.refuted)
}

package campaign

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
	"github.com/espalier-bt/espalier/bridge/internal/offline/verify/randomrun"
)

// functions is the file of each mission that calls any. Some of them fail for some values.
const functions = `
def IsOver(a, b): return a > b
def IsOdd(a): return int(a) % 2 == 1
def next(a): return (a + 1) % 3
def share(a): return 2 / a
def suffixed(text): return text[:1] + "b"
def two(): return 2
def Step(n): return {"n": n + 1} if n < 3 else None
def Split(x): return {"whole": int(x), "rest": x - int(x)}
def Either(on): return {"out": 2} if on else False
def Forward(x): return Split(x)
`

func (g *grower) number() string { return g.one("n", "k", "x") }

func (g *grower) testByFunction() string {
	return g.one("IsOver("+g.number()+", "+g.one("1", "k", "two()")+")", "!IsOdd("+g.number()+")",
		"next("+g.number()+") == 1", "share("+g.number()+") > 1", "suffixed(s) == 'ab'", "Split(x).whole == 1")
}

func (g *grower) statementByFunction() string {
	return g.one("n = next(n)", "k = next(two())", "x = share(n)", "s = suffixed(s)", "f = IsOdd("+g.number()+")",
		"k = Split(x).whole")
}

func (g *grower) functionLeaf() element {
	key := "{" + g.number() + "}"
	return randomrun.OneOf(g.Rand,
		node("IsOver", "a="+key, "b="+g.one("1", "{k}")), node("IsOdd", "a="+g.one("1", "2", key)),
		node("Step", "n="+g.one("{n}", "{k}")), node("Either", "on={f}", "out="+key),
		node(g.one("Split", "Forward"), "x="+g.one("2.5", key), "whole="+g.one("{n}", "{k}"), "rest={x}"),
		// It names no entry, and faults.
		node(g.one("IsOdd", "IsOdd", "share"), "a=0"))
}

func TestAProofHidesNoFaultOfAFunctionOrTheClock(t *testing.T) {
	for _, faulty := range []element{node("share", "a=0"), node("Script", "code=n = now() + 0.5")} {
		m := mission{
			root: node("Sequence").with(node("Last"), node("Alarm"), faulty), calls: true,
			bindings: map[string]binding{
				"Alarm": {"publishers", "topic: alarm, type: std_msgs/msg/Empty"},
				"Last":  {"publishers", "topic: last, type: std_msgs/msg/Empty"},
			},
			blackboard: map[string]string{"n": "0"}, invariants: []string{"leaf: Alarm, only_after: Last"},
		}
		for _, inParts := range []bool{false, true} {
			trial, err := try(t.Context(), m, inParts, runs)
			require.NoError(t, err)
			admitted := trial.result.Fault != nil || slices.Contains(trial.result.Assumptions, verify.ValuesFit)
			assert.True(t, admitted, "%v\n%v", m, trial.result)
		}
	}
}

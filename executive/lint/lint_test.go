package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/lint"
	"github.com/espalier-bt/espalier/executive/nodes"
)

const model = `<TreeNodesModel>
	<Condition ID="Open"><input_port name="door"/></Condition><Condition ID="Clear"/><Condition ID="Old"/><Condition ID="Fresh"/>
	<Action ID="Walk"/><Action ID="Spin"/><Action ID="Wave"/><Action ID="Call"/><Action ID="Say"/><Action ID="Beep"/>
	<Action ID="Locate"><output_port name="pose"/></Action><Action ID="GoTo"><input_port name="pose"/></Action>
</TreeNodesModel>`

func describe(node *bt.NodeInfo) lint.Leaf {
	return map[string]lint.Leaf{
		"Walk": {Effect: lint.Long, Resource: "base"}, "Spin": {Effect: lint.Long, Resource: "base"}, "Wave": {Effect: lint.Long, Resource: "arm"},
		"Call": {Effect: lint.Brief}, "Fresh": {Effect: lint.Brief}, "Say": {Effect: lint.Instant}, "Old": {Ageless: true},
		"IsNew": {Effect: lint.Undeclared}, "Mystery": {Effect: lint.Undeclared},
	}[node.ID]
}

// expand turns `Sequence(Open Walk)` into XML. A tag's attributes follow it in brackets.
func expand(short string) string {
	var out strings.Builder
	var open []string
	for short = strings.TrimSpace(short); short != ""; short = strings.TrimSpace(short) {
		if short[0] == ')' {
			out.WriteString("</" + open[len(open)-1] + ">")
			short, open = short[1:], open[:len(open)-1]
			continue
		}
		end := strings.IndexAny(short+" ", " ()[")
		tag, attributes := short[:end], ""
		short = short[end:]
		if strings.HasPrefix(short, "[") {
			attributes, short, _ = strings.Cut(short[1:], "]")
		}
		out.WriteString("<" + tag + " " + attributes)
		if strings.HasPrefix(short, "(") {
			out.WriteString(">")
			short, open = short[1:], append(open, tag)
		} else {
			out.WriteString("/>")
		}
	}
	return out.String()
}

func compile(t testing.TB, registry *bt.Registry, main, sub string) *bt.Program {
	doc, err := bt.Parse("t.xml", `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">`+main+
		`</BehaviorTree><BehaviorTree ID="Sub">`+sub+`</BehaviorTree>`+model+`</root>`)
	require.NoError(t, err)
	program, err := bt.Compile(doc, registry, bt.CompileOptions{StandIns: bt.AllStandIns, Blackboard: map[string]bt.Value{"given": bt.Int(1)}})
	require.NoError(t, err)
	return program
}

// check takes a main tree and, after a |, the tree Sub.
func check(t *testing.T, short string, closed bool) (findings []lint.Finding, summary string) {
	main, sub, _ := strings.Cut(short, " | ")
	program := compile(t, nodes.NewRegistry(), expand(main), expand(sub))
	findings = lint.Check(program, lint.Options{Describe: describe, ClosedBlackboard: closed})
	var parts []string
	for _, f := range findings {
		assert.NotEmpty(t, f.Message)
		assert.NotEmpty(t, f.Fix)
		parts = append(parts, f.Rule+map[bool]string{true: "?"}[f.Note]+"@"+program.Nodes()[f.Node].ID)
	}
	return findings, strings.Join(parts, " ")
}

const waitForDoor = `Timeout[msec="9"](Inverter(KeepRunningUntilFailure(Inverter(Open))))`

func TestRules(t *testing.T) {
	for _, c := range [][2]string{
		{`Sequence(Open Walk)`, "stale-guard@Open"},
		{`Sequence(Open Beep)`, ""},
		{`Sequence(Open Beep Walk)`, "stale-guard@Open"},
		{`Sequence(Inverter(Open) Clear Say Walk)`, "stale-guard@Open stale-guard@Clear"},
		{`Sequence(Fallback(Open Call) Walk)`, "stale-guard@Open"},
		{`Sequence(Open SubTree[ID="Sub"]) | Walk`, "stale-guard@Open"},
		{`Sequence(SubTree[ID="Sub"] SubTree[ID="Sub"]) | Sequence(Open Walk)`, "stale-guard@Open"},
		{`Sequence(Open Spin ReactiveSequence(Open Walk))`, "stale-guard@Open"},
		{`ReactiveSequence(Clear Sequence(Open Walk))`, "stale-guard@Open"},
		{`ReactiveSequence(Open[door="a"] Sequence(Open[door="b"] Walk))`, "stale-guard@Open"},
		{`Sequence(ReactiveSequence(Open Spin) Open Walk)`, "stale-guard@Open"},
		{`Sequence(` + waitForDoor + ` Walk)`, "stale-guard@Open"},
		{`Sequence(` + waitForDoor + ` Open Walk)`, "stale-guard@Open"},
		{`Sequence(ScriptCondition[code="battery > 20"] Walk)`, "stale-guard@ScriptCondition"},
		{`ReactiveSequence(ForceSuccess(Open) Sequence(Open Walk))`, "stale-guard@Open"},
		{`ReactiveSequence(ForceSuccess(Old) Walk)`, ""},
		{`Sequence(IsNew Mystery)`, "stale-guard?@IsNew"},
		{`Sequence(` + waitForDoor + ` ReactiveSequence(Open Sequence(Spin Walk)))`, ""},
		{`ReactiveSequence(Open Sequence(Open[name="again"] Walk))`, ""},
		{`ReactiveSequence(Open[door="{a}"] SubTree[ID="Sub" b="{a}"]) | Sequence(Open[door="{b}"] Walk)`, ""},
		{`Sequence(Open ReactiveSequence(Open Walk) Spin)`, ""},
		{`Parallel(Sequence(Open Walk) KeepRunningUntilFailure(Open))`, ""},
		{`WhileDoElse(Open Sequence(Open Walk))`, ""},
		{`Sequence(Walk Open)`, ""},
		{`Sequence(Open Say Call Sleep[msec="5"])`, ""},
		{`Sequence(Fresh Walk)`, ""},
		{`Sequence(RunOnce(Open) Walk)`, ""},
		{`Sequence(ForceSuccess(Sequence(Open Say)) Walk)`, ""},
		{`Sequence(Script[code="n := 1"] ScriptCondition[code="n > given"] Walk)`, ""},

		{`Sequence(WaitUntil(Open) Walk)`, "stale-guard@Open"},
		{`ReactiveSequence(WaitUntil(Open) Walk)`, ""},
		{`ReactiveSequence(WaitUntil(Open) WaitUntil(Clear) Sequence(Open Walk))`, ""},
		{`Sequence(Timeout[msec="9"](WaitUntil(Open)) ReactiveSequence(Open Walk))`, ""},
		{`Fallback(Timeout[msec="9"](WaitUntil(Open)) Walk)`, ""},
		{`Fallback(WaitUntil(Open) Walk)`, "unreachable@Walk"},
		{`ReactiveSequence(WaitUntil(Old) Walk)`, "no-age-limit@Old"},
		{`ReactiveSequence(WaitUntil(Call) Walk)`, "restart-loop@Call"},
		{`ReactiveSequence(Say WaitUntil(Open))`, "repeated-side-effect@Say"},

		{`Fallback(Open Walk)`, "missed-recovery@Open"},
		{`ReactiveFallback(Open Walk)`, ""},
		{`Fallback(Open ReactiveFallback(Open Walk))`, ""},
		{`Fallback(ReactiveSequence(Open Walk) Spin)`, ""},
		{`Fallback(` + waitForDoor + ` Walk)`, ""},
		{`Fallback(Timeout[msec="9"](ReactiveFallback(Open KeepRunningUntilFailure(AlwaysSuccess))) Walk)`, ""},
		{`Fallback(Open ` + waitForDoor + ` Walk)`, "missed-recovery@Open"},

		{`ReactiveSequence(Say Walk)`, "repeated-side-effect@Say"},
		{`ReactiveSequence(Beep Walk)`, "repeated-side-effect@Beep"},
		{`ReactiveSequence(Sequence(Open Beep) Walk)`, "repeated-side-effect@Beep"},
		{`ReactiveSequence(Fallback(Open Say) Walk)`, "repeated-side-effect@Say"},
		{`ReactiveSequence(IfThenElse(Open Say AlwaysSuccess) Walk)`, "repeated-side-effect@Say"},
		{`ReactiveSequence(WhileDoElse(Open AlwaysSuccess Say) Walk)`, "repeated-side-effect@Say"},
		{`ReactiveFallback(IfThenElse(Open Say) Walk)`, ""},
		{`ReactiveFallback(Sequence(Open Say) Walk)`, ""},
		{`ReactiveSequence(RunOnce(Say) Walk)`, ""},
		{`ReactiveSequence(Say[_skipIf="given"] Walk)`, ""},
		{`ReactiveSequence(Script[code="n := 1"] Locate[pose="{p}"] Mystery Walk)`, ""},
		{`ReactiveSequence(Open Say Say)`, ""},

		{`ReactiveSequence(Call Walk)`, "restart-loop@Call"},
		{`ReactiveSequence(Fresh Walk)`, "restart-loop@Fresh"},
		{`ReactiveSequence(Open Spin Walk)`, "restart-loop@Spin"},
		{`ReactiveFallback(Inverter(Sleep[msec="5"]) Walk)`, "restart-loop@Sleep"},
		{`ReactiveSequence(AsyncSequence(Open Clear) Walk)`, "restart-loop@AsyncSequence"},
		{`ReactiveSequence(ReactiveFallback(Open Spin) Walk)`, "restart-loop?@Spin"},
		{`ReactiveSequence(ReactiveFallback(Open KeepRunningUntilFailure(Spin)) Walk)`, ""},
		{`ReactiveFallback(ReactiveSequence(Open Spin) Walk)`, ""},
		{`ReactiveSequence(` + waitForDoor + ` Walk)`, ""},

		{`RetryUntilSuccessful[num_attempts="2"](SequenceWithMemory(Open Walk))`, "sequence-with-memory@SequenceWithMemory stale-guard@Open"},
		{`SequenceWithMemory(Spin Walk)`, "sequence-with-memory?@SequenceWithMemory"},
		{`ReactiveSequence(Open SequenceWithMemory(Spin Walk))`, ""},

		{`Parallel(Sequence(Walk Wave) Inverter(Spin))`, "shared-resource@Spin"},
		{`Parallel(Sequence(Walk Spin) Wave)`, ""},
		{`Sequence(Parallel(Walk Wave) Spin)`, ""},

		{`ReactiveSequence(Old Walk)`, "no-age-limit@Old"},
		{`ReactiveSequence(Old Say)`, ""},

		{`Fallback(ForceSuccess(Walk) Spin Wave)`, "unreachable@Spin"},
		{`Sequence(KeepRunningUntilFailure(Walk) Spin)`, "unreachable@Spin"},
		{`Sequence(Repeat[num_cycles="-1"](Walk) Spin)`, "unreachable@Spin"},
		{`Fallback(AlwaysSuccess[_skipIf="given"] Spin)`, ""},
		{`Fallback(SubTree[ID="Sub"] Spin) | AlwaysSuccess`, ""},

		{`GoTo[pose="{goal}"]`, ""},
		{`Sequence(Locate[pose="{target}"] GoTo[pose="{targte}"])`, "unwritten-key?@GoTo"},
		{`SubTree[ID="Sub"] | GoTo[pose="{p}"]`, "unwritten-key?@GoTo"},
		{`SubTree[ID="Sub"] | Sequence(Mystery[key="p"] GoTo[pose="{p}"])`, ""},
		{`Sequence(Locate[pose="{p}"] SubTree[ID="Sub"]) | GoTo[pose="{p}"]`, "unwritten-key@GoTo"},
		{`SubTree[ID="Sub" p="1;2"] | GoTo[pose="{p}"]`, ""},
		{`SubTree[ID="Sub"] | Walk[_skipIf="RED == 1"]`, ""},
	} {
		_, summary := check(t, c[0], false)
		assert.Equal(t, c[1], summary, c[0])
	}
}

func TestTextThatIsTakenForANumber(t *testing.T) {
	const texts = `SetBlackboard[output_key="a" value="9"] SetBlackboard[output_key="b" value="10"] `
	for rest, want := range map[string]string{
		`ScriptCondition[code="b > a"]`:                   "text-as-number@ScriptCondition",
		`ScriptCondition[code="0 < a < b"]`:               "text-as-number@ScriptCondition",
		`Walk[_skipIf="given && a <= '10'"]`:              "text-as-number@Walk",
		`Script[code="c := a + b"]`:                       "text-as-number@Script",
		`ScriptCondition[code="b > 9 && a == b"]`:         "",
		`Script[code="b := 3; c := a < b"]`:               "",
		`Sleep[msec="{a}"] ScriptCondition[code="b > a"]`: "",
	} {
		_, summary := check(t, "Sequence("+texts+rest+")", false)
		assert.Equal(t, want, summary, rest)
	}
}

func TestKeysOfAClosedBlackboard(t *testing.T) {
	for _, c := range [][2]string{
		{`GoTo[pose="{goal}"]`, "unwritten-key@GoTo"},
		{`Walk[_while="ready"]`, "unwritten-key@Walk"},
		{`GoTo[pose="{given}"]`, ""},
		{`Script[code="laps += 1"]`, "unwritten-key@Script"},
		{`Walk[_onSuccess="done = 1"]`, "unwritten-key@Walk"},
		{`SubTree[ID="Sub"] | Script[code="given += 1"]`, "unwritten-key@Script"},
		{`Script[code="given += 1"]`, ""},
		{`Sequence(Script[code="laps := 0"] Script[code="laps += 1"])`, ""},
		{`Sequence(Script[code="laps = 2"] Repeat[num_cycles="{laps}"](Walk))`, ""},
		{`Sequence(SetBlackboard[output_key="goal" value="1"] GoTo[pose="{goal}"])`, ""},
		{`Sequence(SetBlackboard[output_key="{given}" value="1"] GoTo[pose="{goal}"])`, ""},
		{`Sequence(Walk[_onSuccess="pose := 1"] GoTo[pose="{=}"])`, ""},
		{`Sequence(Mystery[any="{goal}"] GoTo[pose="{goal}"])`, ""},
		{`Sequence(SubTree[ID="Sub" out="{goal}"] GoTo[pose="{goal}"]) | Locate[pose="{out}"]`, ""},
		{`Sequence(SubTree[ID="Sub" _autoremap="true"] GoTo[pose="{goal}"]) | Locate[pose="{goal}"]`, ""},
		{`Sequence(SubTree[ID="Sub"] GoTo[pose="{goal}"]) | Locate[pose="{@goal}"]`, ""},
		{`Sequence(SubTree[ID="Sub"] GoTo[pose="{goal}"]) | Locate[pose="{goal}"]`, "unwritten-key@GoTo"},
	} {
		_, summary := check(t, c[0], true)
		assert.Equal(t, c[1], summary, c[0])
	}
}

func TestARewriteLoadsAndIsClean(t *testing.T) {
	bare := strings.NewReplacer(" ", "", "\n", "")
	for _, c := range [][2]string{
		{`Sequence(Open Spin Walk)`, `ReactiveSequence(Open Sequence(Spin Walk))`},
		{`Fallback(Open[door="a&amp;b"] Walk)`, `ReactiveFallback(Open[door="a&amp;b"] Walk)`},
		{`Sequence[name="n"](Say Inverter(Open) Walk)`, `Sequence[name="n"](Say ReactiveSequence(Inverter(Open) Walk))`},
		{`Sequence(` + waitForDoor + ` Walk)`, `Sequence(` + waitForDoor + ` ReactiveSequence(Open Walk))`},
		{`Sequence(WaitUntil(Inverter(Open)) Walk)`, `ReactiveSequence(WaitUntil(Inverter(Open)) Walk)`},
		{`Sequence(Fallback(Inverter(Open) Call) Walk)`, `Sequence(Fallback(Inverter(Open) Call) ReactiveSequence(Inverter(Open) Walk))`},
	} {
		findings, _ := check(t, c[0], false)
		require.Len(t, findings, 1, c[0])
		assert.Equal(t, bare.Replace(expand(c[1])), bare.Replace(findings[0].Rewrite))
		assert.Empty(t, lint.Check(compile(t, nodes.NewRegistry(), findings[0].Rewrite, ""), lint.Options{Describe: describe}), c[0])
	}
}

// shapes are trees of about n nodes in which nearly every node has a finding.
func shapes(n int) map[string]string {
	var guards, keys strings.Builder
	for i := range n {
		fmt.Fprintf(&guards, `<Open door="%d"/>`, i)
		fmt.Fprintf(&keys, `<Locate pose="{pose%d}"/><GoTo pose="{goal%d}"/>`, i, i)
	}
	deep := strings.Repeat("<Sequence><Open/><ReactiveSequence><Say/>", 400) + "<Walk/>" + strings.Repeat("</ReactiveSequence></Sequence>", 400)
	return map[string]string{
		"guards":   "<Sequence>" + guards.String() + "<Walk/></Sequence>",
		"keys":     "<Sequence>" + keys.String() + "</Sequence>",
		"parallel": "<Parallel>" + strings.Repeat("<Walk/>", n) + "</Parallel>",
		"deep":     "<Sequence>" + strings.Repeat(deep, n/1600) + "</Sequence>",
	}
}

// The time for each node should be about the same at both sizes.
func BenchmarkCheck(b *testing.B) {
	for _, n := range []int{8000, 80_000} {
		for name, text := range shapes(n) {
			program := compile(b, nodes.NewRegistry(), text, "")
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					lint.Check(program, lint.Options{Describe: describe, ClosedBlackboard: true})
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*program.Len()), "ns/node")
			})
		}
	}
}

package campaign

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify/randomrun"
)

// grower makes a small random mission. Its entries are the integers n and k, the real x, the text s and the flag f.
type grower struct {
	*rand.Rand
	mission
	// Each mission has few of the leaves, entries and features, so that those which it has meet.
	actors, guards, sources, entries []string
	// extras are queues, tables, constants, the clock, decorators, and names from ports and entries.
	nav2, extras bool
}

func (g *grower) one(options ...string) string { return randomrun.OneOf(g.Rand, options...) }

func (g *grower) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *grower) some(count int, options ...string) (chosen []string) {
	for range count {
		chosen = append(chosen, g.one(options...))
	}
	return chosen
}

func (g *grower) rarely(n int, options ...string) string {
	if g.oneIn(n) {
		return g.one(options...)
	}
	return ""
}

func grow(seed uint64) mission {
	g := &grower{Rand: rand.New(rand.NewPCG(seed, 15))}
	g.classic, g.nav2 = g.oneIn(3), g.oneIn(6)
	g.extras = !g.classic && seed%3 == 1
	g.calls = !g.classic && g.oneIn(2)
	g.chooseData()
	g.bind()
	for len(g.invariants) == 0 {
		g.root = g.top()
		for range 1 + g.IntN(2) {
			if rule := g.invariant(); !strings.Contains(rule, "?") && !slices.Contains(g.invariants, rule) {
				g.invariants = append(g.invariants, rule)
			}
		}
	}
	if g.has("Alarm") {
		g.invariants = append(g.invariants, "leaf: Alarm, only_after: Last", "leaf: Siren, only_after: Last")
	}
	g.locked = !g.classic && (g.has("A") || g.has("B")) && g.oneIn(3)
	return g.mission
}

// top mostly ends in alarms that the data decides on, so that a wrong value becomes a wrong verdict.
func (g *grower) top() element {
	body := g.tree(1 + g.IntN(7))
	if g.oneIn(4) {
		// The flag tells whether the body was cut short.
		g.entries = append(g.entries, "f")
		first := node("Script", "code=f = 1; "+g.statement())
		body = node("Sequence", "_post=f = 0").with(first, body)
	}
	if g.oneIn(3) {
		body = g.loop().with(body)
	}
	var steps []element
	if !g.oneIn(4) {
		steps = append(steps, g.source())
	}
	if g.oneIn(2) {
		steps = append(steps, g.script())
	}
	if g.calls && g.oneIn(3) {
		steps = append(steps, node("ForceSuccess").with(g.functionLeaf()))
	}
	if g.oneIn(3) {
		return node("Sequence").with(append(steps, body)...)
	}
	first, second := node("Alarm", "_skipIf=!("+g.test()+")"), node("Siren", "_skipIf=!("+g.test()+")")
	if g.oneIn(4) {
		watch := node("KeepRunningUntilFailure").with(first)
		steps = []element{node("Parallel", "success_count=1").with(node("Sequence").with(append(steps, body)...), watch)}
	} else {
		steps = append(steps, node("ForceSuccess").with(body), first)
	}
	return node("Sequence").with(append(steps, second, node("Last"), node("Alarm"), node("Siren"))...)
}

func (g *grower) tree(size int) element {
	var e element
	switch {
	case size <= 1:
		e = g.leaf()
	case size == 2 || g.oneIn(3):
		e = g.decorator().with(g.tree(size - 1))
	default:
		e = g.control(size - 1)
	}
	switch {
	case g.oneIn(10):
		e.attributes = append(e.attributes, g.one("_skipIf=", "_while=", "_successIf=", "_failureIf=")+g.test())
	case g.oneIn(8):
		e.attributes = append(e.attributes, g.one("_onSuccess=", "_onFailure=", "_post=", "_onHalted=")+g.statement())
	}
	return e
}

func (g *grower) control(size int) element {
	count := 2 + g.IntN(min(size-1, 3))
	e := node(g.one("Sequence", "Sequence", "Sequence", "Fallback", "ReactiveSequence", "ReactiveSequence",
		"ReactiveSequence", "ReactiveFallback", "SequenceWithMemory", "Parallel", "Parallel",
		g.one("ParallelAll", "AsyncSequence", "TryCatch", "TryCatch", "IfThenElse", "WhileDoElse", "Switch2", "Switch2")))
	if g.nav2 && g.oneIn(2) {
		e.id = g.one("PipelineSequence", "RoundRobin", "RecoveryNode")
	}
	switch e.id {
	case "Parallel":
		e.attributes = []string{g.one("success_count=1", "success_count=-1", "failure_count=2", "success_count={f}")}
	case "TryCatch":
		e.attributes = []string{"catch_on_halt=" + g.one("true", "false", "{f}")}
	case "IfThenElse", "WhileDoElse":
		count = 3
	case "Switch2":
		count, e.attributes = 3, []string{"variable={" + g.entry() + "}", "case_1=1", "case_2=" + g.one("2", "a")}
	case "RecoveryNode":
		count, e.attributes = 2, []string{"number_of_retries=" + g.one("1", "2", "{n}")}
	}
	sizes := slices.Repeat([]int{1}, count)
	guarded := e.id == "ReactiveSequence" || e.id == "WhileDoElse"
	for range size - count {
		sizes[max(g.IntN(count), map[bool]int{true: 1}[guarded])]++
	}
	for i, size := range sizes {
		if guarded && size == 1 && (i == 0 || i < count-1 && g.oneIn(2)) {
			e.children = append(e.children, g.guard())
		} else {
			e.children = append(e.children, g.tree(size))
		}
	}
	return e
}

func (g *grower) loop() element {
	count := g.one("2", "3", "-1", "20", "{n}")
	if entry := g.entry(); (entry == "n" || entry == "k") && !g.oneIn(4) {
		count = "{" + entry + "}"
	}
	return randomrun.OneOf(g.Rand,
		node("Repeat", "num_cycles="+count), node("Repeat", "num_cycles="+count),
		node("RetryUntilSuccessful", "num_attempts="+count), node("KeepRunningUntilFailure"),
		node("ForEach", "items={list}", g.one("item={x}", "index={k}")),
		node("LoopDouble", "queue="+g.one("0.5;2", "{list}"), "value={x}"))
}

func (g *grower) decorator() element {
	switch {
	case g.extras && g.oneIn(5):
		return node("Gate", g.some(g.IntN(2), "period=0.1", "period={x}")...)
	case g.nav2 && g.oneIn(2):
		return randomrun.OneOf(g.Rand,
			node("RateController", "hz=2"), node("DistanceController"), node("SpeedController"),
			node("GoalUpdatedController"), node("GoalUpdater", "input_goal={goal}", "output_goal={target}"),
			node("PathLongerOnApproach", "path={path}", "prox_len=9", "length_factor=1"))
	case g.oneIn(3):
		return g.loop()
	case g.oneIn(6):
		return node("SubTree", append([]string{"_autoremap=true"}, g.some(g.IntN(2), "n={k}", "n=1", "x=0.5", "s=b")...)...)
	}
	return randomrun.OneOf(g.Rand,
		node("Inverter"), node("ForceSuccess"), node("ForceSuccess"), node("RunOnce", "then_skip="+g.one("true", "{f}")),
		node(map[bool]string{true: "ForceFailure", false: "WaitUntil"}[g.classic]),
		node("Timeout", "msec="+g.one("100", "1000", "{n}")), node("Delay", "delay_msec="+g.one("100", "{n}")),
		node("Precondition", "if="+g.test(), "else="+g.one("FAILURE", "SUCCESS", "RUNNING", "SKIPPED")),
		node(g.one("SkipUnlessUpdated", "WaitValueUpdate"), "entry={"+g.entry()+"}"))
}

func (g *grower) guard() element {
	id := g.one(g.guards...)
	guard := g.named(node(id))
	if id == "Above" {
		guard.attributes = []string{"limit=" + g.one("1", "{n}", "{x}")}
	}
	switch {
	case g.oneIn(8):
		return node("ScriptCondition", "code="+g.test())
	case g.oneIn(10):
		return node("Inverter").with(guard)
	case g.oneIn(10):
		return node(g.one("Fallback", "ReactiveFallback", "Sequence")).with(guard, g.guard())
	}
	return guard
}

func (g *grower) source() element {
	if len(g.sources) == 0 {
		return g.script()
	}
	return node(g.one(g.sources...))
}

func (g *grower) script() element {
	if g.oneIn(2) {
		return node("Script", "code="+g.statement()+"; "+g.statement())
	}
	return node("Script", "code="+g.statement())
}

func (g *grower) leaf() element {
	switch choice := g.IntN(20); {
	case g.nav2 && choice%2 == 0:
		return g.nav2Leaf()
	case g.calls && g.oneIn(5):
		return g.functionLeaf()
	case choice < 9:
		return g.named(node(g.one(g.actors...)))
	case choice < 11:
		return g.guard()
	case choice < 14:
		return g.source()
	case choice < 17:
		return g.script()
	}
	return randomrun.OneOf(g.Rand,
		node("ScriptCondition", "code="+g.test()), node("Sleep", "msec=100"), node("WasEntryUpdated", "entry="+g.entry()),
		node("ScriptCondition", "code=failure_reason "+g.one("== ", "!= ")+g.one("'aborted'", "'busy'", "'no_server'")),
		node("SetBlackboard", randomrun.OneOf(g.Rand,
			[]string{"value={n}", "output_key=k"}, []string{"value={n}", "output_key=x"},
			[]string{"value=b", "output_key=s"})...))
}

func (g *grower) nav2Leaf() element {
	return randomrun.OneOf(g.Rand,
		node("ComputePathToPose", "goal={goal}", "path={path}", "error_code_id={code}"),
		node("FollowPath", "path={path}", "error_code_id={code}"), node("FollowPath", "path={path}"),
		node("Spin"), node("BackUp", "error_code_id={n}"), node("Wait"), node("CancelControl"),
		node("ClearEntireCostmap", "service_name=clear"), node("IsPathValid", "path={path}"),
		node("GoalUpdated"), node("PathExpiringTimer", "path={path}", "seconds=0.1"),
		node("TruncatePath", "input_path={path}", "output_path={path}"),
		node("WouldAControllerRecoveryHelp", "error_code={code}"),
		node("PlannerSelector", "selected_planner={s}"))
}

// among gives one that the tree has, or a question mark.
func (g *grower) among(ids ...string) string {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !g.has(id) })
	if len(ids) == 0 {
		return "?"
	}
	return g.one(ids...)
}

func (g *grower) invariant() string {
	moving := []string{"A", "B", "C", "Coded", "Turn", "Track", "Creep", "FollowPath", "Spin", "BackUp"}
	acting := append([]string{"S", "N", "Sum", "ClearEntireCostmap", "IsPathValid"}, moving...)
	conditions := []string{"P", "Q", "Above", "Level"}
	mover, other, actor := g.among(moving...), g.among(moving...), g.among(acting...)
	if mover == other {
		other = "?"
	}
	rules := []string{
		"while: " + mover + ", holds: " + g.among(conditions...), "while: " + mover + ", holds: " + g.among(conditions...),
		"never_together: [" + mover + ", " + other + "]", "at_most_once: " + actor,
		"leaf: " + actor + ", only_after: " + g.among(append(conditions, append(acting, "Job")...)...),
	}
	if g.classic || g.oneIn(2) {
		return g.one(rules...)
	}
	formula := func() string {
		condition := g.one("", "", "!") + g.among("P", "Q", "Level")
		return `"` + g.one(g.test(), g.test(), condition, condition+g.one(" && ", " || ")+g.test()) + `"`
	}
	return g.one("while: "+actor+", holds: "+formula(), "while: "+actor+", holds: "+g.among(conditions...),
		"always: "+formula(), "when: "+formula()+", eventually: "+actor+g.rarely(2, ", given: "+formula()))
}

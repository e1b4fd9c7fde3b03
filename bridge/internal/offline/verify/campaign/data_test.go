package campaign

import (
	"math/rand/v2"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify/randomrun"
	"github.com/espalier-bt/espalier/executive"
)

func (g *grower) chooseData() {
	g.entries = g.some(1+g.IntN(2), "n", "n", "k", "x", "x", "s", "f")
	g.blackboard = map[string]string{
		"n": g.one("0", "1", "2"), "k": g.one("0", "2"), "x": g.one("0.0", "1.5", "1.5", "0"), "s": g.one("a", "b"),
		"f": g.one("false", "true"), "list": "[0.5, 2.0]", "failure_reason": "none",
	}
	if g.nav2 {
		g.blackboard["goal"], g.blackboard["code"] = "{x: 1, y: 0}", "0"
	}
	if g.extras {
		g.blackboard["table"] = "{a: 1, b: 2, ab: 2.5, '1': 3}"
		g.entries = append(g.entries, g.one("s", "s", "n"))
	}
	if !g.classic && g.oneIn(3) {
		g.inputs = []string{g.entry()}
	}
}

// requestOf gives random values for a mission's inputs.
func requestOf(random *rand.Rand, inputs []string) map[string]executive.Value {
	request := map[string]executive.Value{}
	for _, key := range inputs {
		n := random.Int64N(5)
		request[key] = map[string]executive.Value{
			"n": executive.Int(n), "k": executive.Int(n), "f": executive.Bool(n%2 == 0),
			"x": randomrun.OneOf(random, executive.Int(n), executive.Float(float64(n)), executive.Float(float64(n)/2)),
			"s": executive.String(randomrun.OneOf(random, "a", "b", "ab")),
		}[key]
	}
	return request
}

func (g *grower) entry() string { return g.one(g.entries...) }

func (g *grower) bind() {
	const spin = "action: spin, type: nav2_msgs/action/Spin, "
	condition := func(topic, kind, when, store string) binding {
		keys := "topic: " + topic + ", type: std_msgs/msg/" + kind + `, when: "` + when + `", on_unknown: ` +
			g.one("running", "running", "running", "failure", "success") + g.rarely(4, ", hold_for: 50ms", ", hold_for: 1s") +
			g.rarely(3, ", max_age: 500ms") + g.rarely(12, ", fresh: true") + g.rarely(16, ", give_up_after: 2s")
		if !g.classic {
			keys += g.rarely(8, ", sources: all")
		}
		if !g.classic && kind == "Float64" {
			keys += g.rarely(6, `, select: "data != 1"`)
		}
		if store != "" {
			keys += `, store: {data: "{` + store + `}"}`
		}
		return binding{"conditions", keys}
	}
	g.bindings = map[string]binding{
		"P": condition("p", "Bool", "data", ""), "Q": condition(g.one("q", "q", "p"), "Bool", g.one("data", "!data"), ""),
		"Above": condition("level", "Float64", "data > limit", ""),
		"Level": condition("level", "Float64", "data > 0", "x"), "Count": condition("count", "Int32", "data < 9", "n"),
		"Name": condition("name", "String", "data != ''", "s"), "Flag": condition("flag", "Bool", "true", "f"),
		"Scan": condition("scan", "Float64MultiArray", "true", "list"),

		"A": {"actions", spin + "resource: base"}, "B": {"actions", spin + "resource: base"},
		"C":     {"actions", spin + "resource: " + g.one("arm", "none")},
		"Coded": {"actions", spin + `resource: arm, result: {error_code: "{` + g.one("n", "k") + `}"}`},
		"Turn":  {"actions", spin + `resource: base, feedback: {angular_distance_traveled: "{x}"}`},
		"Track": {"actions", spin + `resource: base, goal: {target_yaw: "{x}"}, replace: true`},
		"Creep": {"streams", `topic: cmd_vel, type: geometry_msgs/msg/Twist, resource: base, ` +
			`message: {linear: {x: "{x}"}}` + g.one("", ", duration: 100ms", ", duration: 100ms")},

		"S": {"services", "service: s, type: std_srvs/srv/Trigger, success_when: success"},
		"Sum": {"services", `service: sum, type: example_interfaces/srv/AddTwoInts, ` +
			`request: {a: "{n}"}, response: {sum: "{k}"}`},
		"N": {"publishers", `topic: note, type: std_msgs/msg/String, message: {data: "{s}"}`},

		"Alarm": {"publishers", "topic: alarm, type: std_msgs/msg/Empty"},
		"Siren": {"publishers", "topic: siren, type: std_msgs/msg/Empty"},
		"Last":  {"publishers", "topic: last, type: std_msgs/msg/Empty"},
	}
	if g.calls {
		g.bindings["Above"] = condition("level", "Float64", "IsOver(share(data), limit)", "")
	}
	actors := []string{"A", "A", "B", "B", "C", "Track", "S", "N"}
	if !g.classic {
		actors = append(actors, "Creep", "Creep")
	}
	g.actors, g.guards = g.some(3, actors...), g.some(2, "P", "P", "Q", "Above", "Level")
	sources := map[string][]string{
		"n": {"Count", "Coded"}, "k": {"Sum", "Coded"}, "x": {"Level", "Level", "Turn", "Scan"},
		"s": {"Name"}, "f": {"Flag"},
	}
	if g.extras {
		g.bindExtras()
	}
	for range g.IntN(2) + g.IntN(2) {
		g.sources = append(g.sources, g.one(sources[g.entry()]...))
	}
}

func (g *grower) test() string {
	if g.extras && g.oneIn(4) {
		return g.extraTest()
	}
	if g.calls && g.oneIn(3) {
		return g.testByFunction()
	}
	if g.oneIn(6) {
		return "(" + g.test() + g.one(" && ", " || ") + g.test() + ")"
	}
	switch entry := g.entry(); entry {
	case "s":
		return g.one("s == 'a'", "s != 'b'", "s == 'ab'", "len(s) > 1", "s == 'a2'")
	case "f":
		return g.one("f", "!f", "f == 1")
	case "x":
		return "x" + g.one(" > ", " < ", " == ", " != ") + g.one("0.5", "1", "2", "2.5", "n")
	default:
		return entry + g.one(" > ", " < ", " == ", " == ", " != ") + g.one("0", "1", "2", "3", "18", "k")
	}
}

func (g *grower) statement() string {
	if g.extras && g.oneIn(6) {
		return g.one("x = has(table, s) ? table[s] : 0", "x = table[s]", "x = now() - 3600", "k = Spin.TIMEOUT - 700")
	}
	if g.calls && g.oneIn(3) {
		return g.statementByFunction()
	}
	if g.oneIn(12) {
		return g.test() + " ? (" + g.statement() + ") : 0"
	}
	switch entry := g.entry(); entry {
	case "s":
		return g.one("s = 'a'", "s = 'b'", "s = 'ab'", "s = 'a' .. n", "s = 'a' .. x", "s = "+g.test()+" ? 'a' : 'b'")
	case "f":
		return g.one("f = 0", "f = 1", "f = !f", "f = "+g.test())
	case "x":
		return g.one("x = 2", "x = 2", "x = 1.0", "x += 0.5", "x += 0.5", "x = x / 2", "x = n", "x = min(x, 2)")
	default:
		return entry + g.one(" += 1", " += 1", " += 1", " = 0", " = 2", " := 1", " = k", " = n + 1", " = max(n - 1, 0)")
	}
}

package campaign

import "strings"

// bindExtras gives some bindings a name from a port, and adds a queue and a decorator.
func (g *grower) bindExtras() {
	rename := func(id, old, written string) {
		if b := g.bindings[id]; g.oneIn(2) {
			b.keys = strings.Replace(b.keys, old, written, 1) + ", ports: {to: " + g.one("a", `"{s}"`, `"{s}"`, `"{n}"`) + "}"
			g.bindings[id] = b
		}
	}
	const spin = "action: spin, type: nav2_msgs/action/Spin, "
	for _, id := range []string{"A", "B", "Track"} {
		rename(id, spin+"resource: base", `action: "spin{to}", type: nav2_msgs/action/Spin`+g.rarely(4, ", resource: base"))
	}
	g.bindings["C"] = binding{"actions", "action: " + g.one("spina", "spinb", "spin1") + ", type: nav2_msgs/action/Spin" +
		g.rarely(2, `, goal: {target_yaw: "{table[s]}"}`)}
	const twist = ", type: geometry_msgs/msg/Twist"
	rename("Creep", "topic: cmd_vel"+twist+", resource: base", `topic: "spin{to}"`+twist)
	rename("P", "topic: p,", `topic: "p{to}",`)
	rename("S", "service: s,", `service: "s{to}",`)
	rename("N", "topic: note,", `topic: "note{to}",`)
	if g.oneIn(3) {
		q := g.bindings["Q"]
		q.keys = strings.Replace(q.keys, `data"`, `data && now() < 3601"`, 1)
		g.bindings["Q"] = q
	}
	g.bindings["Job"] = binding{"conditions", `topic: jobs, type: std_msgs/msg/Int32, when: data < 9, queue: 2` +
		g.one("", `, store: {data: "{n}"}`) + g.rarely(4, ", max_age: 500ms")}
	g.bindings["Gate"] = binding{"decorators", "when: " + g.one("since_success", "since_start") + " >= period, " +
		"ports: {period: 1}, else: " + g.one("failure", "success", "running", "skipped")}
	g.sources = append(g.sources, g.some(g.IntN(3), "Job")...)
}

// named may give a leaf a port to, if its binding has one.
func (g *grower) named(leaf element) element {
	if strings.Contains(g.bindings[leaf.id].keys, "{to}") && g.oneIn(2) {
		leaf.attributes = append(leaf.attributes, "to="+g.one("a", "b", "{s}", "{k}"))
	}
	return leaf
}

func (g *grower) extraTest() string {
	return g.one("has(table, s)", "has(table, n)", "(has(table, s) ? table[s] > 1 : 0)", "has(list, x)",
		"now() > 3600.5", "now() - 3600 < x")
}

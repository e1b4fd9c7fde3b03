package campaign

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

// element is a node of a tree. The child of a SubTree is the root of the tree that it calls.
type element struct {
	id string
	// attributes are each name=value.
	attributes []string
	children   []element
}

func (e element) with(children ...element) element {
	e.children = children
	return e
}

func node(id string, attributes ...string) element { return element{id: id, attributes: attributes} }

func (e element) walk(visit func(element)) {
	visit(e)
	for _, child := range e.children {
		child.walk(visit)
	}
}

// binding is a line of a mission's section.
type binding struct{ section, keys string }

// mission is a random mission, in a form that can be made smaller.
type mission struct {
	root       element
	bindings   map[string]binding
	blackboard map[string]string
	inputs     []string
	invariants []string
	locked     bool
	// restarts is set if it is verified and run with restarts.
	restarts bool
	// calls is set if it has functions.
	calls bool
	// classic is set if the first release can load it, and promises as much as later ones.
	classic bool
}

func (m mission) has(id string) (found bool) {
	m.root.walk(func(e element) { found = found || e.id == id })
	return found
}

func (m mission) yaml() string {
	var text strings.Builder
	text.WriteString("version: 1\ntree: tree.xml\n")
	sections := map[string][]string{}
	for key, value := range m.blackboard {
		sections["blackboard"] = append(sections["blackboard"], key+": "+value)
	}
	for id, b := range m.bindings {
		// Constants come from the types that a mission names.
		if m.has(id) || id == "Coded" && m.blackboard["table"] != "" {
			sections[b.section] = append(sections[b.section], id+": {"+b.keys+"}")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		slices.Sort(sections[name])
		fmt.Fprintf(&text, "%s:\n  %s\n", name, strings.Join(sections[name], "\n  "))
	}
	if m.calls {
		text.WriteString("functions: logic.star\n")
	}
	if m.locked {
		text.WriteString("locks: {base: {topic: lock}}\n")
	}
	if len(m.inputs) > 0 {
		fmt.Fprintf(&text, "inputs: [%s]\n", strings.Join(m.inputs, ", "))
	}
	fmt.Fprintf(&text, "invariants:\n  - {%s}\n", strings.Join(m.invariants, "}\n  - {"))
	return text.String()
}

var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;")

func (m mission) xml() string {
	var text strings.Builder
	trees := []element{m.root}
	var write func(e element, indent string)
	write = func(e element, indent string) {
		text.WriteString(indent + "<" + e.id)
		if e.id == "SubTree" {
			fmt.Fprintf(&text, ` ID="T%d"`, len(trees))
			trees, e.children = append(trees, e.children[0]), nil
		}
		for _, attribute := range e.attributes {
			name, value, _ := strings.Cut(attribute, "=")
			fmt.Fprintf(&text, ` %s="%s"`, name, escape.Replace(value))
		}
		if len(e.children) == 0 {
			text.WriteString("/>\n")
			return
		}
		text.WriteString(">\n")
		for _, child := range e.children {
			write(child, indent+"  ")
		}
		text.WriteString(indent + "</" + e.id + ">\n")
	}
	text.WriteString(`<root BTCPP_format="4" main_tree_to_execute="T0">` + "\n")
	for i := 0; i < len(trees); i++ {
		fmt.Fprintf(&text, "<BehaviorTree ID=\"T%d\">\n", i)
		write(trees[i], "  ")
		text.WriteString("</BehaviorTree>\n")
	}
	return text.String() + "</root>\n"
}

func (m mission) String() string { return m.yaml() + "\n" + m.xml() }

func (m mission) files() fstest.MapFS {
	return fstest.MapFS{
		"mission.yaml": {Data: []byte(m.yaml())}, "tree.xml": {Data: []byte(m.xml())},
		"logic.star": {Data: []byte(functions)},
	}
}

func reading(files fstest.MapFS) (options plan.Options) {
	options.ReadFile = func(path string) ([]byte, error) { return fs.ReadFile(files, path) }
	return options
}

// shrink gives a mission that still fails, and from which nothing more can be left out.
func shrink(m mission, fails func(mission) bool) mission {
	for {
		candidates := m.smaller()
		i := slices.IndexFunc(candidates, fails)
		if i < 0 {
			return m
		}
		m = candidates[i]
	}
}

func without[T any](list []T, i int) []T { return slices.Delete(slices.Clone(list), i, i+1) }

func (m mission) smaller() (all []mission) {
	add := func(change func(*mission)) {
		changed := m
		change(&changed)
		all = append(all, changed)
	}
	for i := 0; len(m.invariants) > 1 && i < len(m.invariants); i++ {
		add(func(m *mission) { m.invariants = without(m.invariants, i) })
	}
	for _, root := range m.root.smaller() {
		add(func(m *mission) { m.root = root })
	}
	for i := range m.inputs {
		add(func(m *mission) { m.inputs = without(m.inputs, i) })
	}
	if m.locked {
		add(func(m *mission) { m.locked = false })
	}
	return all
}

func (e element) smaller() []element {
	all := slices.Clone(e.children)
	for i := 0; len(e.children) > 1 && i < len(e.children); i++ {
		all = append(all, e.with(without(e.children, i)...))
	}
	for i := range e.attributes {
		all = append(all, node(e.id, without(e.attributes, i)...).with(e.children...))
	}
	for i, child := range e.children {
		for _, smaller := range child.smaller() {
			children := slices.Clone(e.children)
			children[i] = smaller
			all = append(all, e.with(children...))
		}
	}
	return all
}

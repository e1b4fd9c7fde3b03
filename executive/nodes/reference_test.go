package nodes_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

const (
	referencePath = "../../docs/nodes.md"
	regenerate    = "go test ./executive/nodes -run Reference -update"
)

var update = flag.Bool("update", false, "rewrite "+referencePath)

func TestReferenceIsCurrent(t *testing.T) {
	page := reference(t)
	if *update {
		require.NoError(t, os.WriteFile(referencePath, []byte(page), 0o644))
	}
	written, err := os.ReadFile(referencePath)
	require.NoError(t, err)
	require.Equal(t, page, string(written), "the node reference is stale: run "+regenerate)
}

func reference(t *testing.T) string {
	var page strings.Builder
	fmt.Fprintf(&page, "<!-- Generated from the nodes' declarations by: %s -->\n\n# Built-in nodes\n\n", regenerate)
	page.WriteString("A port takes a literal or a `{key}`. [Trees](trees.md) covers `SubTree`, scripts, and the pre- and post-conditions that any node can have.\n")
	registry := nodes.NewRegistry()
	for _, kind := range []bt.NodeKind{bt.Control, bt.Decorator, bt.Action, bt.Condition} {
		fmt.Fprintf(&page, "\n## %vs\n", kind)
		for _, id := range registry.IDs() {
			if spec, _ := registry.Lookup(id); spec.Kind == kind {
				require.NotEmpty(t, spec.Doc, id)
				fmt.Fprintf(&page, "\n### %s\n\n%s\n", id, spec.Doc)
				if spec.Extension {
					page.WriteString("\nAn extension: BehaviorTree.CPP 4 has no such node. A node or binding of yours with this ID takes its place.\n")
				}
				if spec.Example != "" {
					fmt.Fprintf(&page, "\nExample: `<%s %s%s>`\n", id, spec.Example, map[bool]string{true: "/"}[kind <= bt.Condition])
				}
				describePorts(&page, portsOf(t, registry, spec))
			}
		}
	}
	return page.String()
}

// portsOf compiles the node's example, which also proves that the example is valid.
func portsOf(t *testing.T, registry *bt.Registry, spec bt.Spec) []bt.Port {
	children := map[bt.NodeKind]int{bt.Decorator: 1, bt.Control: 2}[spec.Kind]
	if cases, err := strconv.Atoi(strings.TrimPrefix(spec.ID, "Switch")); err == nil {
		children = cases + 1
	}
	doc, err := bt.Parse("example.xml", fmt.Sprintf(`<root BTCPP_format="4"><BehaviorTree><%s %s>%s</%[1]s></BehaviorTree></root>`,
		spec.ID, spec.Example, strings.Repeat("<AlwaysSuccess/>", children)))
	require.NoError(t, err)
	program, err := bt.Compile(doc, registry, bt.CompileOptions{})
	require.NoError(t, err)
	return program.Nodes()[0].Ports
}

func describePorts(page *strings.Builder, ports []bt.Port) {
	if len(ports) > 0 {
		page.WriteString("\n| Port | Type | Default | Meaning |\n|---|---|---|---|\n")
	}
	for _, port := range ports {
		kind, fallback := port.Type.String(), cmp.Or(port.Default, "none")
		if port.Direction == bt.Output {
			kind += ", output"
		}
		if port.Required {
			fallback = "required"
		}
		fmt.Fprintf(page, "| `%s` | %s | %s | %s |\n", port.Name, kind, fallback, port.Doc)
	}
}

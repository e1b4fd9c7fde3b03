package lint

import (
	"fmt"
	"slices"
	"strings"

	bt "github.com/espalier-bt/espalier/executive"
)

// A rewrite shows only so much of a tree, so that its cost does not grow with the tree's.
const (
	shownNodes      = 8
	shownSiblings   = 4
	shownAttributes = 6
	shownCharacters = 80
)

// xmlWriter writes indented XML.
type xmlWriter struct {
	*tree
	lines []string
	depth int
}

// rewrite shows a gate's control with the condition under a reactive node.
func (t *tree) rewrite(condition *node, g gate, reactive string) string {
	at, _ := slices.BinarySearch(g.control.Children, g.child.Node)
	// A check among actions must stay where it is, and so must a wait, unless it is just a guard that holds.
	holds := g.child.Traits.OnSuccess == succeeds && g.child.Traits.OnFailure == runs
	moves := (!g.waiting || holds) && !g.child.acts
	before, after := g.control.Children[:at], g.control.Children[at+1:]
	if !moves {
		before = g.control.Children[:at+1]
	}
	s := &xmlWriter{tree: t}
	guarded := func() {
		s.within(reactive, "", func() {
			switch {
			case moves:
				s.node(g.child)
			case g.wanted == g.control.proceedsOn():
				s.node(condition)
			default:
				s.within("Inverter", "", func() { s.node(condition) })
			}
			if len(after) == 1 {
				s.siblings(after)
			} else {
				s.within(g.control.ID, "", func() { s.siblings(after) })
			}
		})
	}
	if len(before) == 0 && len(g.control.Attributes) == 0 {
		guarded()
	} else {
		tag, attributes := tagOf(g.control)
		s.within(tag, attributes, func() {
			s.siblings(before)
			guarded()
		})
	}
	return strings.Join(s.lines, "\n")
}

func (s *xmlWriter) line(text string) { s.lines = append(s.lines, strings.Repeat("  ", s.depth)+text) }

func (s *xmlWriter) within(tag, attributes string, children func()) {
	s.line("<" + tag + attributes + ">")
	s.depth++
	children()
	s.depth--
	s.line("</" + tag + ">")
}

func (s *xmlWriter) siblings(ids []bt.NodeID) {
	for _, id := range ids[:min(len(ids), shownSiblings)] {
		s.node(&s.nodes[id])
	}
	if len(ids) > shownSiblings {
		s.line(fmt.Sprintf("<!-- %d more -->", len(ids)-shownSiblings))
	}
}

func (s *xmlWriter) node(n *node) {
	switch tag, attributes := tagOf(n); {
	case n.isLeaf() || n.Kind == bt.SubTree:
		s.line("<" + tag + attributes + "/>")
	case n.end-n.Node > shownNodes:
		s.line("<" + tag + attributes + "><!-- as before --></" + tag + ">")
	default:
		s.within(tag, attributes, func() { s.siblings(n.Children) })
	}
}

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;", "\n", "&#10;")

func tagOf(n *node) (tag, attributes string) {
	tag = n.ID
	if _, explicit := n.attribute("ID"); explicit {
		tag = n.Kind.String()
	}
	written := n.Attributes[:len(n.Attributes)-n.Defaults]
	for _, a := range written[:min(len(written), shownAttributes)] {
		value := fmt.Sprintf("%.*s", shownCharacters, a.Value)
		if value != a.Value {
			value += "..."
		}
		attributes += " " + a.Name + `="` + escaper.Replace(value) + `"`
	}
	if len(written) > shownAttributes {
		attributes += " ..."
	}
	return tag, attributes
}

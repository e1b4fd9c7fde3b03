package executive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/value"
	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// grootSeparator is the comment that Groot 1, which knows only format 3, writes between trees.
const grootSeparator = "//////////"

// upgrade rewrites what format 3 spelt otherwise, and says so once for the file.
func (l *loader) upgrade(file *xmltree.File) {
	root := file.Root
	format := root.Get("BTCPP_format")
	u := upgrader{declared4: format == "4"}
	for _, e := range root.Children {
		if e.Name == "BehaviorTree" {
			u.walk(e)
		}
	}
	byGroot1 := slices.ContainsFunc(file.Comments, func(c xmltree.Comment) bool { return c.Text == grootSeparator })
	is3 := !u.declared4 && (format == "3" || u.first != "" || byGroot1)
	if is3 {
		for _, a := range u.ambiguous {
			u.note(fmt.Sprintf(`%s's %s="%s" as "%s"`, a.node, a.Name, a.Value, a.meant))
			a.Value = a.meant
		}
	}
	said := diagnose(root.File, root.Position, true, `write <root BTCPP_format="4">`,
		"the file does not declare format 4, and is read as if it did")
	said.Note = !u.declared4
	switch {
	case u.first != "":
		said.Message = "the file uses format 3, and was converted: reading " + u.first
		said.Hint += " and format 4's names"
	case u.declared4 || len(root.Children) == 0 || format == "" && u.trees == 0:
		return
	case is3:
		said.Message, said.Hint = "the file uses format 3, and is read as such", ""
	case len(u.ambiguous) > 0:
		first := u.ambiguous[0]
		said.Note = false
		said.Hint += fmt.Sprintf(`, or "3" if %s's %s="%s" on line %d means "%s"`, first.node, first.Name, first.Value,
			first.Line, first.meant)
	}
	l.add(said)
}

type upgrader struct {
	// first describes the first rewrite.
	first     string
	trees     int
	declared4 bool
	ambiguous []ambiguity
}

// ambiguity is an attribute that both formats accept, with different meanings.
type ambiguity struct {
	*xmltree.Attribute
	// meant is how format 4 says what format 3 meant.
	node, meant string
}

func (u *upgrader) note(rewrite string) {
	if u.first == "" {
		u.first = rewrite
	}
}

func (u *upgrader) rename(name *string, from, to string) {
	if *name == from {
		*name = to
		u.note(from + " as " + to)
	}
}

func (u *upgrader) renameAttribute(e *xmltree.Element, from, to string) {
	if a := e.Find(from); a != nil && e.Find(to) == nil {
		u.rename(&a.Name, from, to)
	}
}

func (u *upgrader) walk(e *xmltree.Element) {
	e.Format3 = !u.declared4
	id := &e.Name
	if a := e.Find("ID"); a != nil && (e.Name == "Control" || e.Name == "Decorator" || e.Name == "Action") {
		id = &a.Value
	}
	for i, a := range e.Attributes {
		if !u.declared4 && strings.HasPrefix(a.Value, "${") && strings.HasSuffix(a.Value, "}") {
			u.rename(&e.Attributes[i].Value, a.Value, a.Value[1:])
		}
	}
	u.rename(id, "SequenceStar", "SequenceWithMemory")
	u.rename(id, "RetryUntilSuccesful", "RetryUntilSuccessful")
	switch *id {
	case "BehaviorTree":
		u.trees++
	case "Parallel":
		u.parallel(e)
	case "SetBlackboard":
		// Format 3 wrote to {k} itself, and format 4 to the entry that its value names.
		if key, ok := xmltree.KeyIn("output_key", e.Get("output_key")); ok {
			u.ambiguous = append(u.ambiguous, ambiguity{e.Find("output_key"), *id, key})
		}
	case "SubTreePlus":
		u.rename(id, "SubTreePlus", "SubTree")
		u.renameAttribute(e, "__autoremap", "_autoremap")
	case "SubTree":
		u.subTree(e)
	}
	for _, child := range e.Children {
		u.walk(child)
	}
}

func (u *upgrader) parallel(e *xmltree.Element) {
	u.renameAttribute(e, "success_threshold", "success_count")
	u.renameAttribute(e, "failure_threshold", "failure_count")
	// The oldest form has one count, and fails only once that is out of reach.
	if old := e.Find("threshold"); old != nil && e.Find("success_count") == nil {
		u.rename(&old.Name, "threshold", "success_count")
		if e.Find("failure_count") == nil {
			e.Attributes = append(e.Attributes,
				xmltree.Attribute{Position: old.Position, Name: "failure_count", Value: "-1"})
		}
	}
}

func (u *upgrader) subTree(e *xmltree.Element) {
	e.Children = slices.DeleteFunc(e.Children, func(remap *xmltree.Element) bool {
		port := xmltree.Attribute{Position: remap.Position, Name: remap.Get("internal"), Value: remap.Get("external")}
		isRemap := e.Format3 && remap.Name == "remap" && len(e.Attributes) < xmltree.MaxAttributes &&
			xmltree.IsPortName(port.Name) && e.Find(port.Name) == nil
		if isRemap {
			u.note("<remap> as an attribute")
			e.Attributes = append(e.Attributes, port)
		}
		return isRemap
	})
	shared, _ := TypeBool.Convert(String(e.Get("__shared_blackboard")))
	if isShared, _ := value.Truth(shared); isShared && e.Format3 {
		// Format 3 then passed over every port, and Groot saves them all the same.
		e.Attributes = slices.DeleteFunc(e.Attributes,
			func(a xmltree.Attribute) bool { return xmltree.IsPortName(a.Name) })
	}
	u.renameAttribute(e, "__shared_blackboard", "_autoremap")
	// Without braces, format 3 meant a key and format 4 means a literal.
	for i, a := range e.Attributes {
		if isBare(a) {
			u.ambiguous = append(u.ambiguous, ambiguity{&e.Attributes[i], "SubTree", "{" + a.Value + "}"})
		}
	}
}

func isBare(a xmltree.Attribute) bool {
	return xmltree.IsPortName(a.Name) && a.Value != "" && !strings.Contains(a.Value, "{")
}

// findCalls finds the leaves that have the ID of a tree, since format 3 calls the tree then.
func (d *Document) findCalls() {
	leaves := map[*xmltree.Element]string{}
	d.calls, d.wrappers = map[*xmltree.Element]*xmltree.Element{}, map[string]bool{}
	for treeID, tree := range d.trees {
		descend(tree, func(e *xmltree.Element) {
			id := idOf(e)
			if e.Name == "SubTree" || e == tree || len(e.Children) > 0 || id == "" || d.trees[id] == nil {
				return
			}
			d.wrappers[id] = d.wrappers[id] || id == treeID
			if model, declared := d.models[id]; e.Format3 && (!declared || model.Kind == SubTree) {
				leaves[e] = id
			}
		})
	}
	for leaf, id := range leaves {
		if d.wrappers[id] {
			continue
		}
		call := *leaf
		call.Name, call.Attributes = "SubTree", slices.Clone(leaf.Attributes)
		if call.Find("ID") == nil {
			call.Attributes = append(call.Attributes, xmltree.Attribute{Position: leaf.Position, Name: "ID", Value: id})
		}
		for i, a := range call.Attributes {
			if isBare(a) {
				call.Attributes[i].Value = "{" + a.Value + "}"
			}
		}
		d.calls[leaf] = &call
	}
}

// resolve gives the SubTree that a leaf stands for, or else the element itself.
func (c *compiler) resolve(e *xmltree.Element) *xmltree.Element {
	if call := c.doc.calls[e]; call != nil && c.registry.definitions[call.Get("ID")] == nil {
		return call
	}
	return e
}

func idOf(e *xmltree.Element) string {
	if kindOfTag(e.Name) != 0 {
		return e.Get("ID")
	}
	return e.Name
}

// format3Hint says what replaces a node that has no plain equal in format 4.
func format3Hint(id string) string {
	if id == "ManualSelector" {
		return "it is from format 3: choose the branch with a Switch on a blackboard entry"
	}
	return ""
}

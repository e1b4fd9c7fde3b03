package executive

import (
	"fmt"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// upgrade rewrites what format 3 spelt otherwise, with one warning for the file.
func (l *loader) upgrade(root *xmltree.Element) {
	format := root.Get("BTCPP_format")
	var u upgrader
	for _, e := range root.Children {
		if e.Name == "BehaviorTree" {
			u.walk(e)
		}
	}
	hint := `write <root BTCPP_format="4">`
	if len(u.bare) > 0 && format != "4" {
		// Without braces, format 3 meant a key and format 4 means a literal.
		if format == "3" || u.first != "" {
			u.note(fmt.Sprintf(`SubTree's %s="%s" as "{%[2]s}"`, u.bare[0].Name, u.bare[0].Value))
			for _, a := range u.bare {
				a.Value = "{" + a.Value + "}"
			}
		} else {
			hint += fmt.Sprintf(`; SubTree's %s="%s" on line %d is a literal, so add braces if it names a key`, u.bare[0].Name, u.bare[0].Value, u.bare[0].Line)
		}
	}
	switch {
	case u.first != "":
		l.warnf(root, hint+" and format 4's names", "the file uses format 3, and was converted: reading %s", u.first)
	case format != "4" && len(root.Children) > 0 && (format != "" || u.trees > 0):
		l.warnf(root, hint, "the file does not declare format 4, and is read as if it did")
	}
}

type upgrader struct {
	// first describes the first rewrite.
	first string
	trees int
	// bare holds the SubTree attributes whose meaning depends on the format.
	bare []*xmltree.Attribute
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
	id := &e.Name
	if a := e.Find("ID"); a != nil && (e.Name == "Control" || e.Name == "Decorator") {
		id = &a.Value
	}
	u.rename(id, "SequenceStar", "SequenceWithMemory")
	u.rename(id, "RetryUntilSuccesful", "RetryUntilSuccessful")
	switch *id {
	case "BehaviorTree":
		u.trees++
	case "Parallel":
		u.renameAttribute(e, "success_threshold", "success_count")
		u.renameAttribute(e, "failure_threshold", "failure_count")
	case "SubTreePlus":
		u.rename(id, "SubTreePlus", "SubTree")
		u.renameAttribute(e, "__autoremap", "_autoremap")
	case "SubTree":
		u.renameAttribute(e, "__shared_blackboard", "_autoremap")
		for i, a := range e.Attributes {
			if xmltree.IsPortName(a.Name) && a.Value != "" && !strings.Contains(a.Value, "{") {
				u.bare = append(u.bare, &e.Attributes[i])
			}
		}
	}
	for _, child := range e.Children {
		u.walk(child)
	}
}

// format3Hint says what replaces a node that has no plain equal in format 4.
func format3Hint(id string) string {
	switch {
	case strings.HasPrefix(id, "BlackboardCheck"):
		return `it is from format 3: write <Precondition if="a == b" else="FAILURE">`
	case id == "ManualSelector":
		return "it is from format 3: choose the branch with a Switch on a blackboard entry"
	}
	return ""
}

package executive

import (
	"fmt"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// upgrade rewrites what format 3 spelt otherwise, with one warning for the file.
func (l *loader) upgrade(root *xmltree.Element) {
	format := root.Get("BTCPP_format")
	u := upgrader{declared4: format == "4"}
	for _, e := range root.Children {
		if e.Name == "BehaviorTree" {
			u.walk(e)
		}
	}
	hint := `write <root BTCPP_format="4">`
	if len(u.ambiguous) > 0 && format != "4" {
		if first := u.ambiguous[0]; format == "3" || u.first != "" {
			u.note(fmt.Sprintf(`%s's %s="%s" as "%s"`, first.node, first.Name, first.Value, first.meant))
			for _, a := range u.ambiguous {
				a.Value = a.meant
			}
		} else {
			hint += fmt.Sprintf(`; if it is of format 3, change %s's %s="%s" on line %d to "%s"`, first.node, first.Name,
				first.Value, first.Line, first.meant)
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
		u.renameAttribute(e, "success_threshold", "success_count")
		u.renameAttribute(e, "failure_threshold", "failure_count")
	case "SetBlackboard":
		// Format 3 wrote to {k} itself, and format 4 to the entry that its value names.
		if key, ok := xmltree.KeyIn("output_key", e.Get("output_key")); ok {
			u.ambiguous = append(u.ambiguous, ambiguity{e.Find("output_key"), *id, key})
		}
	case "SubTreePlus":
		u.rename(id, "SubTreePlus", "SubTree")
		u.renameAttribute(e, "__autoremap", "_autoremap")
	case "SubTree":
		u.renameAttribute(e, "__shared_blackboard", "_autoremap")
		// Without braces, format 3 meant a key and format 4 means a literal.
		for i, a := range e.Attributes {
			if xmltree.IsPortName(a.Name) && a.Value != "" && !strings.Contains(a.Value, "{") {
				u.ambiguous = append(u.ambiguous, ambiguity{&e.Attributes[i], *id, "{" + a.Value + "}"})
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

// Package lint finds trees that load, and then do not do what they seem to say.
// docs/check.md describes each rule. A check takes time in proportion to the
// tree with its subtrees expanded.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	bt "github.com/espalier-bt/espalier/executive"
)

// Finding is one probable mistake.
type Finding struct {
	bt.Position
	Node bt.NodeID
	// Rule is a stable name, such as stale-guard.
	Rule string
	// Message gives the consequence, and Fix what to do about it.
	Message, Fix string
	// Rewrite, if set, is XML that shows the fix.
	Rewrite string
	// Note marks a finding that is harmless, or that rests on a guess.
	Note bool
	// Related lists the other nodes that make up the mistake.
	Related []bt.Position
	// Cause, if set, is equal for the findings that one change would mend. It is not for people.
	Cause string
}

// Effect says what a leaf does when it is ticked.
type Effect uint8

const (
	// Declared leaves it to the node's traits. An action that has none may be quick or slow.
	Declared Effect = iota
	// Undeclared is a leaf that may be an action or a condition.
	Undeclared
	// Local touches only the blackboard, and answers within the tick.
	Local
	// Instant acts on the world, and succeeds within the tick.
	Instant
	// Brief is RUNNING for a moment after each start, as a service call is.
	Brief
	// Long acts on the world for as long as it is RUNNING.
	Long
)

// Leaf is what the caller knows of a leaf, beyond its kind, ports and traits.
type Leaf struct {
	Effect Effect
	// Resource, if set, is something that only one running leaf can hold.
	Resource string
	// Ageless marks a condition that trusts its last reading for ever.
	Ageless bool
	// Reluctant, if set, names a condition's setting that makes it slower to be true than to be false.
	Reluctant string
	// Inputs names the two-way ports that it only reads.
	Inputs []string
	// Writes lists the entries that it sets with no port.
	Writes []string
}

// Options says what is known of a tree's surroundings. The zero value knows nothing.
type Options struct {
	// Describe, if set, is called for each action and condition that is not pure, as the built-in ones are.
	Describe func(node *bt.NodeInfo) Leaf
	// Known, if set, gives each stand-in the traits of its node of that ID.
	Known *bt.Registry
	// ClosedBlackboard says that nothing outside the tree writes its entries once it is compiled.
	ClosedBlackboard bool
	// Supplied lists the main tree's entries that the host may write all the same.
	Supplied []string
	// NoMission says that nothing tells what the conditions are for. Their names must then tell a guard from a choice.
	NoMission bool
}

// Check lists the findings in the order of the files. It reads no comments:
// leaving out what they silence is up to the caller.
func Check(program *bt.Program, options Options) []Finding {
	t := newTree(program, options)
	t.checkKeys()
	t.checkGuards()
	t.checkRepeats()
	t.checkMemory()
	t.checkReach()
	t.checkResources()
	slices.SortStableFunc(t.findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	return t.findings
}

// mistake identifies a finding, so that a subtree used many times is reported once.
type mistake struct {
	rule      rule
	at, above bt.Position
}

// report adds a finding at a node, and gives it to be filled in. It gives nil
// for a repeat. The first of the related nodes is the control that is to blame.
func (t *tree) report(rule rule, at *node, related ...*node) *Finding {
	finding := Finding{Position: at.Position, Node: at.Node, Rule: rule.String()}
	for _, n := range related {
		finding.Related = append(finding.Related, n.Position)
	}
	key := mistake{rule: rule, at: at.Position}
	if len(related) > 0 {
		key.above = related[0].Position
	}
	if t.reported[key] {
		return nil
	}
	t.reported[key] = true
	t.findings = append(t.findings, finding)
	return &t.findings[len(t.findings)-1]
}

// restsOn makes the finding a note, unless there is no guess.
func (f *Finding) restsOn(guess string) {
	if guess != "" {
		f.Note = true
		f.Message += " (a guess, since " + guess + ")"
	}
}

// blame gives the finding the cause that a node does something.
func (f *Finding) blame(n *node, doing string) { f.Cause = fmt.Sprint(n.Position, doing) }

// place names a node for a message about another.
func (n *node) place(from *node) string {
	if n.File != from.File {
		return fmt.Sprintf("the %s at %s:%d", n.ID, n.File, n.Line)
	}
	return fmt.Sprintf("the %s on line %d", n.ID, n.Line)
}

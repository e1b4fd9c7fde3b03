// Package invariants holds the rules that every run of a mission must keep.
//
// A kind of invariant is a pure function from a Memory and a Tick to the next
// Memory. It has nowhere else to keep anything, so a snapshot and the verifier's
// states hold all that its verdict rests on.
package invariants

import (
	"fmt"
	"slices"

	"github.com/espalier-bt/espalier/executive"
)

// Memory is all that an invariant remembers between ticks. It starts at zero.
type Memory uint64

// Tick shows the end of a tick. Lists of leaves are sorted.
type Tick interface {
	// Moves tells whether one of the leaves has a goal or a stream that is out and not cancelled.
	Moves(leaves []executive.NodeID) bool
	// Signals tells whether one of them that can do neither has just called or published, or awaits a reply.
	Signals(leaves []executive.NodeID) bool
	// Sends counts the goals, streams, calls and messages that they began in this tick.
	Sends(leaves []executive.NodeID) int
	// Pursues tells whether one has asked for a goal, a stream or a call, and not yet heard how that ended.
	Pursues(leaves []executive.NodeID) bool
	// Succeeded tells whether one returned SUCCESS in this tick, and if so whether one of others had published by then.
	Succeeded(leaves, others []executive.NodeID) (succeeded, afterOthers bool)
	// Holds tells whether a formula is true. An unknown condition makes neither itself nor its opposite true.
	Holds(*Formula) bool
	// Outdated tells whether a condition has a change that no tick has shown yet. Its tick comes next.
	Outdated() bool
	// Rereads tells whether a guard with a condition of the formula has ended a wait, and is to be read again.
	Rereads(*Formula) bool
	// Ended tells whether this tick ended the mission.
	Ended() bool
}

// Role is what a key of an invariant takes.
type Role uint8

// The roles.
const (
	// Moving is a leaf whose effect goes on until it is stopped, and Acting a leaf with any effect.
	Moving Role = iota + 1
	Acting
	// Awaited is any bound leaf whose SUCCESS counts.
	Awaited
	// Expression is one over conditions and entries.
	Expression
)

// Key is a part of an invariant as it is written. Two in a row with one name are a list of two.
type Key struct {
	Name     string
	Role     Role
	Optional bool
}

// Kind is one of the forms that an invariant takes.
type Kind struct {
	// Example is how it is written, and Keys are its parts.
	Example string
	Keys    []Key
	// Words tell the rule, and Breach how a tick broke it, given the text of each part.
	Words, Breach func(parts []string) string
	// Judge follows each tick.
	Judge func(tick Tick, rule *Invariant, memory Memory) (next Memory, broken bool)

	// Strict is set if it binds every tree that has its first leaf. Otherwise a tree must have all its parts.
	Strict bool
	// WantsTruth is set if a formula that holds is never worse for it than one that does not.
	WantsTruth bool
	// EachLeaf is set if it holds for all the leaves of its first part as soon as it holds for each alone.
	EachLeaf bool
	// Applies, if set, tells the memories of a run in which the rule asks for something.
	Applies func(Memory) bool
	// Waits is set for a kind that is also broken by a run in which it tells of a wait that never ends.
	Waits func(Memory) bool
}

// Rule is an invariant as it is written.
type Rule struct {
	Kind *Kind
	At   executive.Position
	// Texts has one for each of the kind's keys. That of a key which is left out is empty.
	Texts []string
}

// String gives the rule in words.
func (r Rule) String() string { return r.Kind.Words(r.Texts) }

// Breach says in words how a tick broke the rule.
func (r Rule) Breach() string { return r.Kind.Breach(r.Texts) }

// Invariant is a rule with its parts found in one tree.
type Invariant struct {
	Rule
	// Parts has one for each of the kind's keys.
	Parts []Part
}

// Part is some leaves, in order, or a formula. It is empty for a key that is left out.
type Part struct {
	Leaves  []executive.NodeID
	Formula *Formula
}

// Formula is an expression over conditions and entries.
type Formula struct {
	// Claim is nil if it is just the name of a condition.
	Claim *executive.Claim
	// Conditions are the claim's facts.
	Conditions []Condition
}

// Condition is the leaves with one name. It is true if one of them is, and false if all are.
type Condition struct {
	Name   string
	Leaves []executive.NodeID
}

// Leaves lists the leaves that it names in some roles.
func (r *Invariant) Leaves(roles ...Role) (leaves []executive.NodeID) {
	for i, part := range r.Parts {
		if slices.Contains(roles, r.Kind.Keys[i].Role) {
			leaves = append(leaves, part.Leaves...)
		}
	}
	return leaves
}

// Unread says what to do about a condition of the rule that the breaking tick has not read.
func (r *Invariant) Unread(node *executive.NodeInfo, isFalse bool) string {
	advice := "Only a reactive node reads a condition again while a later child runs."
	switch {
	case node.HasPreconditions:
		advice = fmt.Sprintf("Either no reactive node ticks it again, or its pre-condition at %s:%d decides in its place.",
			node.File, node.Line)
	case r.Parts[0].Leaves != nil && r.Kind.WantsTruth && isFalse:
		advice = "To check it on every tick, put it first in a ReactiveSequence above " + r.Texts[0] + "."
	}
	return "The tree does not read " + node.Name + " then. " + advice
}

// Formulas lists its expressions.
func (r *Invariant) Formulas() (formulas []*Formula) {
	for _, part := range r.Parts {
		if part.Formula != nil {
			formulas = append(formulas, part.Formula)
		}
	}
	return formulas
}

// Names lists its parts as they are written, and the conditions in its expressions.
func (r *Invariant) Names() []string {
	names := slices.DeleteFunc(slices.Clone(r.Texts), func(text string) bool { return text == "" })
	for _, formula := range r.Formulas() {
		for _, condition := range formula.Conditions {
			names = append(names, condition.Name)
		}
	}
	return names
}

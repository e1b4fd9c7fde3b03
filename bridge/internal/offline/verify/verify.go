// Package verify proves a mission's invariants, or finds runs that break them.
// It drives the core that drives the robot, with the clock held still, through
// every choice that the world could make for it.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/invariants"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
)

// The budget of a search that sets none.
const (
	DefaultMaxStates = 2_000_000
	DefaultTimeout   = 5 * time.Minute
)

// Options says how a mission is loaded, and bounds the search.
type Options struct {
	// Options loads the mission.
	plan.Options
	MaxStates int
	Timeout   time.Duration
	// Progress, if set, is called about once a second.
	Progress func(Effort)
	// MaxTicks, if set, bounds the ticks of all searches, and MaxGuesses the replays with guessed messages in each.
	MaxTicks, MaxGuesses int
	// Restarts allows a restart of the executive between any two ticks.
	Restarts bool
	// InParts treats the tree as too large to be searched whole, so that tests can compare the two ways.
	InParts bool
}

// Effort is the work done.
type Effort struct {
	States, Ticks int
	// Depth is the length of the runs being explored, in ticks.
	Depth   int
	Elapsed time.Duration
}

// Verdict is the answer.
type Verdict uint8

// The verdicts.
const (
	Proved Verdict = iota + 1
	Refuted
	Inconclusive
)

func (v Verdict) String() string {
	return [...]string{Proved: "proved", Refuted: "refuted", Inconclusive: "inconclusive"}[v]
}

// Outcome is the answer for one invariant.
type Outcome struct {
	Invariant *invariants.Invariant
	Verdict   Verdict
	// Why explains Inconclusive. NeverRan is set if that is only because no run puts the invariant to the test.
	Why      string
	NeverRan bool
	// Counterexample has been replayed if the verdict is Refuted. Inconclusive may come with one that did not replay.
	Counterexample *Counterexample
}

// Result is what was found.
type Result struct {
	// Verdict is Refuted if an invariant is, or if Fault has been replayed. It is Proved if every invariant is.
	Verdict Verdict
	// Counterexample is the first that has been replayed, or else the first.
	Counterexample *Counterexample
	// Outcomes are in the order of the mission.
	Outcomes []Outcome
	// Fault, if set, is a run that ends in a fault which the mission did not ask for.
	Fault *Counterexample
	Effort

	// Assumptions are what the proofs rest on, and so are the entries in StartingValues.
	Assumptions    []string
	StartingValues []string

	// The rest is set if every state of the whole tree was explored.
	// Unreachable lists the nodes that are never ticked, without their descendants.
	Unreachable []executive.NodeID
	// Endless, if set, leads to the nearest state from which the mission can never end.
	Endless *Endless

	Plan *plan.Plan
	Tree *plan.Tree
}

// Endless tells of the states from which the mission can never end.
type Endless struct {
	States int
	// Run is empty if the start is such a state.
	Run []Step
}

// Run verifies a mission's main tree. The error is for one that does not load, or gives nothing to prove.
func Run(ctx context.Context, path string, options Options) (*Result, error) {
	p, err := plan.Load(path, options.Options)
	if err != nil {
		return nil, err
	}
	tree, err := p.Tree("")
	if err != nil {
		return nil, err
	}
	if len(tree.Invariants) == 0 {
		return nil, executive.Diagnostics{{
			File: p.Mission.Path, Message: "the mission has no invariants, so there is nothing to prove",
			Hint: "add some, as in: invariants: [{while: WalkThrough, holds: IsDoorOpen}]",
		}}
	}
	options.MaxStates = cmp.Or(options.MaxStates, DefaultMaxStates)
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	prover := newProver(subject{p, tree, options.Nodes}, newBudget(ctx, options))
	if err := prover.run(); err != nil {
		return nil, fmt.Errorf("%s: %w", p.Mission.Path, err)
	}
	if problems := prover.notes.misspeltInputs(p.Mission); problems != nil {
		return nil, problems
	}
	return prover.conclude(), nil
}

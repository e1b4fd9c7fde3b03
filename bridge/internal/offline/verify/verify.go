// Package verify proves a mission's invariants, or finds the shortest run that
// breaks one. It drives the core that drives the robot, with the clock held
// still, through every choice that the world could make for it.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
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

// Result is what a search found.
type Result struct {
	Verdict Verdict
	Effort
	// Why explains Inconclusive.
	Why string
	// Counterexample has been replayed if the verdict is Refuted. Inconclusive may come with one that did not replay.
	Counterexample *Counterexample

	// The rest is set if every state was explored.
	Assumptions []string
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

// An entry is followed exactly through this many values, and a loop through as
// many rounds. The higher limit is for when the lower one raises a false alarm.
const (
	coarseLimit = 16
	fineLimit   = 4096
)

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
	options.MaxStates, options.Timeout = cmp.Or(options.MaxStates, DefaultMaxStates), cmp.Or(options.Timeout, DefaultTimeout)
	budget := newBudget(ctx, options)
	if len(tree.LeavesOf(core.StreamLeaf)) > 0 {
		why := "the verifier has no model of streams"
		return &Result{Verdict: Inconclusive, Why: why, Effort: budget.effort(), Plan: p, Tree: tree}, nil
	}
	var result *Result
	for _, limit := range []int{coarseLimit, fineLimit} {
		w, err := newWorld(p, tree, options.Nodes, limit)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Mission.Path, err)
		}
		result = explore(w, budget)
		if result.Why != notReplayed || !w.coarsened() {
			break
		}
	}
	result.Effort, result.Plan, result.Tree = budget.effort(), p, tree
	return result, nil
}

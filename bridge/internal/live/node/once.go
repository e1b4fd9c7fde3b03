package node

import (
	"context"
	"errors"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/executive"
)

func noMission() error {
	return executive.Diagnostics{{Message: "no mission is given", Hint: "name its file after 'run', or set the parameter mission"}}
}

// Mission is the path of the mission file, or empty.
func (n *Node) Mission() string { return params.Get[string](n.Params, missionPath) }

func (n *Node) loadOnce() (*core.Plan, *Job, error) {
	if n.Mission() == "" {
		return nil, nil, noMission()
	}
	plan, err := core.Load(n.Mission(), n.loading)
	if err != nil {
		return nil, nil, err
	}
	id := params.Get[string](n.Params, treeID)
	tree, err := plan.Tree(id)
	if err != nil {
		return nil, nil, err
	}
	if err := n.CheckEntries(plan, tree); err != nil {
		return nil, nil, err
	}
	n.Warn(plan, tree)
	return plan, &Job{Begin: func() (string, Blackboard, error) { return id, n.Entries(plan), nil }}, nil
}

// Warn logs what the compiler and the rules of espalier check have to say about a tree.
func (n *Node) Warn(plan *core.Plan, tree *core.Tree) {
	for _, warning := range tree.Warnings {
		n.Log.Warn(warning.Error())
	}
	if n.options.Lint == nil {
		return
	}
	for _, warning := range n.options.Lint(plan, tree, n.loading) {
		n.Log.Warn(warning)
	}
}

func (n *Node) runOnce(ctx context.Context, plan *core.Plan, job *Job) error {
	if err := n.connect(plan); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var refused error
	job.Ended = func(outcome Outcome) {
		if outcome.Refused != nil {
			refused = executive.Diagnostics{{Message: outcome.Refused.Error()}}
		}
		stop()
	}
	n.Submit(job)
	err := n.Host.Run(ctx)
	n.exiting = true
	n.StopJobs(askedToStop)
	n.releaseWaiters(true)
	if refused != nil {
		err = refused // The host has only met the same trouble again.
	}
	return errors.Join(err, n.disconnect())
}

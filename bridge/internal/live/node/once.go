package node

import (
	"context"
	"errors"

	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/executive"
)

func noMission() error {
	return executive.Diagnostics{{Message: "no mission is given", Hint: "name its file after 'run', or set the parameter mission"}}
}

// Mission is the path of the mission file, or empty.
func (n *Node) Mission() string { return params.Get[string](n.Params, missionPath) }

func (n *Node) loadOnce() (*plan.Plan, *Job, error) {
	if n.Mission() == "" {
		return nil, nil, noMission()
	}
	loaded, err := plan.Load(n.Mission(), n.loading)
	if err != nil {
		return nil, nil, err
	}
	tree, err := loaded.Tree(params.Get[string](n.Params, treeID))
	if err != nil {
		return nil, nil, err
	}
	if err := n.CheckEntries(loaded, tree); err != nil {
		return nil, nil, err
	}
	n.LogWarnings(loaded, tree)
	n.stored = n.newStored()
	if err := n.stored.open(n, loaded, tree.Program.Tree()); err != nil {
		return nil, nil, err
	}
	// The host opens this tree's endpoints and no others, so it needs no second compile.
	job := &Job{Compile: func(*plan.Plan) (*plan.Tree, Blackboard, error) { return tree, n.Entries(loaded), nil }}
	job.restart = n.stored.unfinished
	return loaded.With(tree.Endpoints), job, nil
}

// LogWarnings logs what the compiler and the rules of espalier check have to say about a tree.
func (n *Node) LogWarnings(loaded *plan.Plan, tree *plan.Tree) {
	for _, warning := range tree.Warnings {
		n.Log.Warn(warning.Error())
	}
	if n.options.Lint == nil {
		return
	}
	for _, warning := range n.options.Lint(loaded, tree, n.loading) {
		n.Log.Warn(warning)
	}
}

func (n *Node) runOnce(ctx context.Context, loaded *plan.Plan, job *Job) error {
	if err := n.connect(loaded, host.Options{}); err != nil {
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
	n.Jobs.Submit(job)
	err := n.Host.Run(ctx)
	n.exiting = true
	n.Jobs.cancelAll(askedToStop)
	n.Jobs.releaseWaiters(true)
	return errors.Join(refused, err, n.disconnect())
}

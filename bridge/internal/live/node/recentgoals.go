package node

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/ros"
)

// askWait is how long after acceptance a client may take to ask for its result. Some never ask.
const askWait = time.Second

// recentGoals are accepted goals whose clients may be about to ask for the result, oldest first.
type recentGoals []recentGoal

type recentGoal struct {
	goal     *ros.ServerGoal
	deadline time.Time
}

func (r *recentGoals) add(goal *ros.ServerGoal) {
	r.prune()
	*r = append(*r, recentGoal{goal, time.Now().Add(askWait)})
}

func (r *recentGoals) prune() {
	now := time.Now()
	*r = slices.DeleteFunc(*r, func(g recentGoal) bool { return g.goal.ResultAsked() || !now.Before(g.deadline) })
}

// answer spins until each client has asked, as one that asks an exited node waits for ever.
func (r *recentGoals) answer(n *ros.Node) error {
	for r.prune(); len(*r) > 0; r.prune() {
		if err := n.Spin(time.Until((*r)[0].deadline)); err != nil {
			return err
		}
	}
	return nil
}

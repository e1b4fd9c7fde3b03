package core

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// DrivenReady says whether the goals of a driven action can be cancelled.
type DrivenReady struct {
	Driven int  `json:"driven"`
	Ready  bool `json:"ready"`
}

// DrivenGoals lists the IDs of the goals that other clients have at a driven action, and that have not ended.
type DrivenGoals struct {
	Driven int      `json:"driven"`
	Goals  []string `json:"goals"`
}

// DrivenUnknown says that a driven action has answered CancelDriven with "unknown goal".
type DrivenUnknown struct {
	Driven int    `json:"driven"`
	Goal   string `json:"goal"`
}

// WriteOff is the operator's word that the goals which have outlasted their cancel_timeout do not move the robot.
type WriteOff struct{}

func (e DrivenReady) apply(c *Core) error {
	c.tracker.DrivenReady(e.Driven, e.Ready)
	return nil
}

func (e DrivenGoals) apply(c *Core) error {
	c.tracker.DrivenGoals(e.Driven, e.Goals)
	return nil
}

func (e DrivenUnknown) apply(c *Core) error {
	c.tracker.DrivenUnknown(e.Driven, e.Goal)
	return nil
}

func (WriteOff) apply(c *Core) error {
	for i := range c.tracker.Goals {
		if g := &c.tracker.Goals[i]; g.Overdue() {
			c.tracker.WriteOff(g.ID)
		}
	}
	return nil
}

// driven numbers the actions of an also_cancel.
func (l *Linker) driven(b *executive.Builder, names []string) (set goals.DrivenSet) {
	for _, name := range names {
		l.checkName(b, name)
		action := Driven{Name: name}
		action.Resolved, _ = l.Resolve(name)
		index := slices.IndexFunc(l.tree.Driven, action.same)
		if index < 0 {
			index = len(l.tree.Driven)
			l.tree.Driven = append(l.tree.Driven, action)
		}
		if index >= goals.MaxDriven {
			b.Errorf("name only the servers that move the robot",
				"also_cancel names more than %d actions in all", goals.MaxDriven)
			return 0
		}
		set = set.With(index)
	}
	return set
}

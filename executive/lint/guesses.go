package lint

import (
	"cmp"

	bt "github.com/espalier-bt/espalier/executive"
)

// Each function here says what a finding would have to guess, or gives "" if it is sure enough for a warning.

// isGuessed is true of an action of which only the name tells what it does.
func (n *node) isGuessed() bool {
	return n.Kind == bt.Action && (n.Effect == Declared || n.Effect == Undeclared)
}

func undeclared(leaves ...*node) string {
	for _, leaf := range leaves {
		if leaf.Effect == Undeclared {
			return "nothing declares " + leaf.ID
		}
	}
	return ""
}

// guessOfRunning is about a node being RUNNING for a while.
func guessOfRunning(n *node) string {
	if n.isGuessed() && n.deed < waits {
		return cmp.Or(undeclared(n), n.ID+" may end at once")
	}
	return undeclared(n)
}

// guessOfEffect is about it doing harm to repeat an action.
func guessOfEffect(n *node) string {
	if n.isGuessed() && n.deed != signals && n.deed < moves {
		return n.ID + " may be meant to repeat"
	}
	return ""
}

// guessOfGuard is about a condition that should go on being read while the action runs.
// Most conditions in real trees only choose a branch, and most actions are quick.
func (t *tree) guessOfGuard(condition *node, g gate) string {
	action := g.action
	switch guess := cmp.Or(undeclared(condition), guessOfRunning(action)); {
	case guess != "" || !t.NoMission && !action.isGuessed():
		return guess
	case action.deed < moves && action.Resource == "":
		return action.ID + " may move nothing"
	case action.deed == retreats && g.control.proceedsOn() == bt.Failure:
		return ""
	case g.wanted != bt.Idle && permission(condition) == g.wanted:
		return ""
	}
	return condition.Name + " may only choose what to do"
}

package verify

import (
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// No tick runs during a pause, and tree time stands still. All that the next tick can tell of one is that each goal
// or stream which had not ended is gone. A call that had not left is made again, which is one more way of being late.
// So whether there was a pause is chosen only when a tick meets a goal that has not ended.

// interruptions chooses the pauses and the restarts.
type interruptions struct {
	*world
	// earlierGoals is the number of the last goal before this tick.
	earlierGoals goals.ID
	// paused says whether a pause came before the tick pauseTurn.
	paused    bool
	pauseTurn int
	// restarted says whether a restart came before this tick.
	restarted bool
}

// pauses tells whether the mission was paused and resumed just before this tick.
func (in *interruptions) pauses() bool {
	if in.pauseTurn != in.turn {
		in.about(0, PauseEnds)
		in.pauseTurn, in.paused = in.turn, in.maybe()
		if in.paused {
			in.happen(Happening{Kind: PauseEnds})
		}
	}
	return in.paused
}

func (in *interruptions) wasPaused() bool { return in.pauseTurn == in.turn && in.paused }

// pauseGoal lets a pause stop a leaf's goal, if that is from an earlier tick and its server has not ended it.
func (in *interruptions) pauseGoal(node executive.NodeID) {
	if g := in.servers.wanted(node); g != nil && g.ID <= in.earlierGoals && g.Phase != goals.Ended && in.pauses() {
		in.Interrupt(g)
	}
}

// pauseUnticked does that for the leaves that the tick has passed over.
func (in *interruptions) pauseUnticked() {
	for i := range in.Tracker.Goals {
		g := &in.Tracker.Goals[i]
		r := &in.models[g.Owner]
		// A leaf with its own tick may cancel and send again whenever it likes.
		if g.Claim == goals.Wanted && g.ID <= in.earlierGoals && r.turn != in.turn && !r.hasOwnTick && in.pauses() {
			in.servers.deliverAnswersTo(executive.NodeID(g.Owner))
		}
	}
}

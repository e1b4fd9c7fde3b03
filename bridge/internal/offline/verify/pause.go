package verify

import (
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// No tick runs during a pause, and tree time stands still. All that the next tick can tell of one is that each goal
// or stream which had not ended is gone. A call that had not left is made again, which is one more way of being late.
// So whether there was a pause is chosen only when a tick meets a goal that has not ended.

// pauses tells whether the mission was paused and resumed just before this tick.
func (w *world) pauses() bool {
	if w.pauseTurn != w.turn {
		w.about(0, PauseEnds)
		w.pauseTurn, w.paused = w.turn, w.maybe()
		if w.paused {
			w.happen(Happening{Kind: PauseEnds})
		}
	}
	return w.paused
}

func (w *world) wasPaused() bool { return w.pauseTurn == w.turn && w.paused }

// pauseGoal lets a pause stop a leaf's goal, if that is from an earlier tick and its server has not ended it.
func (w *world) pauseGoal(node executive.NodeID) {
	if g := w.wanted(node); g != nil && g.ID <= w.earlierGoals && g.Phase != goals.Ended && w.pauses() {
		w.Interrupt(g)
	}
}

// pauseUnticked does that for the leaves that the tick has passed over.
func (w *world) pauseUnticked() {
	for i := range w.Tracker.Goals {
		g := &w.Tracker.Goals[i]
		r := &w.models[g.Owner]
		// A leaf with its own tick may cancel and send again whenever it likes.
		if g.Claim == goals.Wanted && g.ID <= w.earlierGoals && r.turn != w.turn && !r.hasOwnTick && w.pauses() {
			w.deliverAnswersTo(executive.NodeID(g.Owner))
		}
	}
}

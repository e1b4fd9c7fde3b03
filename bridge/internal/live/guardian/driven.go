package guardian

import (
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// drivenSet numbers the actions of an also_cancel, and follows their goals from then on.
func (s *stopper) drivenSet(names []string) (set goals.DrivenSet) {
	for _, name := range names {
		index := s.match(name)
		a := s.actions[index]
		switch {
		case a.client == nil:
			continue
		case slices.Contains(s.driven, a):
		case len(s.driven) == goals.MaxDriven:
			s.log.Error(fmt.Sprintf("cannot follow %s: also_cancel names more than %d actions", name, goals.MaxDriven))
			continue
		default:
			s.at().DrivenReady(len(s.driven), a.client.Ready())
			s.driven = append(s.driven, a)
			s.readDriven(a)
		}
		set = set.With(slices.Index(s.driven, a))
	}
	return set
}

// readDriven tells the tracker which goals other clients have at an action, if an also_cancel names that.
func (s *stopper) readDriven(a *action) {
	server := slices.Index(s.driven, a)
	if server < 0 {
		return
	}
	var foreign []string
	for _, goal := range a.status {
		if _, ours := s.runBegan[goal.ID]; !ours && s.numbers[goal.ID] == 0 && !goal.Status.Ended() {
			foreign = append(foreign, goal.ID.String())
		}
	}
	s.at().DrivenGoals(server, foreign)
}

func (s *stopper) cancelDriven(effect goals.Effect) {
	// The tracker repeats a cancel that is lost.
	_ = s.driven[effect.Action].client.Cancel(uuid.MustParse(effect.Foreign))
}

package state

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

func busyOther(beats int64) []journal.Other {
	return []journal.Other{{Path: "other", Entries: []journal.Entry{goalEntry}, Health: journal.Health{Beats: beats}}}
}

func TestOnlyWhatClaimsAResourceAndHasNotStartedWaitsForAnotherExecutive(t *testing.T) {
	var s Supervisor
	s.Register(streamEntry, true, Never)
	s.Orders()
	s.Journaled(streamEntry.ID)
	require.Equal(t, Released, s.Report(Message{Verb: Watching, Entry: streamEntry}))
	s.GuardianLost()
	s.SeeOthers(nil, busyOther(0))
	s.Register(goalEntry, true, 0)
	s.Register(otherGoal, false, 0)
	assert.Equal(t, []Message{{Verb: Watch, Entry: streamEntry, Exclusive: true, Age: Never}, watch(otherGoal)}, s.Orders())
	s.SeeOthers(nil, busyOther(1))
	assert.Len(t, s.Orders(), 1)
}

// A history has a letter for each look: b for a new beat, x for one while stopping, e for another entry,
// s for stopping with no new beat, and - for no change. It starts with n if no beat has been shown.
var (
	healthyHistory = regexp.MustCompile(`.b-{0,9}$`)
	frozenHistory  = regexp.MustCompile(`[bx][es-]*[s-]{10}$`)
)

// lookAt plays a history. The guardian stops at once all that is inherited, and taken is what the last look gave it.
func lookAt(history string) (s *Supervisor, last journal.Other, taken []journal.Entry, news bool) {
	s, last = &Supervisor{}, journal.Other{Path: "other", Entries: []journal.Entry{goalEntry, streamEntry}}
	for i, look := range history {
		switch look {
		case 'b', 'x':
			last.Health = journal.Health{Beats: int64(i + 1), Stopping: look == 'x'}
		case 's':
			last.Stopping = true
		case 'e':
			last.Entries = slices.Clone(last.Entries)
			last.Entries[0].ID[1]++
		}
		// An idle executive that always beats must not vouch for the busy one.
		news = s.SeeOthers(nil, []journal.Other{{Path: "idle", Health: journal.Health{Beats: int64(i + 1)}}, last})
		taken = s.Entries()
		for _, entry := range taken {
			s.Report(Message{Verb: Stopped, Entry: entry})
		}
	}
	return s, last, taken, news
}

func TestEveryOrderOfLooksAtAnotherExecutive(t *testing.T) {
	var explore func(history string, moves int)
	explore = func(history string, moves int) {
		s, last, taken, news := lookAt(history)
		frozen := frozenHistory.MatchString(history)
		require.Equal(t, !frozen && !healthyHistory.MatchString(history), s.Earlier().Stopping, history)
		require.Equal(t, frozen && !frozenHistory.MatchString(history[:len(history)-1]), news, history)
		require.Equal(t, news, len(taken) == 2, history)

		require.True(t, s.SeeOthers(last.Entries, nil))
		if frozen {
			require.Equal(t, []journal.Entry{streamEntry}, s.Entries(), "it may have sent more since: "+history)
		} else {
			require.ElementsMatch(t, last.Entries, s.Entries(), history)
		}
		for _, next := range []string{"b", "x", "s", "e", "-", strings.Repeat("-", 9)} {
			if moves > 0 {
				explore(history+next, moves-1)
			}
		}
	}
	explore("b", 5)
	explore("n", 5)
}

func TestAGoalThatNoFrozenExecutiveListedIsInherited(t *testing.T) {
	s, _, _, _ := lookAt("b" + strings.Repeat("-", frozenLooks))
	s.SeeOthers([]journal.Entry{otherGoal}, nil)
	assert.Equal(t, []journal.Entry{otherGoal}, s.Entries())
}

package goals_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

func newTracker(guarded bool) (*goals.Tracker, goals.Request) {
	tracker := &goals.Tracker{State: goals.State{Guarded: guarded}}
	tracker.ServerReady(0, true)
	return tracker, goals.Request{Timeouts: goals.Timeouts{Server: time.Second, Accept: time.Second, Cancel: time.Second}}
}

func flush(tracker *goals.Tracker) (kinds []goals.EffectKind) {
	var out goals.Output
	tracker.Expire()
	tracker.Flush(true, &out)
	for _, e := range out.Effects {
		kinds = append(kinds, e.Kind)
	}
	return kinds
}

func TestGoalThatChangesOnEveryTickIsStillSent(t *testing.T) {
	tracker, request := newTracker(true)
	tracker.Start(request)
	require.Equal(t, []goals.EffectKind{goals.Register}, flush(tracker))
	tracker.Registered(0, 1)
	tracker.Start(request)
	require.Equal(t, []goals.EffectKind{goals.Send}, flush(tracker))
}

func TestReplacementSendsNoCancelUntilAHalt(t *testing.T) {
	tracker, request := newTracker(false)
	for range 2 {
		tracker.Start(request)
		require.Equal(t, []goals.EffectKind{goals.Send}, flush(tracker))
	}
	tracker.Halt(0)
	require.Equal(t, []goals.EffectKind{goals.Cancel, goals.Cancel}, flush(tracker))
}

func TestWhatCountsAsUnknownThroughout(t *testing.T) {
	const unknown, refused = goals.CancelUnknownGoal, goals.CancelNoError
	for name, c := range map[string]struct {
		replies []goals.CancelCode
		settled bool
	}{
		"denied throughout":        {[]goals.CancelCode{unknown, unknown, unknown, unknown}, true},
		"denied, and then silence": {[]goals.CancelCode{unknown}, false},
		"denied, and then refused": {[]goals.CancelCode{unknown, unknown, unknown, refused}, false},
	} {
		tracker, request := newTracker(false)
		tracker.Start(request)
		flush(tracker)
		tracker.Halt(0)
		flush(tracker)
		for _, code := range c.replies {
			tracker.CancelReply(0, 1, code, false)
			tracker.Now += 300 * time.Millisecond
		}
		tracker.Now = 1200 * time.Millisecond
		flush(tracker)
		require.Equal(t, c.settled, tracker.Settled(), name)
	}
}

func TestStallBeforeTheFirstCancelIsNoTimeOfDenial(t *testing.T) {
	tracker, request := newTracker(false)
	tracker.Start(request)
	flush(tracker)
	tracker.Halt(0)
	tracker.Now = 900 * time.Millisecond
	flush(tracker)
	tracker.CancelReply(0, 1, goals.CancelUnknownGoal, false)
	tracker.Now = time.Second
	flush(tracker)
	require.False(t, tracker.Settled())
}

func TestGoalForAnotherServerWaitsForTheOneItReplaces(t *testing.T) {
	tracker, request := newTracker(false)
	tracker.ServerReady(1, true)
	tracker.Start(request)
	flush(tracker)
	request.Action = 1
	tracker.Start(request)
	require.Equal(t, []goals.EffectKind{goals.Cancel}, flush(tracker))
	tracker.Status(0, 1, goals.StatusCanceled)
	require.Contains(t, flush(tracker), goals.Send)
}

func TestALeafKeepsAtMostEightReplacedGoals(t *testing.T) {
	tracker, request := newTracker(false)
	for range 9 {
		tracker.Start(request)
		require.Equal(t, []goals.EffectKind{goals.Send}, flush(tracker))
	}
	tracker.Start(request)
	require.Equal(t, []goals.EffectKind{goals.Cancel, goals.Send}, flush(tracker))
}

func TestAGoalPastTheLimitIsBusy(t *testing.T) {
	tracker, request := newTracker(false)
	tracker.Goals, tracker.Last = make([]goals.Goal, 4095), 4095
	for i := range tracker.Goals {
		tracker.Goals[i] = goals.Goal{ID: goals.ID(i + 1), Phase: goals.Active, Claim: goals.Halted}
	}
	for request.Owner = range goals.Owner(2) {
		tracker.Start(request)
	}
	require.True(t, tracker.Poll(0).Running)
	require.Equal(t, goals.Busy, tracker.Poll(1).Reason)
}

func TestOnlyTheLatestGoalsAreWatched(t *testing.T) {
	tracker, request := newTracker(false)
	tracker.ServerReady(1, true)
	request.Action = 1
	tracker.Start(request)
	flush(tracker)
	tracker.Status(1, 1, goals.StatusSucceeded)
	for range 258 {
		tracker.TakeOver(goals.Orphan{})
	}
	tracker.ServerReady(0, false)
	tracker.Now = 500 * time.Millisecond
	flush(tracker)
	require.Len(t, tracker.Goals, 1+256)
	require.Equal(t, []goals.ID{1, 4}, []goals.ID{tracker.Goals[0].ID, tracker.Goals[1].ID})
}

func TestACloneSharesNothingThatChanges(t *testing.T) {
	build := func() *goals.Tracker {
		tracker, request := newTracker(false)
		tracker.AddLock(goals.LockRule{Period: time.Second})
		tracker.DrivenGoals(0, []string{"first"})
		tracker.Start(request)
		return tracker
	}
	tracker := build()
	clone := tracker.Clone()
	flush(tracker)
	tracker.ServerReady(0, false)
	tracker.DrivenGoals(0, []string{"second"})
	require.Equal(t, build().State, clone)
}

func TestOnlyAGoalThatHoldsItsResourcePastCancelTimeoutIsOverdue(t *testing.T) {
	tracker := manyGoals(1)
	tracker.HaltAll()
	runUntil(tracker, time.Second-1)
	require.False(t, tracker.Goal(1).Overdue())
	runUntil(tracker, time.Second)
	require.True(t, tracker.Goal(1).Overdue())
	tracker.Result(0, 1, goals.StatusUnknown, nil)
	require.False(t, tracker.Goal(1).Overdue())
}

func TestCancelsAndStopsAreUrgent(t *testing.T) {
	var urgent []goals.EffectKind
	for kind := range goals.PublishLock + 1 {
		if kind.Urgent() {
			urgent = append(urgent, kind)
		}
	}
	require.Equal(t, []goals.EffectKind{goals.Cancel, goals.CancelDriven, goals.StopStream}, urgent)
}

func TestAnUnsentGoalAndARunningStreamTakeTheLatestMessage(t *testing.T) {
	for _, period := range []time.Duration{0, time.Second} {
		tracker, request := newTracker(period == 0)
		request.Stream.Period = period
		tracker.Start(request)
		flush(tracker)
		request.Message = &streamMessages[0]
		tracker.Start(request)
		require.Same(t, request.Message, tracker.Goal(1).Message)
	}
}

func TestAStatusThatROSLacksIsNamedUnknown(t *testing.T) {
	require.Equal(t, "UNKNOWN", goals.Status(-1).String())
	require.Equal(t, "UNKNOWN", goals.Status(7).String())
}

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

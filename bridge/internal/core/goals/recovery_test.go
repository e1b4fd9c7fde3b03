package goals_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// runUntil gives the tracker each turn that it asks for, and gives the effects.
func runUntil(tracker *goals.Tracker, end time.Duration) (kinds []goals.EffectKind) {
	for kinds = flush(tracker); tracker.Now < end; {
		tracker.Now = min(end, max(tracker.Now, tracker.Deadline()))
		kinds = append(kinds, flush(tracker)...)
	}
	return kinds
}

var orphanTimeouts = goals.Timeouts{Server: 3 * time.Second, Cancel: 2 * time.Second}

func TestAnOrphanCountsAsParkedOnlyAfterItsLeafsTimeoutInSilence(t *testing.T) {
	const leafTimeout = 5 * time.Second
	for name, c := range map[string]struct {
		parkedAfter      time.Duration
		feedback, parked bool
	}{
		"silent throughout":         {parkedAfter: leafTimeout, parked: true},
		"it had given feedback":     {},
		"it gives feedback at last": {parkedAfter: leafTimeout, feedback: true},
	} {
		tracker, _ := newTracker(false)
		id := tracker.TakeOver(goals.Orphan{Timeouts: orphanTimeouts, ParkedAfter: c.parkedAfter})
		tracker.Status(0, id, goals.StatusCanceling)
		runUntil(tracker, leafTimeout-1)
		require.False(t, tracker.Settled(), name)
		if c.feedback {
			tracker.Feedback(0, id, nil)
		}
		runUntil(tracker, time.Minute)
		assert.Equal(t, c.parked, tracker.Settled(), name)
	}
}

func TestAnOrphanWaitsForItsDrivenServerToBeDiscovered(t *testing.T) {
	tracker, _ := newTracker(false)
	id := tracker.TakeOver(goals.Orphan{Timeouts: orphanTimeouts, AlsoCancel: goals.DrivenSet(0).With(1)})
	tracker.Status(0, id, goals.StatusCanceled)
	runUntil(tracker, 2*time.Second)
	tracker.DrivenReady(1, true)
	tracker.DrivenGoals(1, []string{"child"})
	require.Contains(t, runUntil(tracker, time.Minute), goals.CancelDriven)
	require.False(t, tracker.Settled())
	tracker.DrivenGoals(1, nil)
	require.Equal(t, []goals.EffectKind{goals.Forget}, flush(tracker))
}

func TestAServerThatAnOrphanDoesNotNameIsLeftAlone(t *testing.T) {
	tracker, _ := newTracker(false)
	tracker.DrivenReady(0, true)
	tracker.DrivenGoals(0, []string{"stranger"})
	tracker.TakeOver(goals.Orphan{Timeouts: orphanTimeouts, AlsoCancel: goals.DrivenSet(0).With(1)})
	require.NotContains(t, runUntil(tracker, time.Minute), goals.CancelDriven)
}

func TestAWriteOffFreesTheResourceOfAHaltedGoalOnly(t *testing.T) {
	tracker, request := newTracker(false)
	request.AlsoCancel = goals.DrivenSet(0).With(0)
	tracker.DrivenReady(0, true)
	tracker.Start(request)
	flush(tracker)
	tracker.Response(0, 1, true)
	tracker.DrivenGoals(0, []string{"child"})
	tracker.WriteOff(1)
	require.False(t, tracker.Settled(), "its leaf wants it")

	tracker.Halt(0)
	tracker.Start(request)
	require.NotContains(t, runUntil(tracker, 900*time.Millisecond), goals.Send)
	tracker.WriteOff(1)
	require.True(t, tracker.WantsTick)
	require.Subset(t, flush(tracker), []goals.EffectKind{goals.Send, goals.Forget})
}

func TestReplacingAnUnansweredGoalDoesNotRestartAcceptTimeout(t *testing.T) {
	// At the higher rate the first goal is cancelled as one too many before its time is up.
	for _, replacements := range []time.Duration{4, 20} {
		tracker, request := newTracker(false)
		for range replacements {
			require.False(t, tracker.Poll(0).Done)
			tracker.Start(request)
			runUntil(tracker, tracker.Now+request.Timeouts.Accept/replacements)
		}
		require.Equal(t, goals.AcceptTimeout, tracker.Poll(0).Reason)
	}
}

// manyGoals gives a tracker with goals that one server has accepted. The leaves are numbered from 0.
func manyGoals(count int) *goals.Tracker {
	tracker, request := newTracker(false)
	request.Resource = goals.NoResource
	for owner := range count {
		request.Owner = goals.Owner(owner)
		tracker.Start(request)
		flush(tracker)
		tracker.Response(0, tracker.Last, true)
	}
	return tracker
}

func TestTwoHundredGoalsStopAtThePaceOfTheServersQueue(t *testing.T) {
	const count, depth, poll = 200, 10, 20 * time.Millisecond
	tracker := manyGoals(count)
	tracker.HaltAll()
	for !tracker.Settled() {
		var out goals.Output
		tracker.Expire()
		tracker.Flush(false, &out)
		tracker.Now += poll
		require.LessOrEqual(t, tracker.Now, (count/depth+1)*poll)
		queued := 0
		for _, e := range out.Effects {
			if e.Kind == goals.Cancel {
				queued++
				tracker.CancelReply(0, e.Goal, goals.CancelNoError, true)
				tracker.Status(0, e.Goal, goals.StatusCanceled)
			}
		}
		require.LessOrEqual(t, queued, depth)
	}
}

func TestAFreshHaltNeverWaitsForRepeatedCancels(t *testing.T) {
	tracker := manyGoals(31)
	for owner := range goals.Owner(30) {
		tracker.Halt(owner)
	}
	runUntil(tracker, 450*time.Millisecond)
	tracker.Halt(30)
	require.Equal(t, []goals.EffectKind{goals.Cancel}, flush(tracker))
}

func TestASilentServerStarvesNoGoalOfItsCancel(t *testing.T) {
	tracker := manyGoals(30)
	tracker.HaltAll()
	runUntil(tracker, 2*replyBound)
	for _, g := range tracker.Goals {
		require.True(t, g.Cancelled, "goal %d", g.ID)
	}
}

func TestCancelsWaitForRoomInTheQueueUntilAReplyOrAnEnd(t *testing.T) {
	tracker := manyGoals(14)
	cancel := func(count int) []goals.EffectKind { return slices.Repeat([]goals.EffectKind{goals.Cancel}, count) }
	tracker.HaltAll()
	require.Equal(t, cancel(10), flush(tracker))
	require.Empty(t, flush(tracker))
	require.Equal(t, 100*time.Millisecond, tracker.Deadline())
	tracker.Now = 50 * time.Millisecond
	tracker.CancelReply(0, 1, goals.CancelNoError, true)
	require.Equal(t, cancel(1), flush(tracker))
	tracker.Status(0, 2, goals.StatusCanceled)
	require.Equal(t, append(cancel(1), goals.AskResult, goals.Forget), flush(tracker),
		"its end makes room in both queues")
	require.Equal(t, 100*time.Millisecond, tracker.Deadline())
}

func TestACancelThatMayHaveOvertakenItsGoalNeverWaitsForRepeatedOnes(t *testing.T) {
	tracker := manyGoals(30)
	tracker.Start(goals.Request{Owner: 30, Timeouts: tracker.Goals[0].Timeouts})
	flush(tracker)
	tracker.HaltAll()
	runUntil(tracker, 650*time.Millisecond)
	tracker.Response(0, 31, true)
	require.Contains(t, flush(tracker), goals.Cancel)
}

package state

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

// These tests use the real timing. They hold what the exhaustive model is too coarse to see: when each thing
// happens, and safeguards that another one hides there.

const (
	ms = time.Millisecond
	// The executive of a timedRig stands still from 0, and is taken for frozen at freezeAt.
	freezeAt   = 500 * ms
	lockPeriod = 300 * ms
)

var (
	goalEntry   = journal.Entry{ID: uuid.UUID{1}, Action: modelAction}
	streamEntry = journal.Entry{ID: uuid.UUID{2}, Stream: &journal.Stream{Topic: modelTopic}}
	otherGoal   = journal.Entry{ID: uuid.UUID{3}, Action: "/other"}
	addLock     = Message{Verb: AddLock, Lock: Lock{Topic: modelLock.Topic, Period: lockPeriod}}
)

// timedRig steps a guardian only on input and at its deadlines, and notes the times of its output.
type timedRig struct {
	*Guardian
	heartbeat                     Heartbeat
	at, exitedAt                  time.Duration
	stops, locks, taken, released []time.Duration
}

func newTimedRig(orders ...Message) *timedRig {
	r := &timedRig{Guardian: NewGuardian(DefaultTiming(freezeAt))}
	r.ServerReady(modelAction, true)
	// The guardian started a minute ago.
	r.timing.DiscoveryLag = -time.Minute
	r.Subscribers(-time.Minute, modelTopic, true)
	r.heartbeat.Beat()
	for _, order := range orders {
		r.Obey(order)
	}
	return r
}

func watch(entry journal.Entry) Message { return Message{Verb: Watch, Entry: entry} }

func (r *timedRig) runUntil(end time.Duration) {
	for r.exitedAt == 0 {
		r.step()
		if r.Deadline() > end {
			break
		}
		r.at = max(r.at+1, r.Deadline())
	}
	r.at = end
}

func (r *timedRig) step() {
	out := r.Step(r.at, r.heartbeat.Read())
	if out.Frozen {
		r.heartbeat.TakeOver()
	}
	note := func(times *[]time.Duration, happened bool) {
		if happened {
			*times = append(*times, r.at/ms)
		}
	}
	note(&r.stops, len(out.Stops) > 0)
	note(&r.locks, len(out.Locks) > 0)
	note(&r.taken, len(out.Taken) > 0)
	for _, report := range out.Reports {
		note(&r.released, report.Verb == Watching)
	}
	if done, _ := r.Done(); done {
		r.exitedAt = r.at
	}
}

// millis lists times as the rig notes them.
type millis = []time.Duration

func TestADeathStopsTheStreamThenHoldsTheLockForASecond(t *testing.T) {
	r := newTimedRig(addLock, watch(streamEntry))
	r.runUntil(100 * ms)
	r.OrdersEnded()
	r.runUntil(time.Minute)
	assert.Equal(t, millis{100, 150, 200, 250, 300}, r.stops)
	assert.Equal(t, millis{120, 420, 720, 1020}, r.locks)
	assert.Equal(t, 1100*ms, r.exitedAt)
}

func TestAGoalThatNeverEndsIsGivenUpAfterTheLingerTime(t *testing.T) {
	r := newTimedRig(watch(goalEntry))
	r.OrdersEnded()
	r.runUntil(time.Minute)
	assert.Equal(t, 30*time.Second, r.exitedAt)
}

func TestTheGuardianStaysForAnOldGoalThatShowsUpAgain(t *testing.T) {
	r := newTimedRig(Message{Verb: Stop, Entry: goalEntry})
	r.runUntil(100 * ms)
	r.GoalIs(goalEntry.ID, ProbablyEnded)
	r.GoalIs(goalEntry.ID, Running)
	r.OrdersEnded()
	r.runUntil(5 * time.Second)
	r.GoalIs(goalEntry.ID, Ended)
	r.runUntil(time.Minute)
	assert.Equal(t, 5*time.Second, r.exitedAt)
}

func TestACleanExitLeavesTheLockAlone(t *testing.T) {
	var s Supervisor
	s.SetUp(addLock)
	orders, stays := s.LastOrders()
	require.False(t, stays)
	r := newTimedRig(orders...)
	r.runUntil(100 * ms)
	r.OrdersEnded()
	r.runUntil(time.Minute)
	assert.Empty(t, r.locks)
	assert.Equal(t, 100*ms, r.exitedAt)
}

func TestAStreamIsReleasedOnceItsSubscriberHasMatched(t *testing.T) {
	r := newTimedRig(watch(streamEntry))
	r.Subscribers(0, modelTopic, false)
	r.runUntil(30 * ms)
	r.Subscribers(r.at, modelTopic, true)
	r.runUntil(400 * ms)
	assert.Equal(t, millis{130}, r.released)
}

func TestAnEntryWithNoResourceWaitsUntilOldOnesAreReached(t *testing.T) {
	r := newTimedRig(Message{Verb: Stop, Entry: streamEntry}, watch(goalEntry))
	r.runUntil(400 * ms)
	assert.Equal(t, millis{200}, r.released, "after the last stop")

	reached := journal.Entry{ID: uuid.UUID{4}, Action: modelAction}
	r = newTimedRig(Message{Verb: Stop, Entry: otherGoal}, Message{Verb: Stop, Entry: reached}, watch(goalEntry))
	r.runUntil(300 * ms)
	r.ServerReady(otherGoal.Action, true)
	r.runUntil(400 * ms)
	assert.Equal(t, millis{300}, r.released, "once the old goal's server is found")
}

func TestNothingIsReleasedWhileItsServerIsLost(t *testing.T) {
	r := newTimedRig(watch(goalEntry))
	r.ServerReady(modelAction, false)
	r.runUntil(400 * ms)
	assert.Empty(t, r.released)
}

func TestAnEarlierRunsEntriesAreToldFirst(t *testing.T) {
	var s Supervisor
	s.Register(goalEntry, true, 0)
	s.Inherit([]journal.Entry{otherGoal})
	assert.Equal(t, Message{Verb: Stop, Entry: otherGoal}, s.Orders()[0])
}

// An earlier guardian may have released an entry that this one cannot stop yet, or hears of late.
func TestAFreezeTakesOverEntriesThatThisGuardianDidNotRelease(t *testing.T) {
	r := newTimedRig(watch(otherGoal))
	r.runUntil(800 * ms)
	r.Obey(watch(streamEntry))
	r.runUntil(time.Second)
	assert.Equal(t, millis{500, 800}, r.taken)
	assert.Empty(t, r.released)
}

func TestAMessageSentBetweenTwoLooksGetsAStopAfterIt(t *testing.T) {
	r := newTimedRig(watch(streamEntry))
	r.runUntil(time.Second)
	r.heartbeat.BeginSend()
	r.heartbeat.EndSend()
	r.stops = nil
	r.runUntil(2 * time.Second)
	assert.Equal(t, millis{1000, 1050, 1100, 1150, 1200}, r.stops)
}

func TestADeathDuringAFreezeSendsTheStopAgainAtOnce(t *testing.T) {
	for _, at := range []time.Duration{freezeAt + 10*ms, 2 * time.Second} {
		r := newTimedRig(watch(streamEntry))
		r.runUntil(at)
		r.OrdersEnded()
		r.stops = nil
		r.runUntil(at)
		assert.Equal(t, millis{at / ms}, r.stops)
	}
}

func TestAThawIsNoticedBeforeTheLockIsNextDue(t *testing.T) {
	r := newTimedRig(addLock, watch(goalEntry))
	r.runUntil(freezeAt)
	assert.Equal(t, freezeAt+50*ms, r.Deadline())
}

func TestAPublisherThatJoinsAfterATakeoverGetsTheLock(t *testing.T) {
	r := newTimedRig(addLock, watch(goalEntry))
	r.runUntil(900 * ms)
	r.PublisherJoined(modelLock.Topic.Name)
	r.runUntil(2 * time.Second)
	r.OrdersEnded()
	r.runUntil(time.Minute)
	assert.Equal(t, millis{500, 800}, r.locks)
}

func TestAPublisherThatJoinsBeforeATakeoverGetsTheLockOnlyIfTheExecutiveWasFrozenAlready(t *testing.T) {
	for _, then := range []string{"nothing", "a beat", "death"} {
		r := newTimedRig(addLock, watch(goalEntry))
		r.heartbeat.Beat()
		r.PublisherJoined(modelLock.Topic.Name)
		r.runUntil(100 * ms)
		switch then {
		case "a beat":
			r.heartbeat.Beat()
		case "death":
			r.OrdersEnded()
		}
		r.runUntil(2 * time.Second)
		assert.Equal(t, then == "nothing", len(r.locks) == 0, then)
	}
}

func TestAThawedExecutivesLockIsCoveredAgain(t *testing.T) {
	r := newTimedRig(addLock, watch(goalEntry))
	r.runUntil(600 * ms)
	r.PublisherJoined(modelLock.Topic.Name)
	r.heartbeat.Beat()
	r.runUntil(time.Second)
	r.OrdersEnded()
	r.runUntil(time.Second)
	assert.Equal(t, millis{500, 1000}, r.locks)
}

func TestAnIdleExecutiveMayStandStill(t *testing.T) {
	r := newTimedRig(addLock)
	for i := range time.Duration(10) {
		r.runUntil(i * time.Second)
	}
	assert.Empty(t, r.locks)
	assert.Equal(t, Never, r.Deadline())
}

func TestTheGuardianStaysForAGoalInDoubtOnlyIfThisRunSentIt(t *testing.T) {
	for verb, exit := range map[Verb]time.Duration{Watch: 30 * time.Second, Stop: 100 * ms} {
		r := newTimedRig(Message{Verb: verb, Entry: goalEntry})
		r.OrdersEnded()
		r.runUntil(100 * ms)
		assert.Equal(t, verb == Stop, len(r.GoalIs(goalEntry.ID, ProbablyEnded)) > 0, "only an old goal is reported")
		assert.Empty(t, r.GoalIs(otherGoal.ID, Ended))
		r.runUntil(time.Minute)
		assert.Equal(t, exit, r.exitedAt)
	}
}

func TestAnOldStreamsStopGoesOnUntilItsSubscribersAreDiscovered(t *testing.T) {
	for matched, last := range map[bool]time.Duration{true: 1000, false: 3000} {
		r := newTimedRig(Message{Verb: Stop, Entry: streamEntry})
		r.Subscribers(0, modelTopic, false)
		r.Subscribers(0, modelTopic, matched)
		r.runUntil(time.Minute)
		assert.Equal(t, last, r.stops[len(r.stops)-1])
	}
}

func TestAnOldStreamsStopOutlastsTheLagOfDiscovery(t *testing.T) {
	for _, matched := range []bool{true, false} {
		r := newTimedRig(Message{Verb: Stop, Entry: streamEntry})
		r.timing.DiscoveryLag = 3 * time.Second
		r.Subscribers(0, modelTopic, false)
		r.Subscribers(0, modelTopic, matched)
		r.runUntil(time.Minute)
		assert.EqualValues(t, 4000, r.stops[len(r.stops)-1])
	}
}

func TestAStreamWithNoPublisherIsNeverReleasedAndHoldsUpNoOther(t *testing.T) {
	stream := &journal.Stream{Topic: journal.Topic{Name: "/unmade"}}
	r := newTimedRig(Message{Verb: Stop, Entry: journal.Entry{ID: uuid.UUID{4}, Stream: stream}},
		watch(journal.Entry{ID: uuid.UUID{5}, Stream: stream}), watch(goalEntry))
	r.runUntil(400 * ms)
	assert.Equal(t, millis{200}, r.released)
}

func TestAnEarlierRunsStreamIsNotStoppedAgainAndDelaysNoLock(t *testing.T) {
	r := newTimedRig(addLock, Message{Verb: Stop, Entry: streamEntry}, watch(goalEntry))
	r.runUntil(400 * ms)
	r.heartbeat.BeginSend()
	r.stops = nil
	r.runUntil(700 * ms)
	assert.Empty(t, r.stops)
	assert.Equal(t, millis{500}, r.locks)
}

func TestAMessageThatIsStillOnItsWayOutKeepsTheStopGoing(t *testing.T) {
	r := newTimedRig(watch(streamEntry))
	r.heartbeat.BeginSend()
	r.runUntil(2 * time.Second)
	assert.Equal(t, 2*time.Second/ms, r.stops[len(r.stops)-1])
}

func TestAThawHandsBackShutOnlyTheLocksThatTheGuardianHolds(t *testing.T) {
	for topic, locks := range map[string]millis{"/other": {500, 600}, modelLock.Topic.Name: {500}} {
		r := newTimedRig(addLock, watch(goalEntry))
		r.runUntil(600 * ms)
		r.PublisherJoined(topic)
		r.heartbeat.Beat()
		r.runUntil(2 * time.Second)
		assert.Equal(t, locks, r.locks)
		assert.Equal(t, Never, r.Deadline())
	}
}

func TestAnExecutiveIsMuteFromATakeoverUntilItStartsSomething(t *testing.T) {
	var h Heartbeat
	assert.False(t, h.Beat())
	assert.True(t, h.BeginSend())
	h.TakeOver()
	assert.False(t, h.BeginSend())
	assert.True(t, h.Beat())
	assert.False(t, h.BeginSend())
	h.Unmute()
	assert.True(t, h.BeginSend())
}

func TestTheGuardianExitsOnceItsGoalHasEnded(t *testing.T) {
	r := newTimedRig(watch(goalEntry))
	r.OrdersEnded()
	r.runUntil(100 * ms)
	r.GoalIs(goalEntry.ID, Ended)
	r.runUntil(time.Minute)
	assert.Equal(t, 100*ms, r.exitedAt)
}

func TestAGoalThatHasProbablyEndedIsNotTakenForAStreamToStopAgain(t *testing.T) {
	r := newTimedRig(watch(goalEntry))
	r.heartbeat.BeginSend()
	r.runUntil(600 * ms)
	r.GoalIs(goalEntry.ID, ProbablyEnded)
	r.runUntil(time.Second)
	r.OrdersEnded()
	r.runUntil(2 * time.Second)
	_, allStopped := r.Done()
	assert.True(t, allStopped)
}

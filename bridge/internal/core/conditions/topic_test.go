package conditions

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/msgs"
)

const wallClock = 1000 * time.Hour

// sayWithClock sends a sample at a true time, from a publisher whose clock is off.
func (r *rig) sayWithClock(id uint64, truth Truth, sent, offset time.Duration) {
	r.receive(id, Sample{Message: messages[truth], Sent: wallClock + sent + offset, Ahead: sent+offset > r.now})
}

func TestNoWrongClockMakesAnEarlierSampleTheNewest(t *testing.T) {
	offsets := []time.Duration{-time.Hour, 0, time.Hour}
	// Each of four samples has a publisher, a truth and a clock, which may jump.
	const choices = 2 * 2 * 3
	for _, latched := range []bool{false, true} {
		for n := range choices * choices * choices * choices {
			r := newRig(Rules{})
			r.discover(latched)
			r.join(1, latched)
			r.join(2, latched)
			r.wait(LatchedWait)
			r.discover(true)
			honest := true
			for rest, i := n, 0; i < 4; rest, i = rest/choices, i+1 {
				truth, offset := False+Truth(rest/2%2), offsets[rest/4%3]
				r.wait(time.Second)
				r.sayWithClock(uint64(1+rest%2), truth, r.now, offset)
				honest = honest && offset == 0
				require.True(t, r.Latest.Truth == truth || r.Latest.Truth == Unknown && !honest, "run %d, sample %d", n, i)
			}
		}
	}
}

func TestALatchedSampleFromAClockThatIsAheadDecidesNothing(t *testing.T) {
	for _, order := range [][]uint64{{1, 2}, {2, 1}} {
		r := newRig(Rules{})
		r.discover(false)
		for _, id := range order {
			r.join(id, true)
			if id == 1 {
				r.sayWithClock(id, True, -2*time.Minute, time.Hour)
			} else {
				r.sayWithClock(id, False, -time.Minute, 0)
			}
		}
		r.discover(true)
		assert.Equal(t, Unknown, r.Latest.Truth)
		assert.Contains(t, r.Latest.Why, "clocks")
	}
}

func TestAStopFromASlowClockIsNotTakenForAnOldOne(t *testing.T) {
	for name, setUp := range map[string]func(*rig){
		"joins later":           func(r *rig) { r.discover(true); r.join(2, true) },
		"is not latched":        func(r *rig) { r.join(2, false) },
		"has been heard before": func(r *rig) { r.join(2, true); r.sayWithClock(2, True, 0, -time.Hour); r.discover(true) },
		"speaks after a stall": func(r *rig) {
			r.join(2, true)
			r.sayWithClock(2, True, 0, -time.Hour)
			r.discover(true)
			r.discover(false)
		},
	} {
		r := newRig(Rules{})
		r.discover(false)
		r.join(1, true)
		r.sayWithClock(1, True, -time.Minute, 0)
		setUp(r)
		r.sayWithClock(2, False, 0, -time.Hour)
		r.discover(true)
		assert.Equal(t, Unknown, r.Latest.Truth, name)
	}
}

func TestPublishersThatComeAndGoTakeBoundedMemoryAndLoseNoStop(t *testing.T) {
	var topic Topic
	topic.Receive(1, Sample{Message: messages[False]}, 0)
	for id := uint64(2); id < 100; id++ {
		topic.Receive(id, Sample{Message: messages[True]}, 0)
	}
	for id := uint64(1); id < 99; id++ {
		topic.Leave(id)
	}
	r := &rig{Condition: Begin(&topic, nil), rules: Rules{All: true}}
	r.review()
	assert.Equal(t, Unknown, r.Latest.Truth, "the stop is forgotten, but not that there may have been one")

	for id := uint64(100); id < 10_000; id++ {
		topic.Receive(id, Sample{Message: messages[True]}, 0)
		topic.Leave(id)
	}
	assert.LessOrEqual(t, len(topic.Publishers), 17)
	r.Condition = Begin(&topic, nil)
	r.review()
	assert.Equal(t, True, r.Latest.Truth)
}

func TestTooManyPublishersAreUnknownUntilAllHaveLeft(t *testing.T) {
	r := newRig(Rules{All: true})
	r.match(1)
	for id := range uint64(MaxPublishers) {
		r.say(id+1, True)
	}
	require.Equal(t, True, r.Latest.Truth)
	r.say(MaxPublishers+1, False)
	assert.Equal(t, Unknown, r.Latest.Truth)
	assert.Len(t, r.Topic.Publishers, MaxPublishers)
	r.match(0)
	r.match(1)
	r.say(MaxPublishers+2, True)
	assert.Equal(t, True, r.Latest.Truth)
}

func TestASampleThatOutlivesItsPublisherSpeaksForNobody(t *testing.T) {
	for _, all := range []bool{false, true} {
		r := newRig(Rules{All: all})
		r.match(1)
		r.say(0, True)
		r.match(0)
		assert.Equal(t, Reading{Why: "no publisher is left"}, r.Latest)
		r.say(0, True)
		assert.Equal(t, Unknown, r.Latest.Truth)
		r.wait(time.Second)
		r.match(1)
		assert.Equal(t, Unknown, r.Latest.Truth)
		r.say(0, True)
		assert.Equal(t, True, r.Latest.Truth)
	}
}

func TestAfterAJumpInTimeOnePublisherDoesNotSpeakForAll(t *testing.T) {
	r := newRig(Rules{All: true})
	r.say(1, False)
	r.say(2, True)
	r.Topic.Expire()
	r.say(2, True)
	assert.Equal(t, Unknown, r.Latest.Truth)
	r.say(1, True)
	assert.Equal(t, True, r.Latest.Truth)
}

func TestATreeThatStartsLaterSeesOnlySelectedSamples(t *testing.T) {
	// Here select passes over the samples that stand for Unknown.
	for said, want := range map[[3]Truth]Truth{
		{False, False, Unknown}: False,
		{Unknown, False, True}:  True,
		{False, True, Unknown}:  Unknown,
	} {
		var topic Topic
		for i, truth := range said {
			topic.Receive(uint64(i+1), Sample{Message: messages[truth]}, 0)
		}
		r := &rig{Condition: Begin(&topic, func(m *msgs.Message) (bool, error) { return m != messages[Unknown], nil })}
		r.review()
		assert.Equal(t, want, r.Latest.Truth, said)
	}
}

func TestAnOlderLatchedSampleIsNotFresh(t *testing.T) {
	r := newRig(Rules{Fresh: true})
	r.discover(false)
	r.sayWithClock(1, True, -time.Second, 0)
	r.Tick(&r.rules, Times{}, true)
	r.sayWithClock(2, True, -time.Minute, 0)
	r.discover(true)
	assert.Equal(t, Unknown, r.Tick(&r.rules, Times{}, false).Result)
}

func TestNoChangeOfTheBlackboardLiftsTheFalseOfAPublisherThatLeft(t *testing.T) {
	r := newRig(Rules{All: true, ReadsBlackboard: true})
	r.say(1, False)
	r.say(2, False)
	lenient := func(m *msgs.Message) Reading { return Reading{Truth: True, Sample: m} }
	both := r.Clone()
	both.Reevaluate(&r.rules, 0, lenient)
	reading, outOfDate := both.Offer()
	assert.Equal(t, True, reading.Truth)
	assert.False(t, outOfDate)

	r.leave(1)
	r.Reevaluate(&r.rules, 0, lenient)
	assert.Equal(t, False, r.Latest.Truth)
}

func TestEachBriefValueGetsItsTick(t *testing.T) {
	for _, c := range []struct {
		onUnknown   Truth
		said, shown []Truth
	}{
		{Unknown, []Truth{True, False, True}, []Truth{False, True}},
		{Unknown, []Truth{True, Unknown, False, True}, []Truth{Unknown, False, True}},
		{Unknown, []Truth{True, False, True, False}, []Truth{False}},
		{Unknown, []Truth{False, True, False}, []Truth{True, False}},
		{True, []Truth{True, Unknown, False, True}, []Truth{False, True}},
		{False, []Truth{False, Unknown, True, False}, []Truth{True, False}},
		{False, []Truth{Unknown, False, True, False}, []Truth{False, True, False}},
	} {
		r := newRig(Rules{OnUnknown: c.onUnknown})
		r.say(1, c.said[0])
		r.offers()
		r.say(1, c.said[1:]...)
		assert.Equal(t, c.shown, r.offers(), "%v", c)
	}
}

func TestSamplesAndTicksDoNotAllocate(t *testing.T) {
	r := newRig(Rules{All: true, MaxAge: time.Second, HoldFor: time.Second})
	r.say(1, True)
	r.say(2, True)
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		r.say(1, False, True)
		r.Tick(&r.rules, Times{}, true)
		r.EndTick()
	}))
}

func TestAnUnknownIsNotReportedUntilDiscoveryIsOver(t *testing.T) {
	r := newRig(Rules{})
	reports := func() bool { return r.Tick(&r.rules, Times{Tree: r.now, World: r.now}, false).Report }
	r.discover(false)
	assert.False(t, reports())
	r.wait(2 * firstReport)
	assert.False(t, reports())
	r.discover(true)
	assert.True(t, reports())
}

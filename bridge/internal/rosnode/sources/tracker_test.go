package sources_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestPublishersJoinSpeakAndLeaveInOrder(t *testing.T) {
	for name, c := range map[string]struct {
		run  func(*rig)
		want []string
	}{
		"listed first": {func(r *rig) {
			r.list(false, 'a', 'b')
			r.Sample(sample('b', "go"))
			r.list(false, 'a')
		}, []string{"1 joins", "2 joins", "2 says go", "2 leaves"}},
		"heard first, and named last": {func(r *rig) {
			r.Sample(sample('a', "go"))
			r.pass(100 * ms)
			r.list(false, 'a')
			r.node = "/base"
			r.pass(time.Second)
		}, []string{"1 joins", "1 says go", "1 joins", "1 joins/base"}},
		"named late": {func(r *rig) {
			r.list(false, 'a')
			r.pass(time.Minute)
			r.node = "/base"
			r.pass(time.Second)
		}, []string{"1 joins", "1 joins/base"}},
		"never listed": {func(r *rig) {
			r.Sample(sample('a', "go"))
			r.pass(250 * ms)
		}, []string{"1 joins", "1 says go", "1 leaves"}},
		"never listed, and no longer matched": {func(r *rig) {
			r.Matched(1)
			r.Sample(sample('a', "go"))
			r.Matched(0)
			r.Settle()
		}, []string{"1 joins", "1 says go", "1 leaves"}},
		"a sample after the leaving": {func(r *rig) {
			r.list(false, 'a')
			r.list(false)
			r.Sample(sample('a', "go"))
			r.pass(time.Minute)
		}, []string{"1 joins", "1 leaves", "lost"}},
		"back in reach": {func(r *rig) {
			r.list(true, 'a')
			r.list(true)
			r.Sample(sample('a', "stop"))
			r.list(true, 'a')
		}, []string{"1 joins", "1 leaves", "lost", "2 joins", "2 says stop"}},
		"a graph that cannot tell whose a sample is": {func(r *rig) {
			r.undescribed = true
			r.list(false, 'a')
			r.Sample(sample('a', "go"))
			r.pass(time.Second)
			r.Sample(sample('a', "stop"))
			r.list(false)
			r.Settle()
		}, []string{"1 joins", "1 says go", "1 says stop", "1 leaves"}},
	} {
		r := newRig(true)
		c.run(r)
		assert.Equal(t, c.want, r.events, name)
	}
}

func TestAGapIsALossUnlessTheNetworkDroppedABestEffortSample(t *testing.T) {
	for _, c := range []struct {
		reliable bool
		wait     time.Duration
		next     uint64
		lost     bool
	}{{true, ms, 8, false}, {true, ms, 9, true}, {false, ms, 9, false}, {false, 200 * ms, 9, true}, {false, 200 * ms, 8, false}} {
		r, s := newRig(true), sample('a', "go")
		s.Reliable, s.Sequence = c.reliable, 7
		r.Sample(s)
		r.wait(c.wait)
		s.Sequence = c.next
		r.Sample(s)
		assert.Equal(t, c.lost, slices.Index(r.events, "lost") == 2, "%+v", c)
	}
}

func TestDiscoveryWaitsForTheGraphAndThenForEachLatchedSample(t *testing.T) {
	r := newRig(true)
	r.list(true, 'a')
	r.Sample(sample('a', "go"))
	r.pass(time.Second)
	assert.False(t, r.over, "the graph is not complete")
	r.list(true, 'a', 'b')
	r.discovered = true
	r.pass(300 * ms)
	r.wait(900 * ms)
	r.pass(100 * ms)
	assert.False(t, r.over, "b has not been heard, and a stall is no time to hear it in")
	r.Sample(sample('b', "stop"))
	assert.Equal(t, 20*ms, r.untilOver())
}

func TestDiscoveryWaitsNoLongerThanItMust(t *testing.T) {
	silent, live, volatile := newRig(true), newRig(true), newRig(false)
	silent.discovered, live.discovered = true, true
	silent.list(true, 'a')
	silent.pass(100 * ms)
	silent.list(true, 'a', 'b')
	assert.Equal(t, 500*ms, silent.untilOver(), "b came after the subscription")
	live.Settle()
	assert.False(t, live.over, "the graph has not reported")
	live.list(false, 'a')
	assert.Zero(t, live.untilOver())
	volatile.list(false, 'a')
	assert.Zero(t, volatile.untilOver())
}

func TestLongFreezeIsALossAndStartsDiscoveryAgain(t *testing.T) {
	r := newRig(false)
	r.list(false)
	r.untilOver()
	r.busy(3 * time.Second)
	r.Settle()
	assert.True(t, r.over, "the middleware ran meanwhile")
	r.wait(3 * time.Second)
	r.Sample(sample('a', "go"))
	assert.Equal(t, []string{"lost", "1 joins", "1 says go"}, r.events)
	assert.Equal(t, 300*ms, r.untilOver())
}

func TestPublisherThatIsHeardBeforeItIsListedMayBeLatched(t *testing.T) {
	for _, latches := range []bool{false, true} {
		r := newRig(latches)
		r.Sample(sample('a', "go"))
		assert.Equal(t, latches, r.latched)
		r.list(false, 'a')
		assert.False(t, r.latched)
	}
}

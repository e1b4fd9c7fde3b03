package sources_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// streaming has a publisher at 20 Hz, whose clock is offset.
func streaming(offset time.Duration) *rig {
	r := newRig(false)
	r.list(false, 'a')
	for range 5 {
		r.pass(50 * ms)
		r.stamped(r.now.Add(offset))
	}
	return r
}

func TestStampsDoNotCountWithoutAStall(t *testing.T) {
	r := streaming(0)
	for _, offset := range []time.Duration{-time.Hour, time.Hour, 0} {
		r.pass(50 * ms)
		assert.Zero(t, r.stamped(r.now.Add(offset)))
	}
}

func TestOneSampleAfterAFreezeIsAsOldAsTheFreezeWhateverItsStamp(t *testing.T) {
	for _, offset := range []time.Duration{-time.Hour, 0, 2900 * ms, time.Hour} {
		for _, r := range []*rig{newRig(false), streaming(0), streaming(offset)} {
			sent := r.now.Add(10 * ms)
			r.wait(3 * time.Second)
			r.pass(50 * ms) // the middleware's threads thaw later
			assert.GreaterOrEqual(t, r.stamped(sent.Add(offset)), 3*time.Second, offset)
		}
	}
}

func TestSampleThatIsSentAgainAfterAFreezeIsOld(t *testing.T) {
	for _, offset := range []time.Duration{-time.Hour, 0, time.Hour} {
		known, first := streaming(offset), newRig(false)
		for _, r := range []*rig{known, first} {
			r.list(false, 'a')
			sent := r.now.Add(time.Second)
			r.wait(3 * time.Second)
			r.pass(time.Second)
			assert.GreaterOrEqual(t, r.stamped(sent.Add(offset)), 3*time.Second, offset)
		}
		assert.Zero(t, known.stamped(known.now.Add(offset)), "a new sample is new")
	}
}

func TestAFreezeIsNotForgottenInTheNextStall(t *testing.T) {
	r := streaming(0)
	r.wait(3 * time.Second)
	r.busy(400 * ms)
	assert.Equal(t, 3400*ms, r.stamped(r.now))
}

func TestSteadyPublisherStaysFreshThroughSlowTicks(t *testing.T) {
	r := streaming(time.Hour)
	for range 5 {
		r.busy(time.Second)
		for waited := 950 * ms; waited >= 0; waited -= 50 * ms {
			require.Equal(t, waited, r.stamped(r.now.Add(time.Hour-waited)))
		}
	}
}

// The publisher's rate and offset, the stalls, and one jump of its clock are drawn at random.
func TestNoSampleIsMuchYoungerThanItIs(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		upTo := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
		r := newRig(false)
		r.list(false, 'a')
		period, offset := ms+upTo(100*ms), upTo(10*time.Second)-5*time.Second
		next, jumpAt := r.now, r.now.Add(upTo(10*time.Second))
		for range 300 {
			if random.IntN(40) == 0 {
				r.wait(upTo(4 * time.Second))
			} else {
				r.wait(10 * ms)
			}
			for ; !next.After(r.now); next = next.Add(period) {
				if next.After(jumpAt) {
					offset, jumpAt = offset+upTo(8*time.Second)-4*time.Second, jumpAt.AddDate(1, 0, 0)
				}
				// A look may be 40 ms late, and a jump of up to a period passes for a late sample.
				require.GreaterOrEqual(t, r.stamped(next.Add(offset)), r.now.Sub(next)-140*ms, "seed %d", seed)
			}
		}
	}
}

func TestPauseInTheStampsOfABacklogProvesNothing(t *testing.T) {
	slow := newRig(false)
	slow.list(false, 'a')
	for range 2 {
		slow.pass(5 * time.Second)
		slow.stamped(slow.now)
	}
	slow.wait(3 * time.Second)
	assert.Equal(t, 3*time.Second, slow.stamped(slow.now), "however slow the publisher is")

	once := newRig(false)
	once.stamped(once.now)
	once.wait(900 * ms)
	assert.Equal(t, 900*ms, once.stamped(once.now), "one sample shows no rate")
}

func TestNoAgeIsNegative(t *testing.T) {
	r := streaming(0)
	r.wait(50 * ms)
	assert.Zero(t, r.stamped(r.now.Add(40*ms)))
}

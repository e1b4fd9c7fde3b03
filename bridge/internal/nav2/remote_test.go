package nav2_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

// burstLength is more than a subscription's queue holds.
const burstLength = 2000

// press is a use of the remote, in times since the mission's start.
type press struct {
	at, until time.Duration
	// burst repeats the release. With restart, the publisher leaves while pressed, and a new one releases.
	burst, restart bool
}

// remote is a second publisher of the emergency stop. The robot's own goes on saying what it likes.
type remote []press

func randomRemote(random *rand.Rand) (r remote) {
	within := func(limit time.Duration) time.Duration { return time.Duration(random.Int64N(int64(limit))) }
	var now time.Duration
	for range 1 + random.IntN(3) {
		p := press{at: now + within(5*time.Second), burst: random.IntN(3) == 0}
		if len(r) == 0 && random.IntN(4) == 0 {
			p.at = 0
		}
		// Nobody could hear a publisher that left before the mission started.
		p.until, p.restart = p.at, random.IntN(4) == 0 && p.at > 0
		if !p.burst {
			p.until += within(2 * time.Second)
		}
		r, now = append(r, p), p.until
	}
	return r
}

// forbids tells whether a tick must count the stop as pressed: it still is, or it went down since the last tick.
func (r remote) forbids(lastTick, now time.Duration) bool {
	return slices.ContainsFunc(r, func(p press) bool { return p.at < now && (p.at >= lastTick || p.until >= now) })
}

// operate schedules the presses on a node that is not spinning yet.
func (r remote) operate(t *testing.T, node *ros.Node) {
	boolType, err := node.Config().Types.Message("std_msgs/msg/Bool")
	require.NoError(t, err)
	var stop *ros.Publisher
	words := map[bool]*msgs.Message{false: boolType.Zero()}
	words[true], err = boolType.New(map[string]any{"data": true})
	require.NoError(t, err)
	say := func(pressed bool) {
		if stop == nil {
			stop, err = node.Publisher("emergency_stop", boolType, ros.LatchedQoS())
			assert.NoError(t, err)
		}
		assert.NoError(t, stop.Publish(words[pressed]))
	}
	var use func(presses remote, now time.Duration)
	use = func(presses remote, now time.Duration) {
		if len(presses) == 0 {
			return
		}
		p := presses[0]
		node.After(p.at-now, func() {
			say(true)
			if p.restart {
				assert.NoError(t, stop.Close())
				stop = nil
			}
			node.After(p.until-p.at, func() {
				say(false)
				for i := 0; p.burst && i < burstLength; i++ {
					say(false)
				}
				use(presses[1:], p.until)
			})
		})
	}
	say(r[0].at == 0)
	use(r, 0)
}

// freezer is a tap that stalls the executive after a step, while the world goes on.
type freezer struct {
	due, lengths []time.Duration
	// past has the start and end of each freeze so far.
	past [][2]time.Duration
}

// frozenAt allows for the simulator's step.
func (f *freezer) frozenAt(at time.Duration) bool {
	return slices.ContainsFunc(f.past, func(p [2]time.Duration) bool { return p[0] <= at && at <= p[1]+10*ms })
}

func randomFreezer(random *rand.Rand) *freezer {
	f := &freezer{}
	for range random.IntN(4) {
		f.due = append(f.due, time.Duration(random.Int64N(int64(12*time.Second))))
		f.lengths = append(f.lengths, time.Duration(random.Int64N(int64(3*time.Second))))
	}
	slices.Sort(f.due)
	return f
}

func (*freezer) Started(core.View)              {}
func (*freezer) Applied(core.Clock, core.Event) {}

func (f *freezer) Stepped(now core.Clock, _ *core.Output) {
	if len(f.due) > 0 && now.Steady >= f.due[0] {
		time.Sleep(f.lengths[0])
		f.past = append(f.past, [2]time.Duration{now.Steady, now.Steady + f.lengths[0]})
		f.due, f.lengths = f.due[1:], f.lengths[1:]
	}
}

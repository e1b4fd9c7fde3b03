package host

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

// clock reads steady time and ROS time.
type clock struct {
	began     time.Time
	simulated bool
	simTime   time.Duration
	// history is empty until simulated time is known.
	history simHistory
	// subscription is that of /clock, or nil.
	subscription *ros.Subscription
}

func newClock(simulated bool) clock { return clock{began: time.Now(), simulated: simulated} }

func (c *clock) steady() time.Duration { return time.Since(c.began) }

func (c *clock) now() core.Clock {
	if c.simulated {
		return core.Clock{Steady: c.steady(), ROS: c.simTime}
	}
	now := time.Now()
	return core.Clock{Steady: now.Sub(c.began), ROS: time.Duration(now.UnixNano())}
}

// until is the wait for a deadline. Simulated time needs none: each step of it arrives as a sample.
func (c *clock) until(next core.Clock) time.Duration {
	now := c.now()
	wait := next.Steady - now.Steady
	if !c.simulated && next.ROS != core.Never {
		wait = min(wait, next.ROS-now.ROS)
	}
	return wait
}

// remember notes simulated time for age, once in each step.
func (c *clock) remember(now core.Clock) {
	if c.simulated {
		c.history.mark(now)
	}
}

// age is how long ago a sample arrived. In a simulation that is the longer of
// the real and the simulated time, since /clock may be waiting in the same backlog.
func (c *clock) age(arrived time.Time) time.Duration {
	age := max(time.Since(arrived), 0)
	if len(c.history) > 0 {
		age = max(age, c.simTime-c.history.at(arrived.Sub(c.began)))
	}
	return age
}

func (c *clock) close() error {
	if c.subscription == nil {
		return nil
	}
	return c.subscription.Close()
}

// followClock takes simulated time from /clock, and calls first when it has one.
func (h *Host) followClock(first func()) error {
	clockType, err := h.node.Config().Types.Message("rosgraph_msgs/msg/Clock")
	if err != nil {
		return err
	}
	heard := false
	h.clock.subscription, err = h.node.Subscribe("/clock", clockType, ros.SubscribeOptions{
		QoS: &ros.QoS{Depth: 1},
		Message: func(m *msgs.Message) {
			h.clock.simTime = time.Duration(m.Int("clock.sec"))*time.Second + time.Duration(m.Int("clock.nanosec"))
			if !heard {
				heard = true
				first()
			}
		},
	})
	h.afterDiscovery(func() {
		if !heard {
			h.log.Warn("use_sim_time is set, and nothing publishes /clock: the mission waits for it")
		}
	})
	return err
}

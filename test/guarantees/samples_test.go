//go:build cgo && linux

package guarantees_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

func freeze(t *testing.T, p *harness.Process) (thaw func()) {
	require.NoError(t, p.Signal(sigstop))
	eventually(t, "the executive to stop", func() bool { return stat(p.Pid)[0] == "T" })
	return func() { require.NoError(t, p.Signal(sigcont)) }
}

// simulate publishes a /clock that runs at a multiple of real time.
func simulate(w *harness.World, speed time.Duration) {
	w.Do(func() error {
		clockType, began := must(w.Node.Config().Types.Message("rosgraph_msgs/msg/Clock")), time.Now()
		publisher, err := w.Node.Publisher("clock", clockType, ros.SensorQoS())
		w.Node.Every(10*time.Millisecond, func() {
			now := time.Hour + speed*time.Since(began)
			stamp := map[string]any{"sec": int(now / time.Second), "nanosec": int(now % time.Second)}
			must(0, publisher.Publish(must(clockType.New(map[string]any{"clock": stamp}))))
		})
		return err
	})
}

func TestSampleThatWaitedOutAFreezeStartsNoGoal(t *testing.T) {
	for name, c := range map[string]struct {
		freeze     time.Duration
		maxAge     string
		qos        ros.QoS
		heardFirst bool
		simSpeed   time.Duration
	}{
		"a first sample":    {freeze: 3 * time.Second, maxAge: "500ms", qos: ros.DefaultQoS()},
		"a known publisher": {freeze: 3 * time.Second, maxAge: "500ms", qos: ros.SensorQoS(), heardFirst: true},
		"a short freeze":    {freeze: 700 * time.Millisecond, maxAge: "500ms", qos: ros.LatchedQoS(), heardFirst: true},
		"a fast simulation": {freeze: 700 * time.Millisecond, maxAge: "2s", qos: ros.DefaultQoS(), simSpeed: 5},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := harness.NewWorld(t)
			server, guard := w.Server("drive"), w.Topic("guard", c.qos)
			var args []string
			if c.simSpeed > 0 {
				simulate(w, c.simSpeed)
				args = []string{"--ros-args", "-p", "use_sim_time:=true"}
			}
			// The first goal shows that the executive has found everybody.
			p := w.Run(w.Mission(guarded(", max_age: "+c.maxAge)+"  Ready: {topic: ready, type: std_msgs/msg/Bool, when: data}\n",
				"<Sequence><Ready/><ForceSuccess><Drive/></ForceSuccess>"+driveWhile+"</Sequence>"), args...)
			w.Topic("ready", ros.DefaultQoS()).Hold(true)
			if c.heardFirst {
				guard.Hold(false)
			}
			first := harness.Next(t, server.Goals, "the first goal")
			guard.AwaitSubscriber()
			w.Do(first.Reject)
			p.Stderr.Await("rejected")

			thaw := freeze(t, p)
			guard.Once(true)
			time.Sleep(c.freeze)
			thaw()
			select {
			case <-server.Goals:
				require.FailNow(t, "a goal was sent on an old sample")
			case <-time.After(time.Second):
			}
			guard.Hold(true)
			w.Accept(server)
		})
	}
}

func TestOneFalseInABurstCancels(t *testing.T) {
	for name, c := range map[string]struct {
		keys  string
		qos   ros.QoS
		trues int
	}{
		"reliable":                 {"", ros.DefaultQoS(), 600},
		"best-effort":              {", qos: sensor_data", ros.SensorQoS(), 600},
		"latched":                  {", qos: latched", ros.LatchedQoS(), 600},
		"more than a reader holds": {"", ros.LatchedQoS(), 5000},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := harness.NewWorld(t)
			server, guard := w.Server("drive"), w.Topic("guard", c.qos)
			guard.Hold(true)
			p := w.Run(w.Mission(guarded(c.keys), driveWhile))
			goal := w.Accept(server)
			// A running executive could take the false before the others come.
			thaw := freeze(t, p)
			guard.Once(false)
			guard.Burst(true, c.trues)
			thaw()
			require.Equal(t, goal.ID, harness.Next(t, server.Cancels, "a cancel").ID)
		})
	}
}

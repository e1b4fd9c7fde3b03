package node_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

func TestTheStatusAndTheLogGiveAGuardsDecidingValue(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b, status := newRobot(r), listenToStatus(r)
		measure := r.Advertise("range", "std_msgs/msg/Float32", ros.LatchedQoS())
		writeMission(r, `<Sequence><WaitUntil><IsFar/></WaitUntil><ReactiveSequence><IsFar/><GoTo/></ReactiveSequence></Sequence>`)
		const far = "conditions:\n  IsFar: {topic: range, type: std_msgs/msg/Float32, qos: latched,\n" +
			"    when: data > 0.8, hold_for: 500ms}\n"
		measure(fields{"data": 0.62})
		r.Start(nil, r.File("far.yaml", strings.Replace(bindings, "conditions:\n", far, 1)))
		status.Await(func(m *msgs.Message) bool {
			return m.Text("reason") == "waiting for IsFar to be true: data was 0.62, and must be > 0.8"
		})

		measure(fields{"data": 2})
		status.Await(func(m *msgs.Message) bool {
			return strings.HasSuffix(m.Text("reason"), "was 2, which is > 0.8, but that has yet to last for hold_for")
		})
		b.next(1)
		assert.Empty(r, status.Await(in(core.Running, "GoTo")).Text("reason"))

		measure(fields{"data": 0.5})
		const line = "IsFar is false: data was 0.5, and must be > 0.8"
		assert.ErrorIs(r, r.Exit(), host.ErrFailed)
		assert.Equal(r, "in its last tick, "+line, status.Await(in(core.Failed)).Text("reason"))
		assert.Contains(r, r.Logged(), line)
	})
}

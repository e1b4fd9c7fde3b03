package rosout

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rostest"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
)

func TestEntriesFromBeforeTheNodeReachALateSubscriber(t *testing.T) {
	rostest.Run(t, func(p rostest.Pair) {
		core := NewCore(zapcore.InfoLevel)
		log := zap.New(core, zap.AddCaller())
		log.Debug("hidden")
		log.Named("goals").With(zap.String("leaf", "Walk")).Warn("slow", zap.Duration("after", time.Second))
		log.Error("a\x00b\xff")
		core.Flush()
		require.NoError(p, core.Attach(p.Node))
		p.Spin(time.Second)

		lines := *p.Collect("/rosout", "rcl_interfaces/Log")
		require.Len(p, lines, 2)
		assert.Equal(p, `slow {"leaf": "Walk", "after": "1s"}`, lines[0].Text("msg"))
		assert.Equal(p, "r1.espalier.goals", lines[0].Text("name"))
		assert.EqualValues(p, 30, lines[0].Uint("level"))
		assert.Contains(p, lines[0].Text("file"), "rosout_test.go")
		assert.Equal(p, "r1.espalier", lines[1].Text("name"))
		assert.Equal(p, "a\uFFFDb\uFFFD", lines[1].Text("msg"))
	})
}

func TestAFloodIsBoundedAndItsLossIsReported(t *testing.T) {
	rostest.Run(t, func(p rostest.Pair) {
		core := NewCore(zapcore.InfoLevel)
		require.NoError(p, core.Attach(p.Node))
		lines := p.Collect("/rosout", "rcl_interfaces/Log")
		var writers sync.WaitGroup
		for range 3 {
			writers.Go(func() {
				for range capacity {
					zap.New(core).Info("flood")
				}
			})
		}
		writers.Wait()
		zap.New(core).Info("last")
		p.Spin(flushPeriod + 10*time.Millisecond)
		require.Len(p, *lines, batch+1)
		assert.Contains(p, (*lines)[batch].Text("msg"), "2001 log lines")
		core.Flush()
		p.Spin(10 * time.Millisecond)
		require.Len(p, *lines, capacity+1)
		assert.Equal(p, "last", (*lines)[capacity].Text("msg"))
	})
}

// offers notes the QoS of each publisher.
type offers struct {
	transport.Transport
	qos map[string]transport.QoS
}

func (o offers) Publisher(topic string, t transport.MessageType, qos transport.QoS) (transport.Publisher, error) {
	o.qos[topic] = qos
	return o.Transport.Publisher(topic, t, qos)
}

func TestTheQoSIsThatOfROSsOwnNodes(t *testing.T) {
	made := offers{ros.NewMemoryGraph().Transport(), map[string]transport.QoS{}}
	node, err := ros.NewNode(made, ros.Config{Config: transport.Config{Name: "espalier"}})
	require.NoError(t, err)
	require.NoError(t, NewCore(zapcore.InfoLevel).Attach(node))
	want := transport.QoS{Reliable: true, TransientLocal: true, Depth: 1000, Lifespan: 10 * time.Second}
	assert.Equal(t, want, made.qos["/rosout"])
	require.NoError(t, node.Close())
}

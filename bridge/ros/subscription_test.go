package ros_test

import (
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

func stringType() *msgs.Type { return must(msgs.Builtin("").Message("std_msgs/msg/String")) }

// topic is a node that publishes, a node that subscribes, and all that has been heard.
type topic struct {
	*world
	talker, listener *ros.Node
	texts, problems  []string
	lost             int
}

func newTopic(w *world) *topic {
	return &topic{world: w, talker: w.node("talker"), listener: w.node("listener")}
}

func (p *topic) subscribe(name string, qos *ros.QoS) *ros.Subscription {
	problem := func(err error) { p.problems = append(p.problems, err.Error()) }
	return must(p.listener.Subscribe(name, stringType(), ros.SubscribeOptions{
		QoS:      qos,
		Message:  func(m *msgs.Message) { p.texts = append(p.texts, m.Text("data")) },
		Lost:     func(samples int) { p.lost += samples },
		Mismatch: problem,
		Invalid:  problem,
	}))
}

func (p *topic) advertise(name string, qos ros.QoS) *ros.Publisher {
	return must(p.talker.Publisher(name, stringType(), qos))
}

func (p *topic) say(publisher *ros.Publisher, text string) {
	require.NoError(p.t, publisher.Publish(message(stringType(), "data", text)))
}

func (p *topic) heard(text string) bool { return len(p.texts) > 0 && p.texts[len(p.texts)-1] == text }

// The defaults receive a best-effort and a latched publisher, and a forced QoS says why it cannot.
func TestQoSAdaptsOrNamesTheMismatch(t *testing.T) {
	onBothGraphs(t, func(t *testing.T, w *world) {
		p := newTopic(w)
		sensor, latched := p.advertise("door", ros.SensorQoS()), p.advertise("door", ros.LatchedQoS())
		p.say(latched, "latched")
		s := p.subscribe("door", nil)
		w.until("the latched sample", func() bool { return p.heard("latched") && s.Publishers() == 2 })
		w.until("a best-effort sample", func() bool {
			p.say(sensor, "sensor")
			return p.heard("sensor")
		})
		assert.Empty(t, p.problems)

		p.subscribe("door", new(ros.DefaultQoS()))
		w.until("the mismatch", func() bool { return len(p.problems) == 1 })
		assert.Contains(t, p.problems[0], "topic /door: a publisher's reliability is best_effort, but the subscription requires reliable")

		p.advertise("window", ros.DefaultQoS())
		forced := p.subscribe("window", new(ros.LatchedQoS()))
		w.until("the mismatch", func() bool { return len(p.problems) == 2 })
		assert.Contains(t, p.problems[1], "topic /window: a publisher's durability is volatile")
		assert.Zero(t, forced.Publishers())

		require.NoError(t, sensor.Close())
		require.NoError(t, latched.Close())
		w.until("no publisher", func() bool { return s.Publishers() == 0 })
	})
}

func TestWrongTypeAndBadSampleAreReported(t *testing.T) {
	onBothGraphs(t, func(t *testing.T, w *world) {
		p := newTopic(w)
		wrong := must(w.node("other").Publisher("door", must(msgs.Builtin("").Message("std_msgs/msg/Bool")), ros.DefaultQoS()))
		require.ErrorContains(t, wrong.Publish(stringType().Zero()), "/door takes std_msgs/msg/Bool, not std_msgs/msg/String")
		s := p.subscribe("door", nil)
		w.until("the mismatch", func() bool { return len(p.problems) > 0 })
		assert.Equal(t, []string{"topic /door: a publisher's type is std_msgs/msg/Bool, but the subscription's is std_msgs/msg/String"}, p.problems)
		assert.Zero(t, s.Publishers())

		right := p.advertise("door", ros.LatchedQoS())
		require.NoError(t, right.PublishRaw([]byte{0, 1, 0, 0, 99, 0, 0, 0}))
		w.until("the bad sample", func() bool { return len(p.problems) == 2 })
		assert.Empty(t, p.texts)
	})
}

func TestSamplesComeOnceAndInOrderWhileReadersAreAdded(t *testing.T) {
	onBothGraphs(t, func(t *testing.T, w *world) {
		p := newTopic(w)
		p.advertise("count", ros.SensorQoS())
		publisher := p.advertise("count", ros.QoS{Reliable: true, TransientLocal: true, Depth: 50})
		p.subscribe("count", nil)
		sent, afterMatch := 0, 0
		w.until("all three readers to have had samples", func() bool {
			sent++
			p.say(publisher, strconv.Itoa(sent))
			if publisher.Subscribers() == 3 {
				afterMatch++
			}
			return afterMatch == 30
		})
		w.until("the last sample", func() bool { return p.heard(strconv.Itoa(sent)) })
		var numbers []int
		for _, text := range p.texts {
			numbers = append(numbers, must(strconv.Atoi(text)))
		}
		assert.IsIncreasing(t, numbers)
	})
}

func TestOldLatchedSampleDoesNotReplaceANewerOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newTopic(inMemory(t))
		latched, live := p.advertise("door", ros.LatchedQoS()), p.advertise("door", ros.DefaultQoS())
		p.say(latched, "open an hour ago")
		p.subscribe("door", nil)
		p.say(live, "closed")
		p.until("both readers", func() bool { return latched.Subscribers() == 2 })
		p.say(latched, "open again")
		p.until("the new sample", func() bool { return p.heard("open again") })
		assert.Equal(t, []string{"closed", "open again"}, p.texts)
	})
}

func TestLossIsCountedOnce(t *testing.T) {
	p := newTopic(inMemory(t))
	publisher := p.advertise("flood", ros.LatchedQoS())
	p.subscribe("flood", nil)
	p.until("both readers", func() bool { return publisher.Subscribers() == 2 })
	for i := range 130 {
		p.say(publisher, strconv.Itoa(i))
	}
	p.until("the last sample", func() bool { return p.heard("129") })
	assert.Len(t, p.texts, 100)
	assert.Equal(t, 30, p.lost)
}

func TestServiceRepliesInALaterTurn(t *testing.T) {
	onBothGraphs(t, func(t *testing.T, w *world) {
		typ, server := must(msgs.Builtin("").Service("std_srvs/srv/SetBool")), w.node("server")
		must(server.Server("~/set", typ, func(r ros.Request) {
			require.Error(t, r.Reply(r.Message))
			server.Post(func() { require.NoError(t, r.Reply(message(typ.Response, "success", r.Message.Bool("data")))) })
		}))
		replies := map[int64]bool{}
		client := must(w.node("client").Client("server/set", typ, ros.ClientHandler{
			Reply: func(sequence int64, m *msgs.Message) { replies[sequence] = m.Bool("success") },
		}))
		w.until("the server", client.Ready)
		yes, no := must(client.Call(message(typ.Request, "data", true))), must(client.Call(typ.Request.Zero()))
		w.until("the replies", func() bool { return len(replies) == 2 })
		assert.Equal(t, map[int64]bool{yes: true, no: false}, replies)
	})
}

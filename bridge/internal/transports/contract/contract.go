// Package contract is the one test suite that every transport must pass. It
// uses only std_msgs and std_srvs types, with valid CDR.
package contract

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// patience is how long a test waits for something that must happen.
const patience = 30 * time.Second

// Open adds a node with this name to the graph under test. The suite closes it.
type Open func(t *testing.T, name string) transport.Transport

// Run checks a transport. All that open returns must be on one graph. Given a
// second Open, it checks the two against each other: the first then publishes
// and serves, and the second subscribes and calls.
func Run(t *testing.T, open ...Open) {
	for i, c := range []struct {
		name string
		run  func(*pair)
	}{
		{"SamplesComeInOrder", samplesComeInOrder},
		{"LargeSample", largeSample},
		{"QoSAndTypeMustMatch", qosAndTypeMustMatch},
		{"SubscribersOfAnotherTypeAreKnown", subscribersOfAnotherTypeAreKnown},
		{"LatchedSamples", latchedSamples},
		{"CopiesShareAnOrigin", copiesShareAnOrigin},
		{"SlowReaderKeepsTheLast", slowReaderKeepsTheLast},
		{"WatchPublishers", watchPublishers},
		{"SamplesNameAPublisherOnTheGraph", samplesNameAPublisherOnTheGraph},
		{"LastSamplesComeBeforeTheLeaving", lastSamplesComeBeforeTheLeaving},
		{"LossComesBeforeWhatSurvives", lossComesBeforeWhatSurvives},
		{"DeepHistoryKeepsABurst", deepHistoryKeepsABurst},
		{"DiscoveryFindsWhoWasThere", discoveryFindsWhoWasThere},
		{"NoHandlerAfterClose", noHandlerAfterClose},
		{"RepliesFindTheirCalls", repliesFindTheirCalls},
		{"BurstOfCalls", burstOfCalls},
		{"ReadyFollowsTheServer", readyFollowsTheServer},
		{"CloseDeliversAndLeaves", closeDeliversAndLeaves},
		{"WakeEndsSpin", wakeEndsSpin},
		{"ClosedTransport", closedTransport},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(newPair(t, fmt.Sprint("case_", i), open)) })
	}
}

// RunOwnHistory checks what only a transport can do that keeps a reader's history itself, as none under rcl does.
func RunOwnHistory(t *testing.T, open Open) {
	burstSparesAnotherPublisher(newPair(t, "own_history", []Open{open}))
}

func newPair(t *testing.T, name string, open []Open) *pair {
	p := &pair{T: t, name: fmt.Sprintf("/contract_%d/%s", os.Getpid(), name), types: msgs.Builtin("")}
	p.openB = func() { p.b = open[len(open)-1](t, "b") }
	p.a = open[0](t, "a")
	p.openB()
	t.Cleanup(func() {
		p.leave(&p.a)
		p.leave(&p.b)
	})
	return p
}

// pair is two nodes that spin on the test's goroutine, and a name for them to meet on.
type pair struct {
	*testing.T
	a, b  transport.Transport
	openB func()
	name  string
	types *msgs.Registry
}

// leave closes a node, and stops spinning it.
func (p *pair) leave(node *transport.Transport) {
	if *node != nil {
		require.NoError(p, (*node).Close())
		*node = nil
	}
}

func (p *pair) until(what string, done func() bool) {
	p.Helper()
	for deadline := time.Now().Add(patience); !done(); {
		require.True(p, time.Now().Before(deadline), "waiting for %s", what)
		for _, node := range []transport.Transport{p.a, p.b} {
			if node != nil {
				require.NoError(p, node.Spin(time.Millisecond))
			}
		}
	}
}

func (p *pair) typ(name string) *msgs.Type {
	t, err := p.types.Message(name)
	require.NoError(p, err)
	return t
}

func (p *pair) messageType(name string) transport.MessageType {
	return transport.MessageType{Name: name, Hash: p.typ(name).Hash()}
}

func (p *pair) encode(typeName, field string, value any) []byte {
	m, err := p.typ(typeName).New(map[string]any{field: value})
	require.NoError(p, err)
	return m.Encode()
}

func (p *pair) decode(typeName string, payload []byte) *msgs.Message {
	m, err := p.typ(typeName).Decode(payload)
	require.NoError(p, err)
	return m
}

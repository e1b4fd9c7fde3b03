package contract

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// shortestLease is when a node that has crashed is given up.
const shortestLease = 10 * time.Second

// closeDeliversAndLeaves is an executive's exit: a last cancel, and then Close.
func closeDeliversAndLeaves(p *pair) {
	requests := 0
	p.serve(func(transport.Request) { requests++ })
	c := p.dial()
	publisher, _ := p.connect(p.name, reliable(1), reliable(1))
	p.until("the server", func() bool { return c.ready })
	p.call(c, true)
	p.until("the first request", func() bool { return requests == 1 })

	p.call(c, true)
	p.leave(&p.b)
	left := time.Now()
	p.until("the last request", func() bool { return requests == 2 })
	p.until("the node to be gone", func() bool { return publisher.Subscribers() == 0 })
	assert.Less(p, time.Since(left), shortestLease*3/4, "it was only noticed by its lease")
}

func wakeEndsSpin(p *pair) {
	start := time.Now()
	require.NoError(p, p.a.Spin(0))
	require.NoError(p, p.a.Spin(-time.Second))
	require.NoError(p, p.a.Spin(time.Millisecond))
	for range 20 {
		p.a.Wake()
		require.NoError(p, p.a.Spin(patience))
		go p.a.Wake()
		require.NoError(p, p.a.Spin(patience))
	}
	assert.Less(p, time.Since(start), patience)
}

func closedTransport(p *pair) {
	node, publisher := p.a, p.advertise(p.name, stringType, reliable(1))
	p.leave(&p.a)
	node.Wake()
	assert.Error(p, node.Spin(0))
	assert.Error(p, publisher.Publish(p.encode(stringType, "data", "")))
	_, err := node.Publisher(p.name, p.messageType(stringType), reliable(1))
	assert.Error(p, err)
	assert.NoError(p, publisher.Close())
	assert.NoError(p, node.Close())
}

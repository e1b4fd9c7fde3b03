package contract

import (
	"slices"
	"strconv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	setBool      = "std_srvs/srv/SetBool"
	requestType  = setBool + "_Request"
	responseType = setBool + "_Response"
)

func (p *pair) serviceType() transport.ServiceType {
	return transport.ServiceType{
		Name: setBool, RequestHash: p.typ(requestType).Hash(), ResponseHash: p.typ(responseType).Hash(),
	}
}

// caller is a client on node b, and all that it has heard.
type caller struct {
	transport.Client
	replies map[int64]string
	ready   bool
}

func (p *pair) dial() *caller {
	c := &caller{replies: map[int64]string{}}
	var err error
	c.Client, err = p.b.Client(p.name, p.serviceType(), transport.ClientHandler{
		Reply: func(sequence int64, payload []byte) {
			assert.NotContains(p, c.replies, sequence)
			c.replies[sequence] = p.decode(responseType, payload).Text("message")
		},
		Ready: func(ready bool) {
			assert.NotEqual(p, c.ready, ready, "Ready is for changes")
			c.ready = ready
		},
	})
	require.NoError(p, err)
	return c
}

func (p *pair) call(c *caller, value bool) int64 {
	sequence, err := c.Call(p.encode(requestType, "data", value))
	require.NoError(p, err)
	return sequence
}

func (p *pair) serve(handle func(transport.Request)) transport.Endpoint {
	server, err := p.a.Server(p.name, p.serviceType(), handle)
	require.NoError(p, err)
	return server
}

// echo answers with the request's value as text.
func (p *pair) echo(r transport.Request) {
	text := strconv.FormatBool(p.decode(requestType, r.Payload).Bool("data"))
	require.NoError(p, r.Reply(p.encode(responseType, "message", text)))
}

func repliesFindTheirCalls(p *pair) {
	var requests []transport.Request
	p.serve(func(r transport.Request) { requests = append(requests, r) })
	one, other := p.dial(), p.dial()
	p.until("the server", func() bool { return one.ready && other.ready })
	first, second, others := p.call(one, true), p.call(one, false), p.call(other, false)
	p.until("the requests", func() bool { return len(requests) == 3 })

	for _, r := range slices.Backward(requests) {
		p.echo(r)
	}
	p.until("the replies", func() bool { return len(one.replies) >= 2 && len(other.replies) >= 1 })
	assert.Equal(p, map[int64]string{first: "true", second: "false"}, one.replies)
	assert.Equal(p, map[int64]string{others: "false"}, other.replies)
}

// burstOfCalls calls as soon as the client is ready, when the server may not know it yet.
func burstOfCalls(p *pair) {
	p.serve(p.echo)
	c := p.dial()
	p.until("the server", func() bool { return c.ready })
	want := map[int64]string{}
	for i := range 500 {
		want[p.call(c, i%3 == 0)] = strconv.FormatBool(i%3 == 0)
	}
	p.until("every reply", func() bool { return len(c.replies) == 500 })
	assert.Equal(p, want, c.replies)
}

func readyFollowsTheServer(p *pair) {
	c := p.dial()
	p.call(c, true) // to nobody
	for range 2 {
		server := p.serve(p.echo)
		p.until("the server", func() bool { return c.ready })
		sequence := p.call(c, true)
		p.until("the reply", func() bool { return c.replies[sequence] == "true" })
		require.NoError(p, server.Close())
		p.until("no server", func() bool { return !c.ready })
	}
}

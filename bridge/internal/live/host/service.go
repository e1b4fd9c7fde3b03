package host

import (
	"io"
	"maps"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

// service is what answers calls: a server on the graph, or a task.
type service interface {
	io.Closer
	call(core.Effect, core.View) error
}

// client matches a server's replies to the core's calls.
type client struct {
	*ros.Client
	calls map[int64]uint64
}

func (h *Host) openService(index int, endpoint core.Endpoint[msgs.Service]) (_ service, err error) {
	if endpoint.IsTask {
		h.receive(core.ServiceReady{Service: index, Ready: true})
		return &h.tasks, nil
	}
	c := &client{calls: map[int64]uint64{}}
	c.Client, err = h.node.Client(endpoint.Name, endpoint.Type, ros.ClientHandler{
		Ready: func(ready bool) { h.receive(core.ServiceReady{Service: index, Ready: ready}) },
		Reply: func(sequence int64, response *msgs.Message) {
			if call, ok := c.calls[sequence]; ok {
				delete(c.calls, sequence)
				h.receive(core.ServiceReply{Service: index, Call: call, Response: response})
			}
		},
	})
	return c, err
}

func (c *client) call(effect core.Effect, view core.View) error {
	// Calls that were halted or timed out may never be answered.
	maps.DeleteFunc(c.calls, func(_ int64, call uint64) bool { return !view.Awaits(call) })
	sequence, err := c.Call(effect.Message)
	if err == nil {
		c.calls[sequence] = effect.Call
	}
	return err
}

package host

import (
	"maps"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

// service matches a client's replies to the core's calls.
type service struct {
	core   *core.Core
	client *ros.Client
	calls  map[int64]uint64
}

func (h *Host) connectService(index int) (err error) {
	endpoint := h.Core.Plan.Services[index]
	s := &service{core: h.Core, calls: map[int64]uint64{}}
	s.client, err = h.node.Client(endpoint.Name, endpoint.Type, ros.ClientHandler{
		Ready: func(ready bool) { h.receive(core.Event{Kind: core.ServiceReady, Endpoint: index, Flag: ready}) },
		Reply: func(sequence int64, response *msgs.Message) {
			if call, ok := s.calls[sequence]; ok {
				delete(s.calls, sequence)
				h.receive(core.Event{Kind: core.ServiceReply, Endpoint: index, Call: call, Message: response})
			}
		},
	})
	if err != nil {
		return err
	}
	h.services, h.closers = append(h.services, s), append(h.closers, s.client)
	h.expect("service", endpoint.Resolved, s.client.Ready)
	return nil
}

func (s *service) call(effect core.Effect) error {
	// Calls that were halted or timed out may never be answered.
	maps.DeleteFunc(s.calls, func(_ int64, id uint64) bool {
		return !slices.ContainsFunc(s.core.Calls, func(call core.Call) bool { return call.ID == id })
	})
	sequence, err := s.client.Call(effect.Message)
	if err == nil {
		s.calls[sequence] = effect.Call
	}
	return err
}

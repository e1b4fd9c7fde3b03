package replay

import (
	"cmp"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// SetServiceServer starts a service's server, or ends it with the calls that it has.
func (m *Mocks) SetServiceServer(service int, up bool) {
	m.servicesDown[service] = !up
	if !up {
		m.calls = slices.DeleteFunc(m.calls, func(c *call) bool { return c.Endpoint == service })
	}
	m.driver.Apply(core.ServiceReady{Service: service, Ready: up})
}

func (m *Mocks) receiveCall(effect core.Effect) {
	d := m.driver
	name := d.Endpoints().Services[effect.Endpoint].Resolved
	c := &call{effect, pick(m.Calls, m.callsSeen, &d.Tree().Nodes[effect.Node], name, CallMock{ReplyAfter: DefaultDelay})}
	// A leaf has one call at a time, and no reply to an earlier one can reach it.
	m.calls = append(slices.DeleteFunc(m.calls, func(old *call) bool { return old.Node == c.Node }), c)
	d.After(c.mock.ReplyAfter, func() {
		if c.mock.Die {
			m.SetServiceServer(c.Endpoint, false)
		}
		m.reply(c, nil)
	})
}

// Reply answers the newest open call of some leaves now. It reports whether there was one.
func (m *Mocks) Reply(leaves []executive.NodeID, response *msgs.Message) bool {
	for _, c := range slices.Backward(m.calls) {
		if slices.Contains(leaves, c.Node) {
			m.reply(c, response)
			return true
		}
	}
	return false
}

func (m *Mocks) reply(c *call, response *msgs.Message) {
	i := slices.Index(m.calls, c)
	if i < 0 {
		return
	}
	m.calls = slices.Delete(m.calls, i, i+1)
	if response == nil && c.mock.Problem != "" {
		m.driver.Apply(core.ServiceReply{Service: c.Endpoint, Call: c.Call, Problem: c.mock.Problem})
		return
	}
	response = cmp.Or(response, c.mock.Response, DefaultAnswer(m.driver.Endpoints().Services[c.Endpoint].Type.Response, true))
	m.driver.Apply(core.ServiceReply{Service: c.Endpoint, Call: c.Call, Response: response})
}

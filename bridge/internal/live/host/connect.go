package host

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/transports/discovery"
	"github.com/espalier-bt/espalier/bridge/ros"
)

// discoveryTime is how long something may be missing from the graph before that is reported.
const discoveryTime = 3 * time.Second

// connections are the open endpoints, numbered as in core.Endpoints. A copy marks how many there were.
type connections struct {
	topics     []io.Closer
	actions    []*ros.ActionClient
	services   []service
	publishers []*publisher
	driven     []*ros.CancelClient
}

// open opens the endpoints that the host lacks: all of them, or none.
func (h *Host) open(all core.Endpoints) error {
	open := &h.connections
	before, early := *open, len(h.early)
	h.opening = true
	defer func() { h.opening = false }()
	err := openRest(&open.topics, all.Topics, onGraph(h.openTopic))
	if err == nil {
		err = openRest(&open.actions, all.Actions, onGraph(h.openAction))
	}
	if err == nil {
		err = openRest(&open.services, all.Services, onGraph(h.openService))
	}
	if err == nil {
		err = openRest(&open.publishers, all.Publishers, onGraph(h.openPublisher))
	}
	if err == nil {
		err = openRest(&open.driven, all.Driven, h.openDriven)
	}
	if err != nil {
		h.early = h.early[:early]
		return errors.Join(err, open.closeSince(before))
	}
	return nil
}

func openRest[C, E any](list *[]C, endpoints []E, open func(int, E) (C, error)) error {
	for index := len(*list); index < len(endpoints); index++ {
		connection, err := open(index, endpoints[index])
		if err != nil {
			return err
		}
		*list = append(*list, connection)
	}
	return nil
}

// onGraph leaves nil in the place of an endpoint that is not to be opened.
func onGraph[C, T any](open func(int, core.Endpoint[T]) (C, error)) func(int, core.Endpoint[T]) (C, error) {
	return func(index int, endpoint core.Endpoint[T]) (none C, _ error) {
		if !endpoint.IsOnGraph() {
			return none, nil
		}
		return open(index, endpoint)
	}
}

// closeSince closes what was opened after a copy was taken.
func (c *connections) closeSince(before connections) error {
	return errors.Join(closeRest(&c.topics, len(before.topics)), closeRest(&c.actions, len(before.actions)),
		closeRest(&c.services, len(before.services)), closeRest(&c.publishers, len(before.publishers)),
		closeRest(&c.driven, len(before.driven)))
}

func closeRest[C interface {
	comparable
	io.Closer
}](list *[]C, kept int) (err error) {
	var none C
	for _, connection := range (*list)[kept:] {
		if connection != none {
			err = errors.Join(err, connection.Close())
		}
	}
	*list = (*list)[:kept]
	return err
}

// announce follows the core's taking of the endpoints opened since before. It does what could not have been undone.
func (h *Host) announce(before connections) {
	h.receiveEarly()
	h.introduce(before)
}

func (h *Host) receiveEarly() {
	for _, event := range h.early {
		h.receive(event)
	}
	if len(h.early) > 0 {
		h.node.Wake()
	}
	h.early = nil
}

// introduce tells the guardian of the endpoints opened since before, and starts the waits for their peers.
func (h *Host) introduce(before connections) {
	view, open := h.View(), h.connections
	for i := len(before.actions); i < len(open.actions); i++ {
		if open.actions[i] == nil {
			continue
		}
		if h.guardian != nil {
			h.guardian.Match(open.actions[i].CancelName())
		}
		h.expect("action", view.Endpoints().Actions[i].Resolved, open.actions[i].Ready)
	}
	for i := len(before.driven); i < len(open.driven); i++ {
		if h.guardian != nil {
			h.guardian.MatchDriven(open.driven[i].CancelName())
		}
		h.expectDriven(view.Endpoints().Driven[i].Resolved, open.driven[i])
	}
	for i := len(before.services); i < len(open.services); i++ {
		if open.services[i] == nil {
			continue
		}
		h.expect("service", view.Endpoints().Services[i].Resolved, func() bool { return view.ServiceReady(i) })
	}
	for i := len(before.publishers); i < len(open.publishers); i++ {
		if open.publishers[i] == nil {
			continue
		}
		h.shareWithGuardian(view.Endpoints().Publishers[i])
		p := open.publishers[i]
		h.afterDiscovery(func() { h.checkSubscribers(p) })
		if p.holding {
			h.awaitSubscriber(p, time.Now().Add(holdTime+h.lag()), false)
		}
	}
}

// lag is how much longer than usual it may still take to find a node that is there.
func (h *Host) lag() time.Duration { return discovery.Lag(h.node.Transport()) }

// afterDiscovery runs f once every node that is there should have been found.
func (h *Host) afterDiscovery(f func()) { h.after(discoveryTime+h.lag(), f) }

// expect reports a server that discovery does not find. Only a leaf that needs it fails.
func (h *Host) expect(kind, name string, ready func() bool) {
	h.afterDiscovery(func() {
		if !ready() && !h.finishing {
			h.log.Warn(fmt.Sprintf("no %s server for %s yet: a leaf that needs it waits up to its server_timeout", kind, name))
		}
	})
}

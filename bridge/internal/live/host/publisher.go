package host

import (
	"errors"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	// A new publisher has met no subscriber yet, and what it sent would be lost.
	// So for its first holdTime it holds messages until it has one.
	holdTime  = 1500 * time.Millisecond
	holdCheck = 100 * time.Millisecond
)

type publisher struct {
	*ros.Publisher
	depth   int
	holding bool
	held    []*msgs.Message
}

func (h *Host) connectPublisher(index int) (err error) {
	endpoint := h.Core.Plan.Publishers[index]
	p := &publisher{depth: endpoint.QoS.Depth, holding: !endpoint.QoS.TransientLocal}
	if p.Publisher, err = h.node.Publisher(endpoint.Name, endpoint.Type, endpoint.QoS); err != nil {
		return err
	}
	h.publishers, h.closers = append(h.publishers, p), append(h.closers, p)
	if p.holding {
		h.awaitSubscriber(p, time.Now().Add(holdTime), false)
	}
	return nil
}

// awaitSubscriber releases one check after the match, which gives the subscriber time to match us too.
func (h *Host) awaitSubscriber(p *publisher, deadline time.Time, matched bool) {
	h.after(holdCheck, func() {
		if !matched && time.Now().Before(deadline) {
			h.awaitSubscriber(p, deadline, p.Subscribers() > 0)
			return
		}
		var err error
		for _, message := range p.held {
			err = errors.Join(err, p.Publish(message))
		}
		if p.holding, p.held = false, nil; err != nil {
			h.report.warn("write", "a write to the graph failed: "+err.Error())
		}
	})
}

func (p *publisher) publish(message *msgs.Message) error {
	if !p.holding {
		return p.Publish(message)
	}
	p.held = append(p.held[max(0, len(p.held)+1-p.depth):], message)
	return nil
}

func (h *Host) holdsMessages() bool {
	return slices.ContainsFunc(h.publishers, func(p *publisher) bool { return len(p.held) > 0 })
}

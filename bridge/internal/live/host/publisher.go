package host

import (
	"errors"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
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

	typeName   string
	checked    time.Time
	checkAfter time.Duration
	mismatched bool
	// watch is nil except on a lock.
	watch transport.Endpoint
}

func (h *Host) openPublisher(_ int, endpoint core.Endpoint[msgs.Type]) (*publisher, error) {
	opened, err := h.node.Publisher(endpoint.Name, endpoint.Type, endpoint.QoS)
	// A stream and a lock repeat themselves, and a message of theirs that came late would be a wrong one.
	holding := !endpoint.QoS.TransientLocal && !endpoint.IsStream && !endpoint.IsLock()
	p := &publisher{Publisher: opened, depth: endpoint.QoS.Depth, holding: holding, typeName: endpoint.TypeName}
	if err == nil && endpoint.IsLock() {
		if err = h.watchLock(p); err != nil {
			return nil, errors.Join(err, opened.Close())
		}
	}
	return p, err
}

func (p *publisher) Close() (err error) {
	if p.watch != nil {
		err = p.watch.Close()
	}
	return errors.Join(err, p.Publisher.Close())
}

// awaitSubscriber releases one check after the match, which gives the subscriber time to match us too.
func (h *Host) awaitSubscriber(p *publisher, deadline time.Time, matched bool) {
	h.after(holdCheck, func() {
		if !matched && time.Now().Before(deadline) {
			h.awaitSubscriber(p, deadline, p.Subscribers() > 0)
			return
		}
		for _, message := range p.held {
			h.report.failedWrite(p.Publish(message))
		}
		if len(p.held) > 0 {
			h.checkSubscribers(p)
		}
		p.holding, p.held = false, nil
	})
}

func (p *publisher) publish(message *msgs.Message) error {
	if !p.holding {
		return p.Publish(message)
	}
	p.held = append(p.held[max(0, len(p.held)+1-p.depth):], message)
	return nil
}

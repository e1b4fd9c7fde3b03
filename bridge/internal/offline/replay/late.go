package replay

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
)

// connect does what a live node does for the endpoints that a step has added.
func (d *Driver) connect() {
	before, now := d.connected, d.Endpoints()
	if now.Len() == before.Len() {
		return
	}
	d.connected = now
	for topic := len(before.Topics); topic < len(now.Topics); topic++ {
		d.Apply(core.Discovery{Topic: topic, Over: true})
	}
	if d.opened != nil {
		d.opened(before)
	}
}

// outage says that the servers which a pattern could stand for are down, or up again. A name narrows them to one.
type outage struct {
	kind    core.LeafKind
	pattern int
	name    string
	up      bool
}

func covers[T any](o outage, kind core.LeafKind, list []core.Endpoint[T], i int) bool {
	return o.kind == kind && list[o.pattern].TypeName == list[i].TypeName && !list[i].IsPattern &&
		list[o.pattern].Fits(list[i].Resolved) && (o.name == "" || o.name == list[i].Resolved)
}

// SetNamedServers starts or ends the servers of a leaf whose name comes from entries, even those that it has
// yet to name. With a full name, it does so for that one alone.
func (m *Mocks) SetNamedServers(leaf core.Leaf, name string, up bool) {
	o, all := outage{leaf.Kind, leaf.Endpoint, name, up}, m.driver.Endpoints()
	m.outages = append(m.outages, o)
	for i := range all.Actions {
		if covers(o, core.ActionLeaf, all.Actions, i) {
			m.SetActionServer(i, up)
		}
	}
	for i := range all.Services {
		if covers(o, core.ServiceLeaf, all.Services, i) {
			m.SetServiceServer(i, up)
		}
	}
}

// startServers gives each endpoint that is new since before its server.
func (m *Mocks) startServers(before core.Endpoints) {
	all := m.driver.Endpoints()
	for i := len(before.Actions); i < len(all.Actions); i++ {
		m.SetActionServer(i, isUp(m.outages, core.ActionLeaf, all.Actions, i))
	}
	for i := len(before.Services); i < len(all.Services); i++ {
		m.SetServiceServer(i, isUp(m.outages, core.ServiceLeaf, all.Services, i))
	}
}

func isUp[T any](outages []outage, kind core.LeafKind, list []core.Endpoint[T], i int) bool {
	up := true
	for _, o := range outages {
		if covers(o, kind, list, i) {
			up = o.up
		}
	}
	return up
}

// WithBagTopics gives a plan that also reads each topic of a bag that an entry could name.
func WithBagTopics(loaded *plan.Plan, reader *bag.Reader, selection Selection) *plan.Plan {
	// NewFeed reports a wrong remap.
	names, _ := selection.names(reader)
	endpoints := loaded.Endpoints
	for _, t := range reader.Topics {
		if name, ok := names[t]; ok {
			endpoints = endpoints.WithTopic(name, fullType(t.Type))
		}
	}
	return loaded.With(endpoints)
}

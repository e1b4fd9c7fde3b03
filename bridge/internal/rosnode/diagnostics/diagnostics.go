// Package diagnostics publishes a node's health on /diagnostics. Use it only on the node's spin goroutine.
package diagnostics

import (
	"cmp"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/byname"
	"github.com/espalier-bt/espalier/bridge/ros"
)

// Level is a level of diagnostic_msgs/msg/DiagnosticStatus.
type Level uint8

// The levels.
const (
	OK Level = iota
	Warn
	Error
	Stale
)

// Status is the health of one part of the node.
type Status struct {
	Level Level
	// Name is published after the node's, as in "espalier: mission", which is what aggregators match on.
	Name    string
	Message string
	Values  []Value
}

// Value is one detail of a Status.
type Value struct{ Key, Value string }

// Options say what to publish, and when. Only Collect is required.
type Options struct {
	// Collect gives the present statuses. It must not block.
	Collect func() []Status
	// Period is on the steady clock. The default is one second.
	Period time.Duration
	// Now gives the stamp. The default is the wall clock.
	Now func() time.Time
}

// Updater publishes until Stop, or until the node closes.
type Updater struct {
	node      *ros.Node
	options   Options
	publisher *byname.Publisher
	timer     *ros.Timer
}

// Start advertises /diagnostics, and publishes once in each period.
func Start(node *ros.Node, options Options) (*Updater, error) {
	publisher, err := byname.Advertise(node, "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", ros.DefaultQoS())
	if err != nil {
		return nil, err
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	u := &Updater{node: node, options: options, publisher: publisher}
	u.timer = node.Every(cmp.Or(options.Period, time.Second), u.Publish)
	return u, nil
}

// Publish publishes now, for a change that should not wait for the period.
func (u *Updater) Publish() {
	var statuses []byname.Fields
	for _, status := range u.options.Collect() {
		var values []byname.Fields
		for _, v := range status.Values {
			values = append(values, byname.Fields{"key": v.Key, "value": v.Value})
		}
		// The topic is shared by every namespace, so the hardware ID tells two robots' nodes apart.
		statuses = append(statuses, byname.Fields{
			"level": uint8(status.Level), "name": u.node.Config().Name + ": " + status.Name,
			"message": status.Message, "hardware_id": u.node.FullName(), "values": values,
		})
	}
	u.publisher.Publish(byname.Fields{"header": byname.Fields{"stamp": u.options.Now()}, "status": statuses})
}

// Stop ends the periodic publishing.
func (u *Updater) Stop() { u.timer.Stop() }

// Package bond keeps the heartbeat by which Nav2's lifecycle manager knows that an active node
// is alive. Use it only on the node's spin goroutine.
//
// The node does not watch the manager. It goes on beating when the manager goes away, so one
// that starts late or restarts can still bond.
package bond

import (
	"time"

	"github.com/google/uuid"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/byname"
	"github.com/espalier-bt/espalier/bridge/ros"
)

const (
	period  = 100 * time.Millisecond
	timeout = 4 * time.Second
)

// Bond is our end of the bond.
type Bond struct {
	node      *ros.Node
	publisher *byname.Publisher
	timer     *ros.Timer
	instance  string // empty while stopped
}

// New advertises the bond topic. Doing so before activation gives the manager time to discover it.
func New(node *ros.Node) (*Bond, error) {
	publisher, err := byname.Advertise(node, "bond", "bond/msg/Status", ros.DefaultQoS())
	if err != nil {
		return nil, err
	}
	return &Bond{node: node, publisher: publisher}, nil
}

// Start begins a new bond, on activation. It does nothing while one is alive.
func (b *Bond) Start() {
	if b.instance == "" {
		b.instance = uuid.NewString()
		b.publish(true)
		b.timer = b.node.Every(period, func() { b.publish(true) })
	}
}

// Stop ends the bond and says so, on deactivation or shutdown. It does nothing if none is alive.
func (b *Bond) Stop() {
	if b.instance != "" {
		b.timer.Stop()
		b.publish(false)
		b.instance = ""
	}
}

func (b *Bond) publish(active bool) {
	b.publisher.Publish(byname.Fields{
		"header": byname.Fields{"stamp": time.Now()}, "id": b.node.Config().Name, "instance_id": b.instance,
		"active": active, "heartbeat_timeout": timeout.Seconds(), "heartbeat_period": period.Seconds(),
	})
}

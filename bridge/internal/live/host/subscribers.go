package host

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/transports/discovery"
)

const (
	// subscriberCheck is how soon a publisher that sends to nobody looks for the reason again.
	// The wait doubles each time, since a look at a large graph holds up the tick for milliseconds.
	subscriberCheck     = 5 * time.Second
	twist, twistStamped = "geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"
)

// afterSending catches a subscriber that came after discovery, and a mission that ends before it is over.
func (h *Host) afterSending(p *publisher) {
	if !p.holding && time.Since(p.checked) >= p.checkAfter && p.Subscribers() == 0 {
		p.checked, p.checkAfter = time.Now(), max(2*p.checkAfter, subscriberCheck)
		h.checkSubscribers(p)
	}
}

// checkSubscribers reports, once, a publisher whose topic is read only in other types.
func (h *Host) checkSubscribers(p *publisher) {
	if p.mismatched || p.Subscribers() > 0 {
		return
	}
	types := discovery.SubscriberTypes(h.node.Transport(), p.Topic())
	if len(types) == 0 || slices.Contains(types, p.typeName) {
		return
	}
	hint := "change the type in the mission, or the topic"
	switch {
	case p.typeName == twist && slices.Contains(types, twistStamped):
		hint = "from Kilted on, Nav2's bases take TwistStamped: give the mission that type, with a message such as " +
			"{header: {stamp: now}, twist: {...}}"
	case p.typeName == twistStamped && slices.Contains(types, twist):
		hint = "before Kilted, Nav2's bases take Twist: give the mission that type"
	}
	p.mismatched = true
	h.log.Error(fmt.Sprintf("nothing sent on %s arrives: the mission publishes %s, but its subscribers take %.200q (%s)",
		p.Topic(), p.typeName, strings.Join(types, ", "), hint))
}

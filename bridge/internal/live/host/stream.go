package host

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/guardian"
	"github.com/espalier-bt/espalier/msgs"
)

// This does not compile if a mission may have a longer stop than the guardian keeps.
const _ = uint(guardian.MaxStopSize - core.MaxStopSize)

// shareWithGuardian has the guardian make its own publisher for a stream or a lock.
func (h *Host) shareWithGuardian(endpoint core.Endpoint[msgs.Type]) {
	switch {
	case h.guardian == nil:
	case endpoint.IsStream:
		h.guardian.MatchStream(topicOf(endpoint))
	case endpoint.IsLock():
		h.guardian.AddLock(topicOf(endpoint), endpoint.Lock.Period)
	}
}

func topicOf(endpoint core.Endpoint[msgs.Type]) guardian.Topic {
	return guardian.NewTopic(endpoint.Resolved, endpoint.Type, endpoint.QoS)
}

func (h *Host) registerStream(effect core.Effect) {
	topic := topicOf(h.View().Endpoints().Publishers[effect.Endpoint])
	h.guardian.RegisterStream(h.ids.of(effect.Goal), topic, effect.Message.Encode(), effect.Exclusive)
}

// publishMotion sends what lets the robot move, unless the guardian has taken over since the step began.
func (h *Host) publishMotion(effect core.Effect) error {
	publisher := h.connections.publishers[effect.Endpoint]
	if h.guardian == nil {
		return publisher.Publish(effect.Message)
	}
	return h.guardian.PublishMotion(func() error { return publisher.Publish(effect.Message) })
}

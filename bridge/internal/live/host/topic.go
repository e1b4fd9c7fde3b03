package host

import (
	"io"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

func (h *Host) openTopic(index int, topic core.Endpoint[msgs.Type]) (io.Closer, error) {
	if topic.Feed.Kind == core.RequestFeed {
		return h.openRequests(index, topic)
	}
	publishers := 0
	options := ros.SubscribeOptions{
		Sources: h.sourceHandler(index),
		Publishers: func(count int) {
			publishers = count
			h.receive(core.Publishers{Topic: index, Count: count})
		},
		Mismatch: func(err error) {
			h.log.Error(err.Error())
			if publishers == 0 {
				h.receive(core.Publishers{Topic: index, Problem: "no publisher fits in type and QoS"})
			}
		},
		Lost: func(samples int) { h.report.lost(topic.Resolved, samples) },
	}
	switch {
	case topic.Feed.Kind == core.ConditionFeed && topic.QoS.TransientLocal:
		// To adapt is to get all that is latched, and also the stop of a publisher that does not latch.
		options.Depth = topic.QoS.Depth
	case topic.QoS != (ros.QoS{}):
		options.QoS = &topic.QoS
	}
	return h.node.Subscribe(topic.Name, topic.Type, options)
}

// openRequests offers a service whose requests are samples, and whose response is a success.
func (h *Host) openRequests(index int, topic core.Endpoint[msgs.Type]) (io.Closer, error) {
	service, err := h.node.Config().Types.Service(strings.TrimSuffix(topic.TypeName, "_Request"))
	if err != nil {
		return nil, err
	}
	response, err := service.Response.New(map[string]any{"success": true})
	if err != nil {
		return nil, err
	}
	return h.node.Server(topic.Name, service, func(request ros.Request) {
		h.receive(core.Sample{Topic: index, Message: request.Message})
		if err := request.Reply(response); err != nil {
			h.log.Warn("a reply to " + topic.Resolved + " was not sent: " + err.Error())
		}
	})
}

func (h *Host) sourceHandler(topic int) *ros.SourceHandler {
	return &ros.SourceHandler{
		Sample: func(s ros.Sample) {
			sample := core.Sample{
				Topic: topic, Message: s.Message, Publisher: s.Publisher, Age: h.clock.age(s.Arrived),
				Sent: time.Duration(s.Sent.UnixNano()), Arrived: time.Duration(s.Arrived.UnixNano()),
			}
			if s.Err != nil {
				sample.Message, sample.Problem = nil, "a sample cannot be read: "+s.Err.Error()
			}
			h.receive(sample)
		},
		Joined: func(publisher uint64, node string, latched bool) {
			h.receive(core.PublisherJoined{Topic: topic, Publisher: publisher, Node: node, Latched: latched})
		},
		Left:      func(publisher uint64) { h.receive(core.PublisherLeft{Topic: topic, Publisher: publisher}) },
		Lost:      func() { h.receive(core.SamplesLost{Topic: topic}) },
		Discovery: func(over bool) { h.receive(core.Discovery{Topic: topic, Over: over}) },
	}
}

package host

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

func (h *Host) openTopic(index int, topic core.Endpoint[msgs.Type]) (*ros.Subscription, error) {
	publishers := 0
	options := ros.SubscribeOptions{
		Message: func(m *msgs.Message) { h.receive(core.Sample{Topic: index, Message: m}) },
		Invalid: func(err error) {
			h.receive(core.Sample{Topic: index, Problem: "a sample cannot be read: " + err.Error()})
		},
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
	if topic.QoS != (ros.QoS{}) {
		options.QoS = &topic.QoS
	}
	return h.node.Subscribe(topic.Name, topic.Type, options)
}

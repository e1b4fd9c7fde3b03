package mission

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// Publisher binds a leaf to a publisher.
type Publisher struct {
	Binding
	Type    *msgs.Type
	QoS     transport.QoS
	Message Template
}

func (m *Mission) readPublisher(entry yamlfile.Entry) Leaf {
	keys := entry.Value.Mapping("topic", "type", "message", "qos", "on_restart", "ports")
	p := &Publisher{
		Binding: readBinding(entry, keys, keys.Require("topic", "notify")),
		Type:    lookUp(keys.Require("type", "std_msgs/msg/String"), m.Types.Message, &m.Named.Messages),
		QoS:     core.DefaultQoS,
	}
	if qos := readQoS(keys.Get("qos")); qos != nil {
		p.QoS = *qos
	}
	if p.Type != nil {
		p.Message = ReadTemplate(keys.Get("message"), p.Type)
	}
	m.readOnRestart(entry.Name, keys)
	m.Publishers = append(m.Publishers, p)
	return Leaf{Binding: p.Binding, Sends: &p.Message}
}

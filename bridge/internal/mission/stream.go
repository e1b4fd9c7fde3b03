package mission

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Stream binds a leaf that publishes while it runs.
type Stream struct {
	Binding
	Type    *msgs.Type
	Rate    float64
	Message Template
	// Stop is nil if it has a problem.
	Stop *msgs.Message
	// WrittenStop is nil if the stop was left to its default.
	WrittenStop *Template
	// Duration is zero where it is not set, and Resource empty.
	Duration time.Duration
	Resource string
}

func (m *Mission) readStream(entry yamlfile.Entry) Leaf {
	keys := entry.Value.Mapping("topic", "type", "rate", "message", "stop", "duration", "resource", "on_restart", "ports")
	s := &Stream{
		Binding:  readBinding(entry, keys, keys.Require("topic", "cmd_vel")),
		Type:     lookUp(keys.Require("type", "geometry_msgs/msg/Twist"), m.Types.Message, &m.Named.Messages),
		Rate:     readRate(keys),
		Duration: keys.Get("duration").Duration(0),
		Resource: readName(keys.Get("resource")).Value,
	}
	if s.Type != nil {
		s.Message = ReadTemplate(keys.Get("message"), s.Type)
		s.readStop(keys.Get("stop"))
	}
	m.readOnRestart(entry.Name, keys)
	m.Streams = append(m.Streams, s)
	return Leaf{Binding: s.Binding, Sends: &s.Message}
}

func (s *Stream) readStop(n yamlfile.Node) {
	template := ReadTemplate(n, s.Type)
	if !n.IsNull() {
		s.WrittenStop = &template
	}
	value := template.Fill(func(part *Template) executive.Value {
		n.Errorf("write the value itself: the guardian sends the stop when the blackboard is gone",
			"a stop cannot read {%s}", part.Key.Value)
		return executive.Value{}
	})
	// A stamp of "now" becomes zero, which drivers read as now. What does not build has been reported.
	s.Stop, _ = values.Build(s.Type, value, 0)
}

func readRate(keys yamlfile.Mapping) float64 {
	return keys.Get("rate").Number(core.DefaultRate, core.LeastRate, core.MostRate)
}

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
	// Duration is zero where it is not set, and Resource empty.
	Duration time.Duration
	Resource string
}

// Lock tells a base whether a resource may move.
type Lock struct {
	core.Lock
	At    executive.Position
	Topic Text
}

func (m *Mission) readStream(entry yamlfile.Entry) *Stream {
	keys := entry.Value.Mapping("topic", "type", "rate", "message", "stop", "duration", "resource")
	s := &Stream{
		Binding:  Binding{text(entry.Key), text(keys.Require("topic", "cmd_vel"))},
		Type:     lookUp(keys.Require("type", "geometry_msgs/msg/Twist"), m.Types.Message),
		Rate:     readRate(keys),
		Duration: keys.Get("duration").Duration(0),
		Resource: keys.Get("resource").Text(),
	}
	if s.Type == nil {
		return s
	}
	s.Message = ReadTemplate(keys.Get("message"), s.Type)
	stop := ReadTemplate(keys.Get("stop"), s.Type)
	value := stop.Fill(func(part *Template) executive.Value {
		keys.Get("stop").Errorf("write the value itself: the guardian sends the stop when the blackboard is gone",
			"a stop cannot read {%s}", part.Key.Value)
		return executive.Value{}
	})
	// A stamp of "now" becomes zero, which drivers read as now. What does not build has been reported.
	s.Stop, _ = values.Build(s.Type, value, 0)
	return s
}

func readLock(entry yamlfile.Entry) Lock {
	keys := entry.Value.Mapping("topic", "rate", "grace")
	return Lock{At: entry.Key.Position(), Topic: text(keys.Require("topic", "base/lock")), Lock: core.Lock{
		Resource: entry.Name, Grace: keys.Get("grace").Offset(core.DefaultGrace),
		Period: time.Duration(float64(time.Second) / readRate(keys)),
	}}
}

func readRate(keys yamlfile.Mapping) float64 {
	return keys.Get("rate").Number(core.DefaultRate, core.LeastRate, core.MostRate)
}

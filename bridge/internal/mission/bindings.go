package mission

import (
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
)

const (
	defaultDepth = 10
	maxDepth     = 10_000
)

func (m *Mission) readCondition(entry yamlfile.Entry) *Condition {
	keys := entry.Value.Mapping("topic", "type", "when", "max_age", "give_up_after", "hold_for", "on_unknown", "qos", "store", "fresh", "pose",
		"sources", "select", "max_stamp_age")
	c := &Condition{
		Binding:     Binding{ID: text(entry.Key)},
		When:        text(keys.Require("when", "data")),
		MaxAge:      keys.Get("max_age").Duration(0),
		GiveUpAfter: keys.Get("give_up_after").Duration(0),
		HoldFor:     keys.Get("hold_for").Duration(0),
		Select:      text(keys.Get("select")),
		Sources:     Sources(keys.Get("sources").Choice("", string(NewestSource), string(AllSources))),
		MaxStampAge: keys.Get("max_stamp_age").Duration(0),
		Fresh:       keys.Get("fresh").Bool(false),
	}
	if keys.Get("pose").Present() {
		m.readPoseSource(c, keys)
	} else {
		c.Name, c.QoS = text(keys.Require("topic", "door/open")), readQoS(keys.Get("qos"))
		c.Type = lookUp(keys.Require("type", "std_msgs/msg/Bool"), m.Types.Message)
	}
	c.OnUnknown, _ = executive.ParseStatus(strings.ToUpper(keys.Get("on_unknown").Choice("idle", "running", "failure", "success")))
	if c.Type != nil {
		c.Store = readOutputs(keys.Get("store"), c.Type, "")
		c.checkStamp(keys.Get("max_stamp_age"))
	}
	return c
}

// checkStamp looks for the field that max_stamp_age reads.
func (c *Condition) checkStamp(key yamlfile.Node) {
	if _, found := core.StampField(c.Type); !found && c.MaxStampAge > 0 && c.Pose == (tf.Pair{}) {
		key.Errorf("use max_age, which counts from a sample's arrival",
			"%s has no header.stamp for max_stamp_age to read", c.Type)
	}
}

func (m *Mission) readAction(entry yamlfile.Entry) *Action {
	keys := entry.Value.Mapping("action", "type", "resource", "goal", "feedback", "result", "success_when", "replace",
		"also_cancel", "server_timeout", "accept_timeout", "cancel_timeout")
	a := &Action{
		Binding:     Binding{text(entry.Key), text(keys.Require("action", "navigate_to_pose"))},
		Type:        lookUp(keys.Require("type", "nav2_msgs/action/NavigateToPose"), m.Types.Action),
		Resource:    keys.Get("resource").Text(),
		SuccessWhen: text(keys.Get("success_when")),
		Replace:     keys.Get("replace").Bool(false),
		Timeouts:    readTimeouts(keys),
	}
	for _, name := range keys.Get("also_cancel").List() {
		a.AlsoCancel = append(a.AlsoCancel, text(name))
	}
	if a.Type != nil {
		a.Goal = ReadTemplate(keys.Get("goal"), a.Type.Goal)
		a.Feedback = readOutputs(keys.Get("feedback"), a.Type.Feedback, "")
		a.Result = readOutputs(keys.Get("result"), a.Type.Result, "")
	}
	return a
}

func readTimeouts(keys yamlfile.Mapping) goals.Timeouts {
	return goals.Timeouts{
		Server: keys.Get("server_timeout").Duration(core.DefaultServerTimeout),
		Accept: keys.Get("accept_timeout").Duration(core.DefaultAcceptTimeout),
		Cancel: keys.Get("cancel_timeout").Duration(core.DefaultCancelTimeout),
	}
}

func (m *Mission) readService(entry yamlfile.Entry) *Service {
	keys := entry.Value.Mapping("service", "type", "request", "response", "success_when", "server_timeout", "reply_timeout")
	s := &Service{
		Binding:       Binding{text(entry.Key), text(keys.Require("service", "door/request_open"))},
		Type:          lookUp(keys.Require("type", "std_srvs/srv/Trigger"), m.Types.Service),
		SuccessWhen:   text(keys.Get("success_when")),
		ServerTimeout: keys.Get("server_timeout").Duration(core.DefaultServerTimeout),
		ReplyTimeout:  keys.Get("reply_timeout").Duration(core.DefaultReplyTimeout),
	}
	if s.Type != nil {
		s.Request = ReadTemplate(keys.Get("request"), s.Type.Request)
		s.Response = readOutputs(keys.Get("response"), s.Type.Response, "")
	}
	return s
}

func (m *Mission) readPublisher(entry yamlfile.Entry) *Publisher {
	keys := entry.Value.Mapping("topic", "type", "message", "qos")
	p := &Publisher{
		Binding: Binding{text(entry.Key), text(keys.Require("topic", "notify"))},
		Type:    lookUp(keys.Require("type", "std_msgs/msg/String"), m.Types.Message),
		QoS:     core.DefaultQoS,
	}
	if qos := readQoS(keys.Get("qos")); qos != nil {
		p.QoS = *qos
	}
	if p.Type != nil {
		p.Message = ReadTemplate(keys.Get("message"), p.Type)
	}
	return p
}

func readQoS(n yamlfile.Node) *transport.QoS {
	if n.IsMapping() {
		keys := n.Mapping("reliability", "durability", "depth")
		return &transport.QoS{
			Reliable:       keys.Get("reliability").Choice("reliable", "reliable", "best_effort") == "reliable",
			TransientLocal: keys.Get("durability").Choice("volatile", "volatile", "transient_local") == "transient_local",
			Depth:          keys.Get("depth").Int(defaultDepth, 1, maxDepth),
		}
	}
	switch n.Choice("auto", "auto", "reliable", "best_effort", "sensor_data", "latched") {
	case "reliable":
		return &transport.QoS{Reliable: true, Depth: defaultDepth}
	case "best_effort", "sensor_data":
		return &transport.QoS{Depth: 5}
	case "latched":
		return &transport.QoS{Reliable: true, TransientLocal: true, Depth: 1}
	}
	return nil
}

func lookUp[T any](n yamlfile.Node, find func(string) (*T, error)) *T {
	name := n.Text()
	if name == "" {
		return nil
	}
	found, err := find(name)
	if err != nil {
		Blame(n, err)
	}
	return found
}

// Blame reports an error from package msgs at the value that led to it.
func Blame(n yamlfile.Node, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			Blame(n, each)
		}
		return
	}
	cause, hint := values.Explain(err)
	n.Errorf(hint, "%s", cause)
}

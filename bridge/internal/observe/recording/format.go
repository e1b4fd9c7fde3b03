// Package recording is the flight recorder. It writes all that goes in and out
// of a core as a rosbag2 bag, and drives a core through such a bag again.
package recording

import (
	"fmt"
	"reflect"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Version is the newest format of a recording, which docs/formats.md describes.
const Version = 2

// The topics of a recording, beside those of the samples. Their messages count in the order written.
const (
	// setupTopic starts each part, and comes again when more endpoints have opened or a navigator's tree changes.
	setupTopic = "/espalier/recording/setup"
	// snapshotTopic follows the setup in each part, and ends each gap.
	snapshotTopic = "/espalier/recording/snapshot"
	inputTopic    = "/espalier/recording/input"
	stepTopic     = "/espalier/recording/step"
	// timelineTopic is for people and their tools, and is not read back.
	timelineTopic = "/espalier/timeline"
)

// Messages are read by the place of their fields: a new field goes at the end, with a new Version.
const schema = `int64 steady_ns
int64 ros_ns
string kind
string fields_json
RecordedMessage[] messages
================================================================================
MSG: espalier/RecordedMessage
string type
# With no payload, the message is the one before this in the bag, on its own topic.
uint8[] payload
================================================================================
MSG: espalier/RecordedStep
int64 steady_ns
int64 ros_ns
bool ticked
uint8 root_status
uint8 phase
RecordedEffect[] effects
# Each change of a node's status since the last step. Nodes are numbered depth first.
int32[] changed_nodes
uint8[] changed_to
================================================================================
MSG: espalier/RecordedEffect
uint8 kind
int32 endpoint
int32 node
uint64 goal
bool exclusive
uint64 call
string type
uint8[] payload
`

// format turns inputs and steps into messages, and back.
type format struct {
	input, inputV1, step, text *msgs.Type
}

func newFormat() (f format, err error) {
	types, err := msgs.Builtin("").WithSchema("espalier/msg/RecordedInput", schema)
	if err == nil {
		f.input, err = types.Message("espalier/msg/RecordedInput")
	}
	if err == nil {
		f.step, err = types.Message("espalier/msg/RecordedStep")
	}
	if err == nil {
		f.text, err = types.Message("std_msgs/msg/String")
	}
	if err == nil {
		types, err = msgs.Builtin("").WithSchema("espalier/msg/RecordedInput", inputSchemaV1)
	}
	if err == nil {
		f.inputV1, err = types.Message("espalier/msg/RecordedInput")
	}
	return f, err
}

// step is what a Step gave.
type step struct {
	ticked  bool
	status  executive.Status
	phase   core.Phase
	effects []core.Effect
	changes
}

// changes lists changes of status, in their order.
type changes struct {
	nodes []int32
	to    []uint8
}

func (c *changes) add(node executive.NodeID, _, to executive.Status) {
	c.nodes, c.to = append(c.nodes, int32(node)), append(c.to, uint8(to))
}

func (c *changes) clear() { c.nodes, c.to = c.nodes[:0], c.to[:0] }

func encode(t *msgs.Type, fields map[string]any) ([]byte, error) {
	m, err := t.New(fields)
	if err != nil {
		return nil, err
	}
	return m.Encode(), nil
}

// encodeInput leaves the payload out if it is on a topic of its own.
func (f format) encodeInput(clock core.Clock, event core.Event, withPayload bool) ([]byte, error) {
	kind, known := eventName(event)
	if !known {
		return nil, fmt.Errorf("a %T cannot be stored", event)
	}
	stored, err := store(event)
	if err != nil {
		return nil, err
	}
	messages := make([]map[string]any, len(stored.Messages))
	for i, m := range stored.Messages {
		messages[i] = map[string]any{"type": m.Type}
		if withPayload {
			messages[i]["payload"] = m.Payload
		}
	}
	return encode(f.input, map[string]any{
		"steady_ns": int64(clock.Steady), "ros_ns": int64(clock.ROS),
		"kind": kind, "fields_json": string(stored.Value), "messages": messages,
	})
}

// decodeInput takes the payload of the message before it in the bag.
func (f format) decodeInput(data, before []byte, types *decoder) (core.Clock, core.Event, error) {
	m, err := f.input.Decode(data)
	if err != nil {
		return core.Clock{}, nil, err
	}
	kind, known := eventKinds[m.Text("kind")]
	if !known {
		return core.Clock{}, nil, fmt.Errorf("there is no kind of input %.40q", m.Text("kind"))
	}
	stored := document{Value: []byte(m.Text("fields_json"))}
	for _, message := range m.Messages("messages") {
		payload := message.At(1).([]byte)
		if len(payload) == 0 {
			payload = before
		}
		stored.Messages = append(stored.Messages, storedMessage{message.Text("type"), payload})
	}
	event := reflect.New(reflect.TypeOf(kind))
	err = stored.load(event.Interface(), types)
	return clockOf(m), event.Elem().Interface().(core.Event), err
}

func clockOf(m *msgs.Message) core.Clock {
	return core.Clock{Steady: time.Duration(m.At(0).(int64)), ROS: time.Duration(m.At(1).(int64))}
}

func (f format) encodeStep(clock core.Clock, s *step) ([]byte, error) {
	effects := make([]map[string]any, len(s.effects))
	for i, e := range s.effects {
		effects[i] = map[string]any{
			"kind": uint8(e.Kind), "endpoint": e.Endpoint, "node": int64(e.Node), "goal": uint64(e.Goal), "exclusive": e.Exclusive, "call": e.Call,
		}
		if e.Message != nil {
			effects[i]["type"], effects[i]["payload"] = e.Message.Type().Name, e.Message.Encode()
		}
	}
	return encode(f.step, map[string]any{
		"steady_ns": int64(clock.Steady), "ros_ns": int64(clock.ROS), "ticked": s.ticked, "root_status": uint8(s.status), "phase": uint8(s.phase),
		"effects": effects, "changed_nodes": s.nodes, "changed_to": s.to,
	})
}

func (f format) decodeStep(data []byte, types *decoder) (core.Clock, step, error) {
	m, err := f.step.Decode(data)
	if err != nil {
		return core.Clock{}, step{}, err
	}
	s := step{
		ticked: m.At(2).(bool), status: executive.Status(m.At(3).(uint64)), phase: core.Phase(m.At(4).(uint64)),
		changes: changes{m.At(6).([]int32), m.At(7).([]byte)},
	}
	for _, e := range m.At(5).([]*msgs.Message) {
		message, err := types.decode(e.At(6).(string), e.At(7).([]byte))
		if err != nil {
			return core.Clock{}, s, err
		}
		s.effects = append(s.effects, core.Effect{
			Kind: core.EffectKind(e.At(0).(uint64)), Endpoint: int(e.At(1).(int64)), Node: executive.NodeID(e.At(2).(int64)),
			Goal: goals.ID(e.At(3).(uint64)), Exclusive: e.At(4).(bool), Call: e.At(5).(uint64), Message: message,
		})
	}
	return clockOf(m), s, nil
}

// decoder finds what is stored by name: the types of messages, and trees.
type decoder struct {
	tree     func(id string) (*core.Tree, error)
	registry *msgs.Registry
	known    map[string]*msgs.Type
}

func newDecoder(registry *msgs.Registry) *decoder {
	return &decoder{registry: registry, known: map[string]*msgs.Type{}}
}

// decode gives nil for no type.
func (d *decoder) decode(name string, payload []byte) (m *msgs.Message, err error) {
	if name == "" {
		return nil, nil
	}
	if d.known[name] == nil {
		if d.known[name], err = d.registry.Message(name); err != nil {
			return nil, err
		}
	}
	if m, err = d.known[name].Decode(payload); err != nil {
		return nil, fmt.Errorf("a message is not a %s: %w", name, err)
	}
	return m, nil
}

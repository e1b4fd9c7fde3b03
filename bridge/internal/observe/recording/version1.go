package recording

import (
	"fmt"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// This file reads the setup and the inputs of version 1. Its steps are those of version 2.
// The types here are frozen: with no tags, their fields are read by their own names.

type setupV1 struct {
	Version                               int
	Mission, Distro, Node, Namespace      string
	Files                                 map[string][]byte
	Packages, Definitions                 map[string]string
	TickPeriod                            time.Duration
	HeldTicks                             bool
	Remaps                                []struct{ From, To string }
	Topics, Actions, Services, Publishers []endpointV1
	Resources                             []string
}

type endpointV1 struct {
	Name, Resolved, Type string
	QoS                  struct {
		Reliable, TransientLocal bool
		Depth                    int
	}
	Feed struct {
		Kind   core.FeedKind
		Frames struct{ Of, In string }
	}
}

func (e endpointV1) migrate() endpoint {
	return endpoint{
		Name: e.Name, Resolved: e.Resolved, Type: e.Type, Feed: e.Feed.Kind, PoseOf: e.Feed.Frames.Of, PoseIn: e.Feed.Frames.In,
		Reliable: e.QoS.Reliable, TransientLocal: e.QoS.TransientLocal, Depth: e.QoS.Depth,
	}
}

func migrated[Old, New any](list []Old, migrate func(Old) New) (result []New) {
	for _, old := range list {
		result = append(result, migrate(old))
	}
	return result
}

func readSetupV1(text []byte) (*setup, error) {
	var s setupV1
	err := unmarshal(text, &s, newDecoder(nil))
	return &setup{
		Version: s.Version, Mission: s.Mission, Files: s.Files, Packages: s.Packages, Definitions: s.Definitions,
		TickPeriod: s.TickPeriod, ManualTicks: s.HeldTicks, Distro: s.Distro, Node: s.Node, Namespace: s.Namespace,
		Remaps: migrated(s.Remaps, func(r struct{ From, To string }) remap { return remap(r) }),
		Topics: migrated(s.Topics, endpointV1.migrate), Publishers: migrated(s.Publishers, endpointV1.migrate),
		Actions: migrated(s.Actions, endpointV1.migrate), Services: migrated(s.Services, endpointV1.migrate),
		Resources: s.Resources,
	}, err
}

const inputSchemaV1 = `int64 steady_ns
int64 ros_ns
uint8 kind
int32 endpoint
uint64 goal
uint64 call
int8 status
int8 code
bool flag
int64 count
uint8 truth
string text
string blackboard_json
string type
uint8[] payload
`

func (f format) decodeInputV1(data, before []byte, types *decoder) (core.Clock, core.Event, error) {
	m, err := f.inputV1.Decode(data)
	if err != nil {
		return core.Clock{}, nil, err
	}
	payload := m.At(14).([]byte)
	if len(payload) == 0 {
		payload = before
	}
	message, err := types.decode(m.Text("type"), payload)
	var entries map[string]executive.Value
	if text := m.Text("blackboard_json"); text != "" && err == nil {
		err = unmarshal([]byte(text), &entries, types)
	}
	kind, index, flag, text := m.At(2).(uint64), int(m.Int("endpoint")), m.At(8).(bool), m.Text("text")
	goal, status := core.GoalRef{Action: index, Goal: goals.ID(m.At(4).(uint64))}, goals.Status(m.Int("status"))
	const force, start = 13, 14
	var tree *core.Tree
	if kind == start && err == nil {
		tree, err = types.tree(text)
	}
	events := [...]core.Event{
		1:     core.Sample{Topic: index, Message: message, Problem: text},
		2:     core.Publishers{Topic: index, Count: int(m.Int("count")), Problem: text},
		3:     core.ActionReady{Action: index, Ready: flag},
		4:     core.ActionServerChanged{Action: index},
		5:     core.GoalRegistered{GoalRef: goal},
		6:     core.GoalResponse{GoalRef: goal, Accepted: flag},
		7:     core.GoalFeedback{GoalRef: goal, Feedback: message},
		8:     core.GoalStatus{GoalRef: goal, Status: status},
		9:     core.GoalResult{GoalRef: goal, Status: status, Result: message},
		10:    core.CancelReply{GoalRef: goal, Code: goals.CancelCode(m.Int("code")), Listed: flag},
		11:    core.ServiceReady{Service: index, Ready: flag},
		12:    core.ServiceReply{Service: index, Call: m.At(5).(uint64), Response: message},
		force: core.ForceCondition{Name: text, Truth: core.Truth(m.At(10).(uint64))},
		start: core.Start{Tree: tree, Blackboard: entries},
		15:    core.Pause{},
		16:    core.Resume{},
		17:    core.Stop{Reason: text, Fault: flag},
		18:    core.SetEntries{Blackboard: entries},
	}
	switch {
	case kind == 0 || kind >= uint64(len(events)):
		return core.Clock{}, nil, fmt.Errorf("there is no kind of input %d", kind)
	case kind == force && !flag:
		return clockOf(m), core.ReleaseCondition{Name: text}, err
	}
	return clockOf(m), events[kind], err
}

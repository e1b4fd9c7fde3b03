package mission

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/msgs"
)

// Action binds a leaf to an action client.
type Action struct {
	Binding
	Type *msgs.Action
	// Resource is empty for the default, which is the action's name.
	Resource         string
	Timeouts         goals.Timeouts
	Goal             Template
	Feedback, Result []Output
	SuccessWhen      Text
	// Replace sends a new goal, with no cancel, when the goal's keys change.
	Replace bool
	// AlsoCancel names the actions to which the server passes a goal on.
	AlsoCancel []Text
}

func (m *Mission) readAction(entry yamlfile.Entry) Leaf {
	keys := entry.Value.Mapping("action", "type", "resource", "goal", "feedback", "result", "success_when", "replace",
		"also_cancel", "server_timeout", "accept_timeout", "cancel_timeout", "on_restart", "ports")
	a := &Action{
		Binding:     readBinding(entry, keys, keys.Require("action", "navigate_to_pose")),
		Type:        lookUp(keys.Require("type", "nav2_msgs/action/NavigateToPose"), m.Types.Action, &m.Named.Actions),
		Resource:    readName(keys.Get("resource")).Value,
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
	m.readOnRestart(entry.Name, keys)
	m.Actions = append(m.Actions, a)
	return Leaf{
		Binding: a.Binding, Sends: &a.Goal, Feedback: a.Feedback, Outputs: slices.Concat(a.Feedback, a.Result),
		SuccessWhen: a.SuccessWhen,
	}
}

func readTimeouts(keys yamlfile.Mapping) goals.Timeouts {
	return goals.Timeouts{
		Server: keys.Get("server_timeout").Duration(core.DefaultServerTimeout),
		Accept: keys.Get("accept_timeout").Duration(core.DefaultAcceptTimeout),
		Cancel: keys.Get("cancel_timeout").Duration(core.DefaultCancelTimeout),
	}
}

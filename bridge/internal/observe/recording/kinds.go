package recording

import (
	"reflect"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

// eventKinds gives each kind of input the name under which it is stored. A name never changes.
var eventKinds = map[string]core.Event{
	"sample":                core.Sample{},
	"publishers":            core.Publishers{},
	"publisher_joined":      core.PublisherJoined{},
	"publisher_left":        core.PublisherLeft{},
	"samples_lost":          core.SamplesLost{},
	"discovery":             core.Discovery{},
	"force_condition":       core.ForceCondition{},
	"release_condition":     core.ReleaseCondition{},
	"action_ready":          core.ActionReady{},
	"action_server_changed": core.ActionServerChanged{},
	"goal_registered":       core.GoalRegistered{},
	"goal_response":         core.GoalResponse{},
	"goal_feedback":         core.GoalFeedback{},
	"goal_status":           core.GoalStatus{},
	"goal_result":           core.GoalResult{},
	"cancel_reply":          core.CancelReply{},
	"driven_ready":          core.DrivenReady{},
	"driven_goals":          core.DrivenGoals{},
	"driven_unknown":        core.DrivenUnknown{},
	"write_off":             core.WriteOff{},
	"stream_registered":     core.StreamRegistered{},
	"service_ready":         core.ServiceReady{},
	"service_reply":         core.ServiceReply{},
	"start":                 core.Start{},
	"restart":               core.Restart{},
	"held":                  core.Held{},
	"pause":                 core.Pause{},
	"resume":                core.Resume{},
	"stop":                  core.Stop{},
	"set_entries":           core.SetEntries{},
}

func eventName(event core.Event) (name string, known bool) {
	for name, kind := range eventKinds {
		if reflect.TypeOf(kind) == reflect.TypeOf(event) {
			return name, true
		}
	}
	return "", false
}

// effectKinds says of each kind of effect what it does, and which endpoints it numbers. It is stored as its number.
var effectKinds = map[core.EffectKind]struct {
	verb     string
	endpoint func(core.Endpoints, int) (name string, exists bool)
}{
	core.CancelGoal:     {"cancels", actionAt},
	core.AskResult:      {"asks for the result of", actionAt},
	core.RegisterGoal:   {"prepares to send", actionAt},
	core.SendGoal:       {"sends", actionAt},
	core.ForgetGoal:     {"is done with", actionAt},
	core.CallService:    {"calls", serviceAt},
	core.Publish:        {"publishes on", publisherAt},
	core.RegisterStream: {"prepares a stream on", publisherAt},
	core.StartStream:    {"starts a stream on", publisherAt},
	core.PublishStream:  {"streams on", publisherAt},
	core.StopStream:     {"stops a stream on", publisherAt},
	core.ForgetStream:   {"is done with a stream on", publisherAt},
	core.OpenLock:       {"opens the lock", publisherAt},
	core.ShutLock:       {"shuts the lock", publisherAt},
	core.CancelDriven:   {"cancels another client's goal on", drivenAt},
}

func actionAt(e core.Endpoints, i int) (string, bool)    { return nameAt(e.Actions, i) }
func serviceAt(e core.Endpoints, i int) (string, bool)   { return nameAt(e.Services, i) }
func publisherAt(e core.Endpoints, i int) (string, bool) { return nameAt(e.Publishers, i) }

func drivenAt(e core.Endpoints, i int) (string, bool) {
	if i < 0 || i >= len(e.Driven) {
		return "", false
	}
	return e.Driven[i].Resolved, true
}

func nameAt[T any](list []core.Endpoint[T], i int) (string, bool) {
	if i < 0 || i >= len(list) {
		return "", false
	}
	return list[i].Resolved, true
}

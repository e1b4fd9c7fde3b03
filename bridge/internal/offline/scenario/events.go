package scenario

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/executive"
)

// event is something that the world does, once.
type event struct {
	position executive.Position
	name     string
	at       *pattern
	delay    time.Duration
	// text is its line in the timeline.
	text string
	do   func(r *run) error
}

func (r *reader) readEvents(items []yamlfile.Node) {
	names := make([]string, len(items))
	r.eventPlaces = map[string]int{}
	for i, item := range items {
		if _, n := subject(item, "an event", "name"); n.Text() != "" {
			names[i] = n.Text()
			if _, taken := r.eventPlaces[names[i]]; taken || isTime(names[i]) {
				n.Errorf("give each event a name of its own that starts with a letter",
					"an event cannot be named %q here", names[i])
			}
			r.eventPlaces[names[i]] = i
		}
	}
	for i, item := range items {
		var e *event
		if !r.fits(item, func(r *reader) { e = r.readEvent(item, names[i]) }) {
			// It keeps its place, and waits for nothing that happens.
			e = &event{position: item.Position(), at: &pattern{}}
		}
		r.events = append(r.events, e)
	}
}

func (r *reader) readEvent(n yamlfile.Node, name string) *event {
	e := &event{position: n.Position(), name: name, at: timePattern(0)}
	kind, value := requireSubject(n, "an event", "topic", "condition", "goal", "reply", "server", "blackboard", "do")
	if kind == "" {
		return e
	}
	own := map[string][]string{
		"topic": {"message", "every", "is", "publisher", "age", "type"}, "condition": {"is"},
		"goal": {"is", "number", "result", "feedback"}, "reply": {"response"}, "server": {"is"},
	}
	keys := n.Mapping(append([]string{kind, "name", "at", "delay"}, own[kind]...)...)
	if at := r.readMoment(keys.Get("at")); at != nil {
		e.at = at
	}
	e.delay = keys.Get("delay").Offset(0)
	switch kind {
	case "topic":
		r.readTopicEvent(e, n, value, keys)
	case "condition":
		r.readConditionEvent(e, value, keys)
	case "goal":
		r.readGoalEvent(e, value, keys)
	case "reply":
		r.readReplyEvent(e, value, keys)
	case "server":
		r.readServerEvent(e, value, keys)
	case "blackboard":
		r.checkEntries(value.Entries())
		e.text = "the blackboard gets " + value.Value().String()
		e.do = applying(core.SetEntries{Blackboard: entries(value.Entries())})
	case "do":
		e.text = value.Choice("stop", "pause", "resume", "stop", "restart")
		e.do = applying(map[string]core.Event{
			"pause": core.Pause{}, "resume": core.Resume{}, "stop": core.Stop{Reason: "asked to by the scenario"},
		}[e.text])
		if e.text == "restart" {
			e.do = func(r *run) error { return r.driver.Restart() }
		}
	}
	return e
}

func applying(event core.Event) func(*run) error {
	return func(r *run) error {
		r.driver.Apply(event)
		return nil
	}
}

func (r *reader) readConditionEvent(e *event, value yamlfile.Node, keys yamlfile.Mapping) {
	r.leaves(value, core.ConditionLeaf)
	state := keys.Require("is", "false").Choice("unknown", "true", "false", "unknown", "released")
	truth := map[string]core.Truth{"true": core.True, "false": core.False}[state]
	e.text = value.Text() + " is set to " + state
	e.do = applying(core.ForceCondition{Name: value.Text(), Truth: truth})
	if state == "released" {
		e.do = applying(core.ReleaseCondition{Name: value.Text()})
	}
}

func (r *reader) readGoalEvent(e *event, value yamlfile.Node, keys yamlfile.Mapping) {
	leaves, name := r.leaves(value, core.ActionLeaf), value.Text()
	number := goals.ID(keys.Get("number").Int(0, 1, math.MaxInt32))
	result := readMessage(keys.Get("result"), r.typeOf(keys.Get("result"), leaves, answered, core.ActionLeaf))
	feedback := readMessage(keys.Get("feedback"), r.typeOf(keys.Get("feedback"), leaves, fedBack, core.ActionLeaf))
	is := keys.Get("is")
	if !keys.Get("feedback").Present() {
		is = keys.Require("is", "succeeded")
	}
	// The first of these are in the order of replay.Ending.
	states := []string{"succeeded", "aborted", "canceled", "forgotten", "accepted", "rejected", "ended"}
	state := is.Choice("accepted", states...)
	e.text = fmt.Sprintf("the goal of %s is %s", name, state)
	if !is.Present() {
		e.text = fmt.Sprintf("the goal of %s feeds back %v", name, feedback)
	}
	e.do = func(r *run) error {
		goal, ok := r.mocks.OpenGoal(leaves, number)
		if !ok {
			return fmt.Errorf("%s has no such goal at its server", name)
		}
		if state == "rejected" && goal.Accepted() {
			return fmt.Errorf("the goal of %s has been accepted already (give its mock a later accept_after, or abort it)", name)
		}
		goal.Answer(state != "rejected")
		if feedback != nil {
			goal.Feed(feedback)
		}
		if ending := replay.Ending(slices.Index(states, state)); ending <= replay.Forget {
			goal.End(ending, result)
		} else if state == "ended" {
			goal.Announce()
		}
		return nil
	}
}

func (r *reader) readReplyEvent(e *event, value yamlfile.Node, keys yamlfile.Mapping) {
	leaves, name := r.leaves(value, core.ServiceLeaf), value.Text()
	response := readMessage(keys.Get("response"), r.typeOf(keys.Get("response"), leaves, answered, core.ServiceLeaf))
	e.text = "the call of " + name + " is answered"
	e.do = func(r *run) error {
		if !r.mocks.Reply(leaves, response) {
			return fmt.Errorf("%s has no call at its server", name)
		}
		return nil
	}
}

func (r *reader) readServerEvent(e *event, value yamlfile.Node, keys yamlfile.Mapping) {
	leaves := r.leaves(value, core.ActionLeaf, core.ServiceLeaf)
	endpoint := r.endpointIn(value)
	state := keys.Require("is", "down").Choice("up", "up", "down")
	e.text = fmt.Sprintf("the server of %s is %s", value.Text(), state)
	e.do = func(r *run) error {
		for _, node := range leaves {
			for leaf := range r.Tree.Leaves[node].Handles {
				if leaf.Naming() != nil {
					r.mocks.SetNamedServers(leaf, endpoint, state == "up")
				}
			}
			if leaf, has := r.Tree.Leaves[node].As(core.ActionLeaf); has {
				r.mocks.SetActionServer(leaf.Endpoint, state == "up")
			}
			if leaf, has := r.Tree.Leaves[node].As(core.ServiceLeaf); has {
				r.mocks.SetServiceServer(leaf.Endpoint, state == "up")
			}
		}
		return nil
	}
}

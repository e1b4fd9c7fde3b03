package verify

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// script is a scheduled run as the events of a scenario.
type script struct {
	events []scenarioEvent
	// manual is set if some goal must go unanswered, so that each of the others needs its acceptance written.
	manual bool
}

// scenarioEvent is one event: {at: AT, KIND: SUBJECT, is: IS, KEY: FIELDS}.
type scenarioEvent struct {
	at                time.Duration
	kind, subject, is string
	number            goals.ID
	// messageKey names the message that it carries, if it can carry one.
	messageKey string
	message    *msgs.Type
	fields     map[string]any
}

// draft gives a counterexample that has a script as a scenario.
func (c *Counterexample) draft() *scenario.Draft {
	// A little more time lets the executive's own ticks get as far.
	d := &scenario.Draft{Duration: c.Run[len(c.Run)-1].At + 100*time.Millisecond, Unanswered: c.script.manual}
	for i := 0; c.Late && i < len(c.Run); i++ {
		d.Ticks = append(d.Ticks, c.Run[i].At)
	}
	for _, e := range c.script.events {
		keys := map[string]any{}
		switch e.is {
		case "":
		case "true", "false":
			keys["is"] = e.is == "true"
		default:
			keys["is"] = e.is
		}
		if e.number != 0 {
			keys["number"] = int(e.number)
		}
		if len(e.fields) > 0 || e.messageKey == "message" || e.messageKey == "feedback" {
			keys[e.messageKey] = e.fields
		}
		d.Events = append(d.Events, scenario.DraftEvent{At: e.at, Kind: e.kind, Subject: e.subject, Keys: keys})
	}
	return d
}

// Scenario gives a counterexample that has been replayed as a scenario file, which names its mission by this path.
func (c *Counterexample) Scenario(missionPath string) []byte {
	const head = "# Written by espalier verify. It fails for as long as this run breaks the invariant:\n# "
	return []byte(head + strings.Join(strings.Fields(c.Invariant.String()), " ") + ".\n" + c.draft().Text(missionPath))
}

// writer makes a script.
type writer struct {
	*world
	script
	// set is what each condition leaf has been set to, and down tells whose servers have been taken away.
	set  map[executive.NodeID]string
	down map[executive.NodeID]bool
	// uses counts the nodes that answer to each name.
	uses map[string]int
}

const released = "released"

func (w *world) write(found *Counterexample) *script {
	s := writer{world: w, set: map[executive.NodeID]string{}, down: map[executive.NodeID]bool{}, uses: map[string]int{}}
	for _, node := range w.Tree.Nodes {
		for _, name := range slices.Compact([]string{node.ID, node.Name}) {
			s.uses[name]++
		}
	}
	unanswered := map[goals.ID]bool{}
	for _, step := range found.Run {
		for _, h := range step.World {
			if h.Kind == GoalEnds && (h.Reason == goals.Rejected || h.Reason == goals.AcceptTimeout) {
				unanswered[h.goal], s.manual = true, true
			}
		}
	}
	for i := range found.Run {
		step := &found.Run[i]
		var broken []executive.NodeID
		if i == len(found.Run)-1 {
			broken = guardsOf(found.Invariant)
		}
		s.setConditions(step, broken)
		s.publish(step)
		s.flicker(step)
		s.setServers(step)
		for _, h := range step.World {
			s.answer(step, h, unanswered[h.goal])
		}
		for _, e := range step.Effects {
			if s.manual && e.Kind == core.SendGoal && !unanswered[e.Goal] {
				s.events = append(s.events, s.goalEvent(step.At+instant, e.Node, e.Goal, "accepted"))
			}
		}
	}
	slices.SortStableFunc(s.events, func(a, b scenarioEvent) int { return cmp.Compare(a.at, b.at) })
	return &s.script
}

// setConditions gives those that a step reads their values, and makes false the broken ones that it does not.
func (s *writer) setConditions(step *Step, broken []executive.NodeID) {
	var leaves []executive.NodeID
	wanted := map[executive.NodeID]string{}
	for _, h := range step.World {
		if h.Kind == ConditionIs || h.Kind == ConditionSilent {
			leaves, wanted[h.Node] = append(leaves, h.Node), h.Truth.String()
			if h.Kind == ConditionSilent {
				wanted[h.Node] = released
			}
		}
	}
	for _, node := range broken {
		twinRead := slices.ContainsFunc(leaves, func(read executive.NodeID) bool {
			// If an equal leaf read true and the invariant broke all the same, this one must be made false.
			return read == node || s.conditions[read].question == s.conditions[node].question && wanted[read] != core.True.String()
		})
		if !twinRead {
			leaves, wanted[node] = append(leaves, node), core.False.String()
		}
	}
	for _, node := range leaves {
		value, leaf, name := wanted[node], s.conditions[node], s.Tree.Nodes[node].ID
		if cmp.Or(s.set[node], released) == value {
			continue
		}
		if slices.ContainsFunc(leaves, func(other executive.NodeID) bool { return s.Tree.Nodes[other].ID == name && wanted[other] != value }) {
			name = s.Tree.Nodes[node].Name
		}
		at := step.At
		if value == core.True.String() {
			at = max(0, at-leaf.HoldFor)
		}
		s.force(at, name, value)
	}
}

// flicker changes a condition again, so that the tick reads a value that is out of date.
func (s *writer) flicker(step *Step) {
	for _, h := range step.World {
		if h.Kind != ConditionFlickers {
			continue
		}
		value := core.Unknown.String()
		if s.set[h.Node] == value {
			value = core.False.String()
		}
		s.force(step.At, s.Tree.Nodes[h.Node].ID, value)
	}
}

func (s *writer) force(at time.Duration, name, value string) {
	for node := range s.conditions {
		if s.Tree.IsNamed(node, name) {
			s.set[node] = value
		}
	}
	s.events = append(s.events, scenarioEvent{at: at, kind: "condition", subject: name, is: value})
}

// publish gives store something to copy.
func (s *writer) publish(step *Step) {
	for _, h := range step.World {
		leaf := s.conditions[h.Node]
		if h.Kind != ConditionIs || leaf.sample == nil {
			continue
		}
		topic := s.Tree.Topics[leaf.Topic]
		sample := scenarioEvent{at: step.At, kind: "topic", subject: topic.Name, messageKey: "message", message: topic.Type, fields: map[string]any{}}
		if pair := topic.Feed.Frames; topic.Feed.Kind == core.PoseFeed {
			sample.fields["transforms"] = []any{map[string]any{"header": map[string]any{"frame_id": pair.In}, "child_frame_id": pair.Of}}
		}
		s.events = append(s.events, sample)
	}
}

func (s *writer) setServers(step *Step) {
	absent := func(node executive.NodeID) bool {
		return step.has(func(h Happening) bool {
			return h.Node == node && (h.Kind == ServerAbsent || h.Reason == goals.NoServer)
		})
	}
	var nodes []executive.NodeID
	for node := range s.down {
		nodes = append(nodes, node)
	}
	for _, h := range step.World {
		nodes = append(nodes, h.Node)
	}
	slices.Sort(nodes)
	for _, node := range slices.Compact(nodes) {
		if absent(node) == s.down[node] {
			continue
		}
		event := scenarioEvent{at: step.At, kind: "server", subject: s.Tree.Nodes[node].Name, is: "up"}
		delete(s.down, node)
		if absent(node) {
			s.down[node], event.is = true, "down"
		}
		s.events = append(s.events, event)
	}
}

func (s *writer) goalEvent(at time.Duration, node executive.NodeID, goal goals.ID, is string) scenarioEvent {
	event := scenarioEvent{at: at, kind: "goal", subject: s.Tree.Nodes[node].Name, is: is}
	if s.uses[event.subject] > 1 {
		event.number = goal
	}
	return event
}

// answer writes what a server says. Deadlines need no event, and nothing can script a stand-in.
func (s *writer) answer(step *Step, h Happening, unanswered bool) {
	leaf := s.Tree.Leaves[h.Node]
	if h.Kind == CallEnds {
		leaf, _ = leaf.As(core.ServiceLeaf)
	}
	endpoint := leaf.Endpoint
	event := s.goalEvent(step.At, h.Node, h.goal, "")
	event.fields = map[string]any{}
	switch {
	case h.Kind == GoalReports && !unanswered:
		event.messageKey, event.message = "feedback", s.Tree.Actions[endpoint].Type.Feedback
	case h.Kind == GoalStops:
		event.is = "ended"
	case h.Kind == GoalEnds && h.Reason == goals.ResultLost:
		event.is, event.at = "ended", step.At-s.timeouts(h.Node).Accept
	case h.Kind == GoalEnds && (h.Reason == "" || h.Reason == goals.Aborted || h.Reason == goals.Canceled):
		event.is = strings.ToLower(finalStatus(h.Reason).String())
		event.messageKey, event.message = "result", s.Tree.Actions[endpoint].Type.Result
	case h.Kind == GoalEnds && h.Reason == goals.Rejected:
		event.is = "rejected"
	case h.Kind == GoalEnds && h.Reason == goals.ServerLost:
		// A restarted server is asked for the result, and does not know the goal.
		restart := scenarioEvent{at: step.At - instant, kind: "server", subject: event.subject, is: "down"}
		s.events = append(s.events, restart)
		event, event.is = restart, "up"
	case h.Kind == GoalEnds && h.Reason == goals.Unknown:
		event.is = "forgotten"
	case h.Kind == CallEnds && h.Reason == "":
		event.kind, event.number = "reply", 0
		event.messageKey, event.message = "response", s.Tree.Services[endpoint].Type.Response
	default:
		return
	}
	if event.message != nil && event.message.Index("success") >= 0 &&
		step.has(func(test Happening) bool {
			return test.Kind == DataDecides && test.Node == h.Node && test.Truth == core.False
		}) {
		event.fields["success"] = false
	}
	s.events = append(s.events, event)
}

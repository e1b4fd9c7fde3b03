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
	// events start with one that is none: its fields are the first entries.
	events []scenarioEvent
	// awaited is what must follow a loop, for its scenario to pass.
	awaited *scenario.DraftEvent
	// linger is how long after the last tick a stream may yet fault.
	linger time.Duration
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
	end := c.Run[len(c.Run)-1].At + 100*time.Millisecond + c.script.linger
	d := &scenario.Draft{Duration: end, Unanswered: c.script.manual}
	d.Blackboard, d.Expect = c.script.events[0].fields, c.script.awaited
	for i := 0; c.Late && i < len(c.Run); i++ {
		d.Ticks = append(d.Ticks, c.Run[i].At)
	}
	for _, e := range c.script.events[1:] {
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
	const head = "# Written by espalier verify. It fails for as long as this run "
	words := "ends in a fault.\n"
	if c.Invariant != nil {
		words = "breaks the invariant:\n# " + strings.Join(strings.Fields(c.Invariant.String()), " ") + ".\n"
	}
	return []byte(head + words + c.draft().Text(missionPath))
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
	s.setInputs(&found.Run[0])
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
		s.setConditions(step)
		s.publish(step)
		s.flicker(step, found.Run[min(i+1, len(found.Run)-1)].World)
		s.setServers(step)
		answers := len(s.events)
		for _, h := range step.World {
			s.answer(step, h, unanswered[h.goal])
		}
		s.pause(found.Run[:i+1], s.events[answers:])
		for _, e := range step.Effects {
			if s.manual && e.Kind == core.SendGoal && !unanswered[e.Goal] {
				s.events = append(s.events, s.goalEvent(step.At+instant, e.Node, e.Goal, "accepted"))
			}
		}
	}
	for _, g := range found.Run[len(found.Run)-1].goals {
		if found.Invariant == nil {
			s.linger = max(s.linger, g.Stream.Period)
		}
	}
	if found.Loop > 0 {
		s.await(found)
	}
	slices.SortStableFunc(s.events[1:], func(a, b scenarioEvent) int { return cmp.Compare(a.at, b.at) })
	return &s.script
}

// setInputs gives the flags their values, and a number to each input that has none.
func (s *writer) setInputs(first *Step) {
	m, entries := s.Plan.Mission, map[string]any{}
	for _, input := range m.Inputs {
		if m.Blackboard[input.Value].IsNone() {
			entries[input.Value] = 1.0
		}
	}
	for _, h := range first.World {
		if h.Kind == FlagIs {
			entries[m.Inputs[h.Case].Value] = h.Truth == core.True
		}
	}
	s.events = append(s.events, scenarioEvent{fields: entries})
}

// pause comes just before its tick, so that the halted goals have stopped by then, and after the servers' answers.
func (s *writer) pause(run []Step, answers []scenarioEvent) {
	lead := pauseLead(run)
	if lead == 0 {
		return
	}
	at := run[len(run)-1].At - lead
	for i := range answers {
		answers[i].at = min(answers[i].at, at)
	}
	for _, do := range []struct {
		subject string
		kind    HappeningKind
	}{{"pause", PauseEnds}, {"restart", Restarts}, {"resume", PauseEnds}} {
		if run[len(run)-1].has(func(h Happening) bool { return h.Kind == do.kind }) {
			s.events = append(s.events, scenarioEvent{at: at, kind: "do", subject: do.subject})
		}
	}
}

// pauseLead is how long before its last step a run is paused or restarted, or 0 if it is not.
func pauseLead(run []Step) time.Duration {
	switch last := len(run) - 1; {
	case !run[last].has(func(h Happening) bool { return h.Kind == PauseEnds || h.Kind == Restarts }):
		return 0
	case slices.ContainsFunc(run[last-1].goals, func(g goals.Goal) bool { return g.IsStream() }):
		return streamStopping
	}
	return instant
}

// await has the scenario expect what a loop puts off for ever.
func (s *writer) await(found *Counterexample) {
	kinds := map[core.LeafKind]string{
		core.ActionLeaf: "goal", core.StreamLeaf: "publish", core.ServiceLeaf: "call", core.PublisherLeaf: "publish",
	}
	s.awaited = &scenario.DraftEvent{
		At:   found.Run[len(found.Run)-found.Loop-1].At,
		Kind: kinds[s.Tree.Leaves[found.Invariant.Parts[0].Leaves[0]].Kind], Subject: found.Invariant.Texts[0],
	}
}

// setConditions gives those that a step reads their values, and those that only its invariant looks at.
func (s *writer) setConditions(step *Step) {
	var leaves []executive.NodeID
	wanted := map[executive.NodeID]string{}
	for _, h := range step.World {
		if h.Kind != ConditionIs && h.Kind != ConditionSilent {
			continue
		}
		value := h.Truth.String()
		if h.Kind == ConditionSilent {
			value = released
		}
		earlier, isSet := wanted[h.Node]
		switch {
		case h.Unread && isSet && earlier != value && earlier != released:
			// It is to be neither true nor false.
			wanted[h.Node] = core.Unknown.String()
		case !h.Unread || !isSet:
			leaves, wanted[h.Node] = append(leaves, h.Node), value
		}
	}
	for _, node := range leaves {
		value, leaf, name := wanted[node], s.guards.conditions[node], s.Tree.Nodes[node].ID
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
// If it can, it takes the value of the next tick, which is then not out of date as well.
func (s *writer) flicker(step *Step, next []Happening) {
	for _, h := range step.World {
		if h.Kind != ConditionFlickers {
			continue
		}
		value := core.Unknown.String()
		if s.set[h.Node] == value {
			value = core.False.String()
		}
		for _, later := range next {
			if later.Kind == ConditionIs && later.Node == h.Node && later.Truth.String() != s.set[h.Node] {
				value = later.Truth.String()
			}
		}
		s.force(step.At, s.Tree.Nodes[h.Node].ID, value)
	}
}

func (s *writer) force(at time.Duration, name, value string) {
	for node := range s.guards.conditions {
		if s.Tree.IsNamed(node, name) {
			s.set[node] = value
		}
	}
	s.events = append(s.events, scenarioEvent{at: at, kind: "condition", subject: name, is: value})
}

// publish gives store something to copy.
func (s *writer) publish(step *Step) {
	for _, h := range step.World {
		if !h.stores || s.guards.conditions[h.Node].Naming != nil {
			continue
		}
		topic := s.Tree.Topics[s.guards.conditions[h.Node].Topic]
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
			return h.Node == node && s.Tree.Leaves[node].Stream == nil &&
				(h.Kind == ServerAbsent || h.Reason == goals.NoServer)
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

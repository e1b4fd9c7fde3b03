package scenario

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// happening is one thing that happened in a run. Its kind is a key of a pattern.
type happening struct {
	kind string
	// subject is a node, a topic, an event or an invariant, by number; or a time.
	subject int64
	// detail is a truth, a status or a reason.
	detail  string
	message *msgs.Message
	// endpoint is the full name that a leaf has used.
	endpoint string
	// now is the ROS time.
	now time.Duration
}

// pattern picks happenings out.
type pattern struct {
	kind     string
	subjects []int64
	// detail, endpoint and fields match anything if they are not set.
	detail, endpoint string
	fields           *fields
	// nth, if set, picks only that match.
	nth  int
	text string
}

// timeKind is the kind of the happening that a written time stands for.
const timeKind = "time"

// leafPattern is a kind of pattern that stands for a notice about a leaf.
type leafPattern struct {
	kind   string
	notice core.NoticeKind
	leaves []core.LeafKind
	words  string
}

func leafPatterns() []leafPattern {
	actions, moving := []core.LeafKind{core.ActionLeaf}, []core.LeafKind{core.ActionLeaf, core.StreamLeaf}
	return []leafPattern{
		{"goal", core.GoalSent, actions, "a goal of %s"},
		{"accepted", core.GoalAccepted, actions, "the acceptance of a goal of %s"},
		{"succeeded", core.GoalSucceeded, moving, "the success of a goal of %s"},
		{"failed", core.LeafFailed, []core.LeafKind{core.ActionLeaf, core.StreamLeaf, core.ServiceLeaf}, "a failure of %s"},
		{"cancel", core.GoalHalted, moving, "a cancel of %s"},
		{"stopped", core.GoalStopped, moving, "a confirmed stop of %s"},
		{"unconfirmed", core.StopUnconfirmed, actions, "an unconfirmed stop of %s"},
		{"call", core.CallSent, []core.LeafKind{core.ServiceLeaf}, "a call of %s"},
		{"publish", core.Published, []core.LeafKind{core.PublisherLeaf, core.StreamLeaf}, "a message from %s"},
		{"condition", core.ConditionRead, []core.LeafKind{core.ConditionLeaf}, "a change of %s"},
	}
}

func patternKinds() []string {
	var kinds []string
	for _, p := range leafPatterns() {
		kinds = append(kinds, p.kind)
	}
	return append(kinds, "message", "node", "event", "broken", "lock")
}

// readMoment reads a time, the name of an event, or a pattern. It gives nil for an absent value.
func (r *reader) readMoment(n yamlfile.Node) *pattern {
	switch {
	case !n.Present():
		return nil
	case n.IsMapping():
		return r.readPattern(n)
	}
	if text := n.Text(); text == "" || isTime(text) {
		return timePattern(n.Offset(0))
	}
	return r.eventPattern(n)
}

func isTime(text string) bool { return strings.ContainsAny(text[:1], "0123456789.+-") }

func timePattern(at time.Duration) *pattern {
	return &pattern{kind: timeKind, subjects: []int64{int64(at)}, text: at.String()}
}

func (r *reader) eventPattern(n yamlfile.Node) *pattern {
	name := n.Text()
	index, found := r.eventPlaces[name]
	if !found && name != "" {
		n.Errorf(choices(name, slices.Collect(maps.Keys(r.eventPlaces))), "no event is named %q", name)
	}
	return &pattern{kind: "event", subjects: []int64{int64(index)}, text: name}
}

// readPattern reads a pattern from a mapping that may also have some other keys.
func (r *reader) readPattern(n yamlfile.Node, otherKeys ...string) *pattern {
	kind, value := requireSubject(n, "this", patternKinds()...)
	if kind == "" {
		return &pattern{}
	}
	own := map[string][]string{
		"goal": {"with"}, "call": {"with"}, "publish": {"with"}, "message": {"with"},
		"failed": {"reason"}, "condition": {"is"}, "node": {"is"}, "lock": {"is"},
	}
	keys := n.Mapping(slices.Concat([]string{kind, "nth"}, own[kind], otherKeys)...)
	p, with := &pattern{kind: kind}, keys.Get("with")
	if with.Present() && with.IsNull() {
		with.Errorf("list fields, and indent them under it", "with has no value, and would match any message")
	}
	switch name := value.Text(); kind {
	case "event":
		p = r.eventPattern(value)
	case "message":
		topics, t := r.topics(value, "")
		// Each subscription gets the same messages.
		p.subjects, p.fields, p.text = numbers(topics[:min(1, len(topics))]), readFields(with, t), "a message on "+name
	case "node":
		p.detail = strings.ToUpper(keys.Require("is", "SUCCESS").Choice("", "running", "success", "failure", "halted"))
		p.subjects, p.text = numbers(r.nodes(value)), name+" turning "+p.detail
	case "lock":
		p.detail = keys.Require("is", "shut").Choice("", "open", "shut")
		p.subjects, p.text = r.lockOf(value), "the lock of "+name+" turning "+p.detail
	case "broken":
		p.subjects, p.text = r.invariantsOf(value), "a broken invariant of "+name
	default:
		r.readLeafPattern(p, value, keys)
	}
	if p.fields != nil {
		p.text += " with " + p.fields.String()
	}
	if p.nth = keys.Get("nth").Int(0, 1, math.MaxInt32); p.nth > 0 {
		p.text += fmt.Sprintf(" (number %d)", p.nth)
	}
	return p
}

func (r *reader) readLeafPattern(p *pattern, value yamlfile.Node, keys yamlfile.Mapping) {
	all := leafPatterns()
	form := all[slices.IndexFunc(all, func(form leafPattern) bool { return form.kind == p.kind })]
	leaves := r.leaves(value, form.leaves...)
	p.subjects, p.text = numbers(leaves), fmt.Sprintf(form.words, value.Text())
	p.endpoint = r.endpointIn(value)
	switch p.kind {
	case "condition":
		if p.detail = keys.Get("is").Choice("", "true", "false", "unknown"); p.detail != "" {
			p.text += " to " + p.detail
		}
	case "failed":
		if p.detail = keys.Get("reason").Choice("", failureReasons()...); p.detail != "" {
			p.text += " as " + p.detail
		}
	case "goal", "call", "publish":
		p.fields = readFields(keys.Get("with"), r.typeOf(keys.Get("with"), leaves, sent, form.leaves...))
	}
}

func failureReasons() []string {
	return strings.Fields("rejected aborted canceled unknown server_lost no_server accept_timeout result_lost busy stop_timeout " +
		"unsuccessful no_reply task_failed in_doubt")
}

func (r *reader) invariantsOf(n yamlfile.Node) (found []int64) {
	name := n.Text()
	var names []string
	for i, rule := range r.Tree.Invariants {
		names = append(names, rule.Texts[0])
		if slices.Contains(rule.Names(), name) {
			found = append(found, int64(i))
		}
	}
	if found == nil && name != "" {
		n.Errorf(choices(name, names), "no invariant of the mission names %q", name)
	}
	return found
}

// lockOf finds a lock by its resource. The plan's first publishers are its locks.
func (r *reader) lockOf(n yamlfile.Node) []int64 {
	var names []string
	for _, lock := range r.Plan.Mission.Locks {
		names = append(names, lock.Resource)
	}
	name := n.Text()
	index := slices.Index(names, name)
	if index < 0 && name != "" {
		n.Errorf(choices(name, names), "the mission has no lock for %q", name)
	}
	return []int64{int64(index)}
}

func numbers[T int | executive.NodeID](list []T) []int64 {
	converted := make([]int64, len(list))
	for i, n := range list {
		converted[i] = int64(n)
	}
	return converted
}

// concerns tells whether a happening matches, but perhaps for its fields.
func (p *pattern) concerns(h *happening) bool {
	return p.kind == h.kind && slices.Contains(p.subjects, h.subject) && (p.detail == "" || p.detail == h.detail) &&
		(p.endpoint == "" || p.endpoint == h.endpoint)
}

// matcher is a pattern in one run.
type matcher struct {
	*pattern
	matches int
}

func (m *matcher) match(h *happening) bool {
	if m.pattern == nil || !m.concerns(h) || !m.fields.match(h.message, h.now) {
		return false
	}
	m.matches++
	return m.nth == 0 || m.nth == m.matches
}

// Package timeline tells a run as lines of text: what happened when, and what the mission waits for.
package timeline

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// Timeline is a tap that passes on a run's notices, each with the steady time since Started.
// It gives a ConditionRead when a condition changes, and not when the tree
// reads it: the change that a tree never reads is the one to look for.
type Timeline struct {
	Notice func(at time.Duration, notice core.Notice)

	core       core.View
	origin     time.Duration
	tree       *core.Tree
	conditions []executive.NodeID
	// told and seen are by place in conditions.
	told, seen []core.Truth
}

// Started begins to watch a core.
func (t *Timeline) Started(c core.View) { t.core, t.origin, t.tree = c, c.Clock().Steady, nil }

// Applied notes the conditions that an event changed.
func (t *Timeline) Applied(clock core.Clock, event core.Event) {
	if _, isStart := event.(core.Start); isStart {
		t.tree = nil
		t.Notice(clock.Steady-t.origin, core.Notice{Kind: core.MissionStarted, Node: executive.NoNode, Text: t.core.Tree().Program.Tree()})
	}
	if set, isSet := event.(core.SetEntries); isSet && t.core.Phase().Live() {
		var parts []string
		for _, key := range slices.Sorted(maps.Keys(set.Blackboard)) {
			parts = append(parts, fmt.Sprintf("%s = %.60v", key, set.Blackboard[key]))
		}
		notice := core.Notice{Kind: core.EntriesSet, Node: executive.NoNode, Text: strings.Join(parts, ", ")}
		t.Notice(clock.Steady-t.origin, notice)
	}
	t.review(clock.Steady - t.origin)
}

// Stepped passes on a step's notices.
func (t *Timeline) Stepped(clock core.Clock, out *core.Output) {
	t.review(clock.Steady - t.origin)
	for _, notice := range out.Notices {
		if notice.Kind != core.ConditionRead && notice.Kind != core.MissionStarted {
			t.Notice(clock.Steady-t.origin, notice)
		}
	}
}

func (t *Timeline) review(at time.Duration) {
	c := t.core
	if c.Tree() == nil {
		return
	}
	if t.tree != c.Tree() {
		t.tree, t.conditions = c.Tree(), c.Tree().LeavesOf(core.ConditionLeaf)
		t.told, t.seen = make([]core.Truth, len(t.conditions)), make([]core.Truth, len(t.conditions))
	}
	changed := false
	for i, reading := range c.Readings {
		truth := reading.Truth
		changed, t.seen[i] = changed || truth != t.seen[i], truth
	}
	if changed {
		t.tell(at)
	}
}

func (t *Timeline) tell(at time.Duration) {
	c := t.core
	// Leaves that share a binding, a name and a topic change together, and get one line.
	said := map[[4]string]bool{}
	for i, node := range t.conditions {
		reading := c.Condition(node)
		if reading.Truth == t.told[i] {
			continue
		}
		t.told[i] = reading.Truth
		info := &c.Tree().Nodes[node]
		if key := [4]string{info.ID, info.Name, c.EndpointOf(node), reading.Truth.String()}; !said[key] {
			said[key] = true
			t.Notice(at, core.Notice{
				Kind: core.ConditionRead, Node: node, Leaf: info.Name, Endpoint: c.EndpointOf(node),
				Truth: reading.Truth, Text: reading.Why, Message: reading.Sample, Cause: executive.NoNode,
				Grounds: c.Grounds(node),
			})
		}
	}
}

// Failure is an expectation that a scenario did not meet, and when that became certain.
type Failure struct {
	At   time.Duration `json:"at"`
	Text string        `json:"text"`
}

// Line is one line of a timeline. Text from a bag cannot control the terminal through it.
func Line(at time.Duration, text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		text = strconv.Quote(text)
	}
	return fmt.Sprintf("%9.3f  %s", at.Seconds(), text)
}

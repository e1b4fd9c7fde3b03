package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// stop answers "why did it stop?" for one step.
type stop struct {
	Time  int64         `json:"t"`
	Tick  uint64        `json:"tick"`
	Text  string        `json:"text"`
	Level core.Severity `json:"level"`
	// Node is what stopped, and Cause what stopped it. Either may be NoNode.
	Node  executive.NodeID `json:"node"`
	Cause executive.NodeID `json:"cause"`
	Goal  goals.ID         `json:"goal,omitempty"`
	// Chain leads from the cause to the effect.
	Chain []link `json:"chain,omitempty"`
}

type link struct {
	Node  executive.NodeID `json:"node"`
	Label string           `json:"label"`
	Text  string           `json:"text"`
}

// inquiry looks into one step.
type inquiry struct {
	trail
	core    *core.Core
	notices []core.Notice
	stop    stop
	// decided is the node whose result led to the halt.
	decided executive.NodeID
}

// explain gives the gravest halt or failure of a step, or nil.
func explain(c *core.Core, notices []core.Notice, visits []visit) *stop {
	if len(notices) == 0 && !slices.ContainsFunc(visits, visit.isHalt) {
		return nil
	}
	q := &inquiry{trail{c.Tree.Nodes, visits}, c, notices, stop{Node: executive.NoNode, Cause: executive.NoNode, Level: core.Warning}, executive.NoNode}
	found := q.retell(core.StopUnconfirmed, core.GoalResurfaced) || q.missionEnd() || q.retell(core.InvariantBroken, core.MissionPaused) ||
		q.halt() || q.retell(core.LeafFailed, core.LongUnknown)
	if !found {
		return nil
	}
	q.stop.Text = strings.TrimSuffix(q.stop.Text, ".") + "."
	return &q.stop
}

// find gives the first notice of a kind about a node, or about any for NoNode.
func (q *inquiry) find(kind core.NoticeKind, node executive.NodeID) *core.Notice {
	for i := range q.notices {
		if n := &q.notices[i]; n.Kind == kind && (node == executive.NoNode || n.Node == node) {
			return n
		}
	}
	return nil
}

// retell uses the words of a notice that explains itself.
func (q *inquiry) retell(kinds ...core.NoticeKind) bool {
	for _, kind := range kinds {
		if n := q.find(kind, executive.NoNode); n != nil {
			q.stop.Text, q.stop.Level, q.stop.Node, q.stop.Goal = n.String(), max(n.Severity(), core.Warning), n.Node, n.Goal
			if n.Node == executive.NoNode {
				q.stop.Text = "The " + strings.Replace(q.stop.Text, "invariant broken", "mission broke an invariant", 1)
			}
			return true
		}
	}
	return false
}

func (q *inquiry) missionEnd() bool {
	end := q.find(core.MissionEnded, executive.NoNode)
	if end == nil || end.Phase == core.Succeeded {
		return false
	}
	q.stop.Level = max(end.Severity(), core.Warning)
	switch root := slices.IndexFunc(q.visits, func(v visit) bool { return v.node == 0 }); {
	case end.Phase == core.Failed && root >= 0:
		// A halt says more than the failure that follows from it.
		if failed := q.decider(q.visits[root], root, executive.NoNode); q.halt() && q.decided == failed.node {
			q.stop.Text += ", and the mission failed"
		} else {
			q.stop.Chain, q.stop.Node, q.stop.Goal = nil, executive.NoNode, 0
			q.stop.Text = "The mission failed because " + q.blame(failed)
		}
		q.link(0, "FAILURE")
	case end.Phase == core.Faulted:
		q.stop.Text = "The mission stopped with a fault: " + end.Text
	default:
		q.stop.Text = strings.TrimSuffix("The mission was stopped: "+end.Text, ": ")
	}
	if n := q.find(core.GoalHalted, executive.NoNode); n != nil && q.stop.Node == executive.NoNode {
		q.stop.Node, q.stop.Goal = n.Node, n.Goal
	}
	return true
}

// haltedLeaf gives the place of the halted action that matters most, or -1, and how many there are.
func (q *inquiry) haltedLeaf() (place, count int) {
	place = -1
	goal := q.find(core.GoalHalted, executive.NoNode)
	for i, v := range q.visits {
		if v.isHalt() && q.nodes[v.node].Kind == executive.Action {
			if count++; place < 0 || goal != nil && goal.Node == v.node {
				place = i
			}
		}
	}
	return place, count
}

func (q *inquiry) halt() bool {
	place, count := q.haltedLeaf()
	if place < 0 {
		return false
	}
	leaf := q.visits[place].node
	branch, end := q.haltedBranch(place)
	by, because := q.nodes[branch].Parent, ""
	goal := q.find(core.GoalHalted, leaf)
	switch {
	case q.nodes[branch].HasPreconditions && end+1 < len(q.visits) && q.visits[end+1].node == branch:
		q.stop.Cause, because = branch, fmt.Sprintf("the precondition of %s no longer holds", q.described(branch))
		q.link(branch, "precondition")
	case by == executive.NoNode:
		because = "the mission ended"
	default:
		cause := q.decider(visit{node: by}, place, branch)
		// Among several guards, the one that changed says more than the one that was read last.
		if q.decided = cause.node; goal != nil && cause.node != by && q.within(goal.Cause, q.visits[q.decidingChild(by, place)].node) {
			cause.node = goal.Cause
		}
		if because = q.blame(cause); cause.node != by {
			q.link(by, "halts its running child")
		}
	}
	q.link(leaf, "halted")
	subject := q.nodes[leaf].Name + " was"
	if count > 1 {
		subject = fmt.Sprintf("%s and %d more were", q.nodes[leaf].Name, count-1)
	}
	if q.stop.Node, q.stop.Text = leaf, subject+" halted because "+because; goal != nil {
		q.stop.Goal = goal.Goal
	}
	return true
}

// blame says what a node did, as a clause, and begins the chain with it.
func (q *inquiry) blame(v visit) string {
	q.stop.Cause = v.node
	info := &q.nodes[v.node]
	if q.core.Tree.Leaves[v.node].Kind == core.ConditionLeaf {
		return q.blameCondition(v.node)
	}
	if n := q.find(core.LeafFailed, v.node); n != nil {
		q.link(v.node, string(n.Reason))
		return n.String()
	}
	did := "returned " + v.status().String()
	switch {
	case info.Traits.Timed && info.Traits.Returns.Has(executive.Failure):
		did = "ran out"
	case v.status() == executive.Idle:
		did = "moved on"
	}
	q.link(v.node, did)
	return q.described(v.node) + " " + did
}

func (q *inquiry) blameCondition(node executive.NodeID) string {
	read, _, _ := q.core.Condition(node)
	verb := "is"
	if n := q.find(core.ConditionRead, node); n != nil {
		read, verb = core.Reading{Truth: n.Truth, Why: n.Text, Sample: n.Message}, "became"
	}
	topic := q.core.Plan.EndpointOf(q.core.Tree.Leaves[node])
	clause := fmt.Sprintf("%s %s %v", q.nodes[node].Name, verb, read.Truth)
	switch {
	case read.Truth == core.Unknown:
		clause += fmt.Sprintf(": %s on %s", read.Why, topic)
		q.stop.Chain = append(q.stop.Chain, link{executive.NoNode, topic, read.Why})
	case read.Sample != nil:
		clause += fmt.Sprintf(": %s sent %v", topic, read.Sample)
		q.stop.Chain = append(q.stop.Chain, link{executive.NoNode, topic, read.Sample.String()})
	}
	q.link(node, read.Truth.String())
	return clause
}

func (q *inquiry) link(node executive.NodeID, text string) {
	q.stop.Chain = append(q.stop.Chain, link{node, q.nodes[node].Name, text})
}

// described is a node's name with its attributes, which tell one Timeout or script from another.
func (q *inquiry) described(node executive.NodeID) string {
	var parts []string
	for _, a := range q.nodes[node].Attributes {
		if a.Name != "ID" && a.Name != "name" {
			parts = append(parts, fmt.Sprintf(`%s="%.80s"`, a.Name, a.Value))
		}
	}
	if parts == nil {
		return q.nodes[node].Name
	}
	return fmt.Sprintf("%s (%s)", q.nodes[node].Name, strings.Join(parts, " "))
}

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
	Time int64  `json:"t"`
	Tick uint64 `json:"tick"`
	Text string `json:"text"`
	// Kind is empty for a halt or a failure. Advice says what to do about it.
	Kind   string        `json:"kind,omitempty"`
	Advice string        `json:"advice,omitempty"`
	Level  core.Severity `json:"level"`
	// Node is what stopped, and Cause what stopped it. Either may be NoNode.
	Node  executive.NodeID `json:"node"`
	Cause executive.NodeID `json:"cause"`
	Goal  goals.ID         `json:"goal,omitempty"`
	// Chain leads from the cause to the effect.
	Chain []link `json:"chain,omitempty"`
}

// The other kinds of stop.
const (
	brokenInvariant   = "invariant"
	failedExpectation = "expectation"
	recordingLacks    = "recording"
)

type link struct {
	Node  executive.NodeID `json:"node"`
	Label string           `json:"label"`
	Text  string           `json:"text"`
}

// explainer finds out why something stopped in one step.
type explainer struct {
	trace
	core    core.View
	notices []core.Notice
	stop    stop
	// decided is the node whose result led to the halt.
	decided executive.NodeID
}

// explain gives the most serious halt or failure of a step, or nil.
func explain(c core.View, notices []core.Notice, visits []visit) *stop {
	if len(notices) == 0 && !slices.ContainsFunc(visits, visit.isHalt) {
		return nil
	}
	e := &explainer{trace{c.Tree().Nodes, visits}, c, notices, stop{Node: executive.NoNode, Cause: executive.NoNode, Level: core.Warning}, executive.NoNode}
	found := e.fromNotice(core.StopUnconfirmed, core.GoalResurfaced) || e.invariant() || e.missionEnd() ||
		e.fromNotice(core.MissionPaused) || e.halt() || e.fromNotice(core.LeafFailed) || e.restart() ||
		e.fromNotice(core.LongUnknown)
	if !found {
		return nil
	}
	e.stop.Text = strings.TrimSuffix(e.stop.Text, ".") + "."
	return &e.stop
}

// find gives the first notice of a kind about a node, or about any for NoNode.
func (e *explainer) find(kind core.NoticeKind, node executive.NodeID) *core.Notice {
	for i := range e.notices {
		if n := &e.notices[i]; n.Kind == kind && (node == executive.NoNode || n.Node == node) {
			return n
		}
	}
	return nil
}

// fromNotice uses the words of a notice that explains itself.
func (e *explainer) fromNotice(kinds ...core.NoticeKind) bool {
	for _, kind := range kinds {
		if n := e.find(kind, executive.NoNode); n != nil {
			e.stop.Text, e.stop.Level, e.stop.Node, e.stop.Goal = n.String(), max(n.Severity(), core.Warning), n.Node, n.Goal
			if n.Node == executive.NoNode {
				e.stop.Text = "The " + e.stop.Text
			}
			return true
		}
	}
	return false
}

func (e *explainer) restart() bool {
	n := e.find(core.MissionRestarted, executive.NoNode)
	if n != nil {
		e.stop.Text = "The node was restarted, and has restored " + n.Text
	}
	return n != nil
}

func (e *explainer) missionEnd() bool {
	end := e.find(core.MissionEnded, executive.NoNode)
	if end == nil || end.Phase == core.Succeeded {
		return false
	}
	e.stop.Level = max(end.Severity(), core.Warning)
	switch root := slices.IndexFunc(e.visits, func(v visit) bool { return v.node == 0 }); {
	case end.Phase == core.Failed && root >= 0:
		// Prefer a halt to the failure that follows from it, which is only its consequence.
		if failed := e.decider(e.visits[root], root, executive.NoNode); e.halt() && e.decided == failed.node {
			e.stop.Text += ", and the mission failed"
		} else {
			e.stop.Chain, e.stop.Node, e.stop.Goal = nil, executive.NoNode, 0
			e.stop.Text = "The mission failed because " + e.describeCause(failed)
		}
		e.link(0, "FAILURE")
	case end.Phase == core.Faulted:
		e.stop.Text = "The mission stopped with a fault: " + end.Text
	default:
		e.stop.Text = strings.TrimSuffix("The mission was stopped: "+end.Text, ": ")
	}
	if n := e.find(core.GoalHalted, executive.NoNode); n != nil && e.stop.Node == executive.NoNode {
		e.stop.Node, e.stop.Goal = n.Node, n.Goal
	}
	return true
}

// haltedLeaf gives the place of the halted action that matters most, or -1, and how many there are.
func (e *explainer) haltedLeaf() (place, count int) {
	place = -1
	goal := e.find(core.GoalHalted, executive.NoNode)
	for i, v := range e.visits {
		if v.isHalt() && e.nodes[v.node].Kind == executive.Action {
			count++
			if place < 0 || goal != nil && goal.Node == v.node {
				place = i
			}
		}
	}
	return place, count
}

func (e *explainer) halt() bool {
	place, count := e.haltedLeaf()
	if place < 0 {
		return false
	}
	leaf := e.visits[place].node
	branch, end := e.haltedBranch(place)
	by, because := e.nodes[branch].Parent, ""
	goal := e.find(core.GoalHalted, leaf)
	switch {
	case e.nodes[branch].HasPreconditions && end+1 < len(e.visits) && e.visits[end+1].node == branch:
		e.stop.Cause, because = branch, fmt.Sprintf("the precondition of %s no longer holds", e.described(branch))
		e.link(branch, "precondition")
	case by == executive.NoNode:
		because = "the mission ended"
	default:
		cause := e.decider(visit{node: by}, place, branch)
		// Among several guards, blame the one that changed, and not the one that was read last.
		e.decided = cause.node
		if goal != nil && cause.node != by && e.within(goal.Cause, e.visits[e.decidingChild(by, place)].node) {
			cause.node = goal.Cause
		}
		because = e.describeCause(cause)
		if cause.node != by {
			e.link(by, "halts its running child")
		}
	}
	e.link(leaf, "halted")
	subject := e.nodes[leaf].Name + " was"
	if count > 1 {
		subject = fmt.Sprintf("%s and %d more were", e.nodes[leaf].Name, count-1)
	}
	e.stop.Node, e.stop.Text = leaf, subject+" halted because "+because
	if goal != nil {
		e.stop.Goal = goal.Goal
	}
	return true
}

// describeCause says what a node did, as a clause, and begins the chain with it.
func (e *explainer) describeCause(v visit) string {
	e.stop.Cause = v.node
	info := &e.nodes[v.node]
	if e.core.Tree().Leaves[v.node].Kind == core.ConditionLeaf {
		if decided := precondition(info, v.status()); decided != "" && !e.core.WasRead(v.node) {
			e.link(v.node, decided)
			return fmt.Sprintf("%s returned %v by its %s", info.Name, v.status(), decided)
		}
		return e.describeCondition(v.node)
	}
	if n := e.find(core.LeafFailed, v.node); n != nil {
		e.link(v.node, string(n.Reason))
		return n.String()
	}
	did := "returned " + v.status().String()
	switch {
	case info.Traits.Timed && info.Traits.Returns.Has(executive.Failure):
		did = "ran out"
	case v.status() == executive.Idle:
		did = "moved on"
	}
	e.link(v.node, did)
	return e.described(v.node) + " " + did
}

func (e *explainer) describeCondition(node executive.NodeID) string {
	read, grounds := e.core.Condition(node), e.core.Grounds(node)
	verb, why := "is", e.core.Why(e.core.Tree().Leaves[node].Condition)
	if n := e.find(core.ConditionRead, node); n != nil {
		read, grounds, verb = core.Reading{Truth: n.Truth, Why: n.Text, Sample: n.Message}, n.Grounds, "became"
		why = ""
	}
	topic := e.core.EndpointOf(node)
	clause := fmt.Sprintf("%s %s %v", e.nodes[node].Name, verb, read.Truth)
	switch values := grounds.String(); {
	case read.Truth == core.Unknown:
		clause += fmt.Sprintf(": %s on %s", read.Why, topic)
		e.stop.Chain = append(e.stop.Chain, link{executive.NoNode, topic, read.Why})
	case values != "":
		clause += ": " + values
		e.stop.Chain = append(e.stop.Chain, link{executive.NoNode, topic, values})
	case why != "":
		clause += ": " + why
	case read.Sample != nil && !e.core.IsForced(node):
		clause += fmt.Sprintf(": %s sent %v", topic, read.Sample)
		e.stop.Chain = append(e.stop.Chain, link{executive.NoNode, topic, read.Sample.String()})
	}
	e.link(node, read.Truth.String())
	return clause
}

func (e *explainer) link(node executive.NodeID, text string) {
	e.stop.Chain = append(e.stop.Chain, link{node, e.nodes[node].Name, text})
}

// precondition gives the attribute that gave a node its result without a tick, or "".
func precondition(node *executive.NodeInfo, result executive.Status) string {
	var found []string
	for _, a := range node.Attributes {
		switch {
		case a.Name == "_failureIf" && result == executive.Failure, a.Name == "_successIf" && result == executive.Success,
			(a.Name == "_skipIf" || a.Name == "_while") && result == executive.Skipped:
			found = append(found, fmt.Sprintf(`%s="%.80s"`, a.Name, a.Value))
		}
	}
	return strings.Join(found, " or ")
}

// described is a node's name with its attributes, which tell one Timeout or script from another.
func (e *explainer) described(node executive.NodeID) string {
	var parts []string
	for _, a := range e.nodes[node].Attributes {
		if a.Name != "ID" && a.Name != "name" {
			parts = append(parts, fmt.Sprintf(`%s="%.80s"`, a.Name, a.Value))
		}
	}
	if parts == nil {
		return e.nodes[node].Name
	}
	return fmt.Sprintf("%s (%s)", e.nodes[node].Name, strings.Join(parts, " "))
}

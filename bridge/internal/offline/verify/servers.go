package verify

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// A server's answers are chosen when a tick first looks at them. Three more
// things keep the choices few, and the tests compare them with an enumeration
// that makes none of these savings:
//
//   - A goal that is sent and not yet accepted can do all that an accepted one can.
//   - Every failure is the same to a tree that never reads failure_reason, and does not need the result.
//   - To such a tree, a goal that waits for a server, the guardian or a halted
//     goal is like one that is sent at once, and can break fewer invariants.

// servers chooses how goals and calls end, and who holds a resource.
type servers struct {
	*world
	// heldByHidden holds the resources of the leaves that are not in the slice.
	heldByHidden map[int]bool
	// heldByActions holds those of all the leaves that send goals.
	heldByActions map[int]bool
	// lateResources stand for those that are named after what entries hold.
	lateResources []string
}

// deliverAnswers lets the server of a leaf's goal or call answer, once in a tick.
func (s *servers) deliverAnswers(c *executive.Context) {
	r := &s.models[c.Node()]
	if r.turn == s.turn {
		return
	}
	r.turn, r.visits = s.turn, 0
	if g := s.wanted(c.Node()); g != nil {
		if g.Phase >= goals.Sent && r.feedback != nil && !s.leaves.missesMessage(c.Node()) {
			g.Feedback = r.feedback
			s.happen(Happening{Kind: GoalReports, Node: c.Node(), goal: g.ID})
		}
		s.endGoal(g, s.readsReason(c.Node()) || s.leaves.needsMessage(c.Node()))
		s.breaks.pauseGoal(c.Node())
	}
	isOpen := func(call core.Call) bool { return call.Node == c.Node() && !call.Done }
	if i := slices.IndexFunc(s.Calls.Open, isOpen); i >= 0 {
		s.endCall(&s.Calls.Open[i])
	}
	if s.breaks.restarted {
		s.Restart(c.Node())
	}
}

// deliverAnswersTo is deliverAnswers for a leaf other than the one being ticked.
func (s *servers) deliverAnswersTo(node executive.NodeID) {
	s.about(node, NodeReturns)
	s.with(node, s.deliverAnswers)
}

func (s *servers) hasCall(node executive.NodeID, id uint64) bool {
	return slices.ContainsFunc(s.Calls.Open, func(call core.Call) bool { return call.Node == node && call.ID == id })
}

func (s *servers) wanted(node executive.NodeID) *goals.Goal {
	for i := range s.Tracker.Goals {
		if g := &s.Tracker.Goals[i]; g.Owner == goals.Owner(node) && g.Claim == goals.Wanted {
			return g
		}
	}
	return nil
}

func (s *servers) readsReason(node executive.NodeID) bool {
	return s.probe.IsRead(s.models[node].reason)
}

func (s *servers) endGoal(g *goals.Goal, byReason bool) {
	var endings []goals.Reason
	switch {
	case g.IsStream() && g.Out():
		// It need never end.
		if s.sharesWithGoals(g) && s.maybe() {
			s.endWith(g, goals.StopTimeout)
		}
		return
	case g.IsStream():
		endings = []goals.Reason{goals.Unguarded, goals.StopTimeout}
	case !g.Out() && g.Phase != goals.Ended && byReason:
		endings = []goals.Reason{goals.NoServer, goals.Unguarded}
		if g.Resource != goals.NoResource {
			endings = append(endings, goals.StopTimeout)
		}
	case !g.Out() && g.Phase != goals.Ended:
	case !byReason:
		endings = []goals.Reason{"", goals.Aborted}
	case g.Phase == goals.Ended:
		endings = []goals.Reason{"", goals.Aborted, goals.Canceled, goals.ResultLost}
	default:
		endings = []goals.Reason{"", goals.Aborted, goals.Canceled, goals.ResultLost, goals.Rejected, goals.AcceptTimeout, goals.ServerLost, goals.Unknown}
		if s.sharesWithGoals(g) {
			endings = append(endings, goals.StopTimeout)
		}
	}
	node, choice := executive.NodeID(g.Owner), s.decide(len(endings)+1, slices.Contains(endings, ""))
	if choice == 0 {
		s.putOff(putOff{delay: delay{node: node}, goal: uint64(g.ID)})
		return
	}
	s.endWith(g, endings[choice-1])
}

func (s *servers) endWith(g *goals.Goal, reason goals.Reason) {
	s.happen(Happening{Kind: GoalEnds, Node: executive.NodeID(g.Owner), Reason: reason, goal: g.ID})
	s.conclude(g, reason)
}

// sharesWithGoals tells whether an action has its resource. A halted goal there that was taken to be parked
// may turn out to run, which stops whatever has started since.
func (s *servers) sharesWithGoals(g *goals.Goal) bool {
	return g.Resource != goals.NoResource && s.heldByActions[g.Resource]
}

// conclude gives the tracker the answers, or the silence, that end a goal for a reason.
func (s *servers) conclude(g *goals.Goal, reason goals.Reason) {
	t, action, id := s.Tracker, g.Action, g.ID
	expire := func() {
		g.Since -= g.Timeouts.Server + g.Timeouts.Accept + g.Timeouts.Cancel
		t.Expire()
	}
	switch reason {
	case "", goals.Aborted, goals.Canceled:
		t.Result(action, id, finalStatus(reason), s.Tree.Actions[action].Type.Result.Zero())
	case goals.Rejected:
		t.Response(action, id, false)
	case goals.ServerLost, goals.Unknown:
		t.Response(action, id, true)
		g.ServerChanged = reason == goals.ServerLost
		t.Result(action, id, goals.StatusUnknown, nil)
	case goals.ResultLost:
		t.Status(action, id, goals.StatusSucceeded)
		expire()
	case goals.AcceptTimeout:
		expire()
	default:
		// Which of the three waits ran out depends on halted goals, which are not kept.
		t.Halt(g.Owner)
		t.Outcomes = append(t.Outcomes, goals.Outcome{Owner: g.Owner, Action: action, Reason: reason})
	}
}

func finalStatus(reason goals.Reason) goals.Status {
	switch reason {
	case goals.Aborted:
		return goals.StatusAborted
	case goals.Canceled:
		return goals.StatusCanceled
	}
	return goals.StatusSucceeded
}

func (s *servers) endCall(call *core.Call) {
	service := &s.Tree.Services[call.Service]
	endings := []goals.Reason{goals.NoServer}
	if call.ID != 0 {
		endings = []goals.Reason{"", core.NoReply}
		if service.IsTask && s.readsReason(call.Node) {
			endings = append(endings, core.TaskFailed)
		}
	}
	choice := s.decide(len(endings)+1, call.ID != 0)
	if choice == 0 {
		s.putOff(putOff{delay: delay{node: call.Node}, call: call.ID, isCall: true})
		return
	}
	reason := endings[choice-1]
	s.happen(Happening{Kind: CallEnds, Node: call.Node, Reason: reason})
	switch reason {
	case "":
		s.Reply(call, service.Type.Response.Zero())
	case core.TaskFailed:
		s.Reply(call, nil)
	default:
		s.ExpireCall(call)
	}
}

// contestResources asks, for each goal in the way of a new one, whether it had ended without the tick seeing that.
func (s *servers) contestResources() {
	list := s.Tracker.Goals
	for i := range list {
		rival := &list[i]
		inTheWay := func(g goals.Goal) bool {
			return g.Phase < goals.Sent && g.Resource == rival.Resource && g.Run != rival.Run
		}
		if rival.Resource == goals.NoResource || rival.Phase == goals.Ended || rival.IsStream() ||
			!slices.ContainsFunc(list, inTheWay) {
			continue
		}
		node := executive.NodeID(rival.Owner)
		if rival.Claim == goals.Wanted {
			s.deliverAnswersTo(node)
		}
		if rival.Out() && s.maybe() {
			s.happen(Happening{Kind: GoalStops, Node: node, goal: rival.ID})
			s.Tracker.Status(rival.Action, rival.ID, goals.StatusSucceeded)
		}
	}
}

// fallsBehind lets a condition change twice before a tick, which then sends
// nothing. That is only a delay, unless it spares a goal from failing as busy.
func (s *servers) fallsBehind() bool {
	list := s.Tracker.Goals
	for i := range list {
		g := &list[i]
		holdsIt := func(other goals.Goal) bool {
			return other.Resource == g.Resource && other.Run != g.Run && other.Claim != goals.Halted && other.Phase != goals.Ended
		}
		if g.Phase >= goals.Sent || g.Resource == goals.NoResource || !slices.ContainsFunc(list, holdsIt) {
			continue
		}
		if s.guards.lastReadTurn != s.turn || !s.maybe() {
			return false
		}
		s.happen(Happening{Kind: ConditionFlickers, Node: s.guards.lastRead})
		return true
	}
	return false
}

// callsAnyway lets a tick fall behind by changing an entry that a guard has read. That holds back no call.
func (s *servers) callsAnyway() bool {
	isUnsent := func(call core.Call) bool { return call.ID == 0 && !call.Done }
	readsEntries := func(leaf *core.Condition) bool { return len(s.guards.conditions[leaf.Node].entries) > 0 }
	return slices.ContainsFunc(s.Calls.Open, isUnsent) && slices.ContainsFunc(s.Tree.Conditions(), readsEntries) &&
		s.maybe()
}

// delayRequests keeps goals and calls from being sent, where the reason of a later failure could show it.
// A stream can fail only while it waits, so it may always be kept waiting.
func (s *servers) delayRequests() {
	for i := range s.Tracker.Goals {
		g := &s.Tracker.Goals[i]
		if g.Phase < goals.Sent && (g.IsStream() || s.readsReason(executive.NodeID(g.Owner))) && s.maybe() {
			// Waiting for the guardian holds back one goal and no other.
			g.Phase = goals.Registering
			s.happen(Happening{Kind: ServerAbsent, Node: executive.NodeID(g.Owner)})
		}
	}
	for _, call := range s.Calls.Open {
		if call.ID == 0 && s.Calls.Ready[call.Service] && s.readsReason(call.Node) && s.maybe() {
			s.Calls.Ready[call.Service] = false
			s.happen(Happening{Kind: ServerAbsent, Node: call.Node})
		}
	}
}

// settleGoals forgets the goals that can only make a later one wait.
func (s *servers) settleGoals() {
	t := s.Tracker
	for i := range t.Goals {
		g := &t.Goals[i]
		if g.Phase == goals.Registering {
			g.Phase = goals.Queued
		}
		if g.Claim == goals.Replaced && slices.ContainsFunc(t.Goals[i+1:], func(next goals.Goal) bool { return next.Run == g.Run && next.Out() }) {
			g.Claim = goals.Halted
		}
	}
	t.Goals = slices.DeleteFunc(t.Goals, func(g goals.Goal) bool { return g.Claim == goals.Halted })
}

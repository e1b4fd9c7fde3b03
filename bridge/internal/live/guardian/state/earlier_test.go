package state

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

// nextRun wants a resource while another executive of its name, which is exiting, still has goalEntry out.
type nextRun struct {
	supervisor      Supervisor
	guardian        Guardian
	orders, reports []Message
	// stopping is set while the guardian's driver cancels the goal, and goal is what it has seen of it.
	stopping bool
	goal     GoalState

	otherGone, inheritedAgain, serverThere, writtenOff, released bool
	// missedServer is set once a guardian has taken the goal before it found the server.
	missedServer bool
	// serverChanges, doubts and kills bound the moves that could go on for ever.
	serverChanges, doubts, kills int
}

func (r nextRun) clone() *nextRun {
	s, g := &r.supervisor, &r.guardian
	s.entries, s.forgotten = slices.Clone(s.entries), slices.Clone(s.forgotten)
	g.entries, g.servers = slices.Clone(g.entries), slices.Clone(g.servers)
	r.orders, r.reports = slices.Clone(r.orders), slices.Clone(r.reports)
	return &r
}

func (r *nextRun) startGuardian() {
	r.guardian, r.orders, r.reports, r.stopping = *NewGuardian(modelTiming), nil, nil, false
	r.guardian.ServerReady(otherGoal.Action, true)
	r.guardian.ServerReady(modelAction, r.serverThere)
}

func (r *nextRun) step() {
	out := r.guardian.Step(0, Reading{})
	if len(out.Taken) > 0 {
		r.stopping, r.goal = true, Running
	}
	r.missedServer = r.missedServer || r.stopping && !r.serverThere
	r.reports = append(r.reports, out.Reports...)
}

// talk passes on one message, if there is one to pass on by that way.
func (r *nextRun) talk(way int) bool {
	switch {
	case way == 0:
		orders := r.supervisor.Orders()
		r.orders = append(r.orders, orders...)
		return len(orders) > 0
	case way == 1 && len(r.orders) > 0:
		r.stopping = r.stopping && r.orders[0].Verb != Forget
		r.guardian.Obey(r.orders[0])
		r.orders = r.orders[1:]
		r.step()
	case way == 2 && len(r.reports) > 0:
		r.released = r.supervisor.Report(r.reports[0]) == Released || r.released
		r.reports = r.reports[1:]
	default:
		return false
	}
	return true
}

func (r *nextRun) see(goal GoalState) {
	if r.stopping && goal != r.goal && (goal == Ended || r.doubts < 3) {
		r.goal, r.stopping, r.doubts = goal, goal != Ended, min(r.doubts+1, 3)
		r.reports = append(r.reports, r.guardian.GoalIs(goalEntry.ID, goal)...)
		r.step()
	}
}

var nextRunMoves = []func(*nextRun){
	func(r *nextRun) { r.talk(0) }, func(r *nextRun) { r.talk(1) }, func(r *nextRun) { r.talk(2) },
	func(r *nextRun) { r.see(Running) }, func(r *nextRun) { r.see(ProbablyEnded) }, func(r *nextRun) { r.see(Ended) },
	func(r *nextRun) { r.writtenOff = len(r.supervisor.WriteOff()) > 0 || r.writtenOff },
	func(r *nextRun) {
		if !r.otherGone {
			r.supervisor.SeeOthers([]journal.Entry{goalEntry}, nil)
			r.otherGone = true
		}
	},
	func(r *nextRun) {
		// So it goes with an executive that freezes, thaws and freezes.
		if r.otherGone && !r.inheritedAgain {
			r.supervisor.Inherit([]journal.Entry{goalEntry})
			r.inheritedAgain = true
		}
	},
	func(r *nextRun) {
		if r.serverChanges < 2 {
			r.serverThere, r.serverChanges = !r.serverThere, r.serverChanges+1
			r.guardian.ServerReady(modelAction, r.serverThere)
			r.step()
		}
	},
	func(r *nextRun) {
		if r.kills == 0 && len(r.reports) == 0 {
			r.kills++
			r.supervisor.GuardianLost()
			r.startGuardian()
		}
	},
}

// wrong gives what is amiss now, or once all messages have arrived.
func (r *nextRun) wrong() string {
	if !r.missedServer && !r.writtenOff && r.doubts == 0 && len(r.supervisor.Earlier().Unstopped) == 0 {
		return "there is an all-clear while the goal changes hands"
	}
	for r.talk(0) || r.talk(1) || r.talk(2) {
	}
	earlier, runs := r.supervisor.Earlier(), r.stopping && r.goal == Running
	listed := slices.ContainsFunc(r.supervisor.Entries(), func(e journal.Entry) bool { return e.ID == goalEntry.ID })
	unreached := r.serverChanges == 0
	switch {
	case !r.otherGone && (!earlier.Stopping || len(earlier.Unstopped) != 1 || r.released):
		return "another executive's goal is taken to have stopped"
	case !r.writtenOff && r.doubts == 0 && r.released:
		return "a goal starts before the other run's has stopped"
	case runs && r.serverThere && (!earlier.Stopping || !listed || len(earlier.Unstopped) != 1):
		return "a goal that runs is not known, once"
	case r.supervisor.HasInherited() != listed:
		return "a next run is told wrongly whether this one is in control"
	case r.otherGone && unreached && len(earlier.Unstopped) > 0:
		return "a goal with no server is taken to run"
	case r.otherGone && !runs && (earlier.Stopping || listed || len(earlier.Unstopped) > 0):
		return "a goal that has ended is still in the way"
	case !runs && r.otherGone && !r.released:
		return "the new goal never starts"
	}
	return ""
}

func TestEveryOrderBesideARunThatHasNotGoneYet(t *testing.T) {
	first := &nextRun{}
	first.startGuardian()
	first.supervisor.SeeOthers(nil, busyOther(0))
	first.supervisor.Register(otherGoal, true, Never)
	first.supervisor.Journaled(otherGoal.ID)
	seen := map[string]bool{}
	for queue := []*nextRun{first}; len(queue) > 0; queue = queue[1:] {
		for _, move := range nextRunMoves {
			next := queue[0].clone()
			move(next)
			if key := next.key(); !seen[key] {
				seen[key], queue = true, append(queue, next)
				require.Empty(t, next.clone().wrong(), "%v", []byte(key))
			}
		}
	}
	t.Logf("%d states", len(seen))
}

func (r *nextRun) key() string {
	var k key
	k.messages(r.orders)
	k.messages(r.reports)
	k.add(int(r.goal), r.serverChanges, r.doubts, r.kills, len(r.supervisor.forgotten), len(r.supervisor.entries))
	k.flags(r.stopping, r.otherGone, r.inheritedAgain, r.writtenOff, r.released, r.missedServer)
	for _, e := range r.supervisor.entries {
		k.add(int(e.order.ID[0]))
		k.flags(e.told, e.watched, e.unstopped, e.unanswered)
	}
	for _, e := range r.guardian.entries {
		k.add(int(e.ID[0]), int(e.phase))
		k.flags(e.reported)
	}
	return string(k)
}

func TestAGoalThatIsInheritedAgainGetsOneMoreAnswer(t *testing.T) {
	g := NewGuardian(DefaultTiming(time.Second))
	g.Obey(Message{Verb: Stop, Entry: goalEntry})
	g.Step(0, Reading{})
	answer := g.GoalIs(goalEntry.ID, ProbablyEnded)
	g.Obey(Message{Verb: Stop, Entry: goalEntry})
	assert.Equal(t, answer, g.Step(0, Reading{}).Reports)
	assert.Empty(t, g.Step(0, Reading{}).Reports)
}

func TestAnInheritedStreamHasNoServerToWaitFor(t *testing.T) {
	var s Supervisor
	s.Inherit([]journal.Entry{streamEntry})
	assert.Empty(t, s.Earlier().Unstopped)
	g := NewGuardian(DefaultTiming(time.Second))
	obeyAll(g, &s)
	assert.Empty(t, g.Step(0, Reading{}).Reports)
}

func TestAStreamThatIsInheritedAgainIsStoppedAgain(t *testing.T) {
	g := NewGuardian(DefaultTiming(time.Second))
	for round := range time.Duration(2) {
		g.Obey(Message{Verb: Stop, Entry: streamEntry})
		assert.Len(t, g.Step(round*time.Minute, Reading{}).Stops, 1)
		reports := g.Step(round*time.Minute+time.Second, Reading{}).Reports
		assert.Equal(t, []Message{{Verb: Stopped, Entry: journal.Entry{ID: streamEntry.ID}}}, reports)
	}
}

func TestAnEarlierRunsStopThatFindsNoSubscriberIsReported(t *testing.T) {
	for _, verb := range []Verb{Stop, Watch} {
		for _, matched := range []bool{true, false} {
			g := NewGuardian(DefaultTiming(time.Second))
			g.Obey(Message{Verb: verb, Entry: streamEntry})
			g.Subscribers(0, modelTopic, matched)
			g.OrdersEnded()
			unheard := append(g.Step(0, Reading{}).Unheard, g.Step(time.Minute, Reading{}).Unheard...)
			assert.Equal(t, verb == Stop && !matched, len(unheard) == 1, "%s, matched: %v", verb, matched)
		}
	}
}

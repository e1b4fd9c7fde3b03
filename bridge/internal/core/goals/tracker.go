package goals

import (
	"cmp"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/msgs"
)

const (
	firstCancelGap   = 100 * time.Millisecond
	longestCancelGap = time.Second
	longestWatchGap  = time.Minute
	// A healthy goal's result is asked for again ever more rarely, in case both
	// its reply and its last status were lost. Each request waits at the server.
	firstAskGap  = 10 * time.Second
	urgentAskGap = 200 * time.Millisecond
	longestGap   = 24 * time.Hour
	// lossGrace lets the last words of a server that exits overtake the news that it has gone.
	lossGrace = 200 * time.Millisecond

	maxGoals   = 4096
	maxWatched = 256
	// maxReplaced bounds the goals left to a server that runs replacements side by side.
	maxReplaced = 8
)

// Server is what is known of one action's server.
type Server struct {
	Ready bool
	// GoneAt is when it last stopped being ready.
	GoneAt time.Duration
}

// State is everything that a Tracker remembers between one Flush and the next input.
type State struct {
	// Guarded makes each goal wait for Registered before it is sent.
	Guarded bool
	Now     time.Duration
	Last    ID
	// Goals is ordered by ID.
	Goals    []Goal
	Outcomes []Outcome
	// Servers is indexed by action.
	Servers []Server
	// WantsTick says that a leaf has news, or a queued goal may now go.
	WantsTick bool
}

// Clone returns a copy that shares only immutable messages.
func (s State) Clone() State {
	s.Goals, s.Outcomes, s.Servers = slices.Clone(s.Goals), slices.Clone(s.Outcomes), slices.Clone(s.Servers)
	return s
}

// Tracker is the state machine. In each turn the driver sets the time, gives
// it the servers' answers, calls Expire, ticks the tree if due, and calls Flush.
type Tracker struct {
	State
	notices []Notice
}

// Start queues a goal for a leaf. If the leaf has one already, the new goal
// replaces it without a cancel.
func (t *Tracker) Start(r Request) {
	t.dropOutcome(r.Owner)
	if t.amend(r) {
		return
	}
	t.Last++
	next := Goal{Request: r, ID: t.Last, Run: t.Last, Since: t.Now}
	replaced := 0
	for i := len(t.Goals) - 1; i >= 0; i-- {
		g := &t.Goals[i]
		if g.Owner != r.Owner || g.Claim == Halted {
			continue
		}
		next.Run = g.Run
		if replaced++; g.Out() && g.Action == r.Action && replaced <= maxReplaced {
			g.Claim = Replaced
		} else {
			t.halt(g)
		}
	}
	t.Goals = append(t.Goals, next)
	if len(t.Goals) > maxGoals {
		t.fail(&t.Goals[len(t.Goals)-1], Busy)
	}
}

// amend changes a goal that has not left yet, and lets it keep its place.
// Otherwise a leaf that changes its mind on every tick would never get one sent.
func (t *Tracker) amend(r Request) bool {
	for i := range t.Goals {
		if g := &t.Goals[i]; g.Owner == r.Owner && g.unsent() && g.Action == r.Action && g.Resource == r.Resource {
			g.Request = r
			return true
		}
	}
	return false
}

// Adopt takes over a goal that another process may have sent, to stop it.
func (t *Tracker) Adopt(action int, timeouts Timeouts) ID {
	t.Last++
	if server := t.server(action); !server.Ready {
		// Its server is not lost until discovery has had its time.
		server.GoneAt = t.Now + timeouts.Server
	}
	request := Request{Owner: -1, Action: action, Resource: NoResource, Timeouts: timeouts}
	t.Goals = append(t.Goals, Goal{Request: request, ID: t.Last, Run: t.Last, Phase: Sent})
	t.halt(&t.Goals[len(t.Goals)-1])
	return t.Last
}

// Progress is a leaf's view of its goal.
type Progress struct {
	// Running is set while the leaf has a goal; Done, once, when that has ended.
	Running, Done bool
	// Goal is the message of the running goal.
	Goal *msgs.Message
	// Outcome holds only feedback not read before, until Done.
	Outcome
}

// Poll tells a leaf how its goal is doing. Neither Running nor Done means that it has none.
func (t *Tracker) Poll(owner Owner) Progress {
	if outcome, ok := t.dropOutcome(owner); ok {
		return Progress{Done: true, Outcome: outcome}
	}
	for i := range t.Goals {
		if g := &t.Goals[i]; g.Owner == owner && g.Claim == Wanted {
			feedback := g.Feedback
			g.Feedback = nil
			return Progress{Running: true, Goal: g.Message, Outcome: Outcome{Feedback: feedback}}
		}
	}
	return Progress{}
}

// Halt stops all of a leaf's goals. The leaf hears no more of them.
func (t *Tracker) Halt(owner Owner) {
	t.dropOutcome(owner)
	t.haltWhere(func(g *Goal) bool { return g.Owner == owner })
}

// HaltAll stops every goal, and drops every outcome.
func (t *Tracker) HaltAll() {
	t.Outcomes = t.Outcomes[:0]
	t.haltWhere(func(*Goal) bool { return true })
}

// Interrupt stops every goal that has not ended. Leaves keep what they have
// achieved; the others find no goal when they are next ticked.
func (t *Tracker) Interrupt() {
	t.haltWhere(func(g *Goal) bool { return g.Phase != Ended })
}

// Settled tells whether no goal may still be running.
func (t *Tracker) Settled() bool {
	return !slices.ContainsFunc(t.Goals, func(g Goal) bool { return g.Out() })
}

func (t *Tracker) haltWhere(match func(*Goal) bool) {
	for i := range t.Goals {
		if g := &t.Goals[i]; match(g) {
			t.halt(g)
		}
	}
}

func (t *Tracker) halt(g *Goal) {
	if g.Claim == Halted {
		return
	}
	g.Claim, g.HaltedAt, g.Feedback = Halted, t.Now, nil
	if !g.Out() {
		// Nothing is on the wire: Flush drops it.
		g.Phase = Ended
		return
	}
	g.Cancel = retryFrom(t.Now, firstCancelGap)
	if g.Phase == Active {
		g.Ask = retryFrom(min(g.Ask.due(), t.Now+longestCancelGap), longestCancelGap)
	}
	t.notice(NoticeHalted, g, "")
}

// conclude gives a wanted goal's leaf its outcome, and stops whatever of its run is left.
func (t *Tracker) conclude(g *Goal, reason Reason) {
	kind := NoticeFailed
	if reason == "" {
		kind = NoticeSucceeded
	}
	t.notice(kind, g, reason)
	t.Outcomes = append(t.Outcomes, Outcome{Owner: g.Owner, Action: g.Action, Reason: reason, Feedback: g.Feedback, Result: g.Result})
	t.WantsTick = true
	run := g.Run
	t.haltWhere(func(other *Goal) bool { return other.Run == run })
}

// fail gives up on a goal, whatever its claim.
func (t *Tracker) fail(g *Goal, reason Reason) {
	if g.Claim == Wanted {
		t.conclude(g, reason)
	} else {
		t.halt(g)
	}
}

// wakeQueued asks for a tick if a goal is waiting, since goals are admitted only after one.
func (t *Tracker) wakeQueued() {
	if slices.ContainsFunc(t.Goals, func(g Goal) bool { return g.unsent() }) {
		t.WantsTick = true
	}
}

func (t *Tracker) dropOutcome(owner Owner) (Outcome, bool) {
	i := slices.IndexFunc(t.Outcomes, func(o Outcome) bool { return o.Owner == owner })
	if i < 0 {
		return Outcome{}, false
	}
	outcome := t.Outcomes[i]
	t.Outcomes = slices.Delete(t.Outcomes, i, i+1)
	return outcome, true
}

// find returns nil for a goal that is not ours, or that this action never got.
func (t *Tracker) find(action int, id ID) *Goal {
	i, ok := slices.BinarySearchFunc(t.Goals, id, func(g Goal, id ID) int { return cmp.Compare(g.ID, id) })
	if !ok || t.Goals[i].Action != action {
		return nil
	}
	return &t.Goals[i]
}

func (t *Tracker) server(action int) *Server {
	for len(t.Servers) <= action {
		t.Servers = append(t.Servers, Server{})
	}
	return &t.Servers[action]
}

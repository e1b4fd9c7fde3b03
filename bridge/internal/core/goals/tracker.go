package goals

import (
	"cmp"
	"slices"
	"sort"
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
	Ready bool `json:"ready"`
	// GoneAt is when it last stopped being ready.
	GoneAt time.Duration `json:"gone_at"`

	// GivesFeedback is set once it has shown that a goal which it runs soon gives feedback.
	GivesFeedback bool `json:"gives_feedback"`
	// ParksUntil is shortly after the last end of a goal there.
	ParksUntil time.Duration `json:"parks_until"`
}

// State is everything that a Tracker remembers between one Flush and the next input.
type State struct {
	// Guarded makes each goal wait for Registered before it is sent.
	Guarded bool          `json:"guarded"`
	Now     time.Duration `json:"now"`
	Last    ID            `json:"last"`
	// Goals is ordered by ID.
	Goals    []Goal    `json:"goals"`
	Outcomes []Outcome `json:"outcomes"`
	// Servers is indexed by action.
	Servers []Server `json:"servers"`
	// WantsTick says that a leaf has news, or a queued goal may now go.
	WantsTick bool `json:"wants_tick"`

	// DrivenServers is indexed as a DrivenSet is.
	DrivenServers []DrivenServer `json:"driven_servers"`
	Locks         []Lock         `json:"locks"`
}

// Clone returns a copy that shares only immutable messages.
func (s State) Clone() State {
	s.Goals, s.Outcomes, s.Servers = slices.Clone(s.Goals), slices.Clone(s.Outcomes), slices.Clone(s.Servers)
	s.DrivenServers, s.Locks = slices.Clone(s.DrivenServers), slices.Clone(s.Locks)
	for i := range s.DrivenServers {
		s.DrivenServers[i].Goals = slices.Clone(s.DrivenServers[i].Goals)
	}
	return s
}

// Tracker is the state machine. In each turn the driver sets the time, gives
// it the servers' answers, calls Expire, ticks the tree if due, and calls Flush.
type Tracker struct {
	State
	notices []Notice
	pacer   pacer
}

// Start queues a goal for a leaf. If the leaf has one already, the new goal
// replaces it without a cancel. A stream that is running takes the new message.
func (t *Tracker) Start(r Request) {
	t.dropOutcome(r.Owner)
	if t.amend(r) {
		return
	}
	t.Last++
	next := Goal{Request: r, ID: t.Last, Run: t.Last, Since: t.Now, Driven: DrivenWait{Since: Never}}
	replaced := 0
	for i := len(t.Goals) - 1; i >= 0; i-- {
		g := &t.Goals[i]
		if g.Owner != r.Owner || g.Claim == Halted {
			continue
		}
		if g.IsStream() || r.IsStream() || g.Action != r.Action {
			// Only a goal's own server can drop it in favour of the next.
			t.halt(g, "")
			continue
		}
		next.Run, next.Driven.Since = g.Run, min(next.Driven.Since, g.Driven.Since)
		replaced++
		if !g.Out() {
			t.halt(g, "")
			continue
		}
		g.Awaited = g.Awaited || g.Claim == Wanted && g.Phase == Sent
		g.Claim = Replaced
		if replaced > maxReplaced {
			t.halt(g, Superseded)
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
		g := &t.Goals[i]
		switch {
		case g.Owner != r.Owner || g.Action != r.Action || g.Resource != r.Resource || g.IsStream() != r.IsStream():
		case g.IsStream() && g.Claim == Wanted:
			// The guardian may have its stop already, so nothing else can change.
			g.Message = r.Message
			return true
		case g.unsent():
			g.Request = r
			return true
		}
	}
	return false
}

// Progress is a leaf's view of its goal.
type Progress struct {
	// Running is set while the leaf has a goal; Done, once, when that has ended.
	Running, Done bool
	// Started is set once the running goal has been sent, or the stream has published.
	Started bool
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
			return Progress{Running: true, Started: !g.unsent(), Goal: g.Message, Outcome: Outcome{Feedback: feedback}}
		}
	}
	return Progress{}
}

// Halt stops all of a leaf's goals. The leaf hears no more of them.
func (t *Tracker) Halt(owner Owner) {
	t.dropOutcome(owner)
	t.haltWhere("", func(g *Goal) bool { return g.Owner == owner })
}

// HaltAll stops every goal, and drops every outcome.
func (t *Tracker) HaltAll() {
	t.Outcomes = t.Outcomes[:0]
	t.haltWhere("", func(*Goal) bool { return true })
}

// Interrupt stops every goal that has not ended. Leaves keep what they have
// achieved; the others find no goal when they are next ticked.
func (t *Tracker) Interrupt() {
	t.haltWhere("", func(g *Goal) bool { return g.Phase != Ended })
}

// Settled tells whether no goal may still be running.
func (t *Tracker) Settled() bool {
	return !slices.ContainsFunc(t.Goals, func(g Goal) bool { return g.Out() })
}

func (t *Tracker) haltWhere(why Reason, match func(*Goal) bool) {
	for i := range t.Goals {
		if g := &t.Goals[i]; match(g) {
			// This holds too for a goal that was superseded before, and has not stopped.
			g.Awaited = false
			g.collectDriven()
			t.halt(g, why)
		}
	}
}

// halt stops a goal. The reason is empty where the tree or the mission asked for that.
func (t *Tracker) halt(g *Goal, why Reason) {
	if g.Claim == Halted {
		return
	}
	g.Claim, g.HaltedAt, g.Feedback = Halted, t.Now, nil
	if !g.Out() {
		// Nothing is on the wire: Flush drops it.
		g.Phase = Ended
		return
	}
	t.notice(NoticeHalted, g, why)
	if why != Superseded {
		g.OpenUntil = t.graceEnd(g.Resource)
		g.collectDriven()
	}
	if g.IsStream() {
		g.Streaming = stopping(t.Now)
		return
	}
	g.Cancel = retryFrom(t.Now, firstCancelGap)
	if g.Phase == Active {
		g.Ask = retryFrom(min(g.Ask.due(), t.Now+longestCancelGap), longestCancelGap)
	}
}

// conclude gives a wanted goal's leaf its outcome, and stops whatever of its run is left.
func (t *Tracker) conclude(g *Goal, reason Reason) {
	kind := NoticeFailed
	if reason == "" {
		kind = NoticeSucceeded
	}
	t.notice(kind, g, reason)
	t.Outcomes = append(t.Outcomes,
		Outcome{Owner: g.Owner, Action: g.Action, Reason: reason, Feedback: g.Feedback, Result: g.Result})
	t.WantsTick = true
	run := g.Run
	t.haltWhere(cmp.Or(reason, Superseded), func(other *Goal) bool { return other.Run == run })
}

// fail gives up on a goal, whatever its claim.
func (t *Tracker) fail(g *Goal, reason Reason) {
	if g.Claim == Wanted {
		t.conclude(g, reason)
	} else {
		t.halt(g, Superseded)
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

// Goal returns nil for a goal that is not tracked.
func (s *State) Goal(id ID) *Goal {
	i := sort.Search(len(s.Goals), func(i int) bool { return s.Goals[i].ID >= id })
	if i == len(s.Goals) || s.Goals[i].ID != id {
		return nil
	}
	return &s.Goals[i]
}

// find returns nil for a goal that is not ours, or that this action never got.
func (s *State) find(action int, id ID) *Goal {
	g := s.Goal(id)
	if g == nil || g.Action != action || g.IsStream() {
		return nil
	}
	return g
}

func (s *State) server(action int) *Server { return entry(&s.Servers, action) }

// reachable tells whether a goal has somewhere to go.
func (s *State) reachable(g *Goal) bool { return g.IsStream() || s.server(g.Action).Ready }

// entry lengthens a list as far as it must to have an index.
func entry[T any](list *[]T, index int) *T {
	if missing := index + 1 - len(*list); missing > 0 {
		*list = append(*list, make([]T, missing)...)
	}
	return &(*list)[index]
}

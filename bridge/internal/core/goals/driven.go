package goals

import (
	"slices"
	"time"
)

// A server such as Nav2's bt_navigator passes its goal on to driven servers, and
// can lose a cancel on the way. After a halt, the goals that began there while
// ours ran, or just after, are cancelled too, and hold our resource until they end.

const (
	// MaxDriven is how many driven servers a tracker can follow.
	MaxDriven = 64
	// collectTime is how long after the end of a goal one that it sent on may still show up.
	collectTime = 500 * time.Millisecond
)

// DrivenSet is a set of driven servers. They are numbered apart from the actions, below MaxDriven.
type DrivenSet uint64

// With adds a server.
func (d DrivenSet) With(server int) DrivenSet { return d | 1<<server }

// Has tells whether a server is in the set.
func (d DrivenSet) Has(server int) bool { return d&(1<<server) != 0 }

// DrivenServer is what is known of a server that another may drive.
type DrivenServer struct {
	Ready bool `json:"ready"`
	// Gone is set while a server that was there is away. Its goals then hold nothing.
	Gone bool `json:"gone"`
	// Goals are other clients' goals that have not ended.
	Goals []ForeignGoal `json:"goals"`
}

// ForeignGoal is a goal that we did not send.
type ForeignGoal struct {
	ID     string        `json:"id"`
	SeenAt time.Duration `json:"seen_at"`
	// Cancel is off unless it counts as sent on from a halted goal.
	Cancel Retry `json:"cancel"`
}

// DrivenStage is how far the stop of the goals that were sent on has come.
type DrivenStage uint8

const (
	// Untouched has not been halted, or drives nothing.
	Untouched DrivenStage = iota
	// Collecting cancels each goal that shows up.
	Collecting
	// Stopping waits for those to end.
	Stopping
	// Stopped has seen them end.
	Stopped
)

// DrivenWait is a goal's wait for the goals that were sent on from it.
type DrivenWait struct {
	Stage DrivenStage `json:"stage"`
	// Since is when the first goal of its run was sent, or Never.
	Since time.Duration `json:"since"`
	// Until ends Collecting. It is set once the goal itself has ended.
	Until time.Duration `json:"until"`
	// QuietSince is when the last of them all ended, or zero while one runs.
	QuietSince time.Duration `json:"quiet_since"`
}

func (w DrivenWait) holds() bool { return w.Stage == Collecting || w.Stage == Stopping }

func (w DrivenWait) due() time.Duration {
	if w.Stage != Collecting || w.Until == 0 {
		return Never
	}
	return w.Until
}

// collectDriven is not for a goal whose leaf goes on with a newer one, which needs the driven servers.
func (g *Goal) collectDriven() {
	if g.underWay() && g.AlsoCancel != 0 && g.Driven.Stage == Untouched {
		g.Driven.Stage = Collecting
	}
}

func (w *DrivenWait) reopen() {
	if w.Stage != Untouched {
		w.Stage, w.Until = Collecting, 0
	}
}

// DrivenReady says whether a driven server can be reached.
func (s *State) DrivenReady(server int, ready bool) {
	d := entry(&s.DrivenServers, server)
	if d.Ready == ready {
		return
	}
	d.Ready, d.Gone = ready, !ready
	for i := range d.Goals {
		if f := &d.Goals[i]; f.halted() {
			f.Cancel = retryFrom(s.Now, firstCancelGap)
		}
	}
}

// DrivenGoals takes a driven server's status list: the goals of other clients that have not ended.
func (s *State) DrivenGoals(server int, ids []string) {
	d := entry(&s.DrivenServers, server)
	known := make(map[string]ForeignGoal, len(d.Goals))
	for _, f := range d.Goals {
		known[f.ID] = f
	}
	d.Goals = d.Goals[:0]
	for _, id := range ids {
		f, seen := known[id]
		if !seen {
			f = ForeignGoal{ID: id, SeenAt: s.Now}
		}
		d.Goals = append(d.Goals, f)
	}
}

// DrivenUnknown says that a driven server has answered a cancel with "unknown goal".
// That is all the news from one that has restarted, which has no list until its first goal.
func (s *State) DrivenUnknown(server int, id string) {
	d := entry(&s.DrivenServers, server)
	d.Goals = slices.DeleteFunc(d.Goals, func(f ForeignGoal) bool { return f.ID == id })
}

func (f *ForeignGoal) halted() bool { return f.Cancel != Retry{} }

func (d *DrivenServer) due() time.Duration {
	next := Never
	for i := 0; i < len(d.Goals) && !d.Gone; i++ {
		next = min(next, d.Goals[i].Cancel.due())
	}
	return next
}

func (t *Tracker) cancelDriven(out *Output) {
	for i := range t.Goals {
		if g := &t.Goals[i]; g.Driven.holds() {
			t.followDriven(g)
		}
	}
	for server := range t.DrivenServers {
		d := &t.DrivenServers[server]
		for i := 0; i < len(d.Goals) && !d.Gone; i++ {
			if f := &d.Goals[i]; t.Now >= f.Cancel.due() {
				f.Cancel.postpone(t.Now, longestCancelGap)
				request := Request{Owner: noOwner, Action: server, Resource: NoResource}
				out.Effects = append(out.Effects, Effect{Kind: CancelDriven, Request: request, Foreign: f.ID})
			}
		}
	}
}

func (t *Tracker) haltDriven(g *Goal) {
	for server, d := range t.DrivenServers {
		for i := 0; i < len(d.Goals) && g.AlsoCancel.Has(server); i++ {
			if f := &d.Goals[i]; f.SeenAt >= g.Driven.Since && !f.halted() {
				f.Cancel = retryFrom(t.Now, firstCancelGap)
				notice := t.notice(NoticeDriven, g, "")
				notice.Server, notice.Foreign = server, f.ID
			}
		}
	}
}

// stillDriving gives a server that has yet to end a goal which was sent on from this one.
func (s *State) stillDriving(g *Goal) (server int, foreign string) {
	for server, d := range s.DrivenServers {
		i := slices.IndexFunc(d.Goals, func(f ForeignGoal) bool { return f.halted() && f.SeenAt >= g.Driven.Since })
		if i >= 0 && g.AlsoCancel.Has(server) && !d.Gone {
			return server, d.Goals[i].ID
		}
	}
	return 0, ""
}

// followDriven halts the goals that were sent on from a halted goal, and releases it once all have ended.
func (t *Tracker) followDriven(g *Goal) {
	if g.Driven.Stage == Collecting {
		t.haltDriven(g)
	}
	_, foreign := t.stillDriving(g)
	running := foreign != ""
	if running || g.underWay() {
		g.Driven.QuietSince = 0
	} else if g.Driven.QuietSince == 0 {
		g.Driven.QuietSince = t.Now
	}
	if g.underWay() {
		return
	}
	if g.Driven.Until == 0 {
		g.Driven.Until = t.Now + t.collectingTime(g)
	}
	switch {
	case t.Now < g.Driven.Until:
	case running:
		g.Driven.Stage = Stopping
	default:
		g.Driven.Stage = Stopped
		t.release(g)
	}
}

// collectingTime is how long after its own end a goal waits for those that it sent on to show up.
func (s *State) collectingTime(g *Goal) (wait time.Duration) {
	if g.parked() {
		// It never ran, and has been halted for longer than this.
		return 0
	}
	for server := range MaxDriven {
		if !g.AlsoCancel.Has(server) {
			continue
		}
		switch d := entry(&s.DrivenServers, server); {
		case d.Ready:
			wait = min(collectTime, g.Timeouts.Cancel/2)
		case g.Owner == noOwner && !d.Gone:
			// A process that has just started may not have discovered the server yet.
			return g.Timeouts.Server
		}
	}
	return wait
}

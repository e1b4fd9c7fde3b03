package goals

import "time"

// noOwner is the owner of what belongs to no leaf.
const noOwner Owner = -1

// Orphan is a goal that another process may have sent.
type Orphan struct {
	Action   int
	Timeouts Timeouts
	// ParkedAfter is its leaf's cancel_timeout if it may be parked, and otherwise zero.
	ParkedAfter time.Duration
	AlsoCancel  DrivenSet
	// Since is no later than when its run began. Zero counts every goal of a driven server as sent on from it.
	Since time.Duration
}

// TakeOver stops an orphan.
func (t *Tracker) TakeOver(o Orphan) ID {
	if server := t.server(o.Action); !server.Ready {
		// Its server is not lost until discovery has had its time.
		server.GoneAt = t.Now + o.Timeouts.Server
	}
	t.Last++
	t.Goals = append(t.Goals, Goal{
		Request: Request{
			Owner: noOwner, Action: o.Action, Resource: NoResource, Timeouts: o.Timeouts, AlsoCancel: o.AlsoCancel,
		},
		ID: t.Last, Run: t.Last, Phase: Sent,
		Parking: Parking{Possible: o.ParkedAfter > 0, FeedbackBy: t.Now + o.ParkedAfter},
		Driven:  DrivenWait{Since: o.Since},
	})
	t.halt(&t.Goals[len(t.Goals)-1], "")
	return t.Last
}

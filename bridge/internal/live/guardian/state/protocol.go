// Package state holds all that the guardian decides, as two pure state machines:
// the Supervisor in the executive, and the Guardian in its own process. They
// share Messages, over a pipe each way, and a Heartbeat, in memory.
//
// An entry is a goal or a stream. It may start only once it is released, and
// from then until it is forgotten, something can stop it whichever process dies.
package state

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

// Verb says what a Message asks or tells.
type Verb string

// Orders go from the supervisor to the guardian. The end of their pipe is the executive's death, or its exit.
const (
	// Prepare names an action or a stream that entries will use, so that discovery is over by then.
	Prepare Verb = "prepare"
	// AddLock names a lock to shut on taking over.
	AddLock Verb = "lock"
	// Watch gives an entry of this run, to be stopped if the executive cannot.
	Watch Verb = "watch"
	// Stop gives an entry of an earlier run, to be stopped now.
	Stop Verb = "stop"
	// Started says that a goal has given feedback, and so is not parked.
	Started Verb = "started"
	// Forget takes an entry back.
	Forget Verb = "forget"
	// Leave comes before a clean exit, which leaves nothing to take over.
	Leave Verb = "leave"
)

// Reports go from the guardian to the supervisor.
const (
	// Watching answers Watch: the guardian can stop the entry, and nothing older is in its way.
	Watching Verb = "watching"
	// Unstopped says that the server of an earlier run's goal is there, and has not ended it. It may follow Stopped.
	Unstopped Verb = "unstopped"
	// NoServer says that the guardian has taken an earlier run's goal, and has not found its server.
	NoServer Verb = "no server"
	// Stopped answers Stop.
	Stopped Verb = "stopped"
)

// Message is an order or a report.
type Message struct {
	Verb Verb
	journal.Entry
	// Exclusive is set for an entry that claims a resource.
	Exclusive bool `json:",omitempty"`
	// Age is how long ago the first goal of the entry's run was sent, or Never if that is not known.
	Age  time.Duration `json:",omitempty"`
	Lock Lock          `json:",omitzero"`
}

// Lock is a std_msgs/msg/Bool on which true keeps the base still.
type Lock struct {
	Topic  journal.Topic
	Period time.Duration
}

// Never is the time of something that is not due.
const Never = time.Duration(1<<63 - 1)

// Timing holds the guardian's waits.
type Timing struct {
	// The executive is frozen once its heartbeat has been still at Checks looks, CheckGap apart.
	// Counting looks, not time, keeps a pause of the whole machine from passing for a freeze.
	Checks   int
	CheckGap time.Duration
	// A stop is repeated every StopGap for StopTime, so that one lost sample does not matter.
	StopGap, StopTime time.Duration
	// A publisher is ready MatchTime after its first subscriber, which by then has matched it too.
	// It has met all the others after DiscoveryTime. After NoSubscriberTime with none, there is none.
	MatchTime, DiscoveryTime, NoSubscriberTime time.Duration
	// DiscoveryLag is how long after the guardian's start DiscoveryTime begins at the earliest.
	DiscoveryLag time.Duration
	// LockDelay is how long the locks wait behind a stream's stop. twist_mux drops a stop that
	// comes after its lock, and sends none itself.
	LockDelay time.Duration
	// LockTime is the least time for which the locks are held after the executive has gone.
	LockTime time.Duration
	// LingerTime bounds all work after the executive has gone.
	LingerTime time.Duration
}

// DefaultTiming gives the waits that a real guardian uses.
func DefaultTiming(freezeTimeout time.Duration) Timing {
	const checks = 5
	return Timing{
		Checks: checks, CheckGap: freezeTimeout / checks,
		StopGap: 50 * time.Millisecond, StopTime: 200 * time.Millisecond,
		MatchTime: 100 * time.Millisecond, DiscoveryTime: time.Second, NoSubscriberTime: 3 * time.Second,
		LockDelay: 20 * time.Millisecond, LockTime: time.Second, LingerTime: 30 * time.Second,
	}
}

package state

import "sync/atomic"

// Heartbeat is memory that both processes map. So a turn costs the tick no
// system call, and a thawed executive learns of a takeover before it acts.
// Each field has one writer.
type Heartbeat struct {
	// Written by the executive.
	turns, takeoversSeen uint64
	// sends is odd while the executive is between BeginSend and EndSend.
	sends uint64
	muted bool

	// Written by the guardian.
	takeovers, guardianTurns uint64
}

// Reading is what the guardian sees of the executive at one moment.
type Reading struct {
	Turns, Sends uint64
	// Aware says that the executive knows of every takeover so far.
	Aware bool
}

// Beat shows that the executive is turning. It reports, once, that the guardian has taken over.
func (h *Heartbeat) Beat() (takenOver bool) {
	atomic.AddUint64(&h.turns, 1)
	takeovers := atomic.LoadUint64(&h.takeovers)
	if takeovers == h.takeoversSeen {
		return false
	}
	atomic.StoreUint64(&h.takeoversSeen, takeovers)
	h.muted = true
	return true
}

// BeginSend tells whether the executive may publish something that lets the robot move:
// not from a takeover until Unmute. EndSend must follow in either case.
//
// The executive may freeze just after this, and publish when it thaws. But it counts the send
// before it looks for a takeover, and the guardian counts the takeover before it looks for
// sends, so at least one of them sees the other.
func (h *Heartbeat) BeginSend() (allowed bool) {
	atomic.AddUint64(&h.sends, 1)
	return !h.muted && atomic.LoadUint64(&h.takeovers) == h.takeoversSeen
}

// EndSend says that the message has left.
func (h *Heartbeat) EndSend() { atomic.AddUint64(&h.sends, 1) }

// Unmute is for an executive that starts something new.
func (h *Heartbeat) Unmute() { h.muted = false }

// Read is the guardian's look at the executive.
func (h *Heartbeat) Read() Reading {
	// Aware is read first: a send from before the executive knew must be among those counted.
	aware := atomic.LoadUint64(&h.takeoversSeen) == atomic.LoadUint64(&h.takeovers)
	return Reading{Turns: atomic.LoadUint64(&h.turns), Sends: atomic.LoadUint64(&h.sends), Aware: aware}
}

// TakeOver tells the executive that it was taken for frozen.
func (h *Heartbeat) TakeOver() { atomic.AddUint64(&h.takeovers, 1) }

// GuardianBeat shows that the guardian is turning.
func (h *Heartbeat) GuardianBeat() { atomic.AddUint64(&h.guardianTurns, 1) }

// GuardianTurns counts the calls of GuardianBeat.
func (h *Heartbeat) GuardianTurns() uint64 { return atomic.LoadUint64(&h.guardianTurns) }

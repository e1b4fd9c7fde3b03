package goals

import (
	"time"

	"github.com/espalier-bt/espalier/msgs"
)

// A stream is a Goal with no server. It is Active from its first message until
// its last stop, so the next holder of its resource starts after every repeat.

const (
	stopCount = 3
	stopGap   = 25 * time.Millisecond
)

// Stream makes a Request publish its Message until it is halted or finished.
type Stream struct {
	Period time.Duration `json:"period"`
	Stop   *msgs.Message `json:"stop"`
}

// IsStream tells a stream from an action's goal.
func (r *Request) IsStream() bool { return r.Stream.Period > 0 }

// Streaming is where a stream stands in its messages.
type Streaming struct {
	// Next is when its next message or stop is due.
	Next      time.Duration `json:"next"`
	StopsLeft int           `json:"stops_left"`
}

func stopping(now time.Duration) Streaming { return Streaming{Next: now, StopsLeft: stopCount} }

// Finish ends a leaf's stream as a success. Its stop is published as after a halt.
func (t *Tracker) Finish(owner Owner) {
	for i := range t.Goals {
		g := &t.Goals[i]
		if g.Owner == owner && g.IsStream() && g.Claim == Wanted && g.Phase == Active {
			g.Status = StatusSucceeded
			t.notice(NoticeSucceeded, g, "")
			g.Claim, g.HaltedAt = Halted, t.Now
			// A lock that shut now would keep the stop from the base.
			g.Streaming, g.OpenUntil = stopping(t.Now), t.graceEnd(g.Resource)
		}
	}
	t.Halt(owner)
}

func (g *Goal) publishesAt() time.Duration {
	if !g.IsStream() || g.Phase != Active {
		return Never
	}
	return g.Streaming.Next
}

func (t *Tracker) stopStreams(out *Output) {
	for i := range t.Goals {
		g := &t.Goals[i]
		if g.Claim != Halted || t.Now < g.publishesAt() {
			continue
		}
		out.Effects = append(out.Effects, g.effect(StopStream))
		g.Streaming = Streaming{Next: t.Now + stopGap, StopsLeft: g.Streaming.StopsLeft - 1}
		if g.Streaming.StopsLeft > 0 {
			continue
		}
		g.Phase = Ended
		if g.Status != StatusSucceeded {
			g.Status = StatusCanceled
		}
		t.release(g)
	}
}

func (s *State) publishStreams(out *Output) {
	for i := range s.Goals {
		if g := &s.Goals[i]; g.Claim == Wanted && s.Now >= g.publishesAt() {
			g.Streaming.Next = nextBeat(g.Streaming.Next, s.Now, g.Stream.Period)
			out.Effects = append(out.Effects, g.effect(PublishStream))
		}
	}
}

package verify

import (
	"context"
	"fmt"
	"time"
)

const (
	// ticksPerClockRead keeps the clock out of the inner loop.
	ticksPerClockRead = 256
	progressGap       = time.Second
)

// budget counts the work, and says when to stop.
type budget struct {
	Options
	Effort
	ctx               context.Context
	started, reported time.Time
}

func newBudget(ctx context.Context, options Options) *budget {
	now := time.Now()
	return &budget{Options: options, ctx: ctx, started: now, reported: now}
}

func (b *budget) effort() Effort {
	b.Elapsed = time.Since(b.started)
	return b.Effort
}

// spend books a tick, or says why there can be no more.
func (b *budget) spend() (stop string) {
	if b.States > b.MaxStates {
		return fmt.Sprintf("the mission has more than %d states; raise --max-states", b.MaxStates)
	}
	b.Ticks++
	if b.Ticks%ticksPerClockRead != 1 {
		return ""
	}
	if b.Progress != nil && time.Since(b.reported) >= progressGap {
		b.reported = time.Now()
		b.Progress(b.effort())
	}
	return b.outOfTime()
}

func (b *budget) outOfTime() (stop string) {
	switch {
	case b.ctx.Err() != nil:
		return "the search was interrupted"
	case time.Since(b.started) > b.Timeout:
		return fmt.Sprintf("the search did not finish in %v; raise --timeout", b.Timeout)
	}
	return ""
}

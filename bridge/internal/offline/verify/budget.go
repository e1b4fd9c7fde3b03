package verify

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

const (
	// ticksPerClockRead keeps the clock out of the inner loop.
	ticksPerClockRead = 256
	progressGap       = time.Second
)

// budget counts the work of all searches, and says when to stop.
type budget struct {
	Options
	Effort
	ctx               context.Context
	started, reported time.Time
	// stop says why there is no time left.
	stop string
}

// bounds say when one search is given up for a cheaper way. They count work, so that every machine gives one answer.
type bounds struct{ states, ticks, ticksFromOneState int }

var unbounded = bounds{math.MaxInt, math.MaxInt, math.MaxInt}

// modest bounds are enough for a tree whose parts add up, and soon stop one whose parts multiply.
func modest(tree *plan.Tree) bounds {
	nodes := len(tree.Nodes)
	return bounds{states: 30_000 + 5*nodes, ticks: 400_000 + 150*nodes, ticksFromOneState: 5000 + 5*nodes}
}

// over gives a share of the bounds, for a search that has a cheaper one to fall back on.
func (b bounds) over(n int) bounds { return bounds{b.states / n, b.ticks / n, b.ticksFromOneState} }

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
	b.Ticks++
	if b.Ticks == b.MaxTicks {
		b.stop = fmt.Sprintf("the search did not finish in %d ticks", b.MaxTicks)
	}
	if b.Ticks%ticksPerClockRead != 1 {
		return b.stop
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
		b.stop = "the search was interrupted"
	case time.Since(b.started) > b.Timeout:
		b.stop = fmt.Sprintf("the search did not finish in %v; raise --timeout", b.Timeout)
	}
	return b.stop
}

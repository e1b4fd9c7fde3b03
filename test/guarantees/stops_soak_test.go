//go:build soak && cgo && linux

package guarantees_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/internal/sim/model"
)

var stopRuns = flag.Int("stop-runs", 1, "runs for each cell of the table of stops")

const (
	commandTimeout = 500 * time.Millisecond
	lockTimeout    = 250 * time.Millisecond
	grace          = 500 * time.Millisecond
	freezeTimeout  = 700 * time.Millisecond
	margin         = 100 * time.Millisecond
	// watchTime outlasts every limit above, so it also shows that a base which stops stays so.
	watchTime = 1500 * time.Millisecond
)

// bound is how long the base may move on after a failure. With nothing to stop it, it is zero.
func (f failure) bound(d drive) time.Duration {
	silence := time.Duration(0)
	switch {
	case d.lock:
		silence = lockTimeout + margin
	case d.stream:
		silence = commandTimeout + margin
	}
	switch {
	case f.stopBy == byMessage:
		return margin
	case f.stopBy == byGrace && d.lock:
		return grace + margin
	case f.stopBy == byFreezeTimeout && silence == 0:
		return time.Second
	}
	return silence
}

// timeToStop is from just before the failure until the base is told to stop.
func (f failure) timeToStop(t *testing.T, d drive) (took time.Duration, stopped bool) {
	r := startRide(t, d)
	// The failure falls anywhere between two messages of the stream and of the lock.
	time.Sleep(200*time.Millisecond + rand.N(100*time.Millisecond))
	require.Equal(t, model.RecordBaseStart, r.lastOrder().Type, "the base moves until the failure")
	began := time.Now()
	f.happen(r)
	time.Sleep(watchTime)
	last := r.lastOrder()
	return last.Wall.Sub(began), last.Type == model.RecordBaseStop
}

// cell checks one cell of the table, and gives its text.
func (f failure) cell(t *testing.T, d drive) string {
	bound, worst := f.bound(d), time.Duration(0)
	text := "Not run"
	for range *stopRuns {
		t.Run(fmt.Sprintf("%s/stream=%v,lock=%v", f.name, d.stream, d.lock), func(t *testing.T) {
			took, stopped := f.timeToStop(t, d)
			require.Equal(t, bound > 0, stopped, "the base stops")
			text = "**Never**"
			if stopped {
				worst = max(worst, took)
				text = fmt.Sprintf("%d ms", (worst + time.Millisecond - 1).Milliseconds())
				assert.Positive(t, took)
				assert.Less(t, took, bound)
			}
		})
	}
	return text
}

// TestSoakTableOfStops prints the table in docs/guarantees.md. The base's timeouts are in simulated time,
// which falls behind on a busy machine.
func TestSoakTableOfStops(t *testing.T) {
	table := "| After | Goal | Goal, with a lock | Stream | Stream, with a lock |\n|---|---|---|---|---|\n"
	for _, f := range failures {
		table += "| " + f.name + " |"
		for _, d := range []drive{{}, {lock: true}, {stream: true}, {stream: true, lock: true}} {
			d.commandTimeout, d.lockTimeout = commandTimeout, lockTimeout
			d.grace, d.freezeTimeout = grace, freezeTimeout
			d.ignoreCancels, d.overLink = f.ignoreCancels, f.overLink
			text := "No server"
			if !d.stream || !f.ignoreCancels {
				text = f.cell(t, d)
			}
			table += " " + text + " |"
		}
		table += "\n"
	}
	fmt.Printf("The longest of %d runs:\n\n%s\n", *stopRuns, table)
}

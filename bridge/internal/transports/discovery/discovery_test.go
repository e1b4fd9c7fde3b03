package discovery_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/internal/transports/discovery"
)

func TestDiscoveryEndsWhenNothingMoreIsToBeExpected(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct{ newsUntil, missingUntil, turn, lag, want time.Duration }{
		"an empty graph":                     {turn: 10 * ms, want: 300 * ms},
		"early answers":                      {newsUntil: 100 * ms, turn: 10 * ms, want: 300 * ms},
		"late answers":                       {newsUntil: 500 * ms, turn: 10 * ms, want: 650 * ms},
		"a participant that lists nothing":   {missingUntil: 1000 * ms, turn: 10 * ms, want: 1000 * ms},
		"a participant that never does":      {missingUntil: time.Hour, turn: 10 * ms, want: 3000 * ms},
		"a graph that never rests":           {newsUntil: time.Hour, turn: 10 * ms, want: 3000 * ms},
		"a machine that wakes the node late": {turn: 100 * ms, want: 1500 * ms},
		"answers that can be missed":         {lag: 3000 * ms, turn: 10 * ms, want: 3300 * ms},
		"and a graph that never rests":       {lag: 3000 * ms, newsUntil: time.Hour, turn: 10 * ms, want: 6000 * ms},
	} {
		p, began := discovery.Progress{Least: 300 * ms, Quiet: 150 * ms, Lag: c.lag}, time.Now()
		at := -c.turn
		for !p.Over() {
			at += c.turn
			if at <= c.newsUntil {
				p.News()
			}
			p.Advance(began.Add(at), 10*ms, func() bool { return at < c.missingUntil })
		}
		assert.Equal(t, c.want, at, name)
		p.News()
		p.Advance(began.Add(at+ms), 10*ms, func() bool { return true })
		assert.True(t, p.Over(), name)
	}
}

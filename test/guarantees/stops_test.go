//go:build cgo && linux

package guarantees_test

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// stopper is what stops the base after a failure, at the latest.
type stopper int

const (
	// byMessage is a cancel or a stream's stop, from the executive or from the guardian of a dead one.
	byMessage stopper = iota
	byFreezeTimeout
	byGrace
	// bySilence is the base's own timeout, on its lock or on its commands.
	bySilence
)

// failure is a row of the table in docs/guarantees.md.
type failure struct {
	name   string
	stopBy stopper
	happen func(*ride)

	ignoreCancels, overLink bool
}

var failures = []failure{
	{name: "A false guard", happen: (*ride).failGuard},
	{name: "A pause", happen: (*ride).pause},
	{name: "SIGKILL", happen: (*ride).kill},
	{name: "SIGSTOP", stopBy: byFreezeTimeout, happen: (*ride).freeze},
	{name: "Both processes are killed", stopBy: bySilence, happen: func(r *ride) {
		r.freezeAndKillGuardian()
		r.kill()
	}},
	{name: "SIGSTOP, and the guardian is killed", stopBy: bySilence, happen: (*ride).freezeAndKillGuardian},
	{
		name:   "A false guard, and the server ignores cancels",
		stopBy: byGrace, happen: (*ride).failGuard, ignoreCancels: true,
	},
	{name: "The link is cut", stopBy: bySilence, happen: func(r *ride) { r.link.cut(r.T) }, overLink: true},
}

func (r *ride) failGuard() { r.guard.Hold(false) }
func (r *ride) kill()      { require.NoError(r.T, r.executive.Kill()) }
func (r *ride) freeze()    { require.NoError(r.T, r.executive.Signal(sigstop)) }

func (r *ride) pause() {
	r.Do(func() error {
		_, err := r.pauser.Call(must(must(r.Node.Config().Types.Service("std_srvs/srv/Trigger")).Request.New(nil)))
		return err
	})
}

func (r *ride) freezeAndKillGuardian() {
	r.freeze()
	eventually(r.T, "the executive to stop", func() bool { return stat(r.executive.Pid)[0] == "T" })
	require.NoError(r.T, r.guardian.Kill())
}

// alone turns off every limit but the one that the failure needs, so that no other can stand in for it.
func (f failure) alone(stream bool) drive {
	d := drive{
		stream: stream, lock: true, grace: 500 * time.Millisecond, freezeTimeout: time.Minute,
		ignoreCancels: f.ignoreCancels, overLink: f.overLink,
	}
	switch f.stopBy {
	case byFreezeTimeout:
		d.freezeTimeout = 3 * time.Second
	case bySilence:
		d.lockTimeout = time.Second
	case byMessage, byGrace:
	}
	return d
}

// fourAtATime runs cases side by side, each in a domain of its own. They mostly wait.
func fourAtATime[C interface{ String() string }](t *testing.T, cases []C, test func(*testing.T, C)) {
	for batch := range slices.Chunk(cases, 4) {
		var group sync.WaitGroup
		for _, c := range batch {
			group.Go(func() { t.Run(c.String(), func(t *testing.T) { test(t, c) }) })
		}
		group.Wait()
	}
}

func (f failure) String() string { return f.name }

func TestLockedBaseStopsAfterEachFailure(t *testing.T) {
	for name, stream := range map[string]bool{"goal": false, "stream": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rows := slices.DeleteFunc(slices.Clone(failures), func(f failure) bool { return stream && f.ignoreCancels })
			fourAtATime(t, rows, func(t *testing.T, f failure) {
				r := startRide(t, f.alone(stream))
				f.happen(r)
				r.awaitStop()
			})
		})
	}
}

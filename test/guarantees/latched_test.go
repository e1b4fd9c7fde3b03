//go:build cgo && linux

package guarantees_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

const (
	// driveOnce sends a goal if the guard is true for one tick, and fails if it is false.
	driveOnce = "<Sequence><Guard/><Drive/></Sequence>"
	// driveWhile waits for the guard, and fails when it no longer holds.
	driveWhile = "<Sequence><WaitUntil><Guard/></WaitUntil><ReactiveSequence><Guard/><Drive/></ReactiveSequence></Sequence>"
)

// guarded gives the bindings of Drive, and of Guard with more keys.
func guarded(keys string) string {
	return driveBinding + "conditions:\n  Guard: {topic: guard, type: std_msgs/msg/Bool, when: data" + keys + "}\n"
}

// dispute is two processes that latch opposite words before the executive starts.
type dispute struct {
	keys string
	// stopperIsOlder decides which of them the executive is likely to find first.
	stopperIsOlder bool
}

func (d dispute) String() string {
	return fmt.Sprintf("stopper is older: %v%s", d.stopperIsOlder, d.keys)
}

func (d dispute) speakers(w *harness.World) (goer, stopper *speaker) {
	older, younger := startSpeaker(w, "older"), startSpeaker(w, "younger")
	if d.stopperIsOlder {
		return younger, older
	}
	return older, younger
}

// countGoals starts the executive again and again, with "stop" as the later word.
func (d dispute) countGoals(t *testing.T, starts int) (goals int) {
	w := harness.NewWorld(t)
	server, mission := w.Server("drive"), w.Mission(guarded(d.keys), driveOnce)
	goer, stopper := d.speakers(w)
	goer.say(true)
	stopper.say(false)
	for range starts {
		p := w.Run(mission)
		select {
		case goal := <-server.Goals:
			goals++
			w.Do(goal.Reject)
			p.Exit()
		case <-p.Exited():
			require.Equal(t, 1, p.Exit())
			require.Contains(t, p.Stderr.String(), "the mission failed")
		case <-time.After(harness.Patience):
			require.FailNow(t, "the guard stayed unknown")
		}
	}
	return goals
}

func TestLatchedStopIsFoundBeforeAnyGoal(t *testing.T) {
	for _, d := range []dispute{
		{", qos: latched", false}, {", qos: latched", true}, {"", false}, {", sources: all", true},
	} {
		t.Run(d.String(), func(t *testing.T) {
			t.Parallel()
			require.Zero(t, d.countGoals(t, 2))
		})
	}
}

func TestGoThatLeavesDoesNotOutlastAStopThatStays(t *testing.T) {
	for _, d := range []dispute{{", qos: latched", false}, {"", true}} {
		t.Run(d.String(), func(t *testing.T) {
			t.Parallel()
			w := harness.NewWorld(t)
			server := w.Server("drive")
			goer, stopper := d.speakers(w)
			stopper.say(false)
			goer.say(true)
			w.Run(w.Mission(guarded(d.keys), driveWhile))
			goal := w.Accept(server)
			goer.leave()
			require.Equal(t, goal.ID, harness.Next(t, server.Cancels, "a cancel").ID)
		})
	}
}

//go:build soak && cgo && linux

package guarantees_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

var (
	latchingQoS = []string{
		"", ", qos: latched", ", qos: {reliability: reliable, durability: transient_local, depth: 10}",
	}
	// These get no latched sample, so the guard stays unknown.
	volatileQoS = []string{", qos: reliable, on_unknown: failure", ", qos: sensor_data, on_unknown: failure"}
)

func disputes(qos []string) (all []dispute) {
	for _, keys := range qos {
		for _, sources := range []string{"", ", sources: all"} {
			all = append(all, dispute{keys + sources, false}, dispute{keys + sources, true})
		}
	}
	return all
}

func TestSoakNoGoalIn200StartsOnALatchedStop(t *testing.T) {
	var starts, goals atomic.Int64
	count := func(each int) func(*testing.T, dispute) {
		return func(t *testing.T, d dispute) {
			goals.Add(int64(d.countGoals(t, each)))
			starts.Add(int64(each))
		}
	}
	fourAtATime(t, disputes(latchingQoS), count(17))
	fourAtATime(t, disputes(volatileQoS), count(1))
	t.Logf("%d goals in %d starts", goals.Load(), starts.Load())
	assert.Zero(t, goals.Load())
}

func TestSoakGoalIsSentOnceBothSayGo(t *testing.T) {
	fourAtATime(t, disputes(latchingQoS), func(t *testing.T, d dispute) {
		w := harness.NewWorld(t)
		server := w.Server("drive")
		goer, stopper := d.speakers(w)
		goer.say(true)
		stopper.say(false)
		stopper.say(true)
		w.Run(w.Mission(guarded(d.keys), driveOnce))
		w.Accept(server)
	})
}

func TestSoakDiscoveryAddsUnderASecond(t *testing.T) {
	timeToGoal := func(name, tree string, publish func(*harness.World)) (median time.Duration) {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t)
			server, mission := w.Server("drive"), w.Mission(guarded(""), tree)
			publish(w)
			var took []time.Duration
			for range 5 {
				began, p := time.Now(), w.Run(mission)
				goal := harness.Next(t, server.Goals, "a goal")
				took = append(took, time.Since(began))
				w.Do(goal.Reject)
				p.Exit()
			}
			slices.Sort(took)
			median = took[len(took)/2]
		})
		return median
	}
	unguarded := timeToGoal("no guard", "<Drive/>", func(*harness.World) {})
	t.Logf("with no guard the first goal takes %v", unguarded)
	for name, publish := range map[string]func(*harness.World){
		"a live publisher":    func(w *harness.World) { w.Topic("guard", ros.DefaultQoS()).Hold(true) },
		"a latched publisher": func(w *harness.World) { startSpeaker(w, "base").say(true) },
		"a latched publisher beside a silent one": func(w *harness.World) {
			startSpeaker(w, "base").say(true)
			startSpeaker(w, "remote")
		},
	} {
		added := timeToGoal(name, driveOnce, publish) - unguarded
		t.Logf("%s adds %v", name, added)
		assert.Less(t, added, time.Second, name)
	}
}

//go:build soak && cgo && linux

package guarantees_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

const manyGoals = 200

// manyGoalsMission sends its goals five at a time, as the feedback counts them, so that none overflows the queue.
func manyGoalsMission(w *harness.World) string {
	var branches strings.Builder
	for i := range manyGoals {
		fmt.Fprintf(&branches,
			`<Sequence><WaitUntil><ScriptCondition code="count >= %d"/></WaitUntil><Drive/></Sequence>`, i/5*5)
	}
	binding := strings.Replace(driveBinding, "action: drive,",
		`action: drive, resource: none, feedback: {number_of_recoveries: "{count}"},`, 1)
	return w.Mission("blackboard: {count: 0}\n"+guardBinding+binding,
		"<ReactiveSequence><Guard/><Parallel>"+branches.String()+"</Parallel></ReactiveSequence>")
}

func TestSoakTwoHundredGoalsOnAPollingServerStopInTime(t *testing.T) {
	for _, cause := range []string{"a false guard", "SIGKILL"} {
		t.Run(cause, func(t *testing.T) {
			w := harness.NewWorld(t)
			// This node takes requests only when it is polled, and its services keep the last 10.
			node, err := ros.Open(ros.Config{Config: transport.Config{Name: "server", Domain: w.Domain, Loopback: true}})
			require.NoError(t, err)
			defer func() { assert.NoError(t, node.Close()) }()
			server, err := node.ActionServer("drive", navigateType(w), ros.ActionServerOptions{
				Goal: func(goal *ros.ServerGoal) { assert.NoError(t, goal.Accept()) },
			})
			require.NoError(t, err)
			pollUntil := func(active int, each func()) {
				for deadline := time.Now().Add(harness.Patience); len(server.Active()) != active; each() {
					require.True(t, time.Now().Before(deadline), "%d goals are active", len(server.Active()))
					time.Sleep(20 * time.Millisecond)
					require.NoError(t, node.Spin(0))
				}
			}
			guard := w.Topic("guard", ros.DefaultQoS())
			guard.Hold(true)
			executive := w.Run(manyGoalsMission(w))
			pollUntil(manyGoals, func() {
				if active := server.Active(); len(active) > 0 {
					count, err := navigateType(w).Feedback.New(map[string]any{"number_of_recoveries": len(active)})
					require.NoError(t, err)
					require.NoError(t, active[0].Feedback(count))
				}
			})

			began := time.Now()
			if cause == "SIGKILL" {
				require.NoError(t, executive.Kill())
			} else {
				guard.Hold(false)
			}
			pollUntil(0, func() {})
			t.Log("all stopped after", time.Since(began))
			assert.Less(t, time.Since(began), 1500*time.Millisecond)
		})
	}
}

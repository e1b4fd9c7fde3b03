package node_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/observe/timeline"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
)

const withInputs = `version: 1
tree: trees.xml
blackboard: {x: 1, go: true, spot: {x: 1.0, y: 2.0}, fixed: 3}
inputs: [x, go, spot, wait]
actions:
  GoTo: {action: navigate_to_pose, type: nav2_msgs/action/NavigateToPose, goal: {pose: {pose: {position: {x: "{x}"}}}}}
  GoToSpot: {action: navigate_to_pose, type: nav2_msgs/action/NavigateToPose, goal: {pose: "{spot}"}}
`

func writeWithInputs(r *nodetest.Rig, tree, more string) string {
	writeMission(r, tree)
	return r.File("mission.yaml", withInputs+more)
}

func double(x float64) fields { return fields{"type": 3, "double_value": x} }

func TestAParameterSetsAnInputOfTheRunningTreeAndThatReplays(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b, folder := newRobot(r), filepath.Join(r.Folder, "box")
		const tree = `<Sequence><GoTo/><GoTo/><GoToSpot _while="go"/><Sleep msec="{wait}"/></Sequence>`
		r.Start(nil, writeWithInputs(r, tree, ""),
			"-p", "record:="+folder, "-p", "blackboard.fixed:=4", "-p", "blackboard.spot.y:=5.0")
		first := b.next(1)
		require.Empty(r, r.Set("blackboard.spot.x", double(7)))
		require.Empty(r, r.Set("blackboard.wait", fields{"type": 2, "integer_value": 10}))
		text := fields{"type": 4, "string_value": "far"}
		assert.Contains(r, r.Set("blackboard.x", text), "it takes a value like 1, and 'far' is of another kind")
		assert.Contains(r, r.Set("blackboard.wait", text), "it takes a value like 10")
		assert.Contains(r, r.Set("blackboard.wait", fields{"type": 0}), "cannot be unset")
		assert.Contains(r, r.Set("blackboard.go", double(2)), "takes a bool")
		assert.Contains(r, r.Set("blackboard.fixed", fields{"type": 2, "integer_value": 5}), "read-only")

		require.Empty(r, r.Set("blackboard.x", double(2.5)))
		b.end(first, ros.GoalSucceeded)
		b.end(b.next(2.5), ros.GoalSucceeded)
		last := b.next(7)
		assert.Equal(r, 5.0, last.Goal.Float("pose.pose.position.y"))
		require.Empty(r, r.Set("blackboard.go", fields{"type": 1, "bool_value": false}))
		b.await(last, ros.GoalCanceled)
		require.NoError(r, r.Exit())
		assert.Contains(r, r.Logged(), "INFO blackboard.x is now 2.5")

		reader, err := bag.Open(folder)
		require.NoError(r, err)
		defer func() { assert.NoError(r, reader.Close()) }()
		recorded, err := recording.Read(reader, folder)
		require.NoError(r, err)
		loaded, err := recorded.Plan("", plan.Options{})
		require.NoError(r, err)
		var lines []string
		told := &timeline.Timeline{Notice: func(_ time.Duration, n core.Notice) { lines = append(lines, n.String()) }}
		outcome, err := recorded.Play(r.Context(), loaded, recording.PlayOptions{Taps: []core.Tap{told}})
		require.NoError(r, err)
		assert.Nil(r, outcome.Divergence)
		assert.Contains(r, lines, "set from outside: spot = {x: 7, y: 5}")
		assert.Equal(r, executive.Float(2.5), outcome.Core.Machine().Get("x"))
	})
}

func TestAnInputThatWasSetHoldsForLaterJobsUntilCleanup(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b := newRobot(r)
		client := startActive(r, writeWithInputs(r, `<GoTo/>`, "invariants: [{at_most_once: GoTo}]\n"))
		runsTo := func(x float64, payload string, meanwhile func()) {
			request := client.Send(fields{"payload": payload})
			goal := b.next(x)
			meanwhile()
			b.end(goal, ros.GoalSucceeded)
			require.Equal(r, ros.GoalSucceeded, request.End())
		}
		require.Empty(r, r.Set("blackboard.x", double(2)))
		runsTo(2, "", func() {})
		assert.NotContains(r, r.Logged(), "no proof covers")
		runsTo(3, "{x: 3}", func() { require.Empty(r, r.Set("blackboard.x", double(4))) })
		r.AwaitLog("WARN blackboard.x is now 4; the invariants are still watched, but no proof covers")
		runsTo(4, "", func() {})

		require.True(r, r.Transition("deactivate") && r.Transition("cleanup"))
		assert.Contains(r, r.Set("blackboard.x", double(5)), "unknown parameter")
		require.True(r, r.Transition("configure") && r.Transition("activate"))
		runsTo(1, "", func() {})
	})
}

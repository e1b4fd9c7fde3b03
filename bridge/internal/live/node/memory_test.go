package node_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/internal/observe/groot"
	"github.com/espalier-bt/espalier/bridge/internal/observe/metrics"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

const errands = `version: 1
tree: trees.xml
tick_rate: 1
blackboard: {x: 1.0}
inputs: [x]
conditions: {IsSafe: {topic: safe, type: std_msgs/msg/Bool, when: data}}
actions:
  GoTo: {action: navigate_to_pose, type: nav2_msgs/action/NavigateToPose, goal: {pose: {pose: {position: {x: "{x}"}}}}}
`

// shift is a managed node that records and is watched, and a peer that keeps nothing.
type shift struct {
	*robot
	random *rand.Rand
	jobs   *ros.ActionClient
	job    *msgs.Action
	ended  int
}

// work runs a job for about so long. Its guard's publisher is new, its input changes, and its goals are halted.
func (s *shift) work(length time.Duration) {
	flag, err := s.Peer.Config().Types.Message("std_msgs/msg/Bool")
	require.NoError(s, err)
	guard, err := s.Peer.Publisher("safe", flag, ros.QoS{Reliable: true, TransientLocal: true, Depth: 1})
	require.NoError(s, err)
	say := func(safe bool) { require.NoError(s, guard.Publish(s.Build(flag, fields{"data": safe}))) }
	x, id, before := s.random.Float64(), uuid.New(), s.ended
	require.NoError(s, s.jobs.SendGoal(id, s.Build(s.job.Goal, fields{"payload": fmt.Sprintf("{x: %v}", x)})))
	for range 2 {
		say(true)
		halted := s.next(x)
		for end := time.Now().Add(length / 2); time.Now().Before(end); {
			require.NoError(s, s.Peer.Spin(time.Until(end)))
		}
		say(false)
		s.await(halted, ros.GoalCanceled)
		x = s.random.Float64()
		require.Empty(s, s.Set("blackboard.x", double(x)))
	}
	say(true)
	s.end(s.next(x), []ros.GoalStatus{ros.GoalSucceeded, ros.GoalAborted}[s.random.IntN(2)])
	require.NoError(s, s.jobs.AskResult(id))
	s.Until("the job's result", func() bool { return s.ended > before })
	s.jobs.Forget(id)
	s.goals, s.taken = nil, 0
	require.NoError(s, guard.Close())
}

// heapsAfter gives the live heap after each of some periods of virtual time.
func heapsAfter(t *testing.T, periods int, period, jobLength time.Duration) (heaps []runtime.MemStats) {
	// Virtual time stands still while a goroutine of its own waits on a socket, so these are made outside it.
	listen := func() net.Listener {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		return listener
	}
	counts, publisher := metrics.Serve(listen()), groot.Serve(listen())
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		s := &shift{robot: newRobot(r), random: rand.New(rand.NewPCG(5, 6))}
		none := func() int { return 0 }
		r.Taps = func(*plan.Plan) []host.Tap { return []host.Tap{counts.Tap(none, none), publisher.Tap()} }
		writeMission(r, `<ReactiveSequence><WaitUntil><IsSafe/></WaitUntil><GoTo/></ReactiveSequence>`)
		r.Start(&node.TreeServer{}, r.File("mission.yaml", errands), "--disable-stdout-logs", "-p", "autostart:=true",
			"-p", "record:="+filepath.Join(r.Folder, "box"), "-p", "record_limit:=1")
		var err error
		s.job, err = r.Peer.Config().Types.Action("btcpp_ros2_interfaces/action/ExecuteTree")
		require.NoError(r, err)
		s.jobs, err = r.Peer.ActionClient("bt_execution", s.job, ros.ActionHandler{
			Result: func(ros.GoalID, ros.GoalStatus, *msgs.Message) { s.ended++ },
		})
		require.NoError(r, err)
		r.Until("the node to be active", func() bool { return s.jobs.Ready() && r.State() == "active" })
		heaps = make([]runtime.MemStats, periods)
		for i := range heaps {
			for end := time.Now().Add(period); time.Now().Before(end); {
				s.work(jobLength)
			}
			// A pool lets go in the second collection.
			runtime.GC()
			runtime.GC()
			runtime.ReadMemStats(&heaps[i])
			t.Logf("after %v and %d jobs: %d KiB in %d objects",
				time.Duration(i+1)*period, s.ended, heaps[i].HeapAlloc>>10, heaps[i].HeapObjects)
		}
	})
	assert.NoError(t, counts.Close())
	assert.NoError(t, publisher.Close())
	return heaps
}

func TestNothingIsKeptOfEachTick(t *testing.T) {
	const ticks = 420
	heaps := heapsAfter(t, 2, ticks*time.Second, ticks*time.Second/2)
	assert.Less(t, heaps[1].HeapObjects, heaps[0].HeapObjects+ticks)
}

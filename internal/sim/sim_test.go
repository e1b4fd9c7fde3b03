package sim

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/internal/sim/model"
	"github.com/espalier-bt/espalier/msgs"
)

// bench is a client node beside a simulator that runs on its own goroutine, on virtual time.
type bench struct {
	*testing.T
	node    *ros.Node
	records []model.Record // safe to read after stop
	stop    func() model.Summary
}

func onBench(t *testing.T, distro string, world model.World, options Options, test func(*bench)) {
	synctest.Test(t, func(t *testing.T) {
		graph := ros.NewMemoryGraph()
		open := func(name string) *ros.Node {
			node, err := graph.Open(ros.Config{Config: transport.Config{Name: name, Namespace: "/r1", Distro: distro}})
			require.NoError(t, err)
			t.Cleanup(func() { assert.NoError(t, node.Close()) })
			return node
		}
		b, simNode := &bench{T: t, node: open("client")}, open(NodeName)
		options.Record = func(r model.Record) { b.records = append(b.records, r) }
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan struct{})
		var summary model.Summary
		go func() {
			defer close(done)
			var err error
			summary, err = Run(ctx, simNode, world, options)
			assert.NoError(t, err)
		}()
		b.stop = func() model.Summary { cancel(); <-done; return summary }
		defer b.stop()
		test(b)
	})
}

func (b *bench) until(done func() bool) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); {
		require.NoError(b, b.node.Spin(time.Second))
		require.True(b, time.Now().Before(deadline), "it never happened")
	}
}

// latest returns a function that gives a topic's last message, after waiting for the first.
func (b *bench) latest(topic, typeName string) func() *msgs.Message {
	t, err := b.node.Config().Types.Message(typeName)
	require.NoError(b, err)
	var last *msgs.Message
	_, err = b.node.Subscribe(topic, t, ros.SubscribeOptions{Message: func(m *msgs.Message) { last = m }})
	require.NoError(b, err)
	b.until(func() bool { return last != nil })
	return func() *msgs.Message { return last }
}

type sentGoal struct {
	cancel           func() error
	rejected         bool
	status           ros.GoalStatus
	result, feedback *msgs.Message
}

func (b *bench) send(name, typeName string, values fields) *sentGoal {
	action, err := b.node.Config().Types.Action("nav2_msgs/action/" + typeName)
	require.NoError(b, err)
	g, id := &sentGoal{}, uuid.New()
	var client *ros.ActionClient
	client, err = b.node.ActionClient(name, action, ros.ActionHandler{
		Response: func(_ ros.GoalID, accepted bool) {
			g.rejected = !accepted
			require.NoError(b, client.AskResult(id))
		},
		Result:       func(_ ros.GoalID, status ros.GoalStatus, result *msgs.Message) { g.status, g.result = status, result },
		WantFeedback: func(other ros.GoalID) bool { return other == id },
		Feedback:     func(_ ros.GoalID, feedback *msgs.Message) { g.feedback = feedback },
	})
	require.NoError(b, err)
	b.until(client.Ready)
	goal, err := action.Goal.New(values)
	require.NoError(b, err)
	require.NoError(b, client.SendGoal(id, goal))
	g.cancel = func() error { return client.Cancel(id) }
	return g
}

func (b *bench) expect(want ros.GoalStatus, g *sentGoal) *sentGoal {
	b.Helper()
	b.until(func() bool { return g.result != nil })
	require.Equal(b, want, g.status, g.result)
	return g
}

func (b *bench) call(name, typeName string, values fields) (response *msgs.Message) {
	service, err := b.node.Config().Types.Service(typeName)
	require.NoError(b, err)
	client, err := b.node.Client(name, service, ros.ClientHandler{Reply: func(_ int64, m *msgs.Message) { response = m }})
	require.NoError(b, err)
	b.until(client.Ready)
	request, err := service.Request.New(values)
	require.NoError(b, err)
	_, err = client.Call(request)
	require.NoError(b, err)
	b.until(func() bool { return response != nil })
	return response
}

func at(x float64) fields {
	return fields{"header": fields{"frame_id": "map"}, "pose": fields{"position": fields{"x": x}}}
}

func (b *bench) navigate(x float64) *sentGoal {
	return b.send("navigate_to_pose", "NavigateToPose", fields{"pose": at(x)})
}

func shipped(t *testing.T, name string) model.World {
	world, err := model.Load("../../config/worlds/" + name + ".yaml")
	require.NoError(t, err)
	return world
}

func TestACancelAtTheClosingDoorStopsTheRobot(t *testing.T) {
	onBench(t, "jazzy", shipped(t, "door"), Options{}, func(b *bench) {
		door, odom := b.latest("door/open", "std_msgs/Bool"), b.latest("odom", "nav_msgs/Odometry")
		walk := b.navigate(6)
		b.until(func() bool { return !door().Bool("data") })
		assert.Equal(b, 1.0, odom().Float("twist.twist.linear.x"))
		assert.InDelta(b, 3.3, walk.feedback.Float("distance_remaining"), 0.15)
		require.NoError(b, walk.cancel())
		b.expect(ros.GoalCanceled, walk)
		b.until(func() bool { return door().Bool("data") })
		assert.InDelta(b, 2.9, odom().Float("pose.pose.position.x"), 0.03)

		replaced := b.navigate(5)
		b.expect(ros.GoalSucceeded, b.navigate(6))
		b.expect(ros.GoalAborted, replaced)
		assert.Zero(b, b.stop().Collisions)

		var story []string
		for _, r := range b.records {
			if r.Type != model.RecordState {
				story = append(story, string(r.Type)+" "+string(r.Do)+string(r.Status))
			}
		}
		assert.Equal(b, []string{
			"ready ", "goal_start ", "base_start ", "event close_door", "goal_cancel ", "base_stop ", "goal_end canceled",
			"event open_door", "goal_start ", "base_start ", "goal_end aborted", "goal_start ", "goal_end succeeded",
			"base_stop ", "summary ",
		}, story)
	})
}

func TestACollisionIsReportedAndBadGoalsAreRejected(t *testing.T) {
	onBench(t, "jazzy", shipped(t, "door"), Options{Step: 50 * time.Millisecond}, func(b *bench) {
		assert.Equal(b, "collision with door", b.expect(ros.GoalAborted, b.navigate(6)).result.Text("error_msg"))
		assert.Equal(b, "door", b.latest("collision", "std_msgs/String")().Text("data"))
		assert.True(b, b.expect(ros.GoalUnknown, b.navigate(math.NaN())).rejected)
		elsewhere := fields{"pose": fields{"header": fields{"frame_id": "moon"}}}
		assert.True(b, b.expect(ros.GoalUnknown, b.send("navigate_to_pose", "NavigateToPose", elsewhere)).rejected)
		assert.Equal(b, 1, b.stop().Collisions)
	})
}

func TestThePrimaryGoesSilentAndReturns(t *testing.T) {
	onBench(t, "jazzy", shipped(t, "backup"), Options{}, func(b *bench) {
		primary := b.latest("primary/online", "std_msgs/Bool")
		pause := func() { b.expect(ros.GoalSucceeded, b.send("wait", "Wait", fields{"time": 3 * time.Second})) }
		pause()
		last := primary()
		pause()
		require.Same(b, last, primary())
		backup := b.send("use_backup_service", "Wait", nil)
		b.until(func() bool { return primary() != last })
		require.NoError(b, backup.cancel())
		b.expect(ros.GoalCanceled, backup)
	})
}

func TestNav2sServersOnEachDistribution(t *testing.T) {
	world := shipped(t, "door")
	world.Events, world.Door.Closed = nil, true
	for distro, noPath := range map[string]int64{"humble": 0, "jazzy": 208} {
		onBench(t, distro, world, Options{}, func(b *bench) {
			plan := func() *sentGoal { return b.send("compute_path_to_pose", "ComputePathToPose", fields{"goal": at(6)}) }
			assert.Equal(b, noPath, b.expect(ros.GoalAborted, plan()).result.Int("error_code"))
			b.call("local_costmap/clear_entirely_local_costmap", "nav2_msgs/ClearEntireCostmap", nil)
			b.call("global_costmap/clear_entirely_global_costmap", "nav2_msgs/ClearEntireCostmap", nil)
			door := b.latest("door/open", "std_msgs/Bool")
			require.True(b, b.call("door/request_open", "std_srvs/Trigger", nil).Bool("success"))
			b.until(func() bool { return door().Bool("data") })

			path := fields{"path": b.expect(ros.GoalSucceeded, plan()).result.Message("path")}
			assert.True(b, b.call("is_path_valid", "nav2_msgs/IsPathValid", path).Bool("is_valid"))
			b.expect(ros.GoalSucceeded, b.send("follow_path", "FollowPath", path))
			back := b.send("compute_path_through_poses", "ComputePathThroughPoses", fields{"goals": []fields{at(2), at(1)}, "use_start": true})
			assert.Zero(b, b.expect(ros.GoalSucceeded, back).result.Float("path.poses[0].pose.position.x"))
			b.expect(ros.GoalSucceeded, b.send("backup", "BackUp", fields{"target": fields{"x": 0.5}, "speed": 0.2}))
			b.expect(ros.GoalSucceeded, b.send("drive_on_heading", "DriveOnHeading", fields{"target": fields{"x": 0.2}, "speed": 0.2}))
			b.expect(ros.GoalSucceeded, b.send("spin", "Spin", fields{"target_yaw": math.Pi / 2}))

			tf := b.latest("/tf", "tf2_msgs/TFMessage")().Message("transforms[0]")
			assert.InDelta(b, 5.7, tf.Float("transform.translation.x"), 0.06)
			assert.InDelta(b, math.Sqrt(0.5), tf.Float("transform.rotation.z"), 0.02)
			assert.Equal(b, "odom", b.latest("/tf_static", "tf2_msgs/TFMessage")().Text("transforms[0].child_frame_id"))
		})
	}
}

func TestSensorsDockAndClock(t *testing.T) {
	world, err := model.Parse("world.yaml", []byte(`version: 1
serve_navigate_to_pose: false
dock: {x: 1}
battery: {charge: 0.5}
obstacles: [{name: box, at: [3, 0], radius: 0.5}]
events: [{after: notified, do: press_stop}]`))
	require.NoError(t, err)
	onBench(t, "jazzy", world, Options{Clock: true, Speed: 4}, func(b *bench) {
		began := time.Now()
		scan := b.latest("scan", "sensor_msgs/LaserScan")()
		assert.InDelta(b, 2.5, scan.Float("ranges[90]"), 1e-5)
		assert.True(b, math.IsInf(scan.Float("ranges[0]"), 1))

		battery := b.latest("battery_state", "sensor_msgs/BatteryState")
		assert.True(b, b.expect(ros.GoalSucceeded, b.send("dock_robot", "DockRobot", nil)).result.Bool("success"))
		b.until(func() bool { return battery().Float("percentage") == 1 })
		assert.EqualValues(b, 4, battery().Int("power_supply_status"))
		b.expect(ros.GoalSucceeded, b.send("undock_robot", "UndockRobot", nil))
		clock := b.latest("/clock", "rosgraph_msgs/Clock")()
		assert.InDelta(b, 4*time.Since(began).Seconds(), clock.Float("clock.sec")+clock.Float("clock.nanosec")/1e9, 0.1)

		stop := b.latest("emergency_stop", "std_msgs/Bool")
		require.False(b, stop().Bool("data"))
		text, err := b.node.Config().Types.Message("std_msgs/String")
		require.NoError(b, err)
		notify, err := b.node.Publisher("notify", text, ros.LatchedQoS())
		require.NoError(b, err)
		require.NoError(b, notify.Publish(text.Zero()))
		b.until(func() bool { return stop().Bool("data") })

		action, err := b.node.Config().Types.Action("nav2_msgs/NavigateToPose")
		require.NoError(b, err)
		navigator, err := b.node.ActionClient("navigate_to_pose", action, ros.ActionHandler{})
		require.NoError(b, err)
		require.NoError(b, b.node.Spin(time.Second))
		assert.False(b, navigator.Ready())
		assert.Equal(b, 1, b.stop().Notifications)
	})
}

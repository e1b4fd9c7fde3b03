package sim

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/internal/sim/model"
)

func (b *bench) publisher(topic, typeName string) func(fields) {
	t, err := b.node.Config().Types.Message(typeName)
	require.NoError(b, err)
	p, err := b.node.Publisher(topic, t, ros.DefaultQoS())
	require.NoError(b, err)
	b.until(func() bool { return p.Subscribers() > 0 })
	return func(values fields) {
		m, err := t.New(values)
		require.NoError(b, err)
		require.NoError(b, p.Publish(m))
	}
}

func TestTheBaseObeysBothKindsOfTwistAndTellsWhenItStopped(t *testing.T) {
	for _, stamped := range []bool{false, true} {
		world := model.DefaultWorld()
		world.CmdVel.Stamped, world.Lock = stamped, &model.Lock{Topic: "base/lock"}
		onBench(t, "jazzy", world, Options{}, func(b *bench) {
			odom, lock := b.latest("odom", "nav_msgs/msg/Odometry"), b.publisher("base/lock", "std_msgs/msg/Bool")
			name := map[bool]string{false: "Twist", true: "TwistStamped"}[stamped]
			publish := b.publisher("cmd_vel", "geometry_msgs/msg/"+name)
			drive := func(speed float64) {
				twist := fields{"linear": fields{"x": speed}}
				publish(map[bool]fields{false: twist, true: {"twist": twist}}[stamped])
			}
			var want []model.Record
			stopBy := func(cause string, stop func()) {
				drive(0.2)
				b.until(func() bool { return odom().Float("twist.twist.linear.x") == 0.2 })
				want = append(want, model.Record{Text: cause, Wall: time.Now()})
				stop()
				b.until(func() bool { return odom().Float("twist.twist.linear.x") == 0 })
			}
			stopBy(model.StopByCommand, func() { drive(0) })
			stopBy(model.StopByCommand, func() { drive(math.NaN()) })
			stopBy(model.StopByLock, func() { lock(fields{"data": true}) })
			b.stop()
			got := slices.DeleteFunc(b.records, func(r model.Record) bool { return r.Type != model.RecordBaseStop })
			require.Len(b, got, len(want))
			for i := range want {
				assert.Equal(b, want[i], model.Record{Text: got[i].Text, Wall: got[i].Wall})
			}
		})
	}
}

func TestAServerThatIgnoresCancelsFinishesItsGoal(t *testing.T) {
	world := model.DefaultWorld()
	world.IgnoreCancels = []string{model.Spin}
	onBench(t, "jazzy", world, Options{}, func(b *bench) {
		goal := b.send(model.Spin, "Spin", fields{"target_yaw": 3.0})
		b.until(func() bool { return goal.feedback != nil })
		require.NoError(b, goal.cancel())
		b.expect(ros.GoalSucceeded, goal)
		b.stop()
		assert.True(b, slices.ContainsFunc(b.records, func(r model.Record) bool { return r.Text == "ignored" }))
	})
}

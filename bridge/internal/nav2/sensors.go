package nav2

import (
	"math"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
)

const (
	// charging is BatteryState's POWER_SUPPLY_STATUS_CHARGING.
	charging = 1
	// hardestBraking, in m/s², is what only an obstacle can cause.
	hardestBraking = 10
)

// These nodes read the battery or odometry.
func (l library) registerSensors() {
	add(l, bt.Spec{
		ID: "IsBatteryLow", Kind: bt.Condition, Traits: sensor(success | failure), Example: `min_battery="0.2"`,
		Doc: "Succeeds if the last charge or voltage was at most min_battery. With no sample it fails.",
	}, buildIsBatteryLow)
	add(l, bt.Spec{
		ID: "IsBatteryCharging", Kind: bt.Condition, Traits: sensor(success | failure),
		Doc: "Succeeds if the battery last said that it is charging.",
	}, func(b *bt.Builder) stateless {
		topic := batteryTopic(b)
		return ticking(func(c *bt.Context) bt.Status {
			state := topic.Latest(c)
			return verdict(state != nil && state.Int("power_supply_status") == charging)
		})
	})
	add(l, bt.Spec{
		ID: "IsStuck", Kind: bt.Condition, Traits: sensor(success | failure),
		Doc: "Succeeds if odometry shows the robot slowing by more than 10 m/s².",
	}, l.buildIsStuck)
	const doc = "Fails while the robot moves or odometry is silent, and is RUNNING until it has stood for some time."
	stopped := sensor(success | failure | running)
	add(l.only(onlyKilted), bt.Spec{ID: "IsStopped", Kind: bt.Condition, Traits: stopped, Doc: doc}, l.buildIsStopped)
	add(l.only(sinceLyrical), bt.Spec{ID: "CheckStopStatus", Kind: bt.Action, Traits: stopped, Doc: doc}, l.buildIsStopped)
}

func batteryTopic(b *bt.Builder) *leaf.Subscription {
	return leaf.NewSubscription(b, leaf.SubscriptionOptions{
		Name: namePort(b, "battery_topic", "/battery_status", "a topic of sensor_msgs/BatteryState"),
		Type: leaf.MessageType(b, "sensor_msgs/msg/BatteryState"),
	})
}

func buildIsBatteryLow(b *bt.Builder) stateless {
	least := bt.Required[float64](b, "min_battery", "a share from 0 to 1, or volts")
	isVoltage, topic := bt.In(b, "is_voltage", false, "whether min_battery is in volts"), batteryTopic(b)
	return ticking(func(c *bt.Context) bt.Status {
		field, state := "percentage", topic.Latest(c)
		if isVoltage.Get(c) {
			field = "voltage"
		}
		return verdict(state != nil && state.Float(field) <= least.Get(c))
	})
}

func (l library) odometry(b *bt.Builder) *leaf.Subscription {
	return leaf.NewSubscription(b, leaf.SubscriptionOptions{
		Name: l.settings.OdomTopic, Type: leaf.MessageType(b, odometryType), MaxAge: l.settings.PoseMaxAge,
	})
}

// The state is the verdict on the last two samples that the node has seen.
func (l library) buildIsStuck(b *bt.Builder) bt.Behavior[bool] {
	const speed = "twist.twist.linear.x"
	topic, seen := l.odometry(b), b.Slot()
	return bt.Behavior[bool]{Tick: func(c *bt.Context, stuck *bool) bt.Status {
		sample := topic.Latest(c)
		if sample == nil {
			return bt.Failure
		}
		if before, known := values.Message(seen.Get(c)); known && tf.Stamp(sample) != tf.Stamp(before) {
			elapsed := (tf.Stamp(sample) - tf.Stamp(before)).Seconds()
			*stuck = elapsed > 0 && before.Float(speed)-sample.Float(speed) > hardestBraking*elapsed
		}
		seen.Set(c, values.Of(sample))
		return verdict(*stuck)
	}}
}

func (l library) buildIsStopped(b *bt.Builder) stateless {
	threshold := bt.In(b, "velocity_threshold", 0.01, "metres or radians a second")
	duration := bt.In[uint](b, "duration_stopped", 1000, "milliseconds")
	topic, standing := l.odometry(b), b.Timer()
	stands := func(c *bt.Context) bool {
		sample := topic.Latest(c)
		for _, part := range [...]string{"linear.x", "linear.y", "angular.z"} {
			if sample == nil || !(math.Abs(sample.Float("twist.twist."+part)) < threshold.Get(c)) {
				return false
			}
		}
		return true
	}
	behavior := ticking(func(c *bt.Context) bt.Status {
		still := stands(c)
		if still && !standing.Started(c) {
			standing.Start(c, seconds(float64(duration.Get(c))/1000))
		}
		if still && !standing.Expired(c) {
			return bt.Running
		}
		standing.Stop(c)
		return verdict(still)
	})
	behavior.Halt = func(c *bt.Context, _ *bt.NoState) { standing.Stop(c) }
	return behavior
}

package sim

import (
	"math"
	"time"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/internal/sim/model"
	"github.com/espalier-bt/espalier/msgs"
)

type topics struct {
	odom, tf, door, primary, scan, battery, stop, collision, clock *topic
}

// topic is nil where the world has no use for it.
type topic struct {
	publisher *ros.Publisher
	message   *msgs.Type
}

// hasSubscribers lets a run skip building what nobody reads.
func (t *topic) hasSubscribers() bool { return t != nil && t.publisher.Subscribers() > 0 }

func (r *Robot) topic(name, typeName string, qos ros.QoS) *topic {
	t, err := r.node.Config().Types.Message(typeName)
	if !r.ok(err) {
		return nil
	}
	publisher, err := r.node.Publisher(name, t, qos)
	if !r.ok(err) {
		return nil
	}
	return &topic{publisher, t}
}

func (r *Robot) publish(t *topic, values fields) {
	if t != nil {
		r.ok(t.publisher.Publish(r.build(t.message, values)))
	}
}

func (r *Robot) advertise(world model.World) {
	r.topics = topics{
		odom:      r.topic("odom", "nav_msgs/msg/Odometry", ros.DefaultQoS()),
		tf:        r.topic("/tf", "tf2_msgs/msg/TFMessage", ros.DefaultQoS()),
		primary:   r.topic("primary/online", "std_msgs/msg/Bool", ros.DefaultQoS()),
		scan:      r.topic("scan", "sensor_msgs/msg/LaserScan", ros.SensorQoS()),
		battery:   r.topic("battery_state", "sensor_msgs/msg/BatteryState", ros.DefaultQoS()),
		stop:      r.topic("emergency_stop", "std_msgs/msg/Bool", ros.LatchedQoS()),
		collision: r.topic("collision", "std_msgs/msg/String", ros.LatchedQoS()),
	}
	if world.Door != nil {
		r.topics.door = r.topic("door/open", "std_msgs/msg/Bool", ros.DefaultQoS())
	}
	if r.options.Clock {
		r.topics.clock = r.topic("/clock", "rosgraph_msgs/msg/Clock", ros.DefaultQoS())
	}
	r.publish(r.topic("/tf_static", "tf2_msgs/msg/TFMessage", ros.LatchedQoS()), r.transform("map", "odom", model.Pose{}))
	r.publish(r.topics.stop, fields{"data": r.model.State().EmergencyStop})

	if text, err := r.node.Config().Types.Message("std_msgs/msg/String"); r.ok(err) {
		_, err = r.node.Subscribe("notify", text, ros.SubscribeOptions{Message: func(m *msgs.Message) {
			r.model.Notify(m.Text("data"))
			r.flush()
		}})
		r.ok(err)
	}
}

func (r *Robot) publishFast() {
	state := r.model.State()
	if r.topics.door.hasSubscribers() {
		r.publish(r.topics.door, fields{"data": state.DoorOpen})
	}
	if r.topics.primary.hasSubscribers() {
		r.model.WatchPrimary()
		if state.PrimaryOnline {
			r.publish(r.topics.primary, fields{"data": true})
		}
	}
	if r.topics.tf.hasSubscribers() {
		r.publish(r.topics.tf, r.transform("odom", "base_link", state.Pose))
	}
	if r.topics.odom.hasSubscribers() {
		r.publish(r.topics.odom, fields{
			"header": r.header("odom"), "child_frame_id": "base_link",
			"pose":  fields{"pose": poseFields(state.Pose)},
			"twist": fields{"twist": fields{"linear": fields{"x": state.Speed}, "angular": fields{"z": state.TurnRate}}},
		})
	}
}

func (r *Robot) publishSlow() {
	if r.topics.scan.hasSubscribers() {
		const increment = 2 * math.Pi / model.ScanBeams
		r.publish(r.topics.scan, fields{
			"header": r.header("base_link"), "angle_min": -math.Pi, "angle_max": math.Pi - increment,
			"angle_increment": increment,
			"scan_time":       slowPeriod.Seconds(), "range_min": 0.05, "range_max": model.ScanRange, "ranges": r.model.Scan(),
		})
	}
	if r.topics.battery.hasSubscribers() {
		state, status := r.model.State(), "POWER_SUPPLY_STATUS_DISCHARGING"
		if state.Docked && state.Battery == 1 {
			status = "POWER_SUPPLY_STATUS_FULL"
		} else if state.Docked {
			status = "POWER_SUPPLY_STATUS_CHARGING"
		}
		unmeasured := math.NaN()
		r.publish(r.topics.battery, fields{
			"header": r.header("base_link"), "percentage": state.Battery, "voltage": 21 + 4.2*state.Battery,
			"power_supply_status": status, "power_supply_health": "POWER_SUPPLY_HEALTH_GOOD", "present": true,
			"temperature": unmeasured, "current": unmeasured, "charge": unmeasured,
			"capacity": unmeasured, "design_capacity": unmeasured,
		})
	}
}

func (r *Robot) stamp() time.Time {
	if r.options.Clock {
		return time.Unix(0, int64(r.model.Now()))
	}
	return time.Now()
}

func (r *Robot) header(frame string) fields { return fields{"stamp": r.stamp(), "frame_id": frame} }

func (r *Robot) transform(parent, child string, p model.Pose) fields {
	pose := poseFields(p)
	return fields{"transforms": []fields{{
		"header": r.header(parent), "child_frame_id": child,
		"transform": fields{"translation": pose["position"], "rotation": pose["orientation"]},
	}}}
}

func (r *Robot) stampedPose(p model.Pose) fields {
	return fields{"header": r.header("map"), "pose": poseFields(p)}
}

func poseFields(p model.Pose) fields {
	sin, cos := math.Sincos(p.Yaw / 2)
	return fields{"position": fields{"x": p.X, "y": p.Y}, "orientation": fields{"z": sin, "w": cos}}
}

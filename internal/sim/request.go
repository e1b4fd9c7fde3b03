package sim

import (
	"fmt"
	"math"
	"time"

	"github.com/espalier-bt/espalier/internal/sim/model"
	"github.com/espalier-bt/espalier/msgs"
)

// maxMagnitude keeps distances within what float32 feedback can carry.
const maxMagnitude = 1e9

// request reads a goal or a service request, and keeps a reason to refuse it.
type request struct {
	Message *msgs.Message
	err     error
}

func (in *request) number(m *msgs.Message, path string) float64 {
	value := m.Float(path)
	if math.IsNaN(value) || math.Abs(value) > maxMagnitude {
		in.err = fmt.Errorf("%s is %v", path, value)
		return 0
	}
	return value
}

func (in *request) duration(path string) time.Duration {
	return time.Duration(in.Message.Int(path+".sec"))*time.Second + time.Duration(in.Message.Int(path+".nanosec"))
}

func (in *request) checkFrame(frame string) {
	if frame != "" && frame != "map" && frame != "odom" {
		in.err = fmt.Errorf("the frame is %q: use map or odom", frame)
	}
}

func (in *request) pose(stamped *msgs.Message) model.Pose {
	in.checkFrame(stamped.Text("header.frame_id"))
	return model.Pose{
		X:   in.number(stamped, "pose.position.x"),
		Y:   in.number(stamped, "pose.position.y"),
		Yaw: 2 * math.Atan2(in.number(stamped, "pose.orientation.z"), in.number(stamped, "pose.orientation.w")),
	}
}

func (in *request) poses(path string) []model.Pose {
	var poses []model.Pose
	for _, stamped := range in.Message.Messages(path) {
		poses = append(poses, in.pose(stamped))
	}
	return poses
}

// goals reads a list of poses, which from Kilted on is within a nav_msgs/Goals.
func (in *request) goals() []model.Pose {
	if in.Message.Message("goals") != nil {
		return in.poses("goals.goals")
	}
	return in.poses("goals")
}

func (in *request) path() []model.Pose {
	in.checkFrame(in.Message.Text("path.header.frame_id"))
	return in.poses("path.poses")
}

func (in *request) start() *model.Pose {
	if !in.Message.Bool("use_start") {
		return nil
	}
	return new(in.pose(in.Message.Message("start")))
}

func (in *request) straight() (target model.Point, speed float64, allowance time.Duration) {
	m := in.Message
	return model.Point{in.number(m, "target.x"), in.number(m, "target.y")},
		in.number(m, "speed"), in.duration("time_allowance")
}

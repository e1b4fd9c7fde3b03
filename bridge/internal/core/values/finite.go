package values

import (
	"fmt"
	"math"
	"slices"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// IsNaN tells whether a value is the real that is not a number.
func IsNaN(v executive.Value) bool {
	if v.Kind() != executive.KindFloat {
		return false
	}
	x, _ := v.Float()
	return math.IsNaN(x)
}

// CheckPoses refuses a message in which a pose holds NaN or an infinity.
// Elsewhere, as in a range or a limit, those have their uses.
func CheckPoses(m *msgs.Message) error {
	if m.Type().Name == poseType {
		for _, path := range [...]string{"position.x", "position.y", "position.z", "orientation.x", "orientation.y", "orientation.z", "orientation.w"} {
			if x := m.Float(path); math.IsNaN(x) || math.IsInf(x, 0) {
				return fmt.Errorf("a pose must be finite, and its %s is %v", path, x)
			}
		}
		return nil
	}
	for _, field := range m.Type().Fields {
		if field.Type == nil {
			continue
		}
		inner := m.Messages(field.Name)
		if field.Shape == msgs.Scalar {
			inner = []*msgs.Message{m.Message(field.Name)}
		}
		for _, each := range inner {
			if err := CheckPoses(each); err != nil {
				return err
			}
		}
	}
	return nil
}

// velocityTypes are the commands that a base goes on obeying, and that stop it when they are all zero.
var velocityTypes = []string{
	"geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped",
	"ackermann_msgs/msg/AckermannDrive", "ackermann_msgs/msg/AckermannDriveStamped",
}

// IsVelocity tells whether a type is a base's velocity command.
func IsVelocity(t *msgs.Type) bool { return slices.Contains(velocityTypes, t.Name) }

// CheckVelocity refuses a velocity command that holds NaN or an infinity. A driver may take that for any speed.
func CheckVelocity(m *msgs.Message) error {
	if !IsVelocity(m.Type()) {
		return nil
	}
	if path, found := notFinite(m); found {
		return fmt.Errorf("a velocity must be finite, and its %s is %v", path, m.Float(path))
	}
	return nil
}

// notFinite finds such a number in a message that has no lists.
func notFinite(m *msgs.Message) (path string, found bool) {
	for _, field := range m.Type().Fields {
		if field.Type == nil {
			if x := m.Float(field.Name); math.IsNaN(x) || math.IsInf(x, 0) {
				return field.Name, true
			}
		} else if inner, found := notFinite(m.Message(field.Name)); found {
			return field.Name + "." + inner, true
		}
	}
	return "", false
}

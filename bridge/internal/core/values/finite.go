package values

import (
	"fmt"
	"math"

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

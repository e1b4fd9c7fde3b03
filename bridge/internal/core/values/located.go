package values

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// The sample of a pose condition is a TFMessage with one transform, which also reads as coordinates.

// IsCoordinate tells whether a name is such a coordinate of a type.
func IsCoordinate(t *msgs.Type, name string) bool { return slices.Contains(Coordinates(t), name) }

// Coordinates lists them.
func Coordinates(t *msgs.Type) []string {
	if t.Name != tf.MessageType {
		return nil
	}
	return []string{"x", "y", "z", "yaw"}
}

func coordinate(m *msgs.Message, name string) (executive.Value, bool) {
	index := slices.Index(Coordinates(m.Type()), name)
	if index < 0 || m.Len("transforms") != 1 {
		return executive.Value{}, false
	}
	pose := tf.OfTransform(m.Messages("transforms")[0].Message("transform"))
	return executive.Float([...]float64{pose.X, pose.Y, pose.Z, pose.Yaw()}[index]), true
}

// At gives the field or coordinate at a dotted path, or for an empty path the whole message.
func At(m *msgs.Message, path string) (executive.Value, bool) {
	if path == "" {
		return record(m), true
	}
	if field, ok := m.Get(path); ok {
		return Of(field), true
	}
	return coordinate(m, path)
}

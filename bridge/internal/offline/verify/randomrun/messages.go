package randomrun

import (
	"math/rand/v2"

	"github.com/espalier-bt/espalier/msgs"
)

// variety is how many messages of one type there are.
const variety = 24

// Messages makes random messages, and keeps them for later runs. The zero value is ready.
type Messages struct {
	made map[*msgs.Type]*[variety]*msgs.Message
}

// Of gives a message of a type.
func (m *Messages) Of(random *rand.Rand, t *msgs.Type) *msgs.Message {
	if m.made == nil {
		m.made = map[*msgs.Type]*[variety]*msgs.Message{}
	}
	if m.made[t] == nil {
		m.made[t] = &[variety]*msgs.Message{}
	}
	// Each has its own seed, so that a run does not depend on those before it.
	index := random.IntN(variety)
	if m.made[t][index] == nil {
		message, err := t.New(fields(rand.New(rand.NewPCG(uint64(index), 2)), t))
		if err != nil {
			panic(err)
		}
		m.made[t][index] = message
	}
	// The core tells samples apart by their address.
	return new(*m.made[t][index])
}

func fields(random *rand.Rand, t *msgs.Type) map[string]any {
	all := map[string]any{}
	for _, field := range t.Fields {
		switch {
		case field.Shape == msgs.Array || field.Type != nil && field.Type.Name == "geometry_msgs/msg/Quaternion":
		case field.Shape == msgs.Scalar:
			all[field.Name] = element(random, field)
		default:
			items := make([]any, random.IntN(4))
			if field.Shape == msgs.BoundedSequence {
				items = items[:min(len(items), field.Length)]
			}
			for i := range items {
				items[i] = element(random, field)
			}
			all[field.Name] = items
		}
	}
	return all
}

// element gives values that are few, so that tests of them go both ways, and frames that TF can join.
func element(random *rand.Rand, field msgs.Field) any {
	switch {
	case field.Type != nil:
		return fields(random, field.Type)
	case field.Name == "frame_id":
		return "map"
	case field.Name == "child_frame_id":
		return "base_link"
	case field.Kind.IsText():
		return OneOf(random, "a", "b", "ab", "")
	case field.Kind == msgs.KindBool:
		return random.IntN(4) > 0
	case field.Kind == msgs.KindFloat32 || field.Kind == msgs.KindFloat64:
		return OneOf(random, 0, 0.5, 1, 1, 2, 2.5, 3, 4)
	}
	return OneOf(random, 0, 1, 1, 2, 2, 3, 4, 104)
}

package leaf

import (
	"fmt"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// MessageType looks a type up among the mission's, by a name such as std_msgs/msg/Bool.
// For one that is missing it reports a load error and gives nil, which every handle accepts.
func MessageType(b *executive.Builder, name string) *msgs.Type {
	return lookUp(b, linker(b).Types.Message, name)
}

// ServiceType is MessageType for a name such as std_srvs/srv/Trigger.
func ServiceType(b *executive.Builder, name string) *msgs.Service {
	return lookUp(b, linker(b).Types.Service, name)
}

// ActionType is MessageType for a name such as nav2_msgs/action/Spin.
func ActionType(b *executive.Builder, name string) *msgs.Action {
	return lookUp(b, linker(b).Types.Action, name)
}

func lookUp[T any](b *executive.Builder, find func(string) (*T, error), name string) *T {
	t, err := find(name)
	if err != nil {
		cause, hint := values.Explain(err)
		b.Errorf(hint, "%s needs %s: %s", b.ID(), name, cause)
		b.Attributes()
		linker(b).TypeMissing = true
	}
	return t
}

// typed tells whether a handle has its type, and makes sure that the tree does not compile without.
func typed[T any](b *executive.Builder, t *T) bool {
	if t == nil && !linker(b).TypeMissing {
		b.Errorf("set Type in the handle's options", "%s has a handle with no type", b.ID())
	}
	return t != nil
}

// checked faults on a message of another type than its endpoint's, and on a velocity that is not finite.
func checked(c *executive.Context, m *msgs.Message, t *msgs.Type) *msgs.Message {
	if m == nil {
		c.Fault(fmt.Errorf("it has no %s to send", t.Name))
	} else if m.Type() != t {
		c.Fault(fmt.Errorf("it sends a %s that is not of its handle's type, %s", m.Type().Name, t.Name))
	} else if err := values.CheckVelocity(m); err != nil {
		c.Fault(err)
	}
	return m
}

// New makes a message from Go values, as msgs.Type.New does. A field that does not exist or fit is a fault.
func New(c *executive.Context, t *msgs.Type, fields map[string]any) *msgs.Message {
	m, err := t.New(fields)
	if err != nil {
		c.Fault(err)
	}
	return m
}

// Build makes a message from the value of a port or an entry, as a mission's bindings do:
// a pose may be x, y and yaw, and a duration may be seconds. A value that does not fit is a fault.
func Build(c *executive.Context, t *msgs.Type, v executive.Value) *msgs.Message {
	if m, ok := values.Message(v); ok && m.Type() == t {
		return m
	}
	m, err := values.Build(t, v, Now(c))
	if err != nil {
		c.Fault(err)
	}
	return m
}

// Value gives a message as a value for a port or an entry. Scripts read its fields by name.
func Value(m *msgs.Message) executive.Value { return values.Of(m) }

// Field reads a field by a path such as pose.position.x. Unlike
// the getters of msgs.Message, which give zero, it faults if there is no such field.
func Field(c *executive.Context, m *msgs.Message, path string) executive.Value {
	v, found := values.At(m, path)
	if !found {
		c.Fault(fmt.Errorf("%s has no field %s", m.Type().Name, path))
	}
	return v
}

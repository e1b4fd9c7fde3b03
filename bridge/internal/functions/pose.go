package functions

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
)

// pose unpacks anything that says where something is: a pose or a transform, stamped or not, a point,
// a quaternion, or the short form with x, y and yaw.
type pose struct {
	tf.Transform
	// header is nil if there is none, and child is that of a TransformStamped.
	header starlark.Value
	child  string
}

// member gives the first of these that a message or a dict has, or nil.
func member(v starlark.Value, names ...string) starlark.Value {
	mapping, isMapping := v.(starlark.Mapping)
	for i := 0; isMapping && i < len(names); i++ {
		// The only error is that of the meter, which ends the call anyway.
		if held, found, _ := mapping.Get(starlark.String(names[i])); found {
			return held
		}
	}
	return nil
}

func frameName(v starlark.Value) string {
	name, _ := starlark.AsString(v)
	return strings.TrimPrefix(name, "/")
}

func headerFor(frame starlark.Value) starlark.Value {
	header := starlark.NewDict(1)
	_ = header.SetKey(starlark.String("frame_id"), frame) // A new dict takes any text as a key.
	return header
}

func (p *pose) frame() string { return frameName(member(p.header, "frame_id")) }

func (p *pose) Unpack(v starlark.Value) error {
	p.header, p.child = member(v, "header"), frameName(member(v, "child_frame_id"))
	if frame := member(v, "frame_id"); frame != nil {
		p.header = headerFor(frame)
	}
	// Odometry has its pose within a pose.
	for range 2 {
		if inner := member(v, "pose", "transform", "point"); inner != nil {
			v = inner
		}
	}
	var m motion
	var err error
	position, orientation := member(v, "position", "translation"), member(v, "orientation", "rotation")
	switch {
	case position != nil || orientation != nil:
		err = readNumbers(position, map[string]*number{"x": &m.x, "y": &m.y, "z": &m.z})
	case member(v, "w") != nil:
		orientation = v
	case member(v, "x") != nil && member(v, "y") != nil:
		err = readNumbers(v, map[string]*number{
			"x": &m.x, "y": &m.y, "z": &m.z, "roll": &m.roll, "pitch": &m.pitch, "yaw": &m.yaw, "frame_id": nil,
		})
	default:
		return fmt.Errorf("got a %s that is no pose, transform or point", v.Type())
	}
	if err != nil {
		return err
	}
	return p.orient(m, orientation)
}

func (p *pose) orient(m motion, orientation starlark.Value) error {
	x, y, z, w := number(0), number(0), number(0), number(1)
	parts := map[string]*number{"x": &x, "y": &y, "z": &z, "w": &w}
	if member(orientation, "yaw") != nil {
		parts = map[string]*number{"yaw": &m.yaw}
	}
	if err := readNumbers(orientation, parts); err != nil {
		return err
	}
	turned := m.transform().Apply(tf.Transform{QX: float64(x), QY: float64(y), QZ: float64(z), QW: float64(w)})
	var usable bool
	if p.Transform, usable = turned.Unit(); !usable {
		return errors.New("the pose is not finite, or its quaternion is all zeros")
	}
	return nil
}

// readNumbers leaves a number as it is if it is not given. It refuses any other name, which may be a misspelling.
func readNumbers(v starlark.Value, numbers map[string]*number) error {
	mapping, isMapping := v.(starlark.IterableMapping)
	switch {
	case v == nil:
		return nil
	case !isMapping || starlark.Len(v) > len(numbers):
		return fmt.Errorf("got a %s that is no part of a pose", v.Type())
	}
	for _, item := range mapping.Items() {
		name, _ := starlark.AsString(item[0])
		n, known := numbers[name]
		if !known {
			return fmt.Errorf("a pose has no %.80q there", name)
		}
		if n == nil {
			continue
		}
		if err := n.Unpack(item[1]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

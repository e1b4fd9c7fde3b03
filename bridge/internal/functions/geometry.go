package functions

import (
	"errors"
	"fmt"
	"math"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/executive"
)

// stepsPerPose is the price of reading and making poses in one call.
const stepsPerPose = 200

func geometryModule() *starlarkstruct.Module {
	members := starlark.StringDict{}
	for name, run := range map[string]func(*call, string) (starlark.Value, error){
		"pose": makePose, "stamped": stamped, "compose": compose, "invert": invert,
		"offset": offset, "shift": shift, "distance": distance, "rpy": rpy,
	} {
		members[name] = starlark.NewBuiltin(name, func(
			thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
		) (starlark.Value, error) {
			c := call{meter: meterOf(thread), args: args, kwargs: kwargs}
			if err := c.spend(stepsPerPose); err != nil {
				return nil, err
			}
			return run(&c, "geometry."+name)
		})
	}
	return &starlarkstruct.Module{Name: "geometry", Members: members}
}

// motion is a move and a turn, as arguments give them.
type motion struct{ x, y, z, roll, pitch, yaw number }

func (m *motion) parameters() []any {
	return []any{"x?", &m.x, "y?", &m.y, "z?", &m.z, "roll?", &m.roll, "pitch?", &m.pitch, "yaw?", &m.yaw}
}

func (m *motion) transform() tf.Transform {
	t := tf.Turned(float64(m.roll), float64(m.pitch), float64(m.yaw))
	t.X, t.Y, t.Z = float64(m.x), float64(m.y), float64(m.z)
	return t
}

func makePose(c *call, name string) (starlark.Value, error) {
	var m motion
	if err := starlark.UnpackArgs(name, c.args, c.kwargs, m.parameters()...); err != nil {
		return nil, err
	}
	return c.newPose(m.transform(), nil)
}

func stamped(c *call, name string) (starlark.Value, error) {
	var p pose
	var header starlark.Value
	if err := starlark.UnpackArgs(name, c.args, c.kwargs, "pose", &p, "header", &header); err != nil {
		return nil, err
	}
	if _, isFrame := header.(starlark.String); isFrame {
		header = headerFor(header)
	}
	if member(header, "frame_id") == nil {
		return nil, fmt.Errorf("%s needs a header or the name of a frame, not a %s", name, header.Type())
	}
	return c.newPose(p.Transform, header)
}

func compose(c *call, name string) (starlark.Value, error) {
	var a, b pose
	if err := starlark.UnpackPositionalArgs(name, c.args, c.kwargs, 2, &a, &b); err != nil {
		return nil, err
	}
	if differ(a.child, b.frame()) {
		return nil, fmt.Errorf("%s: the first places the frame %q, and the second is in %q", name, a.child, b.frame())
	}
	return c.newPose(a.Apply(b.Transform), a.header)
}

func invert(c *call, name string) (starlark.Value, error) {
	var p pose
	if err := starlark.UnpackPositionalArgs(name, c.args, c.kwargs, 1, &p); err != nil {
		return nil, err
	}
	return c.newPose(p.Inverse(), nil)
}

func offset(c *call, name string) (starlark.Value, error) {
	var p pose
	var m motion
	if err := starlark.UnpackArgs(name, c.args, c.kwargs, append([]any{"pose", &p}, m.parameters()...)...); err != nil {
		return nil, err
	}
	return c.newPose(p.Apply(m.transform()), p.header)
}

func shift(c *call, name string) (starlark.Value, error) {
	var p pose
	var m motion
	if err := starlark.UnpackArgs(name, c.args, c.kwargs, "pose", &p, "x?", &m.x, "y?", &m.y, "z?", &m.z); err != nil {
		return nil, err
	}
	return c.newPose(m.transform().Apply(p.Transform), p.header)
}

func distance(c *call, name string) (starlark.Value, error) {
	var a, b pose
	if err := starlark.UnpackPositionalArgs(name, c.args, c.kwargs, 1, &a, &b); err != nil {
		return nil, err
	}
	if differ(a.frame(), b.frame()) {
		return nil, fmt.Errorf("%s: one pose is in %q and the other in %q: use TransformPose first",
			name, a.frame(), b.frame())
	}
	return starlark.Float(math.Hypot(math.Hypot(a.X-b.X, a.Y-b.Y), a.Z-b.Z)), nil
}

func rpy(c *call, name string) (starlark.Value, error) {
	var p pose
	if err := starlark.UnpackPositionalArgs(name, c.args, c.kwargs, 1, &p); err != nil {
		return nil, err
	}
	roll, pitch, yaw := p.RPY()
	return starlark.Tuple{starlark.Float(roll), starlark.Float(pitch), starlark.Float(yaw)}, nil
}

func differ(frame, other string) bool { return frame != "" && other != "" && frame != other }

// newPose gives the fields of a Pose, or with a header those of a PoseStamped.
func (m *meter) newPose(t tf.Transform, header starlark.Value) (starlark.Value, error) {
	if _, usable := t.Unit(); !usable {
		return nil, errors.New("the pose is not finite")
	}
	type fields = map[string]executive.Value
	of := executive.Float
	made := executive.NewRecord(fields{
		"position":    executive.NewRecord(fields{"x": of(t.X), "y": of(t.Y), "z": of(t.Z)}),
		"orientation": executive.NewRecord(fields{"x": of(t.QX), "y": of(t.QY), "z": of(t.QZ), "w": of(t.QW)}),
	})
	if header != nil {
		if err := m.spendOnAll(header); err != nil {
			return nil, err
		}
		copied, err := newResult().of(header, 0)
		if err != nil {
			return nil, err
		}
		made = executive.NewRecord(fields{"header": copied, "pose": made})
	}
	return m.toStarlark(made, 0)
}

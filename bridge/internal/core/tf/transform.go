// Package tf keeps the transforms between each frame and its parent, as plain
// data, and chains them: the newest of each, or all at one stamp.
package tf

import (
	"math"

	"github.com/espalier-bt/espalier/msgs"
)

// Transform is the pose of one frame in another: a translation and a unit quaternion.
type Transform struct {
	X  float64 `json:"x"`
	Y  float64 `json:"y"`
	Z  float64 `json:"z"`
	QX float64 `json:"qx"`
	QY float64 `json:"qy"`
	QZ float64 `json:"qz"`
	QW float64 `json:"qw"`
}

// Planar is a pose on the floor.
func Planar(x, y, yaw float64) Transform {
	sin, cos := math.Sincos(yaw / 2)
	return Transform{X: x, Y: y, QZ: sin, QW: cos}
}

// OfPose reads a geometry_msgs/Pose.
func OfPose(pose *msgs.Message) Transform {
	return read(pose.Message("position"), pose.Message("orientation"))
}

// OfTransform reads a geometry_msgs/Transform.
func OfTransform(transform *msgs.Message) Transform {
	return read(transform.Message("translation"), transform.Message("rotation"))
}

func read(v, q *msgs.Message) Transform {
	return Transform{v.Float("x"), v.Float("y"), v.Float("z"), q.Float("x"), q.Float("y"), q.Float("z"), q.Float("w")}
}

// PoseFields gives the fields of a geometry_msgs/Pose.
func (t Transform) PoseFields() map[string]any { return t.fields("position", "orientation") }

// TransformFields gives the fields of a geometry_msgs/Transform.
func (t Transform) TransformFields() map[string]any { return t.fields("translation", "rotation") }

func (t Transform) fields(vector, quaternion string) map[string]any {
	return map[string]any{
		vector:     map[string]any{"x": t.X, "y": t.Y, "z": t.Z},
		quaternion: map[string]any{"x": t.QX, "y": t.QY, "z": t.QZ, "w": t.QW},
	}
}

// Yaw is the heading, from -π to π.
func (t Transform) Yaw() float64 {
	return math.Atan2(2*(t.QW*t.QZ+t.QX*t.QY), 1-2*(t.QY*t.QY+t.QZ*t.QZ))
}

// Distance is measured on the floor, as Nav2 does.
func (t Transform) Distance(u Transform) float64 { return math.Hypot(t.X-u.X, t.Y-u.Y) }

// Apply takes a pose in the frame that t places, and gives it in the frame that t is given in.
func (t Transform) Apply(u Transform) Transform {
	cx, cy, cz := 2*(t.QY*u.Z-t.QZ*u.Y), 2*(t.QZ*u.X-t.QX*u.Z), 2*(t.QX*u.Y-t.QY*u.X)
	return Transform{
		X:  t.X + u.X + t.QW*cx + t.QY*cz - t.QZ*cy,
		Y:  t.Y + u.Y + t.QW*cy + t.QZ*cx - t.QX*cz,
		Z:  t.Z + u.Z + t.QW*cz + t.QX*cy - t.QY*cx,
		QX: t.QW*u.QX + t.QX*u.QW + t.QY*u.QZ - t.QZ*u.QY,
		QY: t.QW*u.QY - t.QX*u.QZ + t.QY*u.QW + t.QZ*u.QX,
		QZ: t.QW*u.QZ + t.QX*u.QY - t.QY*u.QX + t.QZ*u.QW,
		QW: t.QW*u.QW - t.QX*u.QX - t.QY*u.QY - t.QZ*u.QZ,
	}
}

// Inverse swaps the two frames.
func (t Transform) Inverse() Transform {
	return Transform{QX: -t.QX, QY: -t.QY, QZ: -t.QZ, QW: t.QW}.Apply(Transform{X: -t.X, Y: -t.Y, Z: -t.Z, QW: 1})
}

// normalized refuses what tf2 refuses: a value that is not finite, or a quaternion far from unit length.
func (t Transform) normalized() (Transform, bool) {
	const tolerance = 0.01
	unit, usable := t.Unit()
	return unit, usable && math.Abs(t.dot(t)-1) < tolerance
}

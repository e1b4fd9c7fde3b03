package tf

import "math"

// Turned is a rotation about the fixed axes x, y and z, in that order, as in URDF and tf2's setRPY.
func Turned(roll, pitch, yaw float64) Transform {
	sinRoll, cosRoll := math.Sincos(roll / 2)
	sinPitch, cosPitch := math.Sincos(pitch / 2)
	return Planar(0, 0, yaw).Apply(Transform{QY: sinPitch, QW: cosPitch}).Apply(Transform{QX: sinRoll, QW: cosRoll})
}

// RPY undoes Turned. Straight up or down, roll and yaw are the same turn, and it is given as roll.
func (t Transform) RPY() (roll, pitch, yaw float64) {
	const vertical = 1e-8
	up := 2 * (t.QW*t.QY - t.QX*t.QZ)
	left, over := 2*(t.QW*t.QX+t.QY*t.QZ), 1-2*(t.QX*t.QX+t.QY*t.QY)
	level := math.Hypot(left, over)
	if level < vertical {
		return math.Remainder(2*math.Atan2(t.QX, t.QW), 2*math.Pi), math.Copysign(math.Pi/2, up), 0
	}
	return math.Atan2(left, over), math.Atan2(up, level), t.Yaw()
}

// Unit scales the quaternion to unit length. It refuses one of all zeros, and any value that is not finite.
func (t Transform) Unit() (Transform, bool) {
	length := math.Sqrt(t.dot(t))
	t.QX, t.QY, t.QZ, t.QW = t.QX/length, t.QY/length, t.QZ/length, t.QW/length
	sum := t.X + t.Y + t.Z + length
	return t, length > 0 && !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

func (t Transform) dot(u Transform) float64 { return t.QX*u.QX + t.QY*u.QY + t.QZ*u.QZ + t.QW*u.QW }

// towards goes a share of the way to u: in a straight line, and by the shorter turn.
func (t Transform) towards(u Transform, share float64) Transform {
	cos := t.dot(u)
	from, to := 1-share, share
	if angle := math.Acos(min(math.Abs(cos), 1)); angle > 0 {
		from, to = math.Sin(from*angle)/math.Sin(angle), math.Sin(to*angle)/math.Sin(angle)
	}
	to = math.Copysign(to, cos)
	return Transform{
		X: t.X + share*(u.X-t.X), Y: t.Y + share*(u.Y-t.Y), Z: t.Z + share*(u.Z-t.Z),
		QX: from*t.QX + to*u.QX, QY: from*t.QY + to*u.QY, QZ: from*t.QZ + to*u.QZ, QW: from*t.QW + to*u.QW,
	}
}

package core

import (
	"math"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/msgs"
)

const (
	smoothing = 300 * time.Millisecond
	// maxVelocities bounds the history while the clock stands still.
	maxVelocities = 512
)

// Velocity is one sample of odometry, with the time that it was received.
type Velocity struct {
	At time.Duration `json:"at"`
	X  float64       `json:"x"`
	Y  float64       `json:"y"`
}

// Odometry holds the last 0.3 s of velocities, oldest first.
type Odometry []Velocity

// Add takes a nav_msgs/Odometry.
func (o *Odometry) Add(sample *msgs.Message, now time.Duration) {
	linear := sample.Message("twist.twist.linear")
	*o = append(*o, Velocity{now, linear.Float("x"), linear.Float("y")})
	recent := slices.IndexFunc(*o, func(v Velocity) bool { return now-v.At <= smoothing })
	*o = slices.Delete(*o, 0, max(recent, len(*o)-maxVelocities))
}

// Speed is that of the mean velocity, or 0 before the first sample.
func (o Odometry) Speed() float64 {
	var x, y float64
	for _, v := range o {
		x, y = x+v.X, y+v.Y
	}
	return math.Hypot(x, y) / float64(max(1, len(o)))
}

// Package model is the simulated robot and its world, as a deterministic
// function of its inputs. It has no clock and knows nothing of ROS.
//
// Lengths are in metres and angles in radians.
package model

import "time"

// World is what a world file says. Start from DefaultWorld to build one in code.
type World struct {
	Version   int        `yaml:"version" json:"-"`
	Robot     Robot      `yaml:"robot" json:"robot"`
	Walls     []Segment  `yaml:"walls" json:"walls,omitempty"`
	Door      *Door      `yaml:"door" json:"door,omitempty"`
	Obstacles []Obstacle `yaml:"obstacles" json:"obstacles,omitempty"`
	Dock      *Pose      `yaml:"dock" json:"dock,omitempty"`
	Battery   Battery    `yaml:"battery" json:"-"`
	Events    []Event    `yaml:"events" json:"-"`
	CmdVel    CmdVel     `yaml:"cmd_vel" json:"-"`
	Lock      *Lock      `yaml:"lock" json:"-"`
	// IgnoreCancels names the servers that accept a cancel, and carry on.
	IgnoreCancels []string `yaml:"ignore_cancels" json:"-"`
	// ServeNavigateToPose is false where another node is the navigator.
	ServeNavigateToPose bool `yaml:"serve_navigate_to_pose" json:"-"`
}

// Robot is a round differential drive.
type Robot struct {
	Start        Pose    `yaml:"start" json:"start"`
	Radius       float64 `yaml:"radius" json:"radius"`
	MaxSpeed     float64 `yaml:"max_speed" json:"-"`
	MaxTurnRate  float64 `yaml:"max_turn_rate" json:"-"`
	Acceleration float64 `yaml:"acceleration" json:"-"`
	Braking      float64 `yaml:"braking" json:"-"`
}

// CmdVel is the topic of velocity commands.
type CmdVel struct {
	Topic string `yaml:"topic"`
	// Stamped takes TwistStamped in place of Twist.
	Stamped bool `yaml:"stamped"`
	// Timeout is how long a command holds. Zero is for ever.
	Timeout time.Duration `yaml:"timeout"`
}

// Lock is a topic on which true keeps the base still.
type Lock struct {
	Topic string `yaml:"topic"`
	// Timeout is the silence that counts as true. With zero, the last word stands.
	Timeout time.Duration `yaml:"timeout"`
}

// Door is a wall while it is closed.
type Door struct {
	From   Point `yaml:"from" json:"from"`
	To     Point `yaml:"to" json:"to"`
	Closed bool  `yaml:"closed" json:"closed"`
	// OpensAfter is the time from a request to the open door.
	OpensAfter time.Duration `yaml:"opens_after" json:"-"`
	// RefusesRequests is how many requests are refused before one is granted.
	RefusesRequests int `yaml:"refuses_requests" json:"-"`
}

// Obstacle is a disc that events add and remove.
type Obstacle struct {
	Name   string  `yaml:"name" json:"name"`
	At     Point   `yaml:"at" json:"at"`
	Radius float64 `yaml:"radius" json:"radius"`
	Absent bool    `yaml:"absent" json:"absent"`
	// Unmapped hides it from the planner, so that the controller is the one to fail.
	Unmapped bool `yaml:"unmapped" json:"-"`
}

// Battery has its charge as a fraction, and its rates in fractions of a full charge.
type Battery struct {
	Charge          float64 `yaml:"charge"`
	DrainPerMeter   float64 `yaml:"drain_per_meter"`
	DrainPerSecond  float64 `yaml:"drain_per_second"`
	ChargePerSecond float64 `yaml:"charge_per_second"`
}

// Event changes the world once. It waits for After, then for When, then for Delay.
type Event struct {
	Name string `yaml:"name"`
	// After is an earlier event's name, a milestone, or SERVER.STATUS. Empty means the start.
	After    string        `yaml:"after"`
	When     Region        `yaml:"when"`
	Delay    time.Duration `yaml:"delay"`
	Do       Change        `yaml:"do"`
	Obstacle string        `yaml:"obstacle"` // for AddObstacle and RemoveObstacle
	Charge   *float64      `yaml:"charge"`   // for SetBattery
}

// Region holds the positions that meet all of its bounds. A nil bound is met everywhere.
type Region struct {
	XAbove *float64 `yaml:"x_above"`
	XBelow *float64 `yaml:"x_below"`
	YAbove *float64 `yaml:"y_above"`
	YBelow *float64 `yaml:"y_below"`
}

func (r Region) contains(p Pose) bool {
	return (r.XAbove == nil || p.X > *r.XAbove) && (r.XBelow == nil || p.X < *r.XBelow) &&
		(r.YAbove == nil || p.Y > *r.YAbove) && (r.YBelow == nil || p.Y < *r.YBelow)
}

// Change is what an event does.
type Change string

// The changes that an event can make.
const (
	OpenDoor       Change = "open_door"
	CloseDoor      Change = "close_door"
	SilencePrimary Change = "silence_primary"
	ResumePrimary  Change = "resume_primary"
	AddObstacle    Change = "add_obstacle"
	RemoveObstacle Change = "remove_obstacle"
	PressStop      Change = "press_stop"
	ReleaseStop    Change = "release_stop"
	SetBattery     Change = "set_battery"
)

// DefaultWorld is an open floor, and has the values for all that a world file leaves out.
func DefaultWorld() World {
	return World{
		Version:             1,
		Robot:               Robot{Radius: 0.2, MaxSpeed: 1, MaxTurnRate: 2.5, Acceleration: 2, Braking: 2.5},
		Battery:             Battery{Charge: 1, ChargePerSecond: 0.1},
		CmdVel:              CmdVel{Topic: "cmd_vel", Timeout: 500 * time.Millisecond},
		ServeNavigateToPose: true,
	}
}

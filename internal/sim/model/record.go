package model

import "time"

// RecordVersion is the version of the record stream, given in its ready line.
const RecordVersion = 1

// Record is one thing that happened, and one line of `espalier sim --json`.
type Record struct {
	Type RecordType `json:"type"`
	Time float64    `json:"t"` // simulated seconds since the start
	// Wall is the machine's time, on the records of what the robot and its world do.
	Wall time.Time `json:"wall,omitzero"`

	Version int      `json:"version,omitempty"`
	World   *World   `json:"world,omitempty"`
	State   *State   `json:"state,omitempty"`
	Summary *Summary `json:"summary,omitempty"`

	Name     string `json:"name,omitempty"` // of the event, action, service or thing hit
	Do       Change `json:"do,omitempty"`
	Obstacle string `json:"obstacle,omitempty"`
	Goal     int    `json:"goal,omitempty"` // counts from 1
	Target   *Pose  `json:"target,omitempty"`
	Status   Status `json:"status,omitempty"`
	Code     int    `json:"code,omitempty"` // Nav2's error code
	Text     string `json:"text,omitempty"`
}

// RecordType says which fields of a Record are set.
type RecordType string

// The types of record, with the fields that each has.
const (
	RecordReady      RecordType = "ready"       // Version, World, State
	RecordState      RecordType = "state"       // State
	RecordEvent      RecordType = "event"       // Name, Do, Obstacle, State
	RecordGoalStart  RecordType = "goal_start"  // Name, Goal, Target
	RecordGoalCancel RecordType = "goal_cancel" // Name, Goal, Text, State
	RecordGoalEnd    RecordType = "goal_end"    // Name, Goal, Status, Code, Text, State
	RecordBaseStart  RecordType = "base_start"  // Wall, State
	RecordBaseStop   RecordType = "base_stop"   // Wall, Text, State
	RecordCall       RecordType = "call"        // Name, Text
	RecordNotify     RecordType = "notify"      // Text
	RecordCollision  RecordType = "collision"   // Name, State
	RecordSummary    RecordType = "summary"     // Summary, State
)

// State is all that the robot's sensors can tell.
type State struct {
	Pose          Pose    `json:"pose"`
	Speed         float64 `json:"speed"`
	TurnRate      float64 `json:"turn_rate"`
	DoorOpen      bool    `json:"door_open"`
	PrimaryOnline bool    `json:"primary_online"`
	EmergencyStop bool    `json:"emergency_stop"`
	Battery       float64 `json:"battery"`
	Docked        bool    `json:"docked"`
	Locked        bool    `json:"locked,omitempty"`
}

// Summary counts what happened in a run.
type Summary struct {
	Distance  float64 `json:"distance"`
	Goals     int     `json:"goals"`
	Succeeded int     `json:"succeeded"`
	Canceled  int     `json:"canceled"`
	Aborted   int     `json:"aborted"`
	// Replaced counts the aborted goals that were still live when another took their place.
	Replaced      int `json:"replaced"`
	Notifications int `json:"notifications"`
	Collisions    int `json:"collisions"`
}

package model

import (
	"slices"
	"time"
)

// The action servers, by their ROS names.
const (
	NavigateToPose          = "navigate_to_pose"
	UseBackupService        = "use_backup_service"
	DockRobot               = "dock_robot"
	UndockRobot             = "undock_robot"
	ComputePathToPose       = "compute_path_to_pose"
	ComputePathThroughPoses = "compute_path_through_poses"
	FollowPath              = "follow_path"
	Spin                    = "spin"
	BackUp                  = "backup"
	DriveOnHeading          = "drive_on_heading"
	Wait                    = "wait"
)

var servers = []string{
	NavigateToPose, UseBackupService, DockRobot, UndockRobot, ComputePathToPose,
	ComputePathThroughPoses, FollowPath, Spin, BackUp, DriveOnHeading, Wait,
}

// Status is how a goal ended.
type Status string

// The ways that a goal ends.
const (
	Succeeded Status = "succeeded"
	Canceled  Status = "canceled"
	Aborted   Status = "aborted"
)

// Ending is a goal's result.
type Ending struct {
	Status Status
	Code   int // Nav2's error code
	Reason string
}

func succeed() *Ending                      { return &Ending{Status: Succeeded} }
func abort(code int, reason string) *Ending { return &Ending{Aborted, code, reason} }

// Goal is one request to a server. Its fields are for reading.
type Goal struct {
	ID      int
	Server  string
	Elapsed time.Duration
	// Remaining is in metres or, for a wait, in seconds.
	Remaining float64
	// Travelled is in metres or, for a spin, in radians.
	Travelled float64
	Path      []Pose  // a planner's result
	End       *Ending // nil while the goal is live

	task    Task
	started time.Duration
	// stopping is the ending that is reported once the robot stands still.
	stopping *Ending
}

// Task is the work that a goal asks for. It serves for one goal.
type Task struct {
	moves     bool
	target    *Pose
	faultCode int // for a collision or an empty battery
	step      func(m *Model, g *Goal, dt float64) (twist, *Ending)
}

// Start accepts a goal. It aborts the server's earlier goal and, if it moves the robot,
// any other goal that does. The robot keeps its speed across the change.
func (m *Model) Start(server string, task Task) *Goal {
	for _, old := range slices.Clone(m.goals) {
		if old.Server == server || old.task.moves && task.moves {
			m.summary.Replaced++
			m.end(old, abort(0, "replaced by a new "+server+" goal"))
		}
	}
	m.summary.Goals++
	g := &Goal{ID: m.summary.Goals, Server: server, task: task, started: m.now}
	m.goals = append(m.goals, g)
	m.reached[atFirstGoal], m.reached[server+".started"] = true, true
	m.record(Record{Type: RecordGoalStart, Name: server, Goal: g.ID, Target: task.target})
	m.updateBase(StopByGoalEnd)
	return g
}

// Cancel brakes, unless the world has the server ignore it. The goal ends as canceled once the robot has stopped.
func (m *Model) Cancel(g *Goal) {
	if g.End != nil || g.stopping != nil && g.stopping.Status == Canceled {
		return
	}
	record := Record{Type: RecordGoalCancel, Name: g.Server, Goal: g.ID, State: new(m.state)}
	if slices.Contains(m.world.IgnoreCancels, g.Server) {
		record.Text = "ignored"
	} else {
		g.stopping = &Ending{Status: Canceled}
	}
	m.record(record)
	m.updateBase(StopByCancel)
}

// stepGoals runs every goal, and returns what the one that holds the base asks of it.
func (m *Model) stepGoals(dt float64) (drive twist) {
	for _, g := range slices.Clone(m.goals) {
		g.Elapsed = m.now - g.started
		if g.stopping == nil && g.task.moves && m.state.Battery == 0 {
			g.stopping = abort(g.task.faultCode, "the battery is empty")
		}
		if held := g.task.moves && m.state.Locked; g.stopping == nil && !held {
			var want twist
			want, g.stopping = g.task.step(m, g, dt)
			if g.task.moves {
				drive = want
			}
		}
		if g.stopping != nil && (!g.task.moves || m.state.Speed == 0 && m.state.TurnRate == 0) {
			m.end(g, g.stopping)
		}
	}
	return drive
}

func (m *Model) end(g *Goal, ending *Ending) {
	g.End = ending
	m.goals = slices.DeleteFunc(m.goals, func(other *Goal) bool { return other == g })
	m.reached[g.Server+"."+string(ending.Status)] = true
	switch ending.Status {
	case Succeeded:
		m.summary.Succeeded++
	case Canceled:
		m.summary.Canceled++
	case Aborted:
		m.summary.Aborted++
	}
	m.record(Record{
		Type: RecordGoalEnd, Name: g.Server, Goal: g.ID,
		Status: ending.Status, Code: ending.Code, Text: ending.Reason, State: new(m.state),
	})
}

// WaitTask succeeds after a time. If endless, it runs until it is cancelled.
func WaitTask(duration time.Duration, endless bool) Task {
	return Task{step: func(_ *Model, g *Goal, _ float64) (twist, *Ending) {
		g.Remaining = max(0, duration-g.Elapsed).Seconds()
		if g.Remaining == 0 && !endless {
			return twist{}, succeed()
		}
		return twist{}, nil
	}}
}

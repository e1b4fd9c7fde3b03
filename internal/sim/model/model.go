package model

import (
	"math"
	"slices"
	"time"
)

// The milestones that an event can wait for, beside other events and goals.
const (
	atStart          = "start"
	atFirstGoal      = "first_goal"
	atDoorRequested  = "door_requested"
	atCostmapCleared = "costmap_cleared"
	atNotified       = "notified"
	atPrimaryWatched = "primary_watched"
)

// dockReach is how far the robot can be from the dock and still touch its contacts.
const dockReach = 0.15

// touchMargin is how far the robot must get from what it hit, for a command to make a new collision.
const touchMargin = 0.05

// Model is a world in motion. It is not safe for concurrent use.
type Model struct {
	world   World
	state   State
	base    base
	now     time.Duration
	summary Summary
	records []Record

	pending      []pendingEvent
	reached      map[string]bool
	goals        []*Goal
	doorRequests int
	// blockedFor outlives a goal, so that replanning does not renew the controller's patience.
	blockedFor float64
}

type pendingEvent struct {
	Event
	triggered bool
	due       time.Duration
}

// New starts a world that Load or Parse accepted, or that keeps to the same rules.
func New(world World) *Model {
	world.Obstacles = slices.Clone(world.Obstacles)
	m := &Model{world: world, reached: map[string]bool{"": true, atStart: true}}
	m.state = State{
		Pose:          world.Robot.Start,
		DoorOpen:      world.Door != nil && !world.Door.Closed,
		PrimaryOnline: true,
		Battery:       world.Battery.Charge,
	}
	m.state.Locked = m.locked()
	for _, event := range world.Events {
		m.pending = append(m.pending, pendingEvent{Event: event})
	}
	m.fireEvents()
	return m
}

// Now is the simulated time since the start.
func (m *Model) Now() time.Duration { return m.now }

// State is the present state.
func (m *Model) State() State { return m.state }

// Summary counts what has happened so far.
func (m *Model) Summary() Summary { return m.summary }

// TakeRecords returns what has happened since it was last called.
func (m *Model) TakeRecords() []Record {
	records := m.records
	m.records = nil
	return records
}

func (m *Model) record(r Record) {
	r.Time = m.now.Seconds()
	m.records = append(m.records, r)
}

// Step advances the world. Steps of up to 50 ms keep the robot from passing through a wall.
func (m *Model) Step(dt time.Duration) {
	m.now += dt
	m.expireBase()
	want := m.stepGoals(dt.Seconds())
	if m.movingGoal() == nil {
		want = m.base.command
	}
	m.move(want, dt.Seconds())
	m.updateBase(StopByGoalEnd)
	m.fireEvents()
}

// twist is the motion that a goal or a command asks of the base.
type twist struct{ speed, turnRate float64 }

func (m *Model) move(want twist, dt float64) {
	robot, s := m.world.Robot, &m.state
	want.speed = clamp(want.speed, -robot.MaxSpeed, robot.MaxSpeed)
	if want.speed*s.Speed < 0 {
		want.speed = 0
	}
	limit := robot.Acceleration * dt
	if math.Abs(want.speed) < math.Abs(s.Speed) {
		limit = robot.Braking * dt
	}
	s.Speed = clamp(want.speed, s.Speed-limit, s.Speed+limit)
	s.TurnRate = clamp(want.turnRate, -robot.MaxTurnRate, robot.MaxTurnRate)
	s.Pose.Yaw = wrap(s.Pose.Yaw + s.TurnRate*dt)

	if s.Speed != 0 {
		next := s.Pose.ahead(s.Speed * dt)
		if gap, name := m.nearestSolid(next, false); gap < robot.Radius {
			m.collide(name)
		} else {
			s.Pose.X, s.Pose.Y = next[0], next[1]
			m.base.touching = m.base.touching && gap < robot.Radius+touchMargin
		}
	}
	travelled := math.Abs(s.Speed) * dt
	m.summary.Distance += travelled

	battery := m.world.Battery
	change := -battery.DrainPerMeter*travelled - battery.DrainPerSecond*dt
	s.Docked = s.Docked && s.Pose.point().distance(m.world.Dock.point()) < dockReach
	if s.Docked {
		change = battery.ChargePerSecond * dt
	}
	s.Battery = clamp(s.Battery+change, 0, 1)
}

func (m *Model) collide(name string) {
	g := m.movingGoal()
	// Commands that keep pushing are one collision.
	if g != nil || !m.base.touching {
		m.summary.Collisions++
		m.record(Record{Type: RecordCollision, Name: name, State: new(m.state)})
	}
	m.state.Speed, m.state.TurnRate, m.base.touching = 0, 0, true
	if g != nil {
		m.end(g, abort(g.task.faultCode, "collision with "+name))
	}
}

func (m *Model) fireEvents() {
	waiting := m.pending[:0]
	for _, p := range m.pending {
		if !p.triggered && m.reached[p.After] && p.When.contains(m.state.Pose) {
			p.triggered, p.due = true, m.now+p.Delay
		}
		if !p.triggered || m.now < p.due || !m.apply(p.Event) {
			waiting = append(waiting, p)
			continue
		}
		m.reached[p.Name] = true
		m.record(Record{Type: RecordEvent, Name: p.Name, Do: p.Do, Obstacle: p.Obstacle, State: new(m.state)})
	}
	m.pending = waiting
}

// apply makes an event's change, unless that would put something solid where the robot is.
func (m *Model) apply(e Event) bool {
	s := &m.state
	switch e.Do {
	case OpenDoor, CloseDoor:
		if e.Do == CloseDoor && m.world.Door.segment().distance(s.Pose.point()) < m.world.Robot.Radius {
			return false
		}
		s.DoorOpen = e.Do == OpenDoor
	case AddObstacle, RemoveObstacle:
		o := &m.world.Obstacles[slices.IndexFunc(m.world.Obstacles, func(o Obstacle) bool { return o.Name == e.Obstacle })]
		if e.Do == AddObstacle && o.distance(s.Pose.point()) < m.world.Robot.Radius {
			return false
		}
		o.Absent = e.Do == RemoveObstacle
	case SilencePrimary, ResumePrimary:
		s.PrimaryOnline = e.Do == ResumePrimary
	case PressStop, ReleaseStop:
		s.EmergencyStop = e.Do == PressStop
	case SetBattery:
		s.Battery = *e.Charge
	}
	return true
}

// RequestDoor asks for the door to open, and says whether it will.
func (m *Model) RequestDoor(service string) (granted bool, message string) {
	m.reached[atDoorRequested] = true
	m.doorRequests++
	switch door := m.world.Door; {
	case door == nil:
		message = "there is no door"
	case m.doorRequests <= door.RefusesRequests:
		message = "refused"
	default:
		granted, message = true, "opening"
		m.pending = append(m.pending, pendingEvent{Event: Event{Do: OpenDoor}, triggered: true, due: m.now + door.OpensAfter})
	}
	m.record(Record{Type: RecordCall, Name: service, Text: message})
	return granted, message
}

// ClearCostmap only records the call: there is no costmap, but events can wait for it.
func (m *Model) ClearCostmap(service string) {
	m.reached[atCostmapCleared] = true
	m.record(Record{Type: RecordCall, Name: service})
}

// Notify counts a notification.
func (m *Model) Notify(text string) {
	m.reached[atNotified] = true
	m.summary.Notifications++
	m.record(Record{Type: RecordNotify, Text: text})
}

// WatchPrimary notes that the primary service's heartbeat has a subscriber.
func (m *Model) WatchPrimary() { m.reached[atPrimaryWatched] = true }

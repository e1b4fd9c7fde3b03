package model

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// mapReach is how far the map extends from the origin along each axis.
const mapReach = 50.0

func (l *loader) validate(w World) {
	if w.Version != 1 {
		l.fail("version", "this program reads version 1 (start the file with \"version: 1\")")
	}
	// These bounds keep one step of the robot shorter than its diameter.
	l.within("robot.radius", w.Robot.Radius, 0.1, 2)
	l.within("robot.max_speed", w.Robot.MaxSpeed, 0.01, 3)
	l.within("robot.max_turn_rate", w.Robot.MaxTurnRate, 0.01, 10)
	l.within("robot.acceleration", w.Robot.Acceleration, 0.01, 100)
	l.within("robot.braking", w.Robot.Braking, 0.01, 100)
	l.place("robot.start", w.Robot.Start.point())
	l.within("battery.charge", w.Battery.Charge, 0, 1)
	l.within("battery.drain_per_meter", w.Battery.DrainPerMeter, 0, 1)
	l.within("battery.drain_per_second", w.Battery.DrainPerSecond, 0, 1)
	l.within("battery.charge_per_second", w.Battery.ChargePerSecond, 0, 1)
	for i, wall := range w.Walls {
		l.segment(fmt.Sprintf("walls[%d]", i), wall)
	}
	if w.Door != nil {
		l.segment("door", w.Door.segment())
		l.within("door.opens_after", w.Door.OpensAfter.Seconds(), 0, maxDelaySeconds)
		l.within("door.refuses_requests", float64(w.Door.RefusesRequests), 0, 1e6)
	}
	if w.Dock != nil {
		l.place("dock", w.Dock.point())
	}
	var obstacles []string
	for i, o := range w.Obstacles {
		path := fmt.Sprintf("obstacles[%d]", i)
		if o.Name == "" || slices.Contains(obstacles, o.Name) {
			l.fail(path+".name", "each obstacle needs a name of its own")
		}
		obstacles = append(obstacles, o.Name)
		l.point(path+".at", o.At)
		l.within(path+".radius", o.Radius, 0.01, mapReach)
	}
	l.validateBase(w)
	l.validateEvents(w, obstacles)
	if len(l.problems) == 0 {
		w.Events = nil
		if gap, name := New(w).nearestSolid(w.Robot.Start.point(), false); gap < w.Robot.Radius {
			l.fail("robot.start", "the robot overlaps the %s (move one of them)", name)
		}
	}
}

const maxDelaySeconds = 86400

var topicName = regexp.MustCompile(`^(~/|/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$`)

func (l *loader) validateBase(w World) {
	input := func(path, topic, example string, timeout time.Duration) {
		if !topicName.MatchString(topic) {
			l.fail(path+".topic", "expected the name of a topic, such as %s", example)
		}
		l.within(path+".timeout", timeout.Seconds(), 0, maxDelaySeconds)
	}
	input("cmd_vel", w.CmdVel.Topic, "cmd_vel", w.CmdVel.Timeout)
	if w.Lock != nil && !l.failed["lock"] {
		input("lock", w.Lock.Topic, "base/lock", w.Lock.Timeout)
		if l.lines["lock.timeout"] == 0 {
			l.fail("lock.timeout", "is missing (give the silence that locks the base, such as 250ms, or 0s for none)")
		}
	}
	for i, server := range w.IgnoreCancels {
		l.oneOf(fmt.Sprintf("ignore_cancels[%d]", i), server, servers)
	}
}

func (l *loader) validateEvents(w World, obstacles []string) {
	changes := []string{
		string(OpenDoor), string(CloseDoor), string(SilencePrimary), string(ResumePrimary),
		string(AddObstacle), string(RemoveObstacle), string(PressStop), string(ReleaseStop), string(SetBattery),
	}
	names := []string{atStart, atFirstGoal, atDoorRequested, atCostmapCleared, atNotified, atPrimaryWatched}
	for i, e := range w.Events {
		path := fmt.Sprintf("events[%d]", i)
		if server, status, ofGoal := strings.Cut(e.After, "."); ofGoal {
			l.oneOf(path+".after", server, servers)
			l.oneOf(path+".after", status, []string{"started", string(Succeeded), string(Canceled), string(Aborted)})
		} else if e.After != "" {
			l.oneOf(path+".after", e.After, names)
		}
		if slices.Contains(names, e.Name) || strings.Contains(e.Name, ".") {
			l.fail(path+".name", "%q is taken or has a dot (choose another name)", e.Name)
		} else if e.Name != "" {
			names = append(names, e.Name)
		}
		l.within(path+".delay", e.Delay.Seconds(), 0, maxDelaySeconds)
		l.oneOf(path+".do", string(e.Do), changes)
		if (e.Do == OpenDoor || e.Do == CloseDoor) && w.Door == nil {
			l.fail(path+".do", "the world has no door (add one under \"door\")")
		}
		if e.Do == AddObstacle || e.Do == RemoveObstacle {
			l.oneOf(path+".obstacle", e.Obstacle, obstacles)
		} else if e.Obstacle != "" {
			l.fail(path+".obstacle", "goes only with %s and %s", AddObstacle, RemoveObstacle)
		}
		if (e.Do == SetBattery) != (e.Charge != nil) {
			l.fail(path+".charge", "%s needs a charge, and no other change takes one", SetBattery)
		} else if e.Charge != nil {
			l.within(path+".charge", *e.Charge, 0, 1)
		}
	}
}

func (l *loader) within(path string, value, low, high float64) {
	if value < low || value > high {
		l.fail(path, "%g is out of range (expected %g to %g)", value, low, high)
	}
}

func (l *loader) oneOf(path, value string, known []string) {
	if !slices.Contains(known, value) {
		l.fail(path, "%q is not known here (%s)", value, suggest(value, known))
	}
}

func (l *loader) place(path string, p Point) {
	if !onMap(p) {
		l.fail(path, "is off the map (x and y are in metres, from %g to %g)", -mapReach, mapReach)
	}
}

// point checks a point that has no default.
func (l *loader) point(path string, p Point) {
	if l.lines[path] == 0 {
		l.fail(path, "is missing (give a point, such as [4, -1])")
	}
	l.place(path, p)
}

func (l *loader) segment(path string, s Segment) {
	if !l.failed[path] {
		l.point(path+".from", s.From)
		l.point(path+".to", s.To)
	}
}

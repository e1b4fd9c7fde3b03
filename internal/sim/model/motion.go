package model

import (
	"math"
	"time"
)

// Nav2's error codes, as in Jazzy's nav2_msgs.
const (
	codeControllerUnknown = 100
	codeInvalidPath       = 103
	codePatienceExceeded  = 104
	codeSpinUnknown       = 700
	codeSpinTimeout       = 701
	codeBackUpUnknown     = 710
	codeBackUpTimeout     = 711
	codeBackUpInvalid     = 713
	codeBackUpBlocked     = 714
	codeDriveUnknown      = 720
	codeDriveTimeout      = 721
	codeDriveBlocked      = 723
	codeDriveInvalid      = 724
	codeDockNotInDB       = 901
	codeFailedToStage     = 903
	codeFailedToControl   = 905
)

const (
	goalTolerance = 0.05
	yawTolerance  = 0.02
	// reverseWithin is how near a goal behind the robot must be for it to back up and not turn round.
	reverseWithin = 1.0
	lookahead     = 0.3
	patience      = 1.5 // seconds that the controller waits at an obstruction
	undockBy      = 0.5
)

// approachSpeed is the speed from which the robot can stop within a distance, with braking to spare.
func (m *Model) approachSpeed(distance, dt float64) float64 {
	return min(math.Sqrt(m.world.Robot.Braking*distance), distance/dt)
}

// steer heads for a point, and turns on the spot first if it is far off the heading.
func (m *Model) steer(to Point, speed, dt float64) twist {
	offset := wrap(m.state.Pose.point().bearing(to) - m.state.Pose.Yaw)
	if speed < 0 {
		offset = wrap(offset + math.Pi)
	}
	limit := m.world.Robot.MaxSpeed * max(0, 1-math.Abs(offset)/0.8)
	return twist{clamp(speed, -limit, limit), offset / max(dt, 0.08)}
}

// face turns on the spot, and succeeds at the heading.
func (m *Model) face(yaw, dt float64) (twist, *Ending) {
	offset := wrap(yaw - m.state.Pose.Yaw)
	switch {
	case m.state.Speed != 0:
		return twist{}, nil
	case math.Abs(offset) < yawTolerance:
		return twist{}, succeed()
	}
	return twist{turnRate: offset / dt}, nil
}

// obstructed says whether something is in the way of a move along the heading, within stopping distance.
func (m *Model) obstructed(direction, dt float64) bool {
	robot, s := m.world.Robot, m.state
	speed := math.Abs(s.Speed) + robot.Acceleration*dt
	reach := speed*speed/(2*robot.Braking) + 2*speed*dt + 0.02
	for d := 0.01; d < reach+0.01; d += 0.02 {
		if gap, _ := m.nearestSolid(s.Pose.ahead(math.Copysign(d, direction)), false); gap < robot.Radius+0.001 {
			return true
		}
	}
	return false
}

// NavigateTask drives straight at a pose. It is blind: stopping in time is the executive's job.
func NavigateTask(target Pose) Task {
	arrived := false
	return Task{moves: true, target: &target, step: func(m *Model, g *Goal, dt float64) (twist, *Ending) {
		pose := m.state.Pose
		g.Remaining = pose.point().distance(target.point())
		arrived = arrived || g.Remaining < goalTolerance
		if arrived {
			return m.face(target.Yaw, dt)
		}
		speed := m.approachSpeed(g.Remaining, dt)
		if g.Remaining < reverseWithin && math.Cos(pose.point().bearing(target.point())-pose.Yaw) < 0 {
			speed = -speed
		}
		return m.steer(target.point(), speed, dt), nil
	}}
}

// FollowTask follows a path from its pose nearest the robot, and stops for what is in the way.
func FollowTask(path []Pose) Task {
	if len(path) == 0 {
		return Task{step: func(*Model, *Goal, float64) (twist, *Ending) {
			return twist{}, abort(codeInvalidPath, "the path is empty")
		}}
	}
	last := len(path) - 1
	toEnd := make([]float64, len(path))
	for i := last - 1; i >= 0; i-- {
		toEnd[i] = toEnd[i+1] + path[i].point().distance(path[i+1].point())
	}
	next, arrived := -1, false
	step := func(m *Model, g *Goal, dt float64) (twist, *Ending) {
		here := m.state.Pose.point()
		if next < 0 {
			next = nearestPose(path, here)
		}
		for next < last && here.distance(path[next].point()) < lookahead {
			next++
		}
		g.Remaining = here.distance(path[next].point()) + toEnd[next]
		arrived = arrived || g.Remaining < goalTolerance
		if arrived {
			return m.face(path[last].Yaw, dt)
		}
		want := m.steer(path[next].point(), m.approachSpeed(g.Remaining, dt), dt)
		if !m.obstructed(1, dt) {
			m.blockedFor = 0
			return want, nil
		}
		m.blockedFor += dt
		if m.blockedFor > patience {
			m.blockedFor = 0
			return twist{}, abort(codePatienceExceeded, "the path is blocked")
		}
		return twist{turnRate: want.turnRate}, nil
	}
	return Task{moves: true, target: &path[last], faultCode: codeControllerUnknown, step: step}
}

// nearestPose is the first pose that is within reach of p or, failing that, the closest. Taking
// the first keeps a path that returns on itself from being cut short.
func nearestPose(path []Pose, p Point) int {
	best := 0
	for i, pose := range path {
		if p.distance(pose.point()) < lookahead {
			return i
		}
		if p.distance(pose.point()) < p.distance(path[best].point()) {
			best = i
		}
	}
	return best
}

// SpinTask turns on the spot by an angle. An allowance of zero is no limit.
func SpinTask(angle float64, allowance time.Duration) Task {
	return Task{moves: true, faultCode: codeSpinUnknown, step: func(m *Model, g *Goal, dt float64) (twist, *Ending) {
		left := math.Abs(angle) - g.Travelled
		switch {
		case left < 1e-9:
			return twist{}, succeed()
		case allowance > 0 && g.Elapsed > allowance:
			return twist{}, abort(codeSpinTimeout, "the time allowance ran out")
		}
		rate := min(left/dt, m.world.Robot.MaxTurnRate)
		g.Travelled += rate * dt
		return twist{turnRate: math.Copysign(rate, angle)}, nil
	}}
}

type straightCodes struct{ unknown, timeout, blocked, invalid int }

// BackUpTask reverses, whatever the signs of its distance and speed.
func BackUpTask(target Point, speed float64, allowance time.Duration) Task {
	return straightTask(Point{-math.Abs(target[0]), target[1]}, -math.Abs(speed), allowance,
		straightCodes{codeBackUpUnknown, codeBackUpTimeout, codeBackUpBlocked, codeBackUpInvalid})
}

// DriveOnHeadingTask drives to a point straight ahead or behind, given in the robot's frame.
func DriveOnHeadingTask(target Point, speed float64, allowance time.Duration) Task {
	return straightTask(target, speed, allowance,
		straightCodes{codeDriveUnknown, codeDriveTimeout, codeDriveBlocked, codeDriveInvalid})
}

func straightTask(target Point, speed float64, allowance time.Duration, codes straightCodes) Task {
	var from *Point
	return Task{moves: true, faultCode: codes.unknown, step: func(m *Model, g *Goal, dt float64) (twist, *Ending) {
		if from == nil {
			from = new(m.state.Pose.point())
		}
		g.Travelled = from.distance(m.state.Pose.point())
		left := math.Abs(target[0]) - g.Travelled
		switch {
		case target[1] != 0 || (target[0] > 0) != (speed > 0):
			return twist{}, abort(codes.invalid, "the target must lie on the x axis, with the sign of the speed")
		case left < 1e-3:
			return twist{}, succeed()
		case allowance > 0 && g.Elapsed > allowance:
			return twist{}, abort(codes.timeout, "the time allowance ran out")
		case m.obstructed(speed, dt):
			return twist{}, abort(codes.blocked, "collision ahead")
		}
		return twist{speed: math.Copysign(min(math.Abs(speed), m.approachSpeed(left, dt)), speed)}, nil
	}}
}

// DockTask plans a path to the world's dock, follows it, and starts charging.
func DockTask() Task {
	var follow Task
	return Task{moves: true, faultCode: codeFailedToControl, step: func(m *Model, g *Goal, dt float64) (twist, *Ending) {
		if m.world.Dock == nil {
			return twist{}, abort(codeDockNotInDB, "the world has no dock")
		}
		if follow.step == nil {
			path, failure := m.plan(m.state.Pose, *m.world.Dock)
			if failure != nil {
				return twist{}, abort(codeFailedToStage, failure.Reason)
			}
			follow = FollowTask(path)
		}
		want, ending := follow.step(m, g, dt)
		if ending != nil && ending.Status == Aborted {
			return twist{}, abort(codeFailedToControl, ending.Reason)
		}
		m.state.Docked = m.state.Docked || ending != nil
		return want, ending
	}}
}

// UndockTask backs out of the dock. Away from the dock it succeeds at once.
func UndockTask() Task {
	const code = codeFailedToControl
	back := straightTask(Point{-undockBy, 0}, -0.5, 0, straightCodes{code, code, code, code})
	leaving := false
	return Task{moves: true, faultCode: code, step: func(m *Model, g *Goal, dt float64) (twist, *Ending) {
		leaving = leaving || m.state.Docked
		if !leaving {
			return twist{}, succeed()
		}
		return back.step(m, g, dt)
	}}
}

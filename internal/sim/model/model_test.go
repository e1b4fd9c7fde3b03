package model

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const step = 10 * time.Millisecond

func doorWorld(t *testing.T) World {
	t.Helper()
	world, err := Load("../../../config/worlds/door.yaml")
	require.NoError(t, err)
	return world
}

func start(t *testing.T, text string) *Model {
	t.Helper()
	world, err := Parse("world.yaml", []byte("version: 1\n"+text))
	require.NoError(t, err)
	return New(world)
}

func runUntil(t *testing.T, m *Model, dt time.Duration, done func() bool) {
	t.Helper()
	for deadline := m.Now() + 2*time.Minute; !done(); m.Step(dt) {
		if m.Now() > deadline {
			require.Fail(t, "it never happened", "%+v", m.State())
		}
	}
}

func finish(t *testing.T, m *Model, server string, task Task) *Goal {
	t.Helper()
	g := m.Start(server, task)
	runUntil(t, m, step, func() bool { return g.End != nil })
	return g
}

func TestDoorMissionStopsShortAndThenGetsThrough(t *testing.T) {
	m := New(doorWorld(t))
	require.Equal(t, Succeeded, finish(t, m, NavigateToPose, NavigateTask(Pose{X: 2.5})).End.Status)
	require.True(t, m.State().DoorOpen)
	walk := m.Start(NavigateToPose, NavigateTask(Pose{X: 6}))
	runUntil(t, m, step, func() bool { return !m.State().DoorOpen })
	closed := m.Now()

	// Even an executive that takes 0.7 s to react has room.
	runUntil(t, m, step, func() bool { return m.Now() >= closed+700*time.Millisecond })
	m.Cancel(walk)
	m.Step(step)
	require.Nil(t, walk.End, "canceled while still moving")
	runUntil(t, m, step, func() bool { return walk.End != nil })
	assert.Equal(t, Canceled, walk.End.Status)
	assert.Zero(t, m.State().Speed)

	runUntil(t, m, step, func() bool { return m.State().DoorOpen })
	assert.Equal(t, 2*time.Second, m.Now()-closed)
	finish(t, m, NavigateToPose, NavigateTask(Pose{X: 2.5}))
	finish(t, m, NavigateToPose, NavigateTask(Pose{X: 6}))
	assert.InDelta(t, 6, m.State().Pose.X, goalTolerance)
	assert.Zero(t, m.Summary().Collisions)
	assert.Less(t, m.Now(), 15*time.Second, "the demo should stay short")
}

func TestAnUncancelledGoalHitsTheDoor(t *testing.T) {
	m := New(doorWorld(t))
	finish(t, m, NavigateToPose, NavigateTask(Pose{X: 2.5}))
	assert.Equal(t, Ending{Aborted, 0, "collision with door"}, *finish(t, m, NavigateToPose, NavigateTask(Pose{X: 6})).End)
	assert.InDelta(t, 3.8, m.State().Pose.X, 0.011)
	assert.Equal(t, Succeeded, finish(t, m, NavigateToPose, NavigateTask(Pose{X: 0})).End.Status, "it can drive away")
	assert.Equal(t, 1, m.Summary().Collisions)
}

func TestANewGoalAbortsTheOldWithoutStopping(t *testing.T) {
	m := New(DefaultWorld())
	wait := m.Start(Wait, WaitTask(0, true))
	old := m.Start(FollowPath, FollowTask([]Pose{{X: 9}}))
	runUntil(t, m, step, func() bool { return m.State().Speed == 1 })
	m.Start(NavigateToPose, NavigateTask(Pose{X: 8}))
	m.Step(step)
	assert.Equal(t, Aborted, old.End.Status)
	assert.Nil(t, wait.End)
	assert.Equal(t, 1.0, m.State().Speed)
	assert.Equal(t, 1, m.Summary().Replaced)
}

func TestRandomRobotsReachRandomGoalsWithinTheirLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	for range 60 {
		world := DefaultWorld()
		world.Robot = Robot{Radius: 0.2, MaxSpeed: between(0.3, 3), MaxTurnRate: between(0.5, 4), Acceleration: between(0.5, 4), Braking: between(0.5, 4)}
		m, dt := New(world), time.Duration(between(10, 50))*time.Millisecond
		for range 3 {
			target := Pose{between(-2, 2), between(-2, 2), between(-3, 3)}
			g := m.Start(NavigateToPose, NavigateTask(target))
			before, withinLimits := m.State().Speed, true
			runUntil(t, m, dt, func() bool {
				gain := (math.Abs(m.State().Speed) - math.Abs(before)) / dt.Seconds()
				before = m.State().Speed
				withinLimits = withinLimits && math.Abs(before) <= world.Robot.MaxSpeed && gain < world.Robot.Acceleration+1e-9 && -gain < world.Robot.Braking+1e-9
				return g.End != nil
			})
			require.True(t, withinLimits)
			require.Less(t, m.State().Pose.point().distance(target.point()), 2*goalTolerance, "%+v", world.Robot)
			require.InDelta(t, 0, wrap(m.State().Pose.Yaw-target.Yaw), yawTolerance)
		}
	}
}

func TestPlannedPathsAreFollowedWithoutCollision(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	planned := 0
	for range 40 {
		world := doorWorld(t)
		world.Events = nil
		for range 3 {
			at := Point{1 + 4*random.Float64(), 2*random.Float64() - 1}
			world.Obstacles = append(world.Obstacles, Obstacle{Name: "box", At: at, Radius: 0.1 + 0.3*random.Float64()})
		}
		m := New(world)
		plan := finish(t, m, ComputePathToPose, PlanTask(nil, []Pose{{X: 6}}, false))
		if plan.End.Status == Aborted {
			require.Equal(t, codeNoValidPath, plan.End.Code)
			continue
		}
		planned++
		valid, _ := m.CheckPath("is_path_valid", plan.Path)
		require.True(t, valid)
		require.Equal(t, Ending{Status: Succeeded}, *finish(t, m, FollowPath, FollowTask(plan.Path)).End, "%+v", world.Obstacles)
		require.InDelta(t, 6, m.State().Pose.X, goalTolerance)
		require.Zero(t, m.Summary().Collisions)
	}
	assert.Greater(t, planned, 20)
}

func TestABlockedPathFailsWithNav2sCodes(t *testing.T) {
	world := doorWorld(t)
	world.Events = world.Events[:1] // the door stays shut
	m := New(world)
	path := finish(t, m, ComputePathToPose, PlanTask(nil, []Pose{{X: 6}}, false)).Path
	assert.Equal(t, codePatienceExceeded, finish(t, m, FollowPath, FollowTask(path)).End.Code)
	valid, blocked := m.CheckPath("is_path_valid", path)
	assert.False(t, valid)
	assert.Contains(t, blocked, int32(40))
	for want, task := range map[int]Task{
		208: PlanTask(nil, []Pose{{X: 6}}, false),
		206: PlanTask(nil, []Pose{{X: 4}}, false),
		205: PlanTask(&Pose{X: 4}, []Pose{{}}, false),
		204: PlanTask(nil, []Pose{{X: math.NaN()}}, false),
		308: PlanTask(nil, []Pose{{X: 1}, {X: 6}}, true),
		309: PlanTask(nil, nil, true),
		103: FollowTask(nil),
		723: DriveOnHeadingTask(Point{1, 0}, 0.2, 0),
		724: DriveOnHeadingTask(Point{1, 0}, -0.2, 0),
		713: BackUpTask(Point{1, 1}, 0.2, 0),
		711: BackUpTask(Point{1, 0}, 0.001, time.Second),
		901: DockTask(),
	} {
		assert.Equal(t, want, finish(t, m, Wait, task).End.Code)
	}
	assert.Zero(t, m.Summary().Collisions)
}

func TestRecoveries(t *testing.T) {
	m := New(DefaultWorld())
	finish(t, m, BackUp, BackUpTask(Point{0.3, 0}, 0.15, 0))
	finish(t, m, Spin, SpinTask(-2.5*math.Pi, 0))
	finish(t, m, DriveOnHeading, DriveOnHeadingTask(Point{1, 0}, 0.5, 0))
	assert.InDelta(t, -0.3, m.State().Pose.X, 0.01)
	assert.InDelta(t, -1, m.State().Pose.Y, 0.01)
	assert.Equal(t, 3*time.Second, finish(t, m, Wait, WaitTask(3*time.Second, false)).Elapsed)
	assert.Equal(t, 4, m.Summary().Succeeded)
	assert.Equal(t, codeSpinTimeout, finish(t, m, Spin, SpinTask(9, time.Second)).End.Code)
}

func TestTheBatteryDrainsOnTheWayAndChargesInTheDock(t *testing.T) {
	m := start(t, "dock: {x: 2, y: 0}\nbattery: {charge: 0.5, drain_per_meter: 0.1, charge_per_second: 0.5}")
	finish(t, m, DockRobot, DockTask())
	require.True(t, m.State().Docked)
	assert.InDelta(t, 0.35, m.State().Battery, 0.06)
	runUntil(t, m, step, func() bool { return m.State().Battery == 1 })
	finish(t, m, UndockRobot, UndockTask())
	assert.False(t, m.State().Docked)
	assert.InDelta(t, 1.5, m.State().Pose.X, 0.06)
	assert.Equal(t, "the battery is empty", finish(t, m, NavigateToPose, NavigateTask(Pose{X: 40})).End.Reason)
}

func TestTheLaserSeesWhatIsPresent(t *testing.T) {
	m := start(t, `
robot: {start: {yaw: 1.5707963}}
walls: [{from: [2, -1], to: [2, 1]}, {from: [-6, -1], to: [-6, 1]}]
obstacles: [{name: box, at: [0, 3], radius: 0.5, absent: true}]
events: [{after: first_goal, do: add_obstacle, obstacle: box}]`)
	assert.InDelta(t, 2, m.Scan()[ScanBeams/4], 1e-5, "right")
	assert.True(t, math.IsInf(float64(m.Scan()[3*ScanBeams/4]), 1), "left, out of range")
	assert.True(t, math.IsInf(float64(m.Scan()[ScanBeams/2]), 1))
	finish(t, m, Wait, WaitTask(0, false))
	assert.InDelta(t, 2.5, m.Scan()[ScanBeams/2], 1e-5)
}

func TestTheDoorWaitsForTheRobotAndAnswersRequests(t *testing.T) {
	m := start(t, "door: {from: [0, -1], to: [0, 1], opens_after: 1s, refuses_requests: 1}\nevents: [{do: close_door}]")
	finish(t, m, Wait, WaitTask(time.Second, false))
	require.True(t, m.State().DoorOpen, "the robot is in the doorway")
	finish(t, m, NavigateToPose, NavigateTask(Pose{X: 1}))
	require.False(t, m.State().DoorOpen)
	granted, _ := m.RequestDoor("door/request_open")
	assert.False(t, granted)
	granted, _ = m.RequestDoor("door/request_open")
	assert.True(t, granted)
	asked := m.Now()
	runUntil(t, m, step, func() bool { return m.State().DoorOpen })
	assert.Equal(t, time.Second, m.Now()-asked)
}

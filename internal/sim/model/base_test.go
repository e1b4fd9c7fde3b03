package model

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const withLock = "lock: {topic: base/lock, timeout: 250ms}\n"

// runFor calls each before every step.
func runFor(m *Model, d time.Duration, each ...func()) {
	for end := m.Now() + d; m.Now() < end; m.Step(step) {
		for _, f := range each {
			f()
		}
	}
}

// stops gives the time and cause of each stop since the last call.
func stops(m *Model) (list []string) {
	for _, r := range m.TakeRecords() {
		if r.Type == RecordBaseStop {
			list = append(list, fmt.Sprintf("%.2f %s", r.Time, r.Text))
		}
	}
	return list
}

func TestACommandHoldsUntilAZeroOrItsTimeout(t *testing.T) {
	m := start(t, "")
	runFor(m, time.Second, func() { m.Command(0.5, 0) })
	assert.InDelta(t, 0.44, m.State().Pose.X, 0.01)
	m.Command(0, 0)
	m.Command(0, 1)
	runFor(m, time.Second)
	assert.Equal(t, []string{"1.00 cmd_vel", "1.51 cmd_vel_timeout"}, stops(m))
	assert.InDelta(t, 0.5, m.State().Pose.Yaw, 0.011)

	m = start(t, "cmd_vel: {timeout: 0s}")
	m.Command(9, 0)
	runFor(m, 5*time.Second)
	assert.Equal(t, m.world.Robot.MaxSpeed, m.State().Speed)
}

func TestALockIsShutByTrueAndBySilence(t *testing.T) {
	m := start(t, withLock)
	drive, open := func() { m.Command(0.5, 0) }, func() { m.SetLock(false) }
	runFor(m, time.Second, drive)
	require.Zero(t, m.State().Pose.X, "it moved before the lock's first message")
	runFor(m, time.Second, open, drive)
	m.SetLock(true)
	m.SetLock(false)
	runFor(m, 200*time.Millisecond)
	assert.Zero(t, m.State().Speed, "a command outlived the lock")
	runFor(m, 800*time.Millisecond, open, drive)
	runFor(m, time.Second, drive)
	assert.Equal(t, []string{"2.00 lock", "3.25 lock_timeout"}, stops(m))
}

func TestALockWithNoTimeoutStartsOpenAndKeepsItsLastWord(t *testing.T) {
	m := start(t, "lock: {topic: base/lock, timeout: 0s}")
	assert.False(t, m.State().Locked)
	for _, word := range []bool{true, false} {
		m.SetLock(word)
		runFor(m, 5*time.Second)
		assert.Equal(t, word, m.State().Locked)
	}
}

func TestALockHoldsAGoalWithoutEndingIt(t *testing.T) {
	m := start(t, withLock)
	spin, wait := m.Start(Spin, SpinTask(1, 0)), m.Start(Wait, WaitTask(time.Second, false))
	runFor(m, 2*time.Second)
	assert.Nil(t, spin.End)
	assert.NotNil(t, wait.End)
	runFor(m, time.Second, func() { m.SetLock(false) })
	assert.Equal(t, Succeeded, spin.End.Status)
	assert.InDelta(t, 1, m.State().Pose.Yaw, 1e-6)
}

func TestOnlyTheLockStopsAServerThatIgnoresCancels(t *testing.T) {
	m := start(t, withLock+"ignore_cancels: [navigate_to_pose]")
	open := func() { m.SetLock(false) }
	open()
	m.Cancel(m.Start(BackUp, BackUpTask(Point{1, 0}, 1, 0)))
	g := m.Start(NavigateToPose, NavigateTask(Pose{X: 9}))
	m.Cancel(g)
	runFor(m, time.Second, open)
	m.SetLock(true)
	runFor(m, time.Second)
	assert.Equal(t, []string{"0.00 cancel", "1.00 lock"}, stops(m))
	assert.Zero(t, m.State().Speed)
	assert.Nil(t, g.End)
}

func TestPushingAtAWallIsOneCollision(t *testing.T) {
	m := start(t, "walls: [{from: [1, -1], to: [1, 1]}]")
	for push := 1; push <= 2; push++ {
		runFor(m, 3*time.Second, func() { m.Command(1, 0) })
		assert.Equal(t, push, m.Summary().Collisions)
		runFor(m, time.Second, func() { m.Command(-0.5, 0) })
	}
}

func TestTheBaseOnlyBrakesBetweenAStopAndAStart(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	m, driven, starts := start(t, withLock), false, 0
	var goal *Goal
	for range 50_000 {
		switch n := random.IntN(100); {
		case n < 3:
			m.Command(float64(random.IntN(3)-1), 0)
		case n < 12:
			m.SetLock(n == 3)
		case n == 12:
			goal = m.Start(NavigateToPose, NavigateTask(Pose{X: random.Float64()}))
		case n < 16 && goal != nil:
			m.Cancel(goal)
		}
		before, wasDriven := m.State().Speed, driven
		m.Step(step)
		for _, r := range m.TakeRecords() {
			if r.Type == RecordBaseStart || r.Type == RecordBaseStop {
				require.Equal(t, driven, r.Type == RecordBaseStop)
				driven, wasDriven, starts = !driven, true, starts+1
			}
		}
		require.False(t, driven && m.State().Locked)
		if !wasDriven {
			require.InDelta(t, max(0, math.Abs(before)-m.world.Robot.Braking*step.Seconds()), math.Abs(m.State().Speed), 1e-9)
		}
	}
	assert.Greater(t, starts, 500)
}

func TestProblemsOfTheBaseAreListed(t *testing.T) {
	_, err := Parse("w.yaml", []byte("version: 1\ncmd_vel: {topic: cmd vel, timeout: -1s}\nlock: {}\nignore_cancels: [spinn]"))
	for _, want := range []string{
		"2: cmd_vel.topic: expected the name of a topic", "2: cmd_vel.timeout: -1 is out of range",
		"3: lock.topic: expected the name", "3: lock.timeout: is missing", `4: ignore_cancels[0]: "spinn"`,
	} {
		assert.ErrorContains(t, err, "w.yaml:"+want)
	}
}

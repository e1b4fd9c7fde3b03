package model

import (
	"slices"
	"time"
)

// Why the base was told to stop, as the text of a RecordBaseStop.
const (
	StopByCommand        = "cmd_vel"
	StopByCommandTimeout = "cmd_vel_timeout"
	StopByLock           = "lock"
	StopByLockTimeout    = "lock_timeout"
	StopByCancel         = "cancel"
	StopByGoalEnd        = "goal_end"
)

// base is what the robot has been told on cmd_vel and on its lock.
type base struct {
	command   twist
	commandAt time.Duration

	lockHeard, lockSays bool
	lockAt              time.Duration

	// driven says that a goal or a command has the base moving, and touching that it has hit something.
	driven, touching bool
}

// Command takes a velocity. One that comes while the base is locked is dropped, as twist_mux drops it.
func (m *Model) Command(speed, turnRate float64) {
	m.base.command, m.base.commandAt = twist{speed, turnRate}, m.now
	m.updateBase(StopByCommand)
}

// SetLock takes a message on the lock's topic.
func (m *Model) SetLock(locked bool) {
	m.base.lockHeard, m.base.lockSays, m.base.lockAt = true, locked, m.now
	m.updateBase(StopByLock)
}

// expireBase lets the lock and the last command time out.
func (m *Model) expireBase() {
	m.updateBase(StopByLockTimeout)
	if timeout := m.world.CmdVel.Timeout; timeout > 0 && m.now-m.base.commandAt > timeout {
		m.base.command = twist{}
		m.updateBase(StopByCommandTimeout)
	}
}

// locked reads the lock as twist_mux does: with a timeout, silence is true, also before the first message.
func (m *Model) locked() bool {
	lock, b := m.world.Lock, m.base
	return lock != nil && (b.lockSays || lock.Timeout > 0 && (!b.lockHeard || m.now-b.lockAt > lock.Timeout))
}

// updateBase follows each change of a command, the lock or a goal, and records when the base is told to move or stop.
func (m *Model) updateBase(cause string) {
	m.state.Locked = m.locked()
	if m.state.Locked || m.state.Battery == 0 {
		m.base.command = twist{}
	}
	driven := m.base.command != twist{}
	if g := m.movingGoal(); g != nil {
		driven = g.stopping == nil && !m.state.Locked
	}
	switch {
	case driven && !m.base.driven:
		m.record(Record{Type: RecordBaseStart, State: new(m.state)})
	case !driven && m.base.driven:
		m.record(Record{Type: RecordBaseStop, Text: cause, State: new(m.state)})
	}
	m.base.driven = driven
}

// movingGoal is the goal that has the base, or nil. While there is one, commands count for nothing.
func (m *Model) movingGoal() *Goal {
	if i := slices.IndexFunc(m.goals, func(g *Goal) bool { return g.task.moves }); i >= 0 {
		return m.goals[i]
	}
	return nil
}

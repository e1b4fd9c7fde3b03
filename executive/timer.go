package executive

import (
	"container/heap"
	"math"
	"time"
)

// Timer is a deadline in tree time. It is stopped, pending or expired, and only
// its node starts and stops it: a halt does not.
type Timer struct{ index int }

type timerPhase uint8

const (
	timerStopped timerPhase = iota
	timerPending
	timerExpired
)

type timer struct {
	// deadline is 0 unless the timer is pending.
	deadline      time.Duration
	index, queued int32
	phase         timerPhase
}

// Timer gives the node a new timer, which at first is stopped.
func (b *Builder) Timer() Timer {
	p := b.compiler.program
	p.timers = append(p.timers, b.id)
	return Timer{len(p.timers) - 1}
}

// Start sets the deadline to d from now. With d at most 0 the timer has expired
// at once, and Behavior.Expire is not called.
func (t Timer) Start(c *Context, d time.Duration) {
	t.Stop(c)
	m := c.machine
	state := &m.timers[t.index]
	if d <= 0 {
		state.phase = timerExpired
		return
	}
	state.phase, state.deadline = timerPending, m.now+min(d, math.MaxInt64-max(m.now, 0))
	heap.Push(&m.queue, state)
}

// Stop forgets the deadline, passed or not.
func (t Timer) Stop(c *Context) { c.machine.leave(&c.machine.timers[t.index], timerStopped) }

// Started reports whether the timer is pending or expired.
func (t Timer) Started(c *Context) bool { return c.machine.timers[t.index].phase != timerStopped }

// Expired reports whether the deadline has come.
func (t Timer) Expired(c *Context) bool { return c.machine.timers[t.index].phase == timerExpired }

// NextDeadline gives the tree time at which the next timer expires, if one is pending.
func (m *Machine) NextDeadline() (time.Duration, bool) {
	if len(m.queue) == 0 {
		return 0, false
	}
	return m.queue[0].deadline, true
}

// PendingTimer is a timer whose deadline has not come.
type PendingTimer struct {
	Timer    Timer
	Node     NodeID
	Deadline time.Duration
}

// PendingTimers lists them in the order of their nodes.
func (m *Machine) PendingTimers() []PendingTimer {
	var list []PendingTimer
	for i, t := range m.timers {
		if t.phase == timerPending {
			list = append(list, PendingTimer{Timer{i}, m.program.timers[i], t.deadline})
		}
	}
	return list
}

// Hasten makes a pending timer due at the next tick. With it a model checker
// can leave the clock still and try deadlines in any order.
//
// Deprecated: Only the verifier needs this. It keeps working; to verify a mission, call bridge.Verify.
func (m *Machine) Hasten(t Timer) {
	if state := &m.timers[t.index]; state.phase == timerPending {
		state.deadline = m.now
		heap.Fix(&m.queue, int(state.queued))
	}
}

func (m *Machine) leave(t *timer, next timerPhase) {
	if t.phase == timerPending {
		heap.Remove(&m.queue, int(t.queued))
	}
	t.phase, t.deadline = next, 0
}

// requeue rebuilds the queue from the timers.
func (m *Machine) requeue() {
	m.queue = m.queue[:0]
	for i := range m.timers {
		if m.timers[i].phase == timerPending {
			heap.Push(&m.queue, &m.timers[i])
		}
	}
}

func (m *Machine) expireDue() {
	for len(m.queue) > 0 && m.queue[0].deadline <= m.now {
		t := m.queue[0]
		m.leave(t, timerExpired)
		if c := m.context(m.program.timers[t.index]); c.node.expire != nil {
			c.guard(func() { c.node.expire(c, c.state) })
			m.raise()
		}
	}
}

// timerQueue is a heap of the pending timers. Ties go by node order.
type timerQueue []*timer

func (q timerQueue) Len() int { return len(q) }

func (q timerQueue) Less(i, j int) bool {
	return q[i].deadline < q[j].deadline || q[i].deadline == q[j].deadline && q[i].index < q[j].index
}

func (q timerQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].queued, q[j].queued = int32(i), int32(j)
}

func (q *timerQueue) Push(item any) {
	t := item.(*timer)
	t.queued = int32(len(*q))
	*q = append(*q, t)
}

func (q *timerQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

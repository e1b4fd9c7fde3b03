package ros

import (
	"slices"
	"sort"
	"time"
)

// Timer runs a function in Spin, by the steady clock.
type Timer struct {
	node   *Node
	due    time.Time
	period time.Duration // zero for once
	run    func()
}

// After has f run once, when d has passed.
func (n *Node) After(d time.Duration, f func()) *Timer {
	t := &Timer{node: n, due: time.Now().Add(max(d, 0)), run: f}
	n.schedule(t)
	return t
}

// Every has f run once in each period, without drift. Periods that pass
// while the node does not spin are skipped. The period must be positive.
func (n *Node) Every(period time.Duration, f func()) *Timer {
	if period <= 0 {
		panic("ros: Every needs a positive period")
	}
	t := n.After(period, f)
	t.period = period
	return t
}

// Stop ends the timer. It does nothing if the timer has ended, or is nil.
func (t *Timer) Stop() {
	if t != nil {
		t.node.timers = slices.DeleteFunc(t.node.timers, func(other *Timer) bool { return other == t })
	}
}

// dueBy counts the timers that are due at a time.
func (n *Node) dueBy(when time.Time) int {
	return sort.Search(len(n.timers), func(i int) bool { return n.timers[i].due.After(when) })
}

func (n *Node) schedule(t *Timer) { n.timers = slices.Insert(n.timers, n.dueBy(t.due), t) }

func (n *Node) fireTimers() {
	if len(n.timers) == 0 {
		return
	}
	now := time.Now()
	// Counting first keeps a timer that starts another from holding Spin for ever.
	for left := n.dueBy(now); left > 0 && len(n.timers) > 0 && !n.timers[0].due.After(now); left-- {
		t := n.timers[0]
		n.timers = slices.Delete(n.timers, 0, 1)
		if t.period > 0 {
			t.due = t.due.Add((now.Sub(t.due)/t.period + 1) * t.period)
			n.schedule(t)
		}
		t.run()
	}
}

package realtime

import "time"

const (
	// A process earns one part of CPU time in shareDivisor of the time that passes, and saves up to savedTime.
	shareDivisor = 2
	savedTime    = 200 * time.Millisecond
	// penaltyTime is how long it runs at normal priority after it last spent more.
	penaltyTime = 5 * time.Second
)

// budget decides whether a process may have real-time priority. Its zero value has saved all that it can.
type budget struct {
	spent, penalty time.Duration
}

// allows takes the time that has passed since the last call, and the CPU time that all threads used in it.
func (b *budget) allows(passed, used time.Duration) bool {
	b.spent = max(0, b.spent+used-passed/shareDivisor)
	b.penalty = max(0, b.penalty-passed)
	if b.spent > savedTime {
		b.spent, b.penalty = savedTime, penaltyTime
	}
	return b.penalty == 0
}

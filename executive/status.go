package executive

import "strconv"

// Status is the state of a node, or the result of its tick.
type Status uint8

// A node stores Idle, Running, Success or Failure. Skipped is only a result,
// and Idle is never one.
const (
	Idle Status = iota
	Running
	Success
	Failure
	Skipped
)

// String gives the status in capitals, as trees spell it.
func (s Status) String() string {
	if s > Skipped {
		return "Status(" + strconv.Itoa(int(s)) + ")"
	}
	return [...]string{"IDLE", "RUNNING", "SUCCESS", "FAILURE", "SKIPPED"}[s]
}

// Finished reports whether s is Success or Failure.
func (s Status) Finished() bool { return s == Success || s == Failure }

// ParseStatus reads what String writes.
func ParseStatus(word string) (Status, bool) {
	for s := Idle; s <= Skipped; s++ {
		if s.String() == word {
			return s, true
		}
	}
	return Idle, false
}

package journal

import (
	"errors"
	"os"
	"slices"

	"github.com/google/uuid"
)

// HasOthers tells whether another executive that was there at Open may still hold its journal.
func (j *Journal) HasOthers() bool { return len(j.held) > 0 }

// CheckOthers looks at the journals that other executives of this name held at Open. It takes over
// those that have been let go, and gives their entries as left. Those of the rest are held.
func (j *Journal) CheckOthers() (left, held []Entry) {
	j.held = slices.DeleteFunc(j.held, func(path string) bool {
		other, err := open(path)
		if err != nil {
			held = append(held, peek(path)...)
			return errors.Is(err, errNewer)
		}
		left = append(left, other.Entries()...)
		j.absorb(other)
		return true
	})
	return left, held
}

// peek reads a journal that another executive holds. An entry that is being written has not started yet.
func peek(path string) []Entry {
	// One that cannot be read lists nothing, for its next owner too.
	text, _ := os.ReadFile(path)
	other := Journal{silent: map[uuid.UUID]int{}}
	other.readSlots(text)
	return other.entries
}

// absorb takes over the journal of a dead executive of the same name. What cannot be moved stays for the next start.
func (j *Journal) absorb(other *Journal) {
	for _, entry := range other.Entries() {
		if j.Add(entry) == nil {
			_ = other.Remove(entry.ID)
		}
	}
	_ = other.Close()
}

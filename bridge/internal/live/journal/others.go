package journal

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/google/uuid"
	"golang.org/x/sys/unix"
)

// Other is what the journal of another executive of this name shows.
type Other struct {
	Path    string
	Entries []Entry
	// Beats is what its executive last gave to ShowBeats.
	Beats int64
}

// ShowBeats lets other executives see a count, which may only grow or go back to zero.
// It is the length of a lock on the file's bytes, so that showing it never writes to the disk.
func (j *Journal) ShowBeats(beats int64) error {
	lock := unix.Flock_t{Type: unix.F_RDLCK, Len: beats}
	if beats == 0 {
		lock.Type = unix.F_UNLCK
	}
	return unix.FcntlFlock(j.file.Fd(), unix.F_OFD_SETLK, &lock)
}

// HasOthers tells whether another executive that was there at Open may still hold its journal.
func (j *Journal) HasOthers() bool { return len(j.held) > 0 }

// CheckOthers looks at the journals that other executives of this name held at Open.
// It takes over those that have been let go, and gives their entries as left.
func (j *Journal) CheckOthers() (left []Entry, others []Other) {
	j.held = slices.DeleteFunc(j.held, func(path string) bool {
		other, err := open(path)
		if err != nil {
			others = append(others, peek(path))
			return errors.Is(err, errNewer)
		}
		left = append(left, other.Entries()...)
		j.absorb(other)
		return true
	})
	return left, others
}

// peek reads a journal that another executive holds. An entry that is being written has not started yet.
func peek(path string) Other {
	file, err := os.Open(path)
	if err != nil {
		// One that cannot be read lists nothing, for its next owner too.
		return Other{Path: path}
	}
	defer func() { _ = file.Close() }()
	text, _ := io.ReadAll(file)
	held := Journal{silent: map[uuid.UUID]int{}}
	held.readSlots(text)
	// The length stays zero if there is no lock, or if it cannot be asked for.
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	_ = unix.FcntlFlock(file.Fd(), unix.F_OFD_GETLK, &lock)
	return Other{Path: path, Entries: held.entries, Beats: lock.Len}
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

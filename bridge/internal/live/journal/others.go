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
	Health
}

// Health is what an executive shows of itself to the others.
type Health struct {
	// Beats grows while it turns. It is zero if it shows nothing.
	Beats int64
	// Stopping is set while it exits, or has an earlier run's entries to stop.
	Stopping bool
}

// Show makes this executive's health the length of a lock on the file's bytes, so that it never writes to the disk.
func (j *Journal) Show(health Health) error {
	length := 2 * health.Beats
	if health.Stopping {
		length++
	}
	return errors.Join(
		unix.FcntlFlock(j.file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_RDLCK, Len: length}),
		unix.FcntlFlock(j.file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_UNLCK, Start: length}))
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
	return Other{Path: path, Entries: held.entries, Health: Health{Beats: lock.Len / 2, Stopping: lock.Len%2 == 1}}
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

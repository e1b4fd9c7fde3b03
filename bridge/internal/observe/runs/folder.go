package runs

import (
	"errors"
	"fmt"
	"os"

	"github.com/gofrs/flock"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
)

// MaxRuns is the most that a folder keeps, since each start reads the metadata of all.
const MaxRuns = 1000

// Folder is a folder of runs, locked so that one more can be added. It blocks on the disk.
type Folder struct {
	// Next is where the new run goes.
	Next string

	lock *flock.Flock
	// earlier holds the runs, the oldest first, and size their bytes.
	earlier []*bag.Written
	size    int64
}

// Open makes or takes a folder. The caller must close it.
func Open(path string) (*Folder, error) {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, err
	}
	f := &Folder{lock: flock.New(path, flock.SetFlag(os.O_RDONLY))}
	locked, err := f.lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("another node is recording in %s (give each its own folder)", path)
	}
	if err == nil {
		err = f.survey(path)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Folder) survey(path string) error {
	if only, err := bag.OpenWritten(path, Mark); err == nil {
		if err := only.MoveTo(runFolder(path, 1)); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(path)
	if len(entries) == 0 {
		f.Next = path
		return err
	}
	f.Next = runFolder(path, 1)
	for _, number := range numbers(path) {
		f.Next = runFolder(path, number+1)
		switch run := open(runFolder(path, number)); {
		case run == nil:
		case run.Empty():
			err = errors.Join(err, run.Remove())
			removeIfEmpty(run.Folder)
		default:
			f.earlier, f.size = append(f.earlier, run), f.size+run.Size()
		}
	}
	for err == nil && len(f.earlier) >= MaxRuns {
		_, err = f.DropOldest()
	}
	return err
}

// Size is what the earlier runs take on the disk.
func (f *Folder) Size() int64 { return f.size }

// DropOldest deletes the oldest part of the oldest run. It reports false if no earlier run is left.
func (f *Folder) DropOldest() (bool, error) {
	if len(f.earlier) == 0 {
		return false, nil
	}
	oldest := f.earlier[0]
	f.size -= oldest.Size()
	gone, err := oldest.DropOldest()
	switch {
	case gone:
		f.earlier = f.earlier[1:]
		removeIfEmpty(oldest.Folder)
	case errors.Is(err, os.ErrNotExist) && open(oldest.Folder) == nil:
		// Someone has taken the run away, to keep it or to make room.
		f.earlier = f.earlier[1:]
	default:
		f.size += oldest.Size()
	}
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return true, err
}

// removeIfEmpty leaves a folder in which someone has put files of their own.
func removeIfEmpty(folder string) { _ = os.Remove(folder) }

// Discard removes the folder of a new run that could not begin, so that a full disk does not collect them.
func (f *Folder) Discard() {
	if f.Next != f.lock.Path() {
		removeIfEmpty(f.Next)
	}
}

// Close lets another node have the folder.
func (f *Folder) Close() error { return f.lock.Close() }

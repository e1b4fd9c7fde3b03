package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"github.com/espalier-bt/espalier/internal/files"
)

var fileNames = [2]string{"mission.0.state", "mission.1.state"}

// asideFolder holds the last state that was not resumed.
const asideFolder = "set-aside"

// folder is a state's folder, locked and open.
type folder struct {
	path string
	lock *flock.Flock
	open []*os.File
	// texts are what the files held when they were opened.
	texts [2][]byte
	slots
}

// dataFile spares the flush of a file's times.
type dataFile struct{ *os.File }

func (f dataFile) Sync() (err error) {
	// Unlike Fd, this is safe beside a Close.
	raw, rawErr := f.SyscallConn()
	if rawErr == nil {
		rawErr = raw.Control(func(fd uintptr) { err = unix.Fdatasync(int(fd)) })
	}
	return errors.Join(rawErr, err)
}

func openFolder(path string) (*folder, error) {
	if err := os.MkdirAll(path, 0o755); err != nil {
		return nil, err
	}
	f := &folder{path: path, lock: flock.New(filepath.Join(path, "lock"))}
	locked, err := f.lock.TryLock()
	switch {
	case err != nil:
		return nil, err
	case !locked:
		return nil, errors.New("another executive is using it")
	}
	if err := f.openFiles(); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *folder) openFiles() (err error) {
	paths, missing := [2]string{}, 0
	for i, name := range fileNames {
		paths[i] = filepath.Join(f.path, name)
		f.texts[i], err = files.ReadLimited(paths[i], maxSize)
		if errors.Is(err, fs.ErrNotExist) {
			missing++
		} else if err != nil {
			return err
		}
	}
	if missing == len(paths) {
		// From here on, one of the files is always whole.
		f.texts[0] = formatSlot(1, nil)
		if err := errors.Join(renameio.WriteFile(paths[0], f.texts[0], 0o644), syncFolder(f.path)); err != nil {
			return err
		}
	}
	for i, path := range paths {
		opened, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
		if err != nil {
			return err
		}
		f.open, f.files[i] = append(f.open, opened), dataFile{opened}
		// A process that was killed may have left a state that is whole and not yet flushed.
		if err := opened.Sync(); err != nil {
			return err
		}
	}
	return syncFolder(f.path)
}

// syncFolder flushes the names in a folder, and its own.
func syncFolder(path string) (err error) {
	for _, path := range []string{path, filepath.Join(path, "..")} {
		opened, openErr := os.Open(path)
		if openErr != nil {
			return openErr
		}
		err = errors.Join(err, opened.Sync(), opened.Close())
	}
	return err
}

// setAside copies the files as they were, and leaves no mission in either.
func (f *folder) setAside() error {
	aside := filepath.Join(f.path, asideFolder)
	err := os.MkdirAll(aside, 0o755)
	for i := 0; i < len(fileNames) && err == nil; i++ {
		err = renameio.WriteFile(filepath.Join(aside, fileNames[i]), f.texts[i], 0o644)
	}
	for i := 0; i < len(fileNames) && err == nil; i++ {
		_, err = f.write(nil)
	}
	return err
}

func (f *folder) close() (err error) {
	for _, opened := range f.open {
		err = errors.Join(err, opened.Close())
	}
	return errors.Join(err, f.lock.Unlock())
}

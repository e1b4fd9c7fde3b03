package bag

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/espalier-bt/espalier/internal/files"
)

// halfWritten matches the copy of metadata.yaml that a Writer leaves if it is killed while it replaces that file.
var halfWritten = regexp.MustCompile(`^\.metadata\.yaml\d+$`)

// Written is a bag that a Writer has left, closed or killed. It touches no file but those that the Writer made.
type Written struct {
	Folder   string
	metadata writtenMetadata
	// parts and leftovers are the files that exist, the oldest part first.
	parts, leftovers []string
	sizes            map[string]int64
}

// OpenWritten reads a bag's metadata.yaml, and no message. It fails unless the bag's custom data has the key mark.
func OpenWritten(folder, mark string) (*Written, error) {
	text, err := files.ReadLimited(filepath.Join(folder, metadataName), maxMetadataSize)
	if err != nil {
		return nil, err
	}
	var document metadataDocument
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	w := &Written{Folder: folder, metadata: document.Bag, sizes: map[string]int64{}}
	var first []string
	if len(w.metadata.Paths) > 0 {
		first = storageName.FindStringSubmatch(w.metadata.Paths[0])
	}
	if first == nil || w.metadata.CustomData[mark] == "" {
		return nil, fmt.Errorf("%s: another program wrote this bag", folder)
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		name := entry.Name()
		info, gone := entry.Info()
		if gone != nil || !info.Mode().IsRegular() {
			continue
		}
		// A Writer that is killed may leave a part on either side of those that it has listed.
		switch match := storageName.FindStringSubmatch(name); {
		case match != nil && name == first[1]+"_"+match[2]+".mcap":
			w.parts = append(w.parts, name)
		case halfWritten.MatchString(name):
			w.leftovers = append(w.leftovers, name)
		case name != metadataName:
			continue
		}
		w.sizes[name] = onDisk(info.Size())
	}
	slices.SortFunc(w.parts, compareParts)
	return w, err
}

// Empty tells whether the bag ended before any message was safe in it.
func (w *Written) Empty() bool { return w.metadata.Count == 0 || len(w.parts) == 0 }

// Start is the time of the first message.
func (w *Written) Start() int64 { return w.metadata.Start.Nanoseconds }

// Size is what the bag takes on a disk.
func (w *Written) Size() int64 {
	size := int64(blockSize)
	for _, file := range w.sizes {
		size += file
	}
	return size
}

// DropOldest deletes the oldest part, and leaves a valid bag. With the last of its messages it deletes the bag.
func (w *Written) DropOldest() (gone bool, err error) {
	if len(w.parts) > 1 {
		w.metadata.drop(w.parts[0])
	}
	if len(w.parts) <= 1 || w.Empty() {
		return true, w.Remove()
	}
	if _, err := w.metadata.write(w.Folder); err != nil {
		// A full disk takes no new metadata.yaml, and only deleting can mend that.
		return false, errors.Join(err, w.removeOldest())
	}
	return false, w.removeOldest()
}

func (w *Written) removeOldest() error {
	oldest := w.parts[0]
	w.parts = w.parts[1:]
	delete(w.sizes, oldest)
	return os.Remove(filepath.Join(w.Folder, oldest))
}

// names ends with metadata.yaml, so that work which is cut short leaves the rest of the files recognisable.
func (w *Written) names() []string {
	return slices.Concat(w.parts, w.leftovers, []string{metadataName})
}

// Remove deletes the bag's files, and leaves its folder.
func (w *Written) Remove() error {
	for _, name := range w.names() {
		if err := os.Remove(filepath.Join(w.Folder, name)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}

// MoveTo moves the bag's files into another folder, which may hold those that an earlier try has moved.
func (w *Written) MoveTo(folder string) error {
	err := os.MkdirAll(folder, 0o777)
	for _, name := range w.names() {
		if _, absent := os.Lstat(filepath.Join(folder, name)); absent == nil {
			err = cmp.Or(err, fmt.Errorf("%s is in the way", filepath.Join(folder, name)))
		}
	}
	for _, name := range w.names() {
		if err == nil {
			err = os.Rename(filepath.Join(w.Folder, name), filepath.Join(folder, name))
		}
	}
	return err
}

// blockSize is the unit in which most file systems give out room, also for a folder.
const blockSize = 4096

func onDisk(size int64) int64 { return (size + blockSize - 1) / blockSize * blockSize }

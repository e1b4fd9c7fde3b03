// Package journal keeps on disk the goals and streams that may be running, so that
// the next start can stop them if the executive and its guardian both die.
//
// A journal is text in lines of one fixed length: a header, and then slots. A
// slot is blank, or holds a checksum and a goal, or a part of an entry. Slots are
// allocated ahead and overwritten in place, so a full disk does not stop a
// write, and a torn write spoils one entry only. That loses nothing: it had
// either not started yet, or had already ended.
package journal

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/uuid"
)

const (
	header      = "espalier goal journal, version 1"
	headerStart = "espalier goal journal, version "
	lineLength  = 320
	firstSlots  = 63
	maxSize     = 8 << 20
	// maxJournals bounds the executives that share one name in one domain.
	maxJournals = 64
)

// Journal is one locked journal file. Only Sync may run beside its other methods.
type Journal struct {
	file    *os.File
	lock    *flock.Flock
	entries []Entry
	// slots holds the ID of the entry in each line, and zero where the line is free.
	slots []uuid.UUID
	// silent holds the slot of each entry's Silence.
	silent map[uuid.UUID]int
	// held lists the journals that other executives of this name held at Open, until they are taken over.
	held []string
}

// Open locks the journal of a node. Journals that other live executives of that
// name hold wait for CheckOthers; the entries of those that nobody holds move to this one.
func Open(folder string, domain int, node string) (*Journal, error) {
	folder = filepath.Join(folder, fmt.Sprint("domain-", domain))
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	var own *Journal
	var held []string
	for number := range maxJournals {
		path := filepath.Join(folder, fmt.Sprintf("%s.%d.journal", url.PathEscape(strings.TrimPrefix(node, "/")), number))
		if _, err := os.Stat(path); own != nil && err != nil {
			break
		}
		j, err := open(path)
		switch {
		case errors.Is(err, errNewer):
		case errors.Is(err, errHeld):
			held = append(held, path)
		case own != nil && err == nil:
			own.absorb(j)
		case own == nil && err != nil:
			return nil, err
		case own == nil:
			own = j
		}
	}
	if own == nil {
		return nil, fmt.Errorf("all %d journals of %s in %s are in use", maxJournals, node, folder)
	}
	own.held = held
	return own, nil
}

var (
	errHeld  = errors.New("the journal is held by another executive")
	errNewer = errors.New("the journal was written by a newer release")
)

func open(path string) (*Journal, error) {
	j := &Journal{lock: flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o644))}
	j.silent = map[uuid.UUID]int{}
	if locked, err := j.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errHeld
	}
	var err error
	if j.file, err = os.OpenFile(path, os.O_RDWR, 0); err != nil {
		return nil, errors.Join(err, j.lock.Unlock())
	}
	if err := j.read(); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

func (j *Journal) read() error {
	info, err := j.file.Stat()
	if err != nil {
		return err
	}
	if info.Size() > maxSize {
		return fmt.Errorf("%s is larger than any journal: delete it", j.Path())
	}
	text := make([]byte, info.Size())
	if _, err := j.file.ReadAt(text, 0); err != nil {
		return err
	}
	first := strings.TrimRight(string(text[:min(len(text), lineLength)]), " \n\x00")
	if version, named := strings.CutPrefix(first, headerStart); named && version != "1" {
		return errNewer
	}
	j.readSlots(text)
	if first != header {
		if _, err := j.file.WriteAt(pad(header), 0); err != nil {
			return err
		}
	}
	if missing := firstSlots - len(j.slots); missing > 0 {
		// On a full disk the slots that exist still serve, and Add reports the rest.
		if _, err := j.file.WriteAt(bytes.Repeat(pad(""), missing), offset(len(j.slots))); err == nil {
			j.slots = append(j.slots, make([]uuid.UUID, missing)...)
		}
	}
	return nil
}

func (j *Journal) readSlots(text []byte) {
	byID := map[uuid.UUID][]slot{}
	for at := lineLength; at+lineLength <= len(text); at += lineLength {
		s := parseSlot(text[at : at+lineLength])
		if s.silence != nil {
			j.silent[s.id] = len(j.slots)
		}
		j.slots, byID[s.id] = append(j.slots, s.id), append(byID[s.id], s)
	}
	whole := map[uuid.UUID]bool{}
	for i, id := range j.slots {
		if _, seen := whole[id]; !seen {
			var entry Entry
			entry, whole[id] = assemble(byID[id])
			if whole[id] {
				j.entries = append(j.entries, entry)
			}
		}
		if !whole[id] {
			j.slots[i] = uuid.Nil
			delete(j.silent, id)
		}
	}
}

// Path names the file.
func (j *Journal) Path() string { return j.file.Name() }

// Entries lists the goals and streams.
func (j *Journal) Entries() []Entry { return slices.Clone(j.entries) }

// Add writes an entry. After it returns, the death of the process cannot lose it.
// If its ID is there, the only change that it can make is to erase its Silence.
func (j *Journal) Add(entry Entry) error {
	if i := slices.IndexFunc(j.entries, func(e Entry) bool { return e.ID == entry.ID }); i >= 0 {
		at, silent := j.silent[entry.ID]
		if !silent || entry.Silence != nil {
			return nil
		}
		delete(j.silent, entry.ID)
		j.entries[i].Silence = nil
		return j.erase(at)
	}
	lines, err := entry.lines()
	if err != nil {
		return err
	}
	if line, fits := entry.silentLine(); fits {
		lines = slices.Insert(lines, 0, line)
		j.silent[entry.ID] = j.freeSlot()
	}
	for _, line := range lines {
		free := j.freeSlot()
		if _, err := j.file.WriteAt(line, offset(free)); err != nil {
			// An incomplete entry is ignored when read, so a failure to erase it does no harm.
			_ = j.Remove(entry.ID)
			return err
		}
		j.slots[free] = entry.ID
	}
	j.entries = append(j.entries, entry)
	return nil
}

func (j *Journal) freeSlot() int {
	if !slices.Contains(j.slots, uuid.Nil) {
		j.slots = append(j.slots, uuid.Nil)
	}
	return slices.Index(j.slots, uuid.Nil)
}

// Remove erases an entry, if it is there.
func (j *Journal) Remove(id uuid.UUID) (err error) {
	j.entries = slices.DeleteFunc(j.entries, func(e Entry) bool { return e.ID == id })
	delete(j.silent, id)
	for i := range j.slots {
		if j.slots[i] == id {
			err = errors.Join(err, j.erase(i))
		}
	}
	return err
}

func (j *Journal) erase(slot int) error {
	j.slots[slot] = uuid.Nil
	_, err := j.file.WriteAt(pad(""), offset(slot))
	return err
}

// Sync makes what was written survive a loss of power.
func (j *Journal) Sync() error { return j.file.Sync() }

// Close unlocks the journal. Its entries stay.
func (j *Journal) Close() error { return errors.Join(j.file.Close(), j.lock.Unlock()) }

func offset(slot int) int64 { return int64(slot+1) * lineLength }

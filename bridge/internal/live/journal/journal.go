// Package journal keeps on disk the goals that may be running, so that the
// next start can cancel them if the executive and its guardian both die.
//
// A journal is text in lines of one fixed length: a header, and then slots. A
// slot is blank, or holds a checksum, a goal ID and an action name. Slots are
// allocated ahead and overwritten in place, so a full disk does not stop a
// write, and a torn write spoils one slot only. That loses nothing: the goal
// was either not yet sent, or had already ended.
package journal

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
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
	// maxTwins bounds the executives that share one name in one domain.
	maxTwins = 64
)

// Entry is a goal, and the full name of the action that it was sent to.
type Entry struct {
	Goal   uuid.UUID
	Action string
}

// Journal is one locked journal file. Only Sync may run beside its other methods.
type Journal struct {
	file  *os.File
	lock  *flock.Flock
	slots []Entry
}

// Open locks the journal of a node. Journals that other live executives of that
// name hold are left alone; the entries of those that nobody holds move to this one.
func Open(folder string, domain int, node string) (*Journal, error) {
	folder = filepath.Join(folder, fmt.Sprint("domain-", domain))
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	var own *Journal
	for twin := range maxTwins {
		path := filepath.Join(folder, fmt.Sprintf("%s.%d.journal", url.PathEscape(strings.TrimPrefix(node, "/")), twin))
		if _, err := os.Stat(path); own != nil && err != nil {
			break
		}
		j, err := open(path)
		switch {
		case errors.Is(err, errNotOurs):
		case own != nil && err == nil:
			own.absorb(j)
		case own == nil && err != nil:
			return nil, err
		case own == nil:
			own = j
		}
	}
	if own == nil {
		return nil, fmt.Errorf("all %d journals of %s in %s are in use", maxTwins, node, folder)
	}
	return own, nil
}

var errNotOurs = errors.New("the journal is held by another executive, or written by a newer release")

func open(path string) (*Journal, error) {
	j := &Journal{lock: flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o644))}
	if locked, err := j.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errNotOurs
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
		return errNotOurs
	}
	for at := lineLength; at+lineLength <= len(text); at += lineLength {
		j.slots = append(j.slots, parse(text[at:at+lineLength]))
	}
	if first != header {
		if _, err := j.file.WriteAt(pad(header), 0); err != nil {
			return err
		}
	}
	if missing := firstSlots - len(j.slots); missing > 0 {
		// On a full disk the slots that exist still serve, and Add reports the rest.
		if _, err := j.file.WriteAt(bytes.Repeat(pad(""), missing), offset(len(j.slots))); err == nil {
			j.slots = append(j.slots, make([]Entry, missing)...)
		}
	}
	return nil
}

// absorb takes over a dead twin's entries. Any that cannot be moved stay there for the next start.
func (j *Journal) absorb(twin *Journal) {
	for _, entry := range twin.Entries() {
		if j.Add(entry) == nil {
			_ = twin.Remove(entry.Goal)
		}
	}
	_ = twin.Close()
}

// Path names the file.
func (j *Journal) Path() string { return j.file.Name() }

// Entries lists the goals.
func (j *Journal) Entries() []Entry {
	return slices.DeleteFunc(slices.Clone(j.slots), func(e Entry) bool { return e == Entry{} })
}

// Add writes a goal. After it returns, the death of the process cannot lose the entry.
func (j *Journal) Add(entry Entry) error {
	if slices.Contains(j.slots, entry) {
		return nil
	}
	body := entry.Goal.String() + " " + entry.Action
	line := pad(fmt.Sprintf("%08x %s", crc32.ChecksumIEEE([]byte(body)), body))
	if len(line) != lineLength {
		return fmt.Errorf("the name %s is too long for the journal", entry.Action)
	}
	slot := slices.Index(j.slots, Entry{})
	if slot < 0 {
		slot, j.slots = len(j.slots), append(j.slots, Entry{})
	}
	if _, err := j.file.WriteAt(line, offset(slot)); err != nil {
		return err
	}
	j.slots[slot] = entry
	return nil
}

// Remove erases a goal, if it is there.
func (j *Journal) Remove(goal uuid.UUID) error {
	slot := slices.IndexFunc(j.slots, func(e Entry) bool { return e.Goal == goal })
	if slot < 0 {
		return nil
	}
	j.slots[slot] = Entry{}
	_, err := j.file.WriteAt(pad(""), offset(slot))
	return err
}

// Sync makes what was written survive a loss of power.
func (j *Journal) Sync() error { return j.file.Sync() }

// Close unlocks the journal. Its entries stay.
func (j *Journal) Close() error { return errors.Join(j.file.Close(), j.lock.Unlock()) }

func offset(slot int) int64 { return int64(slot+1) * lineLength }

func pad(text string) []byte { return fmt.Appendf(nil, "%-*s\n", lineLength-1, text) }

// parse gives the zero Entry for a slot that is blank or torn.
func parse(line []byte) Entry {
	sum, body, _ := strings.Cut(strings.TrimRight(string(line), " \n"), " ")
	id, action, _ := strings.Cut(body, " ")
	goal, err := uuid.Parse(id)
	if err != nil || goal == uuid.Nil || action == "" || sum != fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(body))) {
		return Entry{}
	}
	return Entry{goal, action}
}

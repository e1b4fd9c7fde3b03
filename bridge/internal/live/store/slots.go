package store

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
)

// The state is in two files, which are overwritten in turn. That takes one flush where a rename takes two, and needs
// no free space. A write that is torn leaves the other file whole. Once it is flushed, the other is marked as replaced,
// so that later damage to the new state is not taken for a torn write, which would go back to the old one.

const (
	headerStart = "espalier mission state, version "
	header      = headerStart + "1\n"
	current     = "current \n"
	replaced    = "replaced\n"
	// pageSize is what a disk writes at least. Files are padded to it, so that their length seldom changes.
	pageSize = 4096
	// maxSize bounds a state.
	maxSize = 256 << 20
)

// file is an os.File whose Sync flushes its data.
type file interface {
	io.WriterAt
	Sync() error
}

// slot is what one file holds.
type slot struct {
	whole, replaced bool
	// version is set if it is not ours.
	version  string
	sequence uint64
	body     []byte
}

func formatSlot(sequence uint64, body []byte) []byte {
	rest := append(fmt.Appendf(nil, "%d %d\n", sequence, len(body)), body...)
	text := append(fmt.Appendf(nil, "%s%s%08x ", header, current, crc32.ChecksumIEEE(rest)), rest...)
	return append(append(text, bytes.Repeat([]byte{' '}, pageSize-1-len(text)%pageSize)...), '\n')
}

func parseSlot(text []byte) (s slot) {
	lines := bytes.SplitAfterN(text, []byte{'\n'}, 4)
	if len(lines) < 4 {
		return slot{}
	}
	if version, named := strings.CutPrefix(string(lines[0]), headerStart); named && version != "1\n" {
		return slot{version: strings.TrimSpace(version)}
	}
	var sum uint32
	var length int
	_, err := fmt.Sscanf(string(lines[2]), "%x %d %d\n", &sum, &s.sequence, &length)
	mark := string(lines[1])
	if err != nil || string(lines[0]) != header || mark != current && mark != replaced ||
		length < 0 || length > len(lines[3]) {
		return slot{}
	}
	_, numbers, _ := bytes.Cut(lines[2], []byte{' '})
	s.body, s.replaced = lines[3][:length], mark == replaced
	if s.whole = crc32.Update(crc32.ChecksumIEEE(numbers), crc32.IEEETable, s.body) == sum; !s.whole {
		return slot{}
	}
	return s
}

// slots are the two files. The newest state that has been flushed is in files[newest].
type slots struct {
	files    [2]file
	newest   int
	sequence uint64
}

// read gives the newest body. Even after an error, what is written next is newer than all that is there.
func (s *slots) read(texts [2][]byte) ([]byte, error) {
	found := [2]slot{parseSlot(texts[0]), parseSlot(texts[1])}
	if found[1].whole && found[1].sequence >= found[0].sequence {
		s.newest = 1
	}
	newest := found[s.newest]
	s.sequence = newest.sequence
	for _, each := range found {
		if each.version != "" {
			return nil, fmt.Errorf("it has version %.20q, and this release reads version 1", each.version)
		}
	}
	if !newest.whole || newest.replaced {
		return nil, fmt.Errorf("it is damaged: %s is missing, or fails its checksum", fileNames[s.broken(found)])
	}
	return newest.body, nil
}

func (s *slots) broken(found [2]slot) int {
	if found[s.newest].whole {
		return 1 - s.newest
	}
	return s.newest
}

// write gives the bytes that it costs the disk. After an error, the older state still stands.
func (s *slots) write(body []byte) (int, error) {
	if len(body) > maxSize-pageSize {
		return 0, fmt.Errorf("the state has more than %d MiB", maxSize>>20)
	}
	text, older, next := formatSlot(s.sequence+1, body), s.files[s.newest], s.files[1-s.newest]
	_, err := next.WriteAt(text, 0)
	if err = errors.Join(err, next.Sync()); err != nil {
		return 0, err
	}
	s.newest, s.sequence = 1-s.newest, s.sequence+1
	// The new state is safe without the mark, which only helps to tell damage.
	_, _ = older.WriteAt([]byte(replaced), int64(len(header)))
	return len(text) + pageSize, nil
}

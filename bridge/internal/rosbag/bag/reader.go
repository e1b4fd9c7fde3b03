// Package bag reads rosbag2 recordings, in SQLite or MCAP, and writes them in
// MCAP. Times are bag times: nanoseconds since 1970, by the recorder's clock.
package bag

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/mcap"
)

// Reader is an open bag. It never writes to the bag or beside it, and is not
// safe for concurrent use. Every error names the file at fault.
type Reader struct {
	// Topics are sorted by name. A name that was recorded with two types is
	// listed once for each.
	Topics []*Topic
	// Start and End are the times of the first and last messages, or 0.
	Start, End int64
	Storage    string   // "sqlite3" or "mcap"
	Files      []string // the storage files, in the order recorded
	Distro     string   // the recorder's ROS distribution, where the bag names it
	// Warnings name what is missing or cut short. Open finds them all.
	Warnings []string

	open     []*os.File
	topics   map[[2]string]*Topic
	segments []segment
	decoder  mcap.Decoder

	firstVersionTypes map[string]string // by topic; nil in any later version
}

// Message is one recorded sample.
type Message struct {
	Topic *Topic
	Time  int64
	Data  []byte // decompressed, and the caller's to keep
	Origin
}

// Origin is what a bag knows of a message's sending. Only MCAP files know any of it.
type Origin struct {
	// Publisher is the sender's name, or empty. rosbag2 does not record it.
	Publisher string
	// Sent is by the sender's clock, or zero.
	Sent int64
}

// Open opens a bag's folder, its metadata.yaml, or one storage file alone. It
// reads indexes and no messages, unless a file is damaged or wholly compressed.
func Open(path string) (*Reader, error) {
	r := &Reader{topics: map[[2]string]*Topic{}}
	files, err := r.findFiles(path)
	if err != nil {
		return nil, err
	}
	for i, file := range files {
		err := r.addFile(file)
		// A recorder that dies as it starts a new file leaves that one empty.
		if errors.Is(err, errNoData) && i > 0 && i == len(files)-1 {
			r.warn(file, "%v, and is left out", err)
		} else if err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", file, err), r.Close())
		}
	}
	if r.firstVersionTypes != nil {
		r.applyFirstVersion()
	}
	slices.SortStableFunc(r.Topics, func(a, b *Topic) int { return cmp.Compare(a.Name, b.Name) })
	for i, t := range r.Topics {
		if i > 0 && r.Topics[i-1].Name == t.Name {
			r.warn(path, "topic %s was recorded both as %s and as %s", t.Name, r.Topics[i-1].Type, t.Type)
		}
	}
	for i, s := range r.segments {
		if i == 0 {
			r.Start, r.End = s.start, s.end
		}
		r.Start, r.End = min(r.Start, s.start), max(r.End, s.end)
	}
	return r, nil
}

// Close releases the bag's files.
func (r *Reader) Close() error {
	var err error
	for _, file := range r.open {
		err = errors.Join(err, file.Close())
	}
	r.open = nil
	return err
}

// Topic returns the first topic with a name, or nil.
func (r *Reader) Topic(name string) *Topic {
	if i := slices.IndexFunc(r.Topics, func(t *Topic) bool { return t.Name == name }); i >= 0 {
		return r.Topics[i]
	}
	return nil
}

func (r *Reader) warn(file, format string, args ...any) {
	r.Warnings = append(r.Warnings, file+": "+fmt.Sprintf(format, args...))
}

// addTopic merges what the parts of a split bag each say of a topic.
func (r *Reader) addTopic(t Topic) *Topic {
	key := [2]string{t.Name, t.Type}
	known := r.topics[key]
	if known == nil {
		r.topics[key], r.Topics = &t, append(r.Topics, &t)
		return &t
	}
	if !known.HasDefinition() && t.HasDefinition() {
		known.Definition, known.DefinitionEncoding = t.Definition, t.DefinitionEncoding
	}
	known.Hash = cmp.Or(known.Hash, t.Hash)
	known.TransientLocal = known.TransientLocal || t.TransientLocal
	return known
}

// Tally is how many messages a topic has, and when the first and last came.
type Tally struct {
	Count       int64
	First, Last int64
}

func (t *Tally) add(time int64) {
	if t.Count == 0 {
		t.First, t.Last = time, time
	}
	t.Count, t.First, t.Last = t.Count+1, min(t.First, time), max(t.Last, time)
}

// Count goes through the whole bag, and ignores the counts that it stores.
func (r *Reader) Count() (map[*Topic]*Tally, error) {
	tallies := make(map[*Topic]*Tally, len(r.Topics))
	for _, t := range r.Topics {
		tallies[t] = &Tally{}
	}
	for m, err := range r.Messages(Query{AsWritten: true, NoData: true}) {
		if err != nil {
			return nil, err
		}
		tallies[m.Topic].add(m.Time)
	}
	return tallies, nil
}

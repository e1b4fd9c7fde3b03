package bag

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/mcap"
)

// library names this writer in the header of each file.
const library = "espalier"

// WriterOptions say how a bag is written.
type WriterOptions struct {
	Compress  bool // zstd, by chunk
	ChunkSize int  // bytes that are gathered before a write; 0 for 768 KiB
	Distro    string
	// CustomData goes into metadata.yaml, where `ros2 bag info` users see it.
	CustomData map[string]string
}

// Writer writes a rosbag2 folder of MCAP files. If its process is killed, the
// bag is valid and holds all that was flushed. It blocks on the disk, and is
// not safe for concurrent use.
type Writer struct {
	folder  string
	options WriterOptions
	topics  []*Topic
	// A channel's ID is its index plus one, in every part.
	channels []channel
	ids      map[channel]uint16
	// publishers counts each topic's.
	publishers map[*Topic]int
	parts      []*writtenPart
	started    int // parts so far, with those dropped
	// stale is set while metadata.yaml lacks a topic, or says that the current part is empty.
	stale        bool
	metadataSize int64

	file *os.File
	mcap *mcap.Writer
}

// channel holds the messages of a topic's publisher. The first to write takes the one with no name,
// so that a topic with one publisher looks as rosbag2 would have recorded it.
type channel struct {
	topic     *Topic
	publisher string
}

// maxPublishers limits a topic's channels. Any further publishers share the first.
const maxPublishers = 64

type writtenPart struct {
	name   string
	all    Tally
	counts map[*Topic]int64
	// size is zero until the part is closed.
	size int64
}

// Create starts a bag in a folder that is new or empty.
func Create(folder string, options WriterOptions) (*Writer, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	if entries, err := os.ReadDir(folder); err != nil {
		return nil, err
	} else if len(entries) > 0 {
		return nil, fmt.Errorf("%s: the folder is not empty (a bag needs a new one)", folder)
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	w := &Writer{folder: folder, options: options, ids: map[channel]uint16{}, publishers: map[*Topic]int{}}
	if err := w.startPart(); err != nil {
		if w.file != nil {
			// With no metadata.yaml, nothing could tell later that this file is ours.
			err = errors.Join(err, w.file.Close(), os.Remove(w.file.Name()))
		}
		return nil, err
	}
	return w, nil
}

func (w *Writer) startPart() error {
	name := fmt.Sprintf("%s_%d.mcap", filepath.Base(w.folder), w.started)
	file, err := os.OpenFile(filepath.Join(w.folder, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	w.file, w.started = file, w.started+1
	w.parts = append(w.parts, &writtenPart{name: name, counts: map[*Topic]int64{}})
	w.mcap, err = mcap.NewWriter(file, mcap.WriterOptions{
		Profile: "ros2", Library: library, ChunkSize: w.options.ChunkSize, Compress: w.options.Compress,
	})
	for _, c := range w.channels {
		if err == nil {
			_, err = w.defineChannel(c)
		}
	}
	if err != nil {
		return err
	}
	return w.writeMetadata()
}

func (w *Writer) defineChannel(c channel) (uint16, error) {
	t := c.topic
	metadata := map[string]string{profilesKey: t.offeredProfiles(), hashKey: t.Hash}
	if c.publisher != "" {
		metadata[publisherKey] = c.publisher
	}
	return w.mcap.AddChannel(mcap.Channel{
		Topic: t.Name, Encoding: t.Format,
		Schema:   mcap.Schema{Name: t.Type, Encoding: t.DefinitionEncoding, Data: t.Definition},
		Metadata: metadata,
	})
}

func (w *Writer) addChannel(c channel) (uint16, error) {
	id, err := w.defineChannel(c)
	if err == nil {
		w.channels, w.ids[c] = append(w.channels, c), id
	}
	return id, err
}

func (w *Writer) channelOf(t *Topic, publisher string) (uint16, error) {
	c, first := channel{t, publisher}, w.ids[channel{topic: t}]
	if id, known := w.ids[c]; known {
		return id, nil
	}
	switch w.publishers[t] {
	case 0:
		w.publishers[t], w.ids[c] = 1, first
		return first, nil
	case maxPublishers:
		return first, nil
	}
	w.publishers[t]++
	return w.addChannel(c)
}

// AddTopic declares a topic, such as [NewTopic] makes, in this part and all
// later ones. It returns what Write takes.
func (w *Writer) AddTopic(t Topic) (*Topic, error) {
	if _, err := w.addChannel(channel{topic: &t}); err != nil {
		return nil, err
	}
	w.topics, w.stale = append(w.topics, &t), true
	return &t, nil
}

// Write copies a message of a topic that AddTopic returned.
func (w *Writer) Write(t *Topic, time int64, data []byte) error {
	return w.WriteFrom(Origin{}, t, time, data)
}

// WriteFrom is Write for a message whose sender is known.
func (w *Writer) WriteFrom(origin Origin, t *Topic, time int64, data []byte) error {
	current := w.parts[len(w.parts)-1]
	id, err := w.channelOf(t, origin.Publisher)
	if err == nil {
		err = w.mcap.Write(mcap.Message{
			Channel: id, Sequence: uint32(current.all.Count), LogTime: time,
			PublishTime: cmp.Or(max(0, origin.Sent), time), Data: data,
		})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", w.file.Name(), err)
	}
	current.all.add(time)
	current.counts[t]++
	return nil
}

// PartSize is about how many bytes the current part takes.
func (w *Writer) PartSize() int64 { return w.mcap.Size() }

// Size is no less than what the bag would take on a disk, were it closed. It allows for a second metadata.yaml.
func (w *Writer) Size() int64 {
	size := blockSize + 2*onDisk(w.metadataSize) + onDisk(w.mcap.Size()+w.mcap.IndexSize())
	for _, p := range w.parts[:len(w.parts)-1] {
		size += onDisk(p.size)
	}
	return size
}

// Flush hands everything so far to the operating system, which is enough to
// survive SIGKILL but not a power cut.
func (w *Writer) Flush() error {
	if err := w.mcap.Flush(); err != nil || !w.stale || w.parts[len(w.parts)-1].all.Count == 0 {
		return err
	}
	// After a power cut, metadata.yaml must not speak of messages that were lost.
	if err := w.file.Sync(); err != nil {
		return err
	}
	return w.writeMetadata()
}

// Split closes the current part, and starts the next. Topics carry over.
func (w *Writer) Split() error {
	if err := w.closePart(); err != nil {
		return err
	}
	return w.startPart()
}

// DropOldest deletes the oldest part, once metadata.yaml no longer lists it.
// It reports false if that is the current one.
func (w *Writer) DropOldest() (bool, error) {
	if len(w.parts) == 1 {
		return false, nil
	}
	oldest := w.parts[0]
	w.parts = w.parts[1:]
	if err := w.writeMetadata(); err != nil {
		return false, err
	}
	return true, os.Remove(filepath.Join(w.folder, oldest.name))
}

func (w *Writer) closePart() error {
	err := errors.Join(w.mcap.Close(), w.file.Sync(), w.file.Close())
	w.parts[len(w.parts)-1].size = w.mcap.Size()
	return err
}

// Close writes the index of the last part, and the final metadata.yaml.
func (w *Writer) Close() error {
	if err := w.closePart(); err != nil {
		return err
	}
	return w.writeMetadata()
}

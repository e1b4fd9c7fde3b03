package bag

import (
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
	// KeepParts is the most storage files to keep; Split deletes the oldest
	// beyond it. Zero keeps all.
	KeepParts int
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
	topics  []*Topic // a topic's channel ID is its index plus one, in every part
	ids     map[*Topic]uint16
	parts   []*writtenPart
	started int // parts so far, with those dropped
	stale   bool

	file *os.File
	mcap *mcap.Writer
}

type writtenPart struct {
	name   string
	all    Tally
	counts map[*Topic]int64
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
	w := &Writer{folder: folder, options: options, ids: map[*Topic]uint16{}}
	if err := w.startPart(); err != nil {
		return nil, errors.Join(err, w.file.Close())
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
	for _, t := range w.topics {
		if err == nil {
			_, err = w.addChannel(t)
		}
	}
	switch keep := w.options.KeepParts; {
	case err != nil:
		return err
	case keep > 0 && len(w.parts) > keep:
		return w.dropOldest()
	}
	return w.writeMetadata()
}

func (w *Writer) addChannel(t *Topic) (uint16, error) {
	return w.mcap.AddChannel(mcap.Channel{
		Topic: t.Name, Encoding: t.Format,
		Schema:   mcap.Schema{Name: t.Type, Encoding: t.DefinitionEncoding, Data: t.Definition},
		Metadata: map[string]string{profilesKey: t.offeredProfiles(), hashKey: t.Hash},
	})
}

// AddTopic declares a topic, such as [NewTopic] makes, in this part and all
// later ones. It returns what Write takes.
func (w *Writer) AddTopic(t Topic) (*Topic, error) {
	id, err := w.addChannel(&t)
	if err != nil {
		return nil, err
	}
	w.topics, w.ids[&t], w.stale = append(w.topics, &t), id, true
	return &t, nil
}

// Write copies a message of a topic that AddTopic returned.
func (w *Writer) Write(t *Topic, time int64, data []byte) error {
	current := w.parts[len(w.parts)-1]
	err := w.mcap.Write(mcap.Message{Channel: w.ids[t], Sequence: uint32(current.all.Count), LogTime: time, PublishTime: time, Data: data})
	if err != nil {
		return fmt.Errorf("%s: %w", w.file.Name(), err)
	}
	current.all.add(time)
	current.counts[t]++
	return nil
}

// PartSize is about how many bytes the current part takes.
func (w *Writer) PartSize() int64 { return w.mcap.Size() }

// Flush hands everything so far to the operating system, which is enough to
// survive SIGKILL but not a power cut.
func (w *Writer) Flush() error {
	if err := w.mcap.Flush(); err != nil || !w.stale {
		return err
	}
	return w.writeMetadata()
}

// Split closes the current part, starts the next, and drops the oldest beyond
// KeepParts. Topics carry over; attachments and metadata do not.
func (w *Writer) Split() error {
	if err := w.closePart(); err != nil {
		return err
	}
	return w.startPart()
}

// dropOldest deletes a file only once metadata.yaml no longer lists it.
func (w *Writer) dropOldest() error {
	oldest := w.parts[0]
	w.parts = w.parts[1:]
	if err := w.writeMetadata(); err != nil {
		return err
	}
	return os.Remove(filepath.Join(w.folder, oldest.name))
}

func (w *Writer) closePart() error { return errors.Join(w.mcap.Close(), w.file.Close()) }

// Close writes the index of the last part, and the final metadata.yaml.
func (w *Writer) Close() error { return errors.Join(w.closePart(), w.writeMetadata()) }

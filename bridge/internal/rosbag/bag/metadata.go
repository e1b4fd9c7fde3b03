package bag

import (
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v3"
)

// writtenMetadataVersion is the newest that Humble reads too: version 9
// changed the form of QoS profiles.
const writtenMetadataVersion = 8

type metadataDocument struct {
	Bag writtenMetadata `yaml:"rosbag2_bagfile_information"`
}

// writtenMetadata is a metadata.yaml as a Writer writes it.
type writtenMetadata struct {
	Version           int    `yaml:"version"`
	Storage           string `yaml:"storage_identifier"`
	listedTally       `yaml:",inline"`
	Paths             []string          `yaml:"relative_file_paths"`
	Files             []listedFile      `yaml:"files"`
	Topics            []listedTopic     `yaml:"topics_with_message_count"`
	CompressionFormat string            `yaml:"compression_format"`
	CompressionMode   string            `yaml:"compression_mode"`
	CustomData        map[string]string `yaml:"custom_data"`
	Distro            string            `yaml:"ros_distro"`
}

type listedTally struct {
	Count int64 `yaml:"message_count"`
	Start struct {
		Nanoseconds int64 `yaml:"nanoseconds_since_epoch"`
	} `yaml:"starting_time"`
	Duration struct {
		Nanoseconds int64 `yaml:"nanoseconds"`
	} `yaml:"duration"`
}

func listTally(t Tally) (listed listedTally) {
	listed.Count, listed.Start.Nanoseconds, listed.Duration.Nanoseconds = t.Count, t.First, t.Last-t.First
	return listed
}

type listedFile struct {
	Path        string `yaml:"path"`
	listedTally `yaml:",inline"`
	// TopicCounts is our own. With it, a file can be dropped later without being read.
	TopicCounts []int64 `yaml:"topic_counts,flow,omitempty"`
}

type listedTopic struct {
	Count int64             `yaml:"message_count"`
	Topic map[string]string `yaml:"topic_metadata"`
}

// writeMetadata lists the parts as they are now.
func (w *Writer) writeMetadata() (err error) {
	m := writtenMetadata{
		Version: writtenMetadataVersion, Storage: "mcap", CustomData: w.options.CustomData, Distro: w.options.Distro,
	}
	for _, t := range w.topics {
		m.Topics = append(m.Topics, listedTopic{Topic: map[string]string{
			"name": t.Name, "type": t.Type, "serialization_format": t.Format,
			profilesKey: t.offeredProfiles(), "type_description_hash": t.Hash,
		}})
	}
	for _, p := range w.parts {
		file := listedFile{Path: p.name, listedTally: listTally(p.all)}
		for i, t := range w.topics {
			file.TopicCounts = append(file.TopicCounts, p.counts[t])
			m.Topics[i].Count += p.counts[t]
		}
		m.Files = append(m.Files, file)
	}
	m.sumFiles()
	// A part is listed again once it has its first messages.
	w.stale = w.parts[len(w.parts)-1].all.Count == 0
	w.metadataSize, err = m.write(w.folder)
	return err
}

// sumFiles works out what follows from Files.
func (m *writtenMetadata) sumFiles() {
	var span Tally
	var total int64
	m.Paths = nil
	for _, file := range m.Files {
		m.Paths, total = append(m.Paths, file.Path), total+file.Count
		if file.Count > 0 {
			span.add(file.Start.Nanoseconds)
			span.add(file.Start.Nanoseconds + file.Duration.Nanoseconds)
		}
	}
	span.Count = total
	m.listedTally = listTally(span)
}

// drop takes a file off the list, if it is there.
func (m *writtenMetadata) drop(path string) {
	at := slices.IndexFunc(m.Files, func(file listedFile) bool { return file.Path == path })
	if at < 0 {
		return
	}
	counts := m.Files[at].TopicCounts
	for i := range min(len(counts), len(m.Topics)) {
		m.Topics[i].Count -= counts[i]
	}
	m.Files = slices.Delete(m.Files, at, at+1)
	m.sumFiles()
}

// write replaces metadata.yaml in one step, so it is always whole.
func (m *writtenMetadata) write(folder string) (size int64, err error) {
	text, err := yaml.Marshal(metadataDocument{*m})
	if err != nil {
		return 0, err
	}
	path := filepath.Join(folder, metadataName)
	return int64(len(text)), renameio.WriteFile(path, text, 0o666, renameio.WithTempDir(folder))
}

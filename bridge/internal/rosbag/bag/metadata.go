package bag

import (
	"path/filepath"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v3"
)

// writtenMetadataVersion is the newest that Humble reads too: version 9
// changed the form of QoS profiles.
const writtenMetadataVersion = 8

type mapping = map[string]any

// writeMetadata replaces metadata.yaml in one step, so it is always whole.
func (w *Writer) writeMetadata() error {
	var span Tally
	var total int64
	paths, files, topics := []string{}, []mapping{}, []mapping{}
	for _, p := range w.parts {
		total += p.all.Count
		if p.all.Count > 0 {
			span.add(p.all.First)
			span.add(p.all.Last)
		}
		paths, files = append(paths, p.name), append(files, withTally(mapping{"path": p.name}, p.all))
	}
	span.Count = total
	for _, t := range w.topics {
		var count int64
		for _, p := range w.parts {
			count += p.counts[t]
		}
		topics = append(topics, mapping{"message_count": count, "topic_metadata": mapping{
			"name": t.Name, "type": t.Type, "serialization_format": t.Format,
			profilesKey: t.offeredProfiles(), "type_description_hash": t.Hash,
		}})
	}
	text, err := yaml.Marshal(mapping{"rosbag2_bagfile_information": withTally(mapping{
		"version": writtenMetadataVersion, "storage_identifier": "mcap",
		"relative_file_paths": paths, "files": files, "topics_with_message_count": topics,
		"compression_format": "", "compression_mode": "",
		"custom_data": w.options.CustomData, "ros_distro": w.options.Distro,
	}, span)})
	if err != nil {
		return err
	}
	w.stale = false
	return renameio.WriteFile(filepath.Join(w.folder, metadataName), text, 0o666, renameio.WithTempDir(w.folder))
}

func withTally(values mapping, t Tally) mapping {
	values["message_count"] = t.Count
	values["starting_time"] = mapping{"nanoseconds_since_epoch": t.First}
	values["duration"] = mapping{"nanoseconds": t.Last - t.First}
	return values
}

package bag

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	metadataName          = "metadata.yaml"
	newestMetadataVersion = 9
	maxMetadataSize       = 16 << 20
)

// storageName splits "run_12.mcap.zstd" into "run", "12" and "mcap".
var storageName = regexp.MustCompile(`^(.*?)(?:_(\d+))?\.(db3|mcap)(?:\.zstd?)?$`)

// findFiles lists the storage files of a bag. metadata.yaml says which
// files belong to it; counts and times are taken from the files themselves.
func (r *Reader) findFiles(path string) ([]string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case !info.IsDir() && info.Name() != metadataName:
		return []string{path}, nil
	case !info.IsDir():
		path = filepath.Dir(path)
	}
	present, err := storageFiles(path)
	if err != nil {
		return nil, err
	}
	var names []string
	metadata := filepath.Join(path, metadataName)
	if listed, err := r.readMetadata(metadata); err != nil {
		r.warn(metadata, "%v; reading every storage file in the folder", err)
	} else {
		names = r.matchListed(path, listed, present)
	}
	if len(names) == 0 {
		names = present
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: not a bag: the folder has no .db3 or .mcap file "+
			"(name the folder that `ros2 bag record` made)", path)
	}
	for i, name := range names {
		names[i] = filepath.Join(path, name)
	}
	return names, nil
}

// storageFiles lists a folder's storage files by number. It prefers a file to its compressed
// copy: rosbag2 deletes the file once the copy is whole, so a copy beside its file may be partial.
func storageFiles(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var names []string
	seen := map[string]bool{}
	for _, entry := range entries {
		name := entry.Name()
		if storageName.MatchString(name) && !entry.IsDir() && !strings.HasPrefix(name, "._") && !seen[plainName(name)] {
			names, seen[plainName(name)] = append(names, name), true
		}
	}
	slices.SortStableFunc(names, compareParts)
	return names, err
}

func plainName(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, ".zstd"), ".zst")
}

func compareParts(a, b string) int {
	x, y := storageName.FindStringSubmatch(a), storageName.FindStringSubmatch(b)
	return cmp.Or(cmp.Compare(x[1], y[1]), cmp.Compare(len(x[2]), len(y[2])), cmp.Compare(x[2], y[2]))
}

func (r *Reader) readMetadata(path string) ([]string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("it is missing, as after a crash")
	case err == nil && (info.Size() > maxMetadataSize || !info.Mode().IsRegular()):
		return nil, fmt.Errorf("it is not a plain file of at most %d MiB", maxMetadataSize>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var document struct {
		Bag struct {
			Version int      `yaml:"version"`
			Paths   []string `yaml:"relative_file_paths"`
			Distro  string   `yaml:"ros_distro"`
			Topics  []struct {
				Topic struct{ Name, Type string } `yaml:"topic_metadata"`
			} `yaml:"topics_with_message_count"`
		} `yaml:"rosbag2_bagfile_information"`
	}
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	if len(document.Bag.Paths) == 0 {
		return nil, errors.New("it lists no files")
	}
	if document.Bag.Version > newestMetadataVersion {
		r.warn(path, "version %d is newer than %d, the latest known", document.Bag.Version, newestMetadataVersion)
	}
	r.Distro = document.Bag.Distro
	if document.Bag.Version == 1 {
		r.firstVersionTypes = map[string]string{}
		for _, listed := range document.Bag.Topics {
			r.firstVersionTypes[listed.Topic.Name] = listed.Topic.Type
		}
	}
	return document.Bag.Paths, nil
}

// applyFirstVersion is the one case where metadata.yaml describes topics.
// Version 1 lists only the topics that have messages. When ROS renamed types, users
// corrected such bags in metadata.yaml, so its types win over those in the storage.
func (r *Reader) applyFirstVersion() {
	used := map[*Topic]bool{}
	for m, err := range r.Messages(Query{AsWritten: true, NoData: true}) {
		if err != nil {
			return // A reader of the messages gets the same error.
		}
		used[m.Topic] = true
	}
	r.Topics = slices.DeleteFunc(r.Topics, func(t *Topic) bool { return !used[t] && r.firstVersionTypes[t.Name] == "" })
	for _, t := range r.Topics {
		t.Type = cmp.Or(r.firstVersionTypes[t.Name], t.Type)
	}
}

// matchListed keeps the listed files that exist, and adds the parts that were
// started after the list was written.
func (r *Reader) matchListed(folder string, listed, present []string) []string {
	unused := map[string]string{}
	for _, name := range present {
		unused[plainName(name)] = name
	}
	var names []string
	seen := map[string]bool{}
	for _, path := range listed {
		// Old versions put the folder's original name in each path. Nothing outside the
		// folder is ever read.
		key := plainName(path[strings.LastIndexAny(path, `/\`)+1:])
		if name, ok := unused[key]; ok {
			names = append(names, name)
		} else if !seen[key] {
			r.warn(filepath.Join(folder, key), "it is listed in %s, but missing", metadataName)
		}
		seen[key] = true
	}
	slices.SortStableFunc(names, compareParts)
	names = slices.Compact(names)
	if len(names) == 0 {
		return nil
	}
	last := names[len(names)-1]
	for _, name := range present {
		a, b := storageName.FindStringSubmatch(last), storageName.FindStringSubmatch(name)
		if a[1] == b[1] && a[3] == b[3] && compareParts(last, name) < 0 {
			r.warn(filepath.Join(folder, name), "it is not listed in %s, but is read as the next part", metadataName)
			names = append(names, name)
		}
	}
	return names
}

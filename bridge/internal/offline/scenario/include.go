package scenario

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
)

// mostIncludes also ends a cycle through links, in which no path comes twice.
const mostIncludes = 100

// layers are the files of a scenario, each after those that it includes. A later one wins.
type layers []yamlfile.Mapping

// Get gives the last value of a key.
func (l layers) Get(key string) yamlfile.Node {
	for _, file := range slices.Backward(l) {
		if value := file.Get(key); value.Present() {
			return value
		}
	}
	return yamlfile.Node{}
}

// own is the scenario's own file.
func (l layers) own() yamlfile.Mapping { return l[len(l)-1] }

// Entries merges the mappings under a key.
func (l layers) Entries(key string) (merged []yamlfile.Entry) {
	places := map[string]int{}
	for _, file := range l {
		for _, entry := range file.Get(key).Entries() {
			if place, given := places[entry.Name]; given {
				merged[place] = entry
			} else {
				places[entry.Name], merged = len(merged), append(merged, entry)
			}
		}
	}
	return merged
}

// events joins the lists of events. One that has the name of an earlier file's takes its place.
func (l layers) events() (merged []yamlfile.Node) {
	places := map[string]int{}
	for _, file := range l {
		first := len(merged)
		for _, item := range file.Get("events").List() {
			_, name := subject(item, "an event", "name")
			place, given := places[name.Text()]
			if given && merged[place].Position().File != item.Position().File && place < first {
				merged[place] = item
				continue
			}
			if name.Text() != "" {
				places[name.Text()] = len(merged)
			}
			merged = append(merged, item)
		}
	}
	return merged
}

// readLayers reads a file's keys after those of the files that it includes. The chain has the files that include it.
func (r *reader) readLayers(root yamlfile.Node, chain []string) (all layers) {
	top := root.Mapping("version", "name", "include", "mission", "main_tree", "blackboard", "bag", "duration", "ticks",
		"events", "actions", "services", "subtrees", "expect")
	top.Version(Version)
	chain = append(chain, filepath.Clean(root.Position().File))
	for _, n := range oneOrMore(top.Get("include")) {
		path := filepath.Clean(beside(n))
		switch {
		case n.Text() == "":
		case slices.Contains(chain, path):
			n.Errorf("remove one of the includes", "files include each other: %s -> %s",
				strings.Join(chain, " -> "), path)
		case slices.ContainsFunc(r.included, func(f *yamlfile.File) bool { return f.Path == path }):
		case len(r.included) == mostIncludes:
			n.Errorf("merge some of them", "the scenario includes more than %d files", mostIncludes)
		default:
			if file := r.readIncluded(n, path); file != nil {
				all = append(all, r.readLayers(file.Root, chain)...)
			} else {
				r.lacksInclude = true
			}
		}
	}
	return append(all, top)
}

func (r *reader) readIncluded(n yamlfile.Node, path string) *yamlfile.File {
	file, err := yamlfile.Read(path, r.options.Source)
	if problems, failed := errors.AsType[executive.Diagnostics](err); failed {
		n.Errorf("", "cannot include %v", problems)
		return nil
	}
	if file.Root.Has("tree") {
		n.Errorf("name it under 'mission:'", "%s is a mission, not a scenario", path)
		return nil
	}
	r.included = append(r.included, file)
	return file
}

// oneOrMore reads a list, or a value that stands for a list of one.
func oneOrMore(n yamlfile.Node) []yamlfile.Node {
	if n.IsList() || !n.Present() {
		return n.List()
	}
	return []yamlfile.Node{n}
}

// beside reads a path, which is relative to the file that has it.
func beside(n yamlfile.Node) string {
	path := n.Text()
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(n.Position().File), path)
}

// isIncluded tells whether something is written in an included file.
func (s *Scenario) isIncluded(at executive.Position) bool { return at.File != s.Path }

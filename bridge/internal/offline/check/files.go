package check

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/functions"
	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
)

// Report is what a check found, and in how many files of each kind.
type Report struct {
	Findings                   []Finding
	Missions, Trees, Scenarios int
}

// fileKind is what a file holds.
type fileKind uint8

const (
	otherFile fileKind = iota
	missionFile
	treeFile
	scenarioFile
	functionsFile
)

// Paths checks files, and the files at any depth in folders. The error is for
// a path that cannot be read, or for paths with nothing to check.
func Paths(paths []string, options plan.Options) (*Report, error) {
	c := newChecker(options)
	files, err := c.find(paths)
	if err != nil {
		return nil, err
	}
	report := &Report{Missions: len(files[missionFile]), Scenarios: len(files[scenarioFile])}
	if report.Missions+report.Scenarios+len(files[treeFile])+len(files[functionsFile]) == 0 {
		return nil, fmt.Errorf("%s: there is no mission, tree or scenario to check (worlds and parameter files are passed over)", strings.Join(paths, ", "))
	}
	// A file is checked with what its users know, and alone only if it has none.
	covered := map[string]bool{}
	cover := func(paths []string) {
		for _, path := range paths {
			covered[absolute(path)] = true
		}
	}
	for _, path := range files[missionFile] {
		cover(c.checkMission(path))
	}
	docs := map[string]*executive.Document{}
	for _, path := range files[treeFile] {
		if covered[absolute(path)] {
			continue
		}
		if docs[path], err = executive.Load(path, options.ForTrees()); err != nil {
			c.addError(path, err)
		} else {
			cover(docs[path].Files()[1:])
		}
	}
	definedIn := map[string]string{}
	for _, path := range files[treeFile] {
		if docs[path] != nil {
			for _, id := range docs[path].Trees() {
				definedIn[id] = path
			}
		}
	}
	for _, path := range files[treeFile] {
		if docs[path] != nil && !covered[absolute(path)] {
			c.checkBare(c.withoutOtherFiles(docs[path], definedIn))
		}
	}
	cover(files[treeFile])
	for _, path := range files[scenarioFile] {
		c.checkScenario(path)
	}
	for _, path := range files[functionsFile] {
		c.checkFunctions(path)
	}
	report.Findings, report.Trees = c.finish(), len(covered)
	return report, nil
}

func (c *checker) checkScenario(path string) {
	s, err := scenario.Load(path, scenario.Options{Options: c.options})
	if err == nil {
		err = s.Close()
	}
	if err != nil {
		c.addError(path, err)
	}
}

func (c *checker) checkFunctions(path string) {
	source, err := c.options.Source(path)
	if err != nil {
		c.addError(path, err)
		return
	}
	_, problems := functions.Load(path, source)
	c.addDiagnostics(problems)
}

func absolute(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// find sorts the files by kind, each once. It passes over hidden files and folders.
func (c *checker) find(paths []string) (map[fileKind][]string, error) {
	files, seen := map[fileKind][]string{}, map[string]bool{}
	add := func(path string, named bool) {
		if kind := c.kindOf(path, named); kind != otherFile && !seen[absolute(path)] {
			files[kind], seen[absolute(path)] = append(files[kind], filepath.Clean(path)), true
		}
	}
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil && c.options.ReadFile == nil {
			return nil, fmt.Errorf("cannot check %s: %w", root, errors.Unwrap(err))
		}
		if err != nil || !info.IsDir() {
			add(root, true)
			continue
		}
		// The separator makes the walk follow a root that is a link.
		root += string(filepath.Separator)
		err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			hidden := err == nil && path != root && strings.HasPrefix(entry.Name(), ".")
			if hidden && entry.IsDir() {
				return fs.SkipDir
			}
			if info, statErr := os.Stat(path); statErr == nil && !hidden && info.Mode().IsRegular() {
				add(path, false)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// These look at the text, and not at what parses, so that a slip cannot hide a file from the check.
var (
	treeMarks     = regexp.MustCompile(`<(BehaviorTree|TreeNodesModel)\b|BTCPP_format`)
	firstKey      = regexp.MustCompile(`(?m)^( *)["'\w]`)
	parameterKey  = regexp.MustCompile(`(?m)^\s*ros__parameters\s*:`)
	scenarioKeys  = topKeys("mission|expect")
	missionKeys   = topKeys("tree|conditions|publishers|invariants")
	worldKeys     = topKeys("robot|walls|door|events")
	otherROSFiles = regexp.MustCompile(`<(package|launch|robot)\b`)
)

// topKeys matches one of the keys at the start of a line, or in a mapping in braces that starts one.
func topKeys(keys string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(\{(.*,)?\s*)?["']?(` + keys + `)["']?\s*:`)
}

// kindOf tells files apart. One that the user named, and that is nothing else, gets a loader's errors.
func (c *checker) kindOf(path string, named bool) fileKind {
	// In a folder, one that no mission names may belong to another tool.
	if named && filepath.Ext(path) == ".star" {
		return functionsFile
	}
	extension := strings.ToLower(filepath.Ext(path))
	isXML, isYAML := extension == ".xml" || extension == ".btproj", extension == ".yaml" || extension == ".yml"
	if !isXML && !isYAML && !named {
		return otherFile
	}
	text := c.text(path)
	if first := firstKey.FindStringSubmatch(text); first != nil {
		text = strings.ReplaceAll("\n"+text, "\n"+first[1], "\n")
	}
	switch {
	case !isYAML && treeMarks.MatchString(text):
		return treeFile
	case isXML && named && !otherROSFiles.MatchString(text):
		return treeFile
	case isXML || parameterKey.MatchString(text):
		return otherFile
	case scenarioKeys.MatchString(text):
		return scenarioFile
	case missionKeys.MatchString(text) || named && !worldKeys.MatchString(text):
		return missionFile
	}
	return otherFile
}

package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
	"github.com/espalier-bt/espalier/bridge/internal/yamltext"
)

// ScenarioOptions says how scenarios are run.
type ScenarioOptions struct {
	LoadOptions
	// Mission, if set, runs in place of the mission that each scenario names.
	Mission string
	// Timeline, if set, gets each scenario's whole timeline as it runs.
	Timeline io.Writer
	// Record, if set, is a folder in which each scenario that fails gets a recording.
	Record string
	// Done, if set, is called after each scenario.
	Done func(ScenarioResult)
}

// ScenarioResult is how one scenario went.
type ScenarioResult struct {
	Path, Name string
	// Err says why the scenario could not be run.
	Err error
	// Failures each give an expectation's file and line, what went wrong, and the timeline around it.
	Failures []string
	Warnings []string
	// Recording is the folder of its recording, if one was made.
	Recording string
	// Took is real time.
	Took time.Duration
}

// Passed tells whether the scenario ran, and all that it expects held.
func (r ScenarioResult) Passed() bool { return r.Err == nil && len(r.Failures) == 0 }

// ScenarioReport is how a set of scenarios went.
type ScenarioReport struct {
	Results []ScenarioResult
	// Nodes counts the nodes of the trees that ran, and Outcomes the ways in which their bound leaves can end.
	Nodes, NodesReached, Outcomes, OutcomesReached int
	// Unreached says, each with its file and line, what no scenario reached.
	Unreached []string
}

// RunScenarios runs scenario files on a virtual clock, and those that
// [FindScenarios] finds in folders. A scenario that fails or cannot be used is
// in the report, and is no error.
func RunScenarios(ctx context.Context, paths []string, options ScenarioOptions) (*ScenarioReport, error) {
	files, err := FindScenarios(paths...)
	if err != nil {
		return nil, err
	}
	report, coverage := &ScenarioReport{}, &scenario.Coverage{}
	for _, path := range files {
		result, began := ScenarioResult{Path: path, Name: path}, time.Now()
		result.Err = options.run(ctx, &result, coverage)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		result.Took = time.Since(began)
		report.Results = append(report.Results, result)
		if options.Done != nil {
			options.Done(result)
		}
	}
	nodes, outcomes, gaps := coverage.Summary()
	report.NodesReached, report.Nodes, report.OutcomesReached, report.Outcomes = nodes[0], nodes[1], outcomes[0], outcomes[1]
	for _, gap := range gaps {
		report.Unreached = append(report.Unreached, gap.Error())
	}
	return report, nil
}

func (o ScenarioOptions) run(ctx context.Context, result *ScenarioResult, coverage *scenario.Coverage) (err error) {
	s, err := scenario.Load(result.Path, scenario.Options{Options: o.forNode(o.offlineNode()), Mission: o.Mission})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	result.Name, result.Warnings = s.Name, s.Warnings
	watchers := scenario.RunOptions{Coverage: coverage}
	if o.Timeline != nil {
		watchers.Line = func(line string) { fmt.Fprintln(o.Timeline, line) }
	}
	outcome, err := s.Run(ctx, watchers)
	if err != nil {
		return err
	}
	result.Warnings = slices.Concat(result.Warnings, outcome.Warnings)
	for _, failure := range outcome.Failures {
		result.Failures = append(result.Failures, failure.String())
	}
	if len(result.Failures) == 0 || o.Record == "" {
		return nil
	}
	if s.MocksSubtrees {
		result.Warnings = append(result.Warnings,
			s.Path+": no recording is kept, since one with a mocked subtree would not replay")
		return nil
	}
	result.Recording, err = o.record(ctx, s)
	return err
}

// record runs a scenario again with a recorder. Scenarios are deterministic, so it fails the same way.
func (o ScenarioOptions) record(ctx context.Context, s *scenario.Scenario) (folder string, err error) {
	base := filepath.Join(o.Record, strings.TrimSuffix(filepath.Base(s.Path), filepath.Ext(s.Path)))
	folder = base
	for n := 2; ; n++ {
		if _, err := os.Lstat(folder); err != nil {
			break
		}
		folder = fmt.Sprintf("%s-%d", base, n)
	}
	recorder, err := o.recordOffline(folder, s.Plan, s.Recording)
	if err != nil {
		return "", err
	}
	result, err := s.Run(ctx, scenario.RunOptions{Taps: []replay.Tap{recorder}})
	if err == nil {
		recorder.NoteFailures(failuresOf(result))
	}
	return folder, errors.Join(err, recorder.Close())
}

// FindScenarios lists the files among paths, and the scenarios at any depth in
// the folders among them. There it passes over hidden folders, and YAML files
// that have neither a mission nor an expect key, such as missions and a bag's metadata.
func FindScenarios(paths ...string) ([]string, error) {
	var files []string
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		before := len(files)
		// The separator makes the walk follow a root that is a link.
		root += string(filepath.Separator)
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || path == root:
				return err
			case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
				return fs.SkipDir
			case !strings.HasPrefix(entry.Name(), ".") && !entry.IsDir() && mayBeScenario(path):
				files = append(files, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s: the folder holds no scenario (a .yaml file with a 'mission:' key)", root)
		}
	}
	return files, nil
}

// mayBeScenario keeps a file that does not parse, so that a typing error cannot turn a test off.
func mayBeScenario(path string) bool {
	if !isYAML(path) {
		return false
	}
	file, err := yamlfile.Read(path, yamltext.ReadLimited)
	return err != nil || slices.ContainsFunc(file.Root.Entries(), func(e yamlfile.Entry) bool { return e.Name == "mission" || e.Name == "expect" })
}

// isYAML tells a YAML file by its name, but not the one that describes a bag.
func isYAML(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return (ext == ".yaml" || ext == ".yml") && filepath.Base(path) != "metadata.yaml"
}

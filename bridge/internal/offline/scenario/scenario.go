// Package scenario reads and runs scenario files: a mission, what the world
// does to it, and what must come of that.
package scenario

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/observe/runs"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/executive"
)

// Version is the newest scenario format.
const Version = 1

// Options says how scenarios are loaded.
type Options struct {
	// Options loads the mission. Its ReadFile also reads the scenario.
	plan.Options
	// Mission, if set, runs in place of the mission that the scenario names.
	Mission string
}

// Scenario is a scenario file, checked against its mission. Close it after use.
type Scenario struct {
	Path, Name string
	Plan       *plan.Plan
	Tree       *plan.Tree
	// Warnings are about the bag, and about keys that may be misspelt.
	Warnings []string
	// Recording is the bag, if that is a recording.
	Recording *recording.Recording
	// MocksSubtrees is set if Tree is not the mission's own, so that a recording of it would not replay.
	MocksSubtrees bool

	// unmockedTree is then the mission's own, if that loads.
	unmockedTree *plan.Tree
	start        core.Start
	// ticks, if there are any, are the only times at which the tree is ticked.
	ticks []time.Duration
	// duration is zero where the file gives none.
	duration      time.Duration
	bag           *bag.Reader
	feed          *replay.Feed
	goalMocks     map[string][]replay.GoalMock
	callMocks     map[string][]replay.CallMock
	serverChanges []replay.ServerChange
	writes        []replay.Write
	events        []*event
	expectations  []*expectation
}

// reader is a scenario while it is read.
type reader struct {
	*Scenario
	options  Options
	included []*yamlfile.File
	// lacksInclude is set if one could not be read. What the scenario lacks may be in that one.
	lacksInclude bool
	// unmocked reads against unmockedTree.
	unmocked           *reader
	eventPlaces        map[string]int
	byName, byEndpoint map[string][]executive.NodeID
	// asRecorded lets a recording say how the servers behave.
	asRecorded bool
	// trial tries out the entries that the scenario writes.
	trial *executive.Machine
}

// Load reads a scenario and its mission, and opens its bag. The error is an
// executive.Diagnostics with every problem found.
func Load(path string, options Options) (*Scenario, error) {
	file, err := yamlfile.Read(path, options.Source)
	if err != nil {
		return nil, err
	}
	r := &reader{Scenario: &Scenario{Path: path}, options: options}
	missionProblems := r.read(file.Root)
	problems := file.Problems()
	for _, included := range r.included {
		problems = append(problems, included.Problems()...)
	}
	if err := append(problems, missionProblems...).Err(); err != nil {
		_ = r.Close() // Nothing was written, and the problems matter more.
		return nil, err
	}
	return r.Scenario, nil
}

// Close releases the bag.
func (s *Scenario) Close() error {
	if s.bag == nil {
		return nil
	}
	return s.bag.Close()
}

func (r *reader) read(root yamlfile.Node) executive.Diagnostics {
	if root.Has("tree") && !root.Has("mission") {
		root.Errorf("a scenario names it under 'mission:'", "this is a mission, not a scenario")
		return nil
	}
	top := r.readLayers(root, nil)
	r.Name = cmp.Or(top.own().Get("name").Text(), strings.TrimSuffix(filepath.Base(r.Path), filepath.Ext(r.Path)))
	r.duration = top.Get("duration").Duration(0)
	r.readTicks(top.Get("ticks"))
	r.start = core.Start{Blackboard: entries(top.Entries("blackboard"))}
	bagAt, bagPath, selection := r.openBag(top.Get("bag"))
	// A draft comes with its tree.
	if r.Tree == nil {
		problems := r.loadMocked(top)
		if r.Tree == nil {
			return problems
		}
	}
	r.checkEntries(top.Entries("blackboard"))
	if r.bag != nil {
		var err error
		r.Plan = replay.WithBagTopics(r.Plan, r.bag, selection)
		if r.feed, err = replay.NewFeed(r.bag, bagPath, r.Plan, selection); err != nil {
			bagAt.Errorf("", "%v", err)
		} else if len(r.feed.Missing) > 0 && !top.Get("events").Present() {
			r.Warnings = append(r.Warnings, r.feed.Absence())
		}
	}
	r.goalMocks = readMocks(r, top.Entries("actions"), core.ActionLeaf, (*reader).readGoalMock)
	r.callMocks = readMocks(r, top.Entries("services"), core.ServiceLeaf, (*reader).readCallMock)
	if r.Recording != nil && r.asRecorded {
		// The scan is one pass over a bounded file, so it need not be interruptible.
		if err := r.followRecording(context.Background(), r.Recording, selection); err != nil {
			bagAt.Errorf("'servers: mocked' takes only its samples", "%v", err)
		}
	}
	r.readEvents(top.events())
	for _, item := range top.own().Get("expect").List() {
		r.expectations = append(r.expectations, r.readExpectation(item))
	}
	if span := max(r.duration, r.lastTime()); span > replay.Longest {
		root.Errorf("check the units of its times", "the scenario spans %v, and the limit is %v", span, replay.Longest)
	}
	return nil
}

// loadMocked loads the mission with the scenario's mocks in place of its subtrees.
func (r *reader) loadMocked(top layers) executive.Diagnostics {
	named, mainTree, subtrees := top.Get("mission"), top.Get("main_tree"), top.Entries("subtrees")
	if !named.Present() && !r.lacksInclude {
		top.own().Require("mission", "door.yaml")
	}
	if len(subtrees) == 0 {
		return r.loadMission(named, mainTree)
	}
	whole := &reader{Scenario: &Scenario{Path: r.Path, Recording: r.Recording, bag: r.bag}, options: r.options}
	// A mock may stand for a tree that is not written yet, so the whole need not load.
	_ = whole.loadMission(named, mainTree)
	if whole.Tree != nil {
		r.unmocked, r.unmockedTree = whole, whole.Tree
	}
	mocked := &reader{Scenario: r.Scenario, options: r.options}
	mocked.options.Options, r.MocksSubtrees = mockSubtrees(r.options.Options, subtrees), true
	return mocked.loadMission(named, mainTree)
}

func (r *reader) loadMission(named, mainTree yamlfile.Node) executive.Diagnostics {
	path := cmp.Or(r.options.Mission, beside(named))
	if path == "" {
		return nil
	}
	var err error
	var problems executive.Diagnostics
	switch {
	case r.Recording != nil:
		r.Plan, err = r.Recording.Plan(path, r.options.Options)
	case r.bag != nil:
		r.Plan, err = replay.LoadForBag(path, r.options.Options, r.bag)
	default:
		r.Plan, err = plan.Load(path, r.options.Options)
	}
	if err == nil {
		if id := mainTree.Text(); id != "" && !slices.Contains(r.Plan.Document.Trees(), id) {
			mainTree.Errorf(yamlfile.Choices(id, r.Plan.Document.Trees()), "the mission has no tree %q", id)
			return nil
		}
		r.Tree, err = r.Plan.Tree(mainTree.Text())
	}
	if err == nil {
		r.Plan, r.start.Tree = r.Plan.With(r.Tree.Endpoints), r.Tree.Tree
	}
	if err != nil && !errors.As(err, &problems) {
		return executive.Diagnostics{{File: path, Message: err.Error()}}
	}
	if len(problems) == 1 && problems[0].Line == 0 && r.options.Mission == "" {
		named.Errorf("the path is relative to the scenario file", "%s: %s", problems[0].File, problems[0].Message)
		return nil
	}
	return problems
}

func (r *reader) openBag(n yamlfile.Node) (at yamlfile.Node, path string, selection replay.Selection) {
	at, r.asRecorded = n, true
	if n.IsMapping() {
		keys := n.Mapping("path", "from", "until", "remap", "clock", "servers")
		r.asRecorded = keys.Get("servers").Choice("recorded", "recorded", "mocked") == "recorded"
		at = keys.Require("path", "bags/afternoon")
		selection = replay.Selection{
			From: keys.Get("from").Offset(0), Until: keys.Get("until").Duration(0), Remap: map[string]string{},
			SimTime: keys.Get("clock").Choice("bag", "bag", "/clock") == "/clock",
		}
		for _, entry := range keys.Get("remap").Entries() {
			selection.Remap[entry.Name] = entry.Value.Text()
		}
	}
	if path = beside(at); path == "" {
		return at, path, selection
	}
	if latest := runs.Latest(path); latest != path {
		const hint = "name that run, or a copy, to keep the scenario as it is"
		r.Warnings = append(r.Warnings, yamlfile.Problem(at.Position(), hint,
			"this folder gains a run at each start, and its latest is taken: %s", latest).Error())
		path = latest
	}
	var err error
	if r.bag, err = bag.Open(path); err != nil {
		at.Errorf("the path is relative to the scenario file", "%v", err)
		return at, path, selection
	}
	if r.Warnings = append(r.Warnings, r.bag.Warnings...); recording.Is(r.bag) {
		if r.Recording, err = recording.Read(r.bag, path); err != nil {
			at.Errorf("", "%v", err)
		}
	}
	return at, path, selection
}

func entries(list []yamlfile.Entry) map[string]executive.Value {
	values := map[string]executive.Value{}
	for _, entry := range list {
		values[entry.Name] = entry.Value.Value()
	}
	return values
}

// checkEntries refuses a value of another type than the mission's. Of a key that may
// be misspelt it only warns, since a node written in Go may read any.
func (r *reader) checkEntries(list []yamlfile.Entry) {
	for _, entry := range list {
		if !r.Plan.Mission.Blackboard[entry.Name].IsNone() {
			if r.trial == nil {
				r.trial = r.Tree.Program.NewMachine(nil)
			}
			if err := r.trial.Set(entry.Name, entry.Value.Value()); err != nil {
				entry.Value.Errorf("an entry keeps the type that the mission gives it", "%v", err)
			}
		}
		if !cmp.Or(r.unmockedTree, r.Tree).Mentions(entry.Name) && !r.Tree.Mentions(entry.Name) {
			hint := cmp.Or(executive.Suggest(entry.Name, slices.Sorted(maps.Keys(r.Plan.Mission.Blackboard))), "declare it under the mission's blackboard")
			r.Warnings = append(r.Warnings, yamlfile.Problem(entry.Key.Position(), hint, "neither the mission nor its tree mentions the key %q", entry.Name).Error())
		}
	}
}

// subject finds the one key of a mapping that says what kind of thing it is.
func subject(n yamlfile.Node, what string, kinds ...string) (kind string, value yamlfile.Node) {
	for _, entry := range n.Entries() {
		switch {
		case !slices.Contains(kinds, entry.Name):
		case kind == "":
			kind, value = entry.Name, entry.Value
		default:
			entry.Key.Errorf("keep one of them", "%s cannot have both %q and %q", what, kind, entry.Name)
		}
	}
	return kind, value
}

// requireSubject is subject, and reports a mapping that has none.
func requireSubject(n yamlfile.Node, what string, kinds ...string) (kind string, value yamlfile.Node) {
	if kind, value = subject(n, what, kinds...); kind != "" || !n.IsMapping() && !n.IsNull() {
		return kind, value
	}
	hint := ""
	for _, entry := range n.Entries() {
		if !slices.Contains([]string{"at", "is", "of", "name", "count"}, entry.Name) {
			hint = cmp.Or(hint, executive.Suggest(entry.Name, kinds))
		}
	}
	n.Errorf(hint, "%s needs one of the keys %s", what, strings.Join(kinds, ", "))
	return "", value
}

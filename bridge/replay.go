package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/observe/runs"
	"github.com/espalier-bt/espalier/bridge/internal/observe/timeline"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
)

// ReplayOptions says how a bag is replayed.
type ReplayOptions struct {
	LoadOptions
	// Timeline, if set, gets a line for each change of a guard, each goal, cancel and result.
	Timeline io.Writer
	// Warn, if set, hears what the bag lacks.
	Warn func(message string)

	// AsBag plays only the samples of a recording, against mocks. Each option below implies it.
	AsBag bool
	// From and Until bound the part to play, from the bag's start. A zero Until is its end.
	From, Until time.Duration
	// Remap gives topics of the bag the names that the mission knows them by.
	Remap map[string]string
	// SimTime takes ROS time from the bag's /clock.
	SimTime bool
	// GoalTime is how long each goal takes to succeed. With zero, a goal runs until it is cancelled.
	GoalTime time.Duration
	// Record, if set, is a new folder for a recording of the replay.
	Record string
}

// ReplayResult is how a replay went.
type ReplayResult struct {
	// Summary says so in a sentence.
	Summary string
	// Failure is nil unless the mission failed or faulted, an invariant was
	// broken, the run parted from its recording, or that ends with an unconfirmed stop.
	Failure error
}

// Replay runs a mission against a bag on a virtual clock, with mocks for its
// actions and services.
//
// If the bag is a recording, the recorded run is repeated tick for tick, up to
// the first place where the mission acts otherwise. An empty missionPath is
// then the mission in the recording. Of a folder of runs, the latest is taken.
// The error is for input that cannot be used.
func Replay(ctx context.Context, missionPath, bagPath string, options ReplayOptions) (result *ReplayResult, err error) {
	if isYAML(bagPath) {
		return nil, fmt.Errorf("%s: this is a YAML file, not a bag (name the mission first, and the bag last)", bagPath)
	}
	bagPath = runs.Latest(bagPath)
	reader, err := bag.Open(bagPath)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	r := &replayer{ReplayOptions: options, reader: reader, bagPath: bagPath}
	if r.Warn == nil {
		r.Warn = func(string) {}
	}
	for _, warning := range reader.Warnings {
		r.Warn(warning)
	}
	switch load := options.forNode(options.offlineNode()); {
	case recording.Is(reader):
		if r.recorded, err = recording.Read(reader, bagPath); err == nil {
			r.plan, err = r.recorded.Plan(missionPath, load)
		}
	case missionPath == "":
		err = fmt.Errorf("%s: this bag is not a recording, so it holds no mission (name one before it)", bagPath)
	default:
		r.plan, err = replay.LoadForBag(missionPath, load, reader)
	}
	if err != nil {
		return nil, err
	}
	if r.recorded != nil && !r.AsBag && !r.SimTime && r.From == 0 && r.Until == 0 && r.GoalTime == 0 && len(r.Remap) == 0 && r.Record == "" {
		return r.repeat(ctx, missionPath != "" && !r.recorded.Holds(r.plan, r.ReadFile))
	}
	if missionPath == "" {
		r.ReadFile = r.recorded.ReadFile
	}
	return r.simulate(ctx)
}

type replayer struct {
	ReplayOptions
	reader   *bag.Reader
	bagPath  string
	recorded *recording.Recording
	plan     *plan.Plan
	// broken is the first breach of an invariant.
	broken error
}

func (r *replayer) line(at time.Duration, text string) {
	if r.Timeline != nil {
		fmt.Fprintln(r.Timeline, timeline.Line(at, text))
	}
}

func (r *replayer) timeline() replay.Tap {
	return &timeline.Timeline{Notice: func(at time.Duration, n core.Notice) {
		r.line(at, n.String())
		if n.Kind == core.InvariantBroken && r.broken == nil {
			r.broken = fmt.Errorf("at %.3f s, %v", at.Seconds(), n)
		}
	}}
}

func (r *replayer) failure(c core.View) error {
	switch c.Phase() {
	case core.Failed:
		return errors.Join(r.broken, errors.New("the mission failed"))
	case core.Faulted:
		return errors.Join(r.broken, fmt.Errorf("the mission stopped with a fault: %s", c.Reason()))
	}
	return r.broken
}

// unconfirmed names the goals that are still out after the recorded mission has ended.
func unconfirmed(c core.View) (err error) {
	for g := range c.Goals {
		if g.Out() && !c.Phase().Live() {
			err = errors.Join(err, fmt.Errorf("the recording ends before goal %d of %s is confirmed stopped", g.ID, g.Name))
		}
	}
	return err
}

// repeat drives the core with the recorded inputs.
func (r *replayer) repeat(ctx context.Context, changed bool) (*ReplayResult, error) {
	outcome, err := r.recorded.Play(ctx, r.plan, recording.PlayOptions{
		Changed: changed, Taps: []replay.Tap{r.timeline()},
		Gap: func(from, to time.Duration) { r.line(to, fmt.Sprintf("the recording lacks the last %v", to-from)) },
	})
	if err != nil {
		return nil, err
	}
	failure := errors.Join(r.failure(outcome.Core), unconfirmed(outcome.Core))
	result := &ReplayResult{fmt.Sprintf("Repeated the recorded run tick for tick: %d ticks.", outcome.Ticks), failure}
	if outcome.Divergence != nil {
		result.Summary, result.Failure = "The replay stops where it parts from the recording.", outcome.Divergence
	} else if changed {
		result.Summary = fmt.Sprintf("The changed mission acts as the recorded one did, in all %d ticks.", outcome.Ticks)
	}
	return result, nil
}

// simulate plays the bag's samples against mocks.
func (r *replayer) simulate(ctx context.Context) (result *ReplayResult, err error) {
	tree, err := r.plan.Tree("")
	if err != nil {
		return nil, err
	}
	selection := replay.Selection{From: r.From, Until: r.Until, Remap: r.Remap, SimTime: r.SimTime}
	r.plan = replay.WithBagTopics(r.plan.With(tree.Endpoints), r.reader, selection)
	feed, err := replay.NewFeed(r.reader, r.bagPath, r.plan, selection)
	if err != nil {
		return nil, err
	}
	defer feed.Stop()
	if len(feed.Missing) > 0 {
		r.Warn(feed.Absence())
	}
	driver := replay.NewDriver(r.plan.Setup(), feed.Start)
	driver.Taps = []replay.Tap{r.timeline()}
	if r.Record != "" {
		recorder, createErr := r.recordOffline(r.Record, r.plan, r.recorded)
		if createErr != nil {
			return nil, createErr
		}
		defer func() { err = errors.Join(err, recorder.Close()) }()
		driver.Taps = append(driver.Taps, recorder)
	}
	mock := replay.DefaultGoalMock()
	mock.EndAfter = cmp.Or(r.GoalTime, replay.Never)
	driver.After(0, func() { feed.Play(driver) })
	mocks := &replay.Mocks{Goals: map[string][]replay.GoalMock{replay.AnyLeaf: {mock}}}
	if err := driver.Run(ctx, core.Start{Tree: tree.Tree}, mocks, feed.Length); err != nil {
		return nil, err
	}
	c := driver.View
	status := fmt.Sprintf("The mission ended with %v.", c.Phase())
	if c.Phase().Live() {
		status = "The mission is still running: " + timeline.Waiting(c) + "."
	}
	summary := fmt.Sprintf("Replayed %.3f s of %.3f s, in %d ticks. %s", min(driver.Now.Steady, feed.Length).Seconds(), feed.Length.Seconds(), c.Ticks(), status)
	return &ReplayResult{summary, r.failure(c)}, nil
}

// offlineNode stands for the executive in a run on a virtual clock.
func (o LoadOptions) offlineNode() ros.Config {
	return ros.Config{Config: transport.Config{Name: defaultNodeName, Namespace: "/", Distro: cmp.Or(o.Distro, os.Getenv("ROS_DISTRO"))}}
}

// recordOffline starts a recording of a run on a virtual clock, whose input may be a recording too.
func (o LoadOptions) recordOffline(folder string, loaded *plan.Plan, input *recording.Recording) (*recording.Recorder, error) {
	node := o.offlineNode()
	if input != nil {
		node = input.Node()
	}
	return recording.Create(folder, loaded, recording.Options{Node: node, ReadFile: o.ReadFile, Offline: true})
}

package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/observe/runs"
	"github.com/espalier-bt/espalier/bridge/internal/observe/timeline"
	"github.com/espalier-bt/espalier/bridge/internal/observe/view"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
)

// DefaultViewAddress is on the loopback interface. If its port is taken, a view takes any free one.
const DefaultViewAddress = view.DefaultAddress

// ViewOptions says what a view shows, and where.
type ViewOptions struct {
	LoadOptions
	// Address is HOST:PORT, or a PORT on the loopback interface. Without one, the view can only be exported.
	Address string
	// File is a recording, or a scenario, which is run. Without one, the view is for RunOptions.View.
	File string
	// Mission, if set, runs in place of the mission that a scenario names.
	Mission string
}

// View shows a run in a browser. It is read-only, and never delays a tick.
type View struct {
	view   *view.View
	server *view.Server
}

// OpenView makes a view, which the caller must close.
func OpenView(ctx context.Context, options ViewOptions) (*View, error) {
	v, err := options.open(ctx)
	if err != nil {
		return nil, err
	}
	if options.Address == "" {
		return &View{view: v}, nil
	}
	server, err := view.Serve(v, options.Address)
	if err != nil {
		v.Finish()
		return nil, err
	}
	return &View{v, server}, nil
}

// URL is the address of the page, if the view has one.
func (v *View) URL() string {
	if v.server == nil {
		return ""
	}
	return v.server.URL
}

// Opened is closed once a browser has opened the page.
func (v *View) Opened() <-chan struct{} {
	if v.server == nil {
		return nil
	}
	return v.server.Opened
}

// Export writes the run so far as one HTML file that needs nothing else.
func (v *View) Export(w io.Writer) error { return v.view.Export(w) }

// ShowSimulator draws the simulated robot, given each line of `espalier sim --json` as it comes.
func (v *View) ShowSimulator(line []byte) error { return v.view.Simulator(line) }

// Close stops serving. It must not come before the view's run has returned.
func (v *View) Close() error {
	v.view.Finish()
	if v.server == nil {
		return nil
	}
	return v.server.Close()
}

func (o ViewOptions) open(ctx context.Context) (*view.View, error) {
	if o.File == "" {
		return view.Live(), nil
	}
	all := runs.List(o.File)
	o.File = runs.Latest(o.File)
	v := view.Recorded(filepath.Base(o.File))
	defer v.Finish()
	if count := len(all); count > 1 {
		// After a crash and a restart, the stop is in the run before.
		before := filepath.Base(all[count-2].Folder)
		v.Warn(fmt.Sprintf("This is the last of %d runs in its folder. The one before it is %s.", count, before))
	}
	// Any other YAML file, such as a mission, is best explained as a scenario would be.
	if isYAML(o.File) {
		return v, o.playScenario(ctx, v)
	}
	return v, o.playRecording(ctx, v)
}

func (o ViewOptions) playScenario(ctx context.Context, v *view.View) (err error) {
	s, err := scenario.Load(o.File, scenario.Options{Options: o.forNode(o.offlineNode()), Mission: o.Mission})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	result, err := s.Run(ctx, scenario.RunOptions{Taps: []replay.Tap{v.Tap()}})
	if err != nil {
		return err
	}
	v.Judge(failuresOf(result))
	return nil
}

func failuresOf(result *scenario.Result) (failures []timeline.Failure) {
	for _, f := range result.Failures {
		place := filepath.Base(f.File)
		if f.Line > 0 {
			place += fmt.Sprint(":", f.Line)
		}
		failures = append(failures, timeline.Failure{At: f.At, Text: fmt.Sprintf("%s (%s)", f.Message, place)})
	}
	return failures
}

func (o ViewOptions) playRecording(ctx context.Context, v *view.View) (err error) {
	if o.Mission != "" {
		return fmt.Errorf("%s: only a scenario takes another mission (a recording holds its own)", o.File)
	}
	reader, err := bag.Open(o.File)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	recorded, err := recording.Read(reader, o.File)
	if err != nil {
		return err
	}
	loaded, err := recorded.Plan("", o.forNode(o.offlineNode()))
	if err != nil {
		return err
	}
	outcome, err := recorded.Play(ctx, loaded, recording.PlayOptions{
		Taps: []replay.Tap{v.Tap()},
		Gap:  func(from, to time.Duration) { v.Alarm(fmt.Sprintf("The recording lacks the last %v.", to-from)) },
	})
	if err != nil {
		return err
	}
	for _, warning := range reader.Warnings {
		v.Warn(strings.TrimPrefix(warning, filepath.Dir(reader.Files[0])+string(filepath.Separator)))
	}
	if outcome.Divergence != nil {
		v.BreakOff(fmt.Sprintf("The rest of the recording cannot be shown: %v.", outcome.Divergence))
	} else if c := outcome.Core; len(reader.Warnings) > 0 && (c.Phase().Live() || !c.Settled()) {
		v.BreakOff("The recording breaks off here: its run was killed, or is still going.")
	}
	failures, err := recorded.Failures()
	if failures != nil {
		v.Judge(failures)
	}
	return err
}

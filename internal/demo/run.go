package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/config"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/internal/sim/model"
)

// Options configures a demo.
type Options struct {
	// Out is redrawn if it is a terminal, and otherwise gets a line for each event.
	Out io.Writer
	// Run holds the options for a recording and a view. The demo sets the others.
	Run bridge.RunOptions
}

// Run runs the demo to its end. A collision is an error.
// With a view, it starts once the page is open, and keeps that up until the context ends.
func (d Demo) Run(ctx context.Context, options Options) error {
	view := options.Run.View
	if view == nil {
		return d.runMission(ctx, options)
	}
	fmt.Fprintln(options.Out, "The demo starts when you open the page.")
	select {
	case <-view.Opened():
	case <-ctx.Done():
		return nil
	}
	err := d.runMission(ctx, options)
	if ctx.Err() == nil && !errors.As(err, &executive.Diagnostics{}) {
		fmt.Fprintf(options.Out, "The demo has ended. %s stays up until you press Ctrl-C.\n", view.URL())
		<-ctx.Done()
	}
	return err
}

func (d Demo) runMission(ctx context.Context, options Options) (err error) {
	domain, release, err := ros.ReserveDomain()
	if err != nil {
		return err
	}
	defer release()
	folder, err := os.MkdirTemp("", "espalier-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()

	screen := newScreen(options.Out,
		fmt.Sprintf("%s: %s\nTwo processes, over DDS on 127.0.0.1 in domain %d.", d.Name, d.Summary, domain))
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	robot, err := startRobot(d.World, folder, domain, stop, func(record model.Record) {
		screen.post(update{record: &record})
		if line, err := json.Marshal(record); err == nil && options.Run.View != nil {
			_ = options.Run.View.ShowSimulator(line) // It only refuses what is not JSON.
		}
	})
	if err != nil {
		screen.close()
		return err
	}
	run := options.Run
	run.ReadFile, run.Domain, run.Loopback, run.StateDir = config.Files.ReadFile, domain, true, folder
	// The screen shows what the log would.
	run.Log, run.Progress = io.Discard, func(p bridge.Progress) { screen.post(update{progress: &p}) }
	began := time.Now()
	missionErr := bridge.Run(ctx, "missions/"+d.Mission+".yaml", run)
	robotErr := robot.stop()
	screen.close()
	return errors.Join(missionErr, robotErr, checkRecorded(run.Record, began))
}

// checkRecorded stands in for the warning in the log, which a demo does not show.
func checkRecorded(folder string, began time.Time) error {
	runs := bridge.ListRuns(folder)
	if folder != "" && (len(runs) == 0 || runs[len(runs)-1].Start.Before(began)) {
		return fmt.Errorf("%s: nothing was recorded (give a writable folder that no node is using)", folder)
	}
	return nil
}

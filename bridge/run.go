package bridge

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/live/guardian"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/live/navigator"
	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/internal/offline/check"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
)

// DefaultFreezeTimeout is the RunOptions.FreezeTimeout of a run that sets none.
const DefaultFreezeTimeout = guardian.DefaultFreezeTimeout

// RunOptions configures Run. The zero value joins the graph that the environment names.
type RunOptions struct {
	LoadOptions
	Mode Mode
	// ROSArgs is the part of a command line from --ros-args on.
	ROSArgs []string
	// Domain, if not zero, replaces ROS_DOMAIN_ID.
	Domain int
	// Loopback keeps all traffic on 127.0.0.1.
	Loopback bool
	// Log receives the log, and may block without delaying a tick. The default is standard error.
	Log io.Writer

	// NoGuardian runs without the guardian and the journal, so that goals outlive a crash.
	NoGuardian bool
	// FreezeTimeout is how long the executive may stand still before its guardian cancels its goals.
	FreezeTimeout time.Duration
	// StateDir holds the goal journal. The default is espalier under ROS_HOME, or under ~/.ros.
	StateDir string
	// Realtime asks for real-time priority for every thread of this process while Run lasts, and for the guardian.
	Realtime bool

	// State, if set, is a folder in which the mission outlasts a restart.
	State string
	// Resume says what a start does with an unfinished mission there: "paused" (the default), "auto" or "never".
	Resume string

	// Record, if set, is a folder to which a recording of the run is added, for Replay to repeat.
	// A failure to record is logged, and is no error.
	Record string
	// RecordLimit is the most bytes that all the recordings in that folder keep. The default is 256 MiB.
	RecordLimit int64

	// Metrics, if set, is where Prometheus can scrape the node: HOST:PORT, or a PORT on the loopback interface.
	Metrics string
	// Groot2, if set, is such an address at which Groot2 can watch the tree.
	Groot2 string

	// View, if set, shows the run. It comes from OpenView, and serves for one run.
	View *View
	// Progress, if set, is called between ticks when something has changed. It must not wait.
	Progress func(Progress)
}

// Mode is what kind of node Run is.
type Mode uint8

const (
	// Once runs the mission and returns its result.
	Once Mode = iota
	// Managed is a lifecycle node that runs the mission's trees for ExecuteTree goals.
	Managed
	// Navigator is a lifecycle node that stands in for Nav2's bt_navigator. It needs no mission.
	Navigator
)

// Run is the ROS 2 node, until the context ends or, in the mode Once, the mission does.
// It cancels every goal before it returns. An empty path leaves the mission to the
// parameter of that name.
//
// The error is an executive.Diagnostics if the input cannot be used, and
// nothing has moved. It is nil after SUCCESS, and after a stop through the
// context if every goal is confirmed to have ended.
func Run(ctx context.Context, missionPath string, options RunOptions) error {
	config, err := ros.ConfigFromEnv(defaultNodeName)
	if err != nil {
		return executive.Diagnostics{{Message: err.Error()}}
	}
	config.Domain, config.Loopback = cmp.Or(options.Domain, config.Domain), options.Loopback
	config.Distro = cmp.Or(options.Distro, config.Distro)
	run := node.Options{
		Config: config, ROSArgs: options.ROSArgs, Mission: missionPath, Log: cmp.Or[io.Writer](options.Log, os.Stderr),
		Open: ros.Open, Loading: options.forNode, Lint: check.Warnings, Taps: options.taps, Realtime: options.Realtime,
	}
	run.Observing = node.Observing{
		Record: options.Record, RecordLimit: options.RecordLimit, Metrics: options.Metrics, Groot2: options.Groot2,
	}
	run.State, run.Resume = options.State, options.Resume
	if !options.NoGuardian {
		if err := guardian.CheckFreezeTimeout(cmp.Or(options.FreezeTimeout, guardian.DefaultFreezeTimeout)); err != nil {
			return executive.Diagnostics{{Message: err.Error()}}
		}
		run.Guardian = &guardian.Options{FreezeTimeout: options.FreezeTimeout, StateDir: options.StateDir}
	}
	switch options.Mode {
	case Managed:
		run.Role = &node.TreeServer{}
	case Navigator:
		if options.State != "" {
			return executive.Diagnostics{{
				Message: "a navigator keeps no state", Hint: "give --state to the mission that sends it goals",
			}}
		}
		run.Role, run.Config.Name = navigator.New(), navigator.NodeName
	}
	if options.View != nil {
		defer options.View.view.Finish()
	}
	return node.Run(ctx, run)
}

// taps makes what the caller watches a mission with. It is called once the mission has loaded,
// which in a managed node is at each configure.
func (o RunOptions) taps(*plan.Plan) (taps []host.Tap) {
	if o.Progress != nil {
		taps = append(taps, &progressTap{report: o.Progress})
	}
	if o.View != nil {
		taps = append(taps, o.View.view.Tap())
	}
	return taps
}

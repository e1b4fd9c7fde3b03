package bridge

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/guardian"
	"github.com/espalier-bt/espalier/bridge/internal/host"
	"github.com/espalier-bt/espalier/bridge/internal/logs"
	"github.com/espalier-bt/espalier/bridge/internal/recording"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
)

// RunOptions configures Run. The zero value joins the graph that the environment names.
type RunOptions struct {
	LoadOptions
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

	// Record, if set, is a new folder for a recording of the run, which Replay repeats.
	Record string
	// RecordLimit is about the most bytes that the recording keeps. The default is 256 MiB.
	RecordLimit int64

	// Progress, if set, is called between ticks when something has changed. It must not wait.
	Progress func(Progress)
}

// Run runs a mission as a ROS 2 node, until the mission or the context ends.
// It cancels every goal before it returns.
//
// The error is an executive.Diagnostics if the input cannot be used, and
// nothing has moved. It is nil after SUCCESS, and after a stop through the
// context if every goal is confirmed to have ended.
func Run(ctx context.Context, missionPath string, options RunOptions) (err error) {
	config, envErr := ros.ConfigFromEnv(defaultNodeName)
	args, argsErr := config.ApplyArgs(options.ROSArgs)
	if err := errors.Join(envErr, argsErr); err != nil {
		return executive.Diagnostics{{Message: err.Error()}}
	}
	config.Domain, config.Loopback = cmp.Or(options.Domain, config.Domain), options.Loopback
	config.Distro = cmp.Or(options.Distro, config.Distro)

	plan, err := core.Load(missionPath, options.forNode(config))
	if err != nil {
		return err
	}
	tree, err := plan.Tree("")
	if err != nil {
		return err
	}
	log, endLog := logs.New(cmp.Or[io.Writer](options.Log, os.Stderr), args.LogLevel)
	defer endLog()
	for _, warning := range tree.Warnings {
		log.Warn(warning.Error())
	}
	if config.Distro == "" {
		log.Info("no --ros-distro or ROS_DISTRO: using Jazzy's definitions, and staying out of ros2 node list")
	}
	config.Log, config.Types = log, plan.Mission.Types
	hostOptions := options.forHost(args.Params["use_sim_time"] == true)
	if options.Record != "" {
		recorder, createErr := recording.Create(options.Record, plan, recording.Options{
			Node: config, ReadFile: options.ReadFile, Limit: options.RecordLimit, Warn: func(message string) { log.Warn(message) },
		})
		if createErr != nil {
			return executive.Diagnostics{{Message: createErr.Error()}}
		}
		defer func() { err = errors.Join(err, recorder.Close()) }()
		hostOptions.Taps = append(hostOptions.Taps, recorder)
	}
	node, err := ros.Open(config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, node.Close()) }()
	h, err := host.New(node, plan, hostOptions)
	if err != nil {
		return err
	}
	return errors.Join(h.Run(ctx), h.Close())
}

func (o RunOptions) forHost(useSimTime bool) host.Options {
	options := host.Options{UseSimTime: useSimTime}
	if !o.NoGuardian {
		options.Guardian = &guardian.Options{FreezeTimeout: o.FreezeTimeout, StateDir: o.StateDir}
	}
	if o.Progress != nil {
		options.Taps = append(options.Taps, &progressTap{report: o.Progress})
	}
	return options
}

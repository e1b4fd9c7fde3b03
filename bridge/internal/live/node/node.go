// Package node makes a host a full ROS 2 node: parameters, /rosout,
// /diagnostics, a status topic, pause and resume, and optionally a lifecycle.
// All of it runs on the tick's goroutine, after the tick's effects have left.
package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/guardian"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/live/logs"
	"github.com/espalier-bt/espalier/bridge/internal/live/realtime"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/descriptions"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/diagnostics"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rosargs"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rosout"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Options configures Run.
type Options struct {
	// Config is the node before its ROSArgs are applied.
	Config  ros.Config
	ROSArgs []string
	// Mission, if set, replaces the parameter of that name.
	Mission string
	// Role makes the node a managed one. Without it the node runs its mission and exits.
	Role Role
	Log  io.Writer
	// Guardian is nil to run without one.
	Guardian *guardian.Options
	// Realtime, if set, replaces the parameter of that name.
	Realtime bool
	Observing
	// State and Resume, if set, replace the parameters of those names.
	State, Resume string

	Open func(ros.Config) (*ros.Node, error)
	// Loading says how missions are read for a node.
	Loading func(ros.Config) plan.Options
	// Lint, if set, gives the warnings to log about a tree that has loaded.
	Lint func(*plan.Plan, *plan.Tree, plan.Options) []string
	// Taps, if set, is called for each mission that has loaded.
	// A tap that is an io.Closer is closed after that mission's last step.
	Taps func(loaded *plan.Plan) []host.Tap
}

// Node is the running node. Use it only on its own goroutine.
type Node struct {
	ROS    *ros.Node
	Log    *zap.Logger
	Params *params.Set
	// Plan and Host are nil while no mission is loaded.
	Plan *plan.Plan
	Host *host.Host
	Jobs Jobs

	options Options
	loading plan.Options
	taps    []host.Tap
	managed *managed
	// stored is that of the mission that is loaded.
	stored *stored
	// exiting is set once the process has begun to end.
	exiting bool

	status    statusTopic
	health    health
	observers observers
	inputs    inputs
}

// Run runs the node until the context ends or, with no Role, until its mission does.
// The error is an executive.Diagnostics if the input cannot be used.
func Run(ctx context.Context, options Options) (err error) {
	n := &Node{options: options}
	n.Jobs.node, n.status.node, n.health.node = n, n, n
	n.observers.node, n.inputs.node = n, n
	config := options.Config
	args, argsErr := rosargs.Parse(options.ROSArgs, config.Name)
	if err := errors.Join(argsErr, n.declare(args.Params)); err != nil {
		return executive.Diagnostics{{Message: err.Error()}}
	}
	config.Name, config.Namespace, config.Enclave = args.Name, args.Namespace, args.Enclave
	for _, remap := range args.Remaps {
		config.Remaps = append(config.Remaps, ros.Remap{From: remap.From, To: remap.To})
	}
	n.loading = options.Loading(config)
	config.Types = msgs.NewRegistry(msgs.Options{Distro: config.Distro, AmentPrefixes: n.loading.AmentPrefixes})

	toRosout, endLog := n.openLog(args)
	defer endLog()
	config.Log = n.Log
	for _, warning := range args.Warnings {
		n.Log.Warn(warning)
	}
	n.warnOfUnknownParameters()

	defer func() { err = errors.Join(err, n.stored.close()) }()
	// A node that will only exit refuses a bad mission before it joins the graph.
	var loaded *plan.Plan
	var job *Job
	if options.Role == nil {
		if loaded, job, err = n.loadOnce(); err != nil {
			return err
		}
	}
	if config.Distro == "" {
		n.Log.Info("no --ros-distro or ROS_DISTRO: using Jazzy's definitions, and staying out of ros2 node list")
	}
	if n.ROS, err = options.Open(config); err != nil {
		return err
	}
	defer func() {
		toRosout.Flush()
		err = errors.Join(err, n.ROS.Close())
	}()
	if !args.NoRosoutLogs {
		n.WarnMissing("/rosout", toRosout.Attach(n.ROS))
	}
	n.serve()
	n.observers.serve()
	defer n.observers.close()
	if params.Get[bool](n.Params, realtimeParameter) {
		defer realtime.Start(realtime.ExecutivePriority, n.Log)()
		if options.Guardian != nil {
			n.options.Guardian = new(*options.Guardian)
			n.options.Guardian.Realtime = true
		}
	}
	if options.Role != nil {
		return n.runManaged(ctx)
	}
	return n.runOnce(ctx, loaded, job)
}

func (n *Node) openLog(args rosargs.Args) (*rosout.Core, func()) {
	out := n.options.Log
	if args.NoStdoutLogs {
		out = io.Discard
	}
	log, end := logs.New(out, args.LogLevel)
	toRosout := rosout.NewCore(args.LogLevel)
	n.Log = log.WithOptions(zap.WrapCore(func(console zapcore.Core) zapcore.Core { return zapcore.NewTee(console, toRosout) }))
	return toRosout, end
}

func (n *Node) serve() {
	n.WarnMissing("the parameter services", n.Params.Serve(n.ROS, n.Now))
	n.WarnMissing("the pause, resume and stop services", n.serveControls())
	n.WarnMissing("the type descriptions", descriptions.Serve(n.ROS))
	n.WarnMissing("the status topic", n.status.advertise())
	var err error
	n.health.updater, err = diagnostics.Start(n.ROS, diagnostics.Options{Collect: n.health.diagnose, Now: n.Now})
	n.WarnMissing("/diagnostics", err)
}

// WarnMissing logs a part that could not be made, as when librcl lacks its type support. Missions run without it.
func (n *Node) WarnMissing(part string, err error) {
	if err != nil {
		n.Log.Warn(fmt.Sprintf("running without %s: %v", part, err))
	}
}

// Now is the ROS time.
func (n *Node) Now() time.Time {
	switch {
	case !params.Get[bool](n.Params, useSimTime):
		return time.Now()
	case n.Host == nil:
		return time.Unix(0, 0)
	}
	return time.Unix(0, int64(n.Host.View().Clock().ROS))
}

// connect gives a loaded mission its endpoints and its guardian.
func (n *Node) connect(loaded *plan.Plan, options host.Options) (err error) {
	n.taps = n.observers.taps(loaded)
	if n.options.Taps != nil {
		n.taps = append(n.taps, n.options.Taps(loaded)...)
	}
	// The node's own tap comes last, because it may start the next tree.
	n.taps = append(append(n.taps, options.Taps...), &tap{n})
	options.Taps, options.Guardian, options.UseSimTime = n.taps, n.options.Guardian, params.Get[bool](n.Params, useSimTime)
	if n.stored.store != nil {
		options.Store = n.stored.store
	}
	n.Plan = loaded
	n.inputs.declare(loaded.Mission)
	n.Host, err = host.New(n.ROS, loaded.Setup(), options)
	if err != nil {
		return errors.Join(err, n.disconnect())
	}
	return nil
}

func (n *Node) disconnect() (err error) {
	if n.Host != nil {
		err = n.Host.Close()
	}
	for _, t := range n.taps {
		if closer, ok := t.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
	}
	n.inputs.close()
	n.Plan, n.Host, n.taps, n.health.seen = nil, nil, nil, host.Stats{}
	return errors.Join(err, n.stored.close())
}

// inBackground does work on another goroutine, so that no disk or large file holds up a cancel.
func (n *Node) inBackground(work func() error, done func(error)) {
	go func() {
		err := work()
		n.ROS.Post(func() { done(err) })
	}()
}

// tap is how the node follows its own host.
type tap struct{ *Node }

func (t *tap) Started(view core.View) {
	view.Observe(executive.Observer{Changed: func(_ executive.NodeID, from, to executive.Status) {
		t.status.stale = t.status.stale || from == executive.Running || to == executive.Running
	}})
}

func (*tap) Applied(core.Clock, core.Event) {}

func (t *tap) Stepped(_ core.Clock, out *core.Output) {
	t.health.noteTrouble(out.Notices)
	t.Jobs.follow(out)
	t.Jobs.releaseWaiters(false)
	t.Jobs.startNext()
}

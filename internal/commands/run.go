package commands

import (
	"cmp"
	"errors"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/executive"
)

func newRunCommand(load bridge.LoadOptions) *cobra.Command {
	options := bridge.RunOptions{LoadOptions: load}
	var managed, navigator bool
	var viewAddress string
	cmd := &cobra.Command{
		Use:   "run [MISSION.yaml] [flags] [--ros-args ...]",
		Short: "Run a mission as a ROS 2 node",
		Long: `Run a mission as a ROS 2 node, and exit with its result.

The mission file names a tree, and binds its leaves to topics, actions and
services. SIGINT and SIGTERM cancel every goal before the node exits. If the
node dies or freezes instead, a guardian process cancels them.

With --managed it is a lifecycle node that stays, and runs the mission's trees
for ExecuteTree goals. With --navigator it serves navigate_to_pose and
navigate_through_poses, and needs no mission. The mission may also be given as
the parameter "mission".

The exit code is 0 for SUCCESS or a clean stop; 1 for FAILURE, a fault, or a
goal whose stop is unconfirmed; and 2 for input that cannot be used.`,
		Example: `  espalier run config/missions/door.yaml
  espalier run door.yaml --ros-args -r __ns:=/robot1 -r door/open:=/door7/open
  espalier run door.yaml --ros-args -p use_sim_time:=true -p blackboard.exit_x:=5.0
  espalier run --managed --ros-args -p mission:=door.yaml -p autostart:=true
  espalier run --navigator --ros-args --params-file nav2_params.yaml`,
	}
	takeROSArgs(cmd, cobra.MaximumNArgs(1), func(files, rosArgs []string) error {
		if options.FreezeTimeout == 0 {
			return errors.New("--freeze-timeout cannot be 0: give a long one, or --no-guardian to run without the check")
		}
		// A log whose reader has gone must not end the mission.
		signal.Ignore(syscall.SIGPIPE)
		options.ROSArgs, options.Log = rosArgs, cmd.ErrOrStderr()
		switch {
		case managed && navigator:
			return errors.New("--managed and --navigator are two kinds of node: give one")
		case managed:
			options.Mode = bridge.Managed
		case navigator:
			options.Mode = bridge.Navigator
		}
		return withView(cmd, viewAddress, &options, func() error {
			return runError(bridge.Run(cmd.Context(), cmp.Or(files...), options))
		})
	})
	flags := cmd.Flags()
	flags.BoolVar(&managed, "managed", false, "be a lifecycle node that serves the ExecuteTree action")
	flags.BoolVar(&navigator, "navigator", false, "be a lifecycle node in place of Nav2's bt_navigator")
	distroFlag(flags, &options.Distro)
	// As a launch prefix, this command is followed by the path of the program that it replaces.
	flags.String("in-place-of", "", "a program that is not run")
	flags.Lookup("in-place-of").Hidden = true
	flags.BoolVar(&options.Loopback, "loopback", false, "keep all traffic on 127.0.0.1")
	flags.BoolVar(&options.NoGuardian, "no-guardian", false,
		"run with no guardian and no journal, as under a debugger: goals then outlive a crash")
	flags.DurationVar(&options.FreezeTimeout, "freeze-timeout", bridge.DefaultFreezeTimeout,
		"how long the node may stand still before its guardian cancels its goals")
	flags.BoolVar(&options.Realtime, "realtime", false, "ask for real-time priority, to react in time on a busy machine")
	flags.StringVar(&options.Metrics, "metrics", "", "serve Prometheus metrics on this `[HOST:]PORT`")
	flags.Lookup("metrics").NoOptDefVal = "127.0.0.1:9464"
	flags.StringVar(&options.Groot2, "groot2", "", "let Groot2 watch the tree, on this `[HOST:]PORT`")
	flags.Lookup("groot2").NoOptDefVal = "127.0.0.1:1667"
	flags.StringVar(&options.State, "state", "",
		"keep the mission's place in this `FOLDER`, so that it outlasts a restart")
	flags.StringVar(&options.Resume, "resume", "",
		"what a start does with an unfinished mission: paused (the default), auto or never")
	addRecordFlags(cmd, &options)
	addViewFlag(cmd, &viewAddress)
	return cmd
}

// runError tells input that could not be used from a run that went wrong.
func runError(err error) error {
	if err == nil || errors.As(err, &executive.Diagnostics{}) {
		return err
	}
	return failed(err)
}

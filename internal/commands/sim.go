package commands

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/internal/sim"
	"github.com/espalier-bt/espalier/internal/sim/model"
	"github.com/espalier-bt/espalier/msgs"
)

type simFlags struct {
	options                   sim.Options
	distro                    string
	loopback, json, exitOnEOF bool
	linger                    time.Duration
}

func newSimCommand() *cobra.Command {
	var f simFlags
	cmd := &cobra.Command{
		Use:   "sim [WORLD.yaml] [flags] [--ros-args ...]",
		Short: "Run the simulated robot",
		Long: `Run the simulated robot as a ROS 2 node, until it is interrupted.

It has odometry, TF, a laser, a battery and an emergency stop, and serves
navigate_to_pose and Nav2's planner, controller and recovery actions. The world
file gives walls, a door, obstacles, a dock, and events that change them.
Without one the robot stands on an open floor.

The exit code is 1 if the robot hit something.`,
		Example: `  espalier sim config/worlds/door.yaml --loopback
  espalier sim config/worlds/door.yaml --clock --speed 5 --ros-args -r __ns:=/robot1
  espalier sim config/worlds/door.yaml --json | jq -c 'select(.type != "state")'`,
	}
	takeROSArgs(cmd, cobra.MaximumNArgs(1), func(files, rosArgs []string) error { return f.run(cmd, files, rosArgs) })
	flags := cmd.Flags()
	flags.BoolVar(&f.options.Clock, "clock", false,
		"publish /clock and stamp messages with it (also: -p use_sim_time:=true)")
	flags.Float64Var(&f.options.Speed, "speed", 1, "simulated seconds per second, from 0.01 to 20")
	distroFlag(flags, &f.distro)
	flags.BoolVar(&f.loopback, "loopback", false, "keep all traffic on 127.0.0.1")
	flags.BoolVar(&f.json, "json", false, "write the pose, the door, goals and events as JSON lines")
	flags.BoolVar(&f.exitOnEOF, "exit-on-eof", false, "exit when standard input closes")
	flags.DurationVar(&f.linger, "linger", 0, "when interrupted, wait up to this long for running goals to be cancelled")
	return cmd
}

func (f simFlags) run(cmd *cobra.Command, files, rosArgs []string) error {
	world, worldErr := model.DefaultWorld(), error(nil)
	if len(files) == 1 {
		world, worldErr = model.Load(files[0])
	}
	config, configErr := f.configure(cmd.ErrOrStderr(), rosArgs)
	if err := errors.Join(worldErr, configErr); err != nil {
		return err
	}
	node, err := ros.Open(config)
	if err != nil {
		return failed(err)
	}

	ctx, stop := context.WithCancel(context.WithoutCancel(cmd.Context()))
	defer stop()
	if f.exitOnEOF {
		go func() {
			_, _ = io.Copy(io.Discard, cmd.InOrStdin()) // a read error is an end too
			stop()
		}()
	}
	if f.json {
		lines := json.NewEncoder(cmd.OutOrStdout())
		f.options.Record = func(record model.Record) {
			if lines.Encode(record) != nil {
				stop()
			}
		}
	}
	f.stopOnInterrupt(cmd.Context(), node, stop)
	s, err := sim.Run(ctx, node, world, f.options)
	if err := errors.Join(err, node.Close()); err != nil {
		return failed(err)
	}
	if !f.json {
		fmt.Fprintf(cmd.OutOrStdout(),
			"drove %.1f m; goals: %d (%d succeeded, %d canceled, %d aborted); notifications: %d; collisions: %d\n",
			s.Distance, s.Goals, s.Succeeded, s.Canceled, s.Aborted, s.Notifications, s.Collisions)
	}
	if s.Collisions > 0 {
		return failed(errors.New("the simulated robot had a collision"))
	}
	return nil
}

// stopOnInterrupt lets the robot outlive a Ctrl-C that also reached its mission, whose cancels are on their way.
func (f *simFlags) stopOnInterrupt(interrupt context.Context, node *ros.Node, stop func()) {
	running, record := 0, f.options.Record
	f.options.Record = func(r model.Record) {
		switch r.Type {
		case model.RecordGoalStart:
			running++
		case model.RecordGoalEnd:
			running--
		}
		if record != nil {
			record(r)
		}
	}
	context.AfterFunc(interrupt, func() {
		node.Post(func() {
			node.After(f.linger, stop)
			node.Every(100*time.Millisecond, func() {
				if running == 0 {
					stop()
				}
			})
		})
	})
}

func (f *simFlags) configure(stderr io.Writer, rosArgs []string) (ros.Config, error) {
	config, envErr := ros.ConfigFromEnv(sim.NodeName)
	args, argsErr := config.ApplyArgs(rosArgs)
	config.Loopback = f.loopback
	if f.distro != "" {
		config.Distro = f.distro
	}
	config.Types = msgs.NewRegistry(msgs.Options{
		Distro: config.Distro, AmentPrefixes: filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")),
	})
	encoding := zap.NewDevelopmentEncoderConfig()
	encoding.EncodeTime = zapcore.TimeEncoderOfLayout("15:04:05.000")
	config.Log = zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(encoding), zapcore.AddSync(stderr), args.LogLevel))

	f.options.Clock = f.options.Clock || args.Params["use_sim_time"] == true
	speedErr := f.options.Validate()
	if f.options.Speed == 0 {
		speedErr = errors.New("the speed is 0: use a factor from 0.01 to 20")
	}
	return config, errors.Join(envErr, argsErr, speedErr)
}

package commands

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/bridge"
)

func newReplayCommand(load bridge.LoadOptions) *cobra.Command {
	options := bridge.ReplayOptions{LoadOptions: load}
	var remaps []string
	cmd := &cobra.Command{
		Use:   "replay [MISSION.yaml] BAG",
		Short: "Run a mission against a bag on a virtual clock",
		Long: `Run a mission against a bag, and print a timeline of its guards, goals, cancels
and results. It needs no ROS, and gives the same timeline on every run.

Actions and services are mocked. A goal is accepted after 10 ms, and runs until
it is cancelled or --goal-time has passed. A call is answered after 10 ms. For
other behaviour, write a scenario: see 'espalier test'.

If BAG was made with --record, the recorded run is repeated tick for tick, with
the servers' real answers. With a changed mission, the replay shows the first
place where the two part. Any of the flags but --ros-distro plays it as a plain bag.
The runs of a folder that has several are listed, and the latest is taken.

The exit code is 1 if the mission fails, breaks an invariant or parts from its recording.`,
		Example: `  espalier replay door.yaml rosbag2_2025_01_31-14_02_11
  espalier replay door.yaml afternoon.mcap --from 12m --until 15m -r /door7/open:=door/open
  espalier replay runs/monday
  espalier replay door-fixed.yaml runs/monday`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 && len(args) != 2 {
				return fmt.Errorf("name a mission and a bag, or a recording alone (see '%s --help')", cmd.CommandPath())
			}
			if cmd.Flags().Changed("goal-time") && options.GoalTime <= 0 {
				return errors.New("--goal-time must be above zero (leave it out for goals that run until they are cancelled)")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if options.Remap, err = parseRemaps(remaps); err != nil {
				return err
			}
			if len(args) == 1 {
				args = []string{"", args[0]}
			}
			listRuns(cmd.ErrOrStderr(), args[1])
			out := bufio.NewWriter(cmd.OutOrStdout())
			options.Timeline = out
			options.Warn = func(message string) { fmt.Fprintln(cmd.ErrOrStderr(), "warning:", escapeControls(message)) }
			result, err := bridge.Replay(cmd.Context(), args[0], args[1], options)
			if err == nil {
				fmt.Fprintln(out, result.Summary)
			}
			if err = errors.Join(err, out.Flush()); err == nil && result.Failure != nil {
				return failed(result.Failure)
			}
			return unlessInterrupted(err)
		},
	}
	flags := cmd.Flags()
	flags.DurationVar(&options.From, "from", 0, "start this long after the bag's first message")
	flags.DurationVar(&options.Until, "until", 0, "stop this long after the bag's first message (default its end)")
	flags.StringArrayVarP(&remaps, "remap", "r", nil,
		"play a topic of the bag under the mission's name, as `BAG_TOPIC:=MISSION_TOPIC`")
	flags.BoolVar(&options.SimTime, "clock", false,
		"take ROS time from the bag's /clock, and not from its messages' times")
	flags.DurationVar(&options.GoalTime, "goal-time", 0,
		"how long each goal takes to succeed (default: until it is cancelled)")
	flags.BoolVar(&options.AsBag, "as-bag", false, "play only the samples of a recording, against mocks")
	flags.StringVar(&options.Record, "record", "", "record the replay in this new `FOLDER`")
	distroFlag(flags, &options.Distro)
	return cmd
}

// unlessInterrupted keeps a run that a signal cut short from counting as passed, or as bad input.
func unlessInterrupted(err error) error {
	if errors.Is(err, context.Canceled) {
		return failed(errors.New("interrupted"))
	}
	return err
}

func parseRemaps(rules []string) (map[string]string, error) {
	remaps := map[string]string{}
	for _, rule := range rules {
		from, to, _ := strings.Cut(rule, ":=")
		if from == "" || to == "" {
			return nil, fmt.Errorf("%q is not a remap: write BAG_TOPIC:=MISSION_TOPIC", rule)
		}
		remaps[from] = to
	}
	return remaps, nil
}

// addRecordFlags gives a command that runs a mission its flight recorder.
func addRecordFlags(cmd *cobra.Command, options *bridge.RunOptions) {
	cmd.Flags().StringVar(&options.Record, "record", "",
		"add a recording of the run to this `FOLDER`, as a rosbag that 'espalier replay' repeats")
	cmd.Flags().Func("record-limit", "keep at most this many `MiB` of all its runs, the newest (default 256)",
		func(text string) error {
			size, err := strconv.ParseUint(text, 10, 32)
			options.RecordLimit = int64(size) << 20
			if err != nil || size == 0 {
				return errors.New("give a whole number of MiB, with no unit")
			}
			return nil
		})
}

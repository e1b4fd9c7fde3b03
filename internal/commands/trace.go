package commands

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/internal/trace"
)

func newTraceCommand(load bridge.LoadOptions) *cobra.Command {
	var scriptPath, tree string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "trace TREE.xml --script SCRIPT.json",
		Short: "Tick a tree with scripted leaves, and show each tick",
		Long: `Tick a tree with scripted leaves, and show which leaves each tick reached or halted.
It needs no robot and no ROS. The script is JSON, of at most 16 MiB:

  ticks       how many ticks to run, up to 1,000,000; the tree starts again
              when it finishes
  leaves      the statuses that each leaf returns in turn, by its name or else
              its ID; the last one repeats
  period_ms   tree time between ticks (100)
  halt_after  tick numbers, from 1, after which the whole tree is halted
  blackboard  the main tree's first entries

It knows every node that run does, and takes a mission in place of a tree. Each
leaf that needs a robot is scripted. To Nav2's decorators the robot stands still.

It exits 0 whatever the tree returns, 1 on a fault and 2 on input that it cannot use.`,
		Example: `  echo '{"ticks": 3, "leaves": {"IsDoorOpen": ["SUCCESS", "SUCCESS", "FAILURE"],
    "ApproachDoor": ["SUCCESS"], "WalkThrough": ["RUNNING"]}}' > closing.json
  espalier trace door.xml --script closing.json`,
		Args: oneArgument("name one tree's XML file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			sandbox, treeErr := bridge.OpenSandbox(args[0], load)
			script, scriptErr := readTraceScript(cmd, scriptPath)
			if err := errors.Join(treeErr, scriptErr); err != nil {
				return err
			}
			t, err := trace.New(sandbox, tree, script)
			if err != nil {
				return err
			}
			if warnings := t.Warnings(); len(warnings) > 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), warnings)
			}
			write := t.WriteTable
			if asJSON {
				write = t.WriteJSON
			}
			if err := write(cmd.Context(), cmd.OutOrStdout()); err != nil {
				return failed(err)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&scriptPath, "script", "", "the JSON `file` that says what the leaves return (required)")
	cmd.Flags().StringVar(&tree, "tree", "", "the `ID` of the tree to run, in place of the main one")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object per tick")
	distroFlag(cmd.Flags(), &load.Distro)
	return cmd
}

func readTraceScript(cmd *cobra.Command, path string) (*trace.Script, error) {
	if path == "" {
		return nil, fmt.Errorf("trace needs --script SCRIPT.json (see '%s --help')", cmd.CommandPath())
	}
	return trace.LoadScript(path)
}

package commands

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/bridge"
)

func newVerifyCommand(load bridge.LoadOptions) *cobra.Command {
	options := bridge.VerifyOptions{LoadOptions: load}
	var save string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify MISSION.yaml",
		Short: "Prove a mission's invariants, or show a run that breaks one",
		Long: `Explores every behaviour of a mission: conditions true, false or unknown; goals
accepted, rejected, finished or lost; deadlines passing; pauses. It needs no ROS.

Each invariant gets its own verdict. A proof lists its assumptions and the starting
values that it rests on. A counterexample is replayed before it is shown.

Exit codes: 0 all are proved; 1 one is refuted, or a run ends in a fault; 2 the
mission does not load or has no invariants; 3 the budget ran out, a counterexample
does not replay, or an invariant's leaf never runs.`,
		Example: `  espalier verify config/missions/door.yaml
  espalier verify config/missions/door-hazard.yaml --save door-closes.yaml
  espalier test door-closes.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.MaxStates <= 0 || options.Timeout <= 0 {
				return errors.New("--max-states and --timeout must be above 0")
			}
			if err := checkSaveTarget(save); err != nil {
				return err
			}
			options.Progress = func(states, depth int) {
				fmt.Fprintf(cmd.ErrOrStderr(), "%d states so far, in runs of %d ticks\n", states, depth)
			}
			found, err := bridge.Verify(cmd.Context(), args[0], options)
			if err != nil {
				return err
			}
			report, remarks := found.Report, cmd.OutOrStdout()
			if asJSON {
				report, remarks = string(found.JSON(filepath.ToSlash(args[0]))), cmd.ErrOrStderr()
			}
			fmt.Fprint(cmd.OutOrStdout(), report)
			switch {
			case found.Proved:
				return nil
			case !found.Refuted:
				return &exitError{code: exitInconclusive}
			case save == "":
				return failed(nil)
			}
			if err := saveCounterexample(found, args[0], save); err != nil {
				return failed(fmt.Errorf("cannot save the counterexample: %w", err))
			}
			fmt.Fprintf(remarks, "Saved as a scenario. Run it with: %s test %s\n", cmd.Root().Name(), save)
			return failed(nil)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&save, "save", "", "write the first counterexample to this scenario `FILE`")
	flags.BoolVar(&asJSON, "json", false, "print the verdicts as JSON")
	flags.BoolVar(&options.Restarts, "restarts", false,
		"allow a restart of the executive at any moment, as with run --state")
	flags.IntVar(&options.MaxStates, "max-states", 2_000_000, "give up after this many states")
	flags.DurationVar(&options.Timeout, "timeout", 5*time.Minute, "give up after this long")
	distroFlag(flags, &options.Distro)
	return cmd
}

// checkSaveTarget keeps a mistyped path from overwriting a mission, a tree or a scenario written by hand.
func checkSaveTarget(path string) error {
	if old, err := os.ReadFile(path); err == nil && len(old) > 0 &&
		!bytes.HasPrefix(old, []byte("# Written by espalier verify.")) {
		return fmt.Errorf("%s exists, and verify did not write it: remove it, or save under another name", path)
	}
	return nil
}

func saveCounterexample(found *bridge.Verification, mission, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return err
	}
	if mission, err = filepath.Abs(mission); err != nil {
		return err
	}
	if mission, err = filepath.Rel(folder, mission); err != nil {
		return err
	}
	return os.WriteFile(path, found.Scenario(filepath.ToSlash(mission)), 0o644)
}

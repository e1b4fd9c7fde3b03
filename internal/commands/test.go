package commands

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/bridge"
)

func newTestCommand(load bridge.LoadOptions) *cobra.Command {
	options := bridge.ScenarioOptions{LoadOptions: load}
	var junit string
	var verbose bool
	var least float64
	cmd := &cobra.Command{
		Use:   "test PATH...",
		Short: "Run scenario tests on a virtual clock",
		Long: `Run scenario files, and every scenario in the folders given.

A scenario names a mission, says what the world does, from a bag or line by
line, and says what must come of it. It needs no ROS, and gives the same result
on every run. A failure shows its line and the timeline around it. The report
ends with the nodes and outcomes that no scenario reached.

The exit code is 1 if a scenario fails or --min-coverage is missed, and 2 if a
scenario cannot be used.`,
		Example: `  espalier test test/scenarios
  espalier test door-closes.yaml --verbose
  espalier test door-closes.yaml --mission config/missions/door-hazard.yaml
  espalier test test/scenarios --junit build/scenarios.xml`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("name scenario files, or folders of them (see '%s --help')", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			out := cmd.OutOrStdout()
			if verbose {
				options.Timeline = out
			}
			options.Done = func(result bridge.ScenarioResult) { printScenario(out, cmd.ErrOrStderr(), result) }
			report, err := bridge.RunScenarios(cmd.Context(), args, options)
			if err != nil {
				return unlessInterrupted(err)
			}
			if junit != "" {
				if err := writeJUnit(junit, report); err != nil {
					return err
				}
			}
			return summarizeScenarios(out, report, least)
		},
	}
	cmd.Flags().StringVar(&options.Mission, "mission", "",
		"run this mission `FILE` in place of the one that each scenario names")
	distroFlag(cmd.Flags(), &options.Distro)
	cmd.Flags().StringVar(&junit, "junit", "", "also write the results to this `FILE`, as JUnit XML")
	cmd.Flags().StringVar(&options.Record, "record", "", "keep a recording of each scenario that fails in this `FOLDER`")
	cmd.Flags().Func("min-coverage",
		"fail if under this `SHARE` of the nodes, or of the outcomes, is reached: 80% or 0.8",
		func(text string) (err error) {
			least, err = parsePercent(text)
			return err
		})
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "print each scenario's whole timeline")
	return cmd
}

func printScenario(out, log io.Writer, result bridge.ScenarioResult) {
	for _, warning := range result.Warnings {
		fmt.Fprintln(log, "warning:", escapeControls(warning))
	}
	switch {
	case result.Err != nil:
		fmt.Fprintln(out, "ERROR", result.Path)
		fmt.Fprintln(log, result.Err)
	case result.Passed():
		fmt.Fprintln(out, "ok   ", result.Path)
	default:
		fmt.Fprintf(out, "FAIL  %s\n\n%s\n\n", result.Path, strings.Join(result.Failures, "\n\n"))
	}
	if result.Recording != "" {
		fmt.Fprintln(out, "recorded in", result.Recording)
	}
}

func writeJUnit(path string, report *bridge.ScenarioReport) error {
	var text bytes.Buffer
	if err := report.WriteJUnit(&text); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o666)
}

func summarizeScenarios(out io.Writer, report *bridge.ScenarioReport, least float64) error {
	if report.Nodes > 0 {
		fmt.Fprintf(out, "\nReached %d of %d nodes, and %d of %d outcomes of leaves.\n", report.NodesReached, report.Nodes,
			report.OutcomesReached, report.Outcomes)
	}
	for _, gap := range report.Unreached {
		fmt.Fprintln(out, " ", gap)
	}
	passed, unusable := 0, 0
	for _, result := range report.Results {
		if result.Passed() {
			passed++
		} else if result.Err != nil {
			unusable++
		}
	}
	fmt.Fprintf(out, "%d passed, %d failed", passed, len(report.Results)-passed-unusable)
	if unusable > 0 {
		fmt.Fprintf(out, ", %d could not be run\n", unusable)
		return &exitError{code: exitBadInput}
	}
	fmt.Fprintln(out)
	short := errors.Join(checkCoverage("nodes", report.NodesReached, report.Nodes, least),
		checkCoverage("outcomes", report.OutcomesReached, report.Outcomes, least))
	if passed < len(report.Results) || short != nil {
		return failed(short)
	}
	return nil
}

// parsePercent reads 80%, 80 or 0.8. A bare 1 is all.
func parsePercent(text string) (float64, error) {
	digits, isPercent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(digits, 64)
	if !isPercent && share <= 1 {
		share *= 100
	}
	if err != nil || !(share >= 0 && share <= 100) {
		return 0, errors.New("give a share from 0% to 100%, as in 80% or 0.8")
	}
	return share, nil
}

func checkCoverage(what string, reached, all int, leastPercent float64) error {
	// The margin is for a share that a real does not hold exactly.
	if float64(100*reached) >= leastPercent*float64(all)-1e-6 {
		return nil
	}
	return fmt.Errorf("the scenarios reach %.1f%% of the %s, and --min-coverage asks for %.6g%%",
		float64(1000*reached/all)/10, what, leastPercent)
}

package commands

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/bridge"
)

func newCheckCommand(load bridge.LoadOptions) *cobra.Command {
	options := bridge.CheckOptions{LoadOptions: load}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Find load errors and unsafe patterns in missions and trees",
		Long: `Check missions, trees, Groot2 projects and scenarios, and those in the folders given.

It lists every load error, and warns of trees that load and then do not do what
they seem to say, such as a guard that is checked only once. A tree is judged
with the mission that uses it, or else by its tags and its TreeNodesModel.

To keep something as it is, say why just before the node or the binding:

  <!-- espalier:ignore stale-guard The battery only matters at the start. -->
  # espalier:ignore unused-binding The night shift's tree uses it.

The exit code is 1 if there is an error, and 2 if there is nothing to check.`,
		Example: `  espalier check config/missions/door-hazard.yaml
  espalier check --strict my_robot/
  espalier check --json behavior_trees/*.xml`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("name missions, trees, or folders of them (see '%s --help')", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := bridge.Check(args, options)
			if err != nil {
				return err
			}
			if asJSON {
				err = printFindingsAsJSON(cmd.OutOrStdout(), report.Findings)
			} else {
				printCheckReport(cmd.OutOrStdout(), report)
			}
			if err == nil && report.Count("error") > 0 {
				return failed(nil)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&options.Strict, "strict", false, "make each warning an error")
	cmd.Flags().BoolVar(&asJSON, "json", false, `print a list of {"rule", "severity", "file", "line", "message"}`)
	distroFlag(cmd.Flags(), &options.Distro)
	return cmd
}

func printCheckReport(out io.Writer, report *bridge.CheckReport) {
	for _, f := range report.Findings {
		place := escapeControls(f.File)
		for _, number := range []int{f.Line, f.Column} {
			if number > 0 {
				place += fmt.Sprint(":", number)
			}
		}
		fmt.Fprintf(out, "%s: %s: %s [%s]\n", place, f.Severity, escapeControls(f.Message), f.Rule)
		if f.Source != "" {
			fmt.Fprintf(out, "%6d | %s\n", f.Line, escapeControls(f.Source))
		}
		if f.Fix != "" {
			fmt.Fprintf(out, "  fix: %s\n", escapeControls(f.Fix))
		}
		for line := range strings.Lines(f.Rewrite) {
			fmt.Fprintf(out, "       %s\n", escapeControls(strings.TrimSuffix(line, "\n")))
		}
		fmt.Fprintln(out)
	}
	count := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprint(n, " ", noun)
	}
	fmt.Fprintf(out, "%s, %s and %s in %s, %s and %s\n",
		count(report.Count("error"), "error"), count(report.Count("warning"), "warning"), count(report.Count("note"), "note"),
		count(report.Missions, "mission"), count(report.Trees, "tree file"), count(report.Scenarios, "scenario"))
}

func printFindingsAsJSON(out io.Writer, findings []bridge.Finding) error {
	type item struct {
		Rule     string `json:"rule"`
		Severity string `json:"severity"`
		File     string `json:"file"`
		Line     int    `json:"line"`
		Message  string `json:"message"`
	}
	items := make([]item, len(findings))
	for i, f := range findings {
		items[i] = item{f.Rule, f.Severity, f.File, f.Line, f.Message}
		if f.Fix != "" {
			items[i].Message += " (" + f.Fix + ")"
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(items)
}

package commands

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/internal/demo"
)

func newDemoCommand() *cobra.Command {
	var list strings.Builder
	var names []string
	for _, d := range demo.All() {
		fmt.Fprintf(&list, "\n  %-12s %s", d.Name, d.Summary)
		names = append(names, d.Name)
	}
	var options demo.Options
	var viewAddress string
	cmd := &cobra.Command{
		Use:   "demo [NAME]",
		Short: "Run a shipped mission against the simulated robot",
		Long: `Run a shipped mission against the simulated robot. The robot is a second
process, and the two talk over DDS on 127.0.0.1, in a domain of their own.
No ROS install is needed. The default is the first of:
` + list.String(),
		Example:   "  espalier demo\n  espalier demo --view\n  espalier demo door-hazard",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := demo.Find(append(args, names[0])[0])
			if err != nil {
				return err
			}
			options.Out = cmd.OutOrStdout()
			return withView(cmd, viewAddress, &options.Run, func() error { return runError(d.Run(cmd.Context(), options)) })
		},
	}
	addRecordFlags(cmd, &options.Run)
	addViewFlag(cmd, &viewAddress)
	return cmd
}

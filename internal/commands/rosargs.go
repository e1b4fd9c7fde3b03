package commands

import (
	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/bridge/ros"
)

// takeROSArgs makes a command accept --ros-args sections, which the flag parser would refuse.
func takeROSArgs(cmd *cobra.Command, positional cobra.PositionalArgs, run func(own, rosArgs []string) error) {
	cmd.DisableFlagParsing = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		own, rosArgs := ros.SplitArgs(args)
		if err := cmd.Flags().Parse(own); err != nil {
			return cmd.FlagErrorFunc()(cmd, err)
		}
		if cmd.Flags().Changed("help") {
			return cmd.Help()
		}
		if err := positional(cmd, cmd.Flags().Args()); err != nil {
			return cmd.FlagErrorFunc()(cmd, err)
		}
		return run(cmd.Flags().Args(), rosArgs)
	}
}

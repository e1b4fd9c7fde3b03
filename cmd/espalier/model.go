package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/bridge"
)

func newModelCommand() *cobra.Command {
	var options bridge.LoadOptions
	cmd := &cobra.Command{
		Use:   "model MISSION.yaml",
		Short: "Print a mission's leaves as a TreeNodesModel for Groot2",
		Long: `Print a mission's leaves as a TreeNodesModel, for Groot2 to import.

It lists every binding with its ports, and each other node in the mission's
trees that Groot2 does not know, such as Nav2's. The tree need not exist yet.`,
		Example: `  espalier model config/missions/door.yaml > door-nodes.xml`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one mission file (see '%s --help')", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return bridge.WriteNodesModel(cmd.OutOrStdout(), args[0], options)
		},
	}
	distroFlag(cmd.Flags(), &options.Distro)
	return cmd
}

package commands

import (
	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/bridge"
)

func newModelCommand(options bridge.LoadOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "model MISSION.yaml",
		Short: "Print a mission's leaves as a TreeNodesModel for Groot2",
		Long: `Print a mission's leaves as a TreeNodesModel, for Groot2 to import.

It lists every binding with its ports, the program's own Go nodes, and each other
node in the mission's trees that Groot2 does not know, such as Nav2's. The tree
need not exist yet.`,
		Example: `  espalier model config/missions/door.yaml > door-nodes.xml`,
		Args:    oneArgument("name one mission file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return bridge.WriteNodesModel(cmd.OutOrStdout(), args[0], options)
		},
	}
	distroFlag(cmd.Flags(), &options.Distro)
	return cmd
}

package commands

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/config"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema mission|scenario",
		Short: "Print the JSON Schema of mission or scenario files",
		Long: `Print a JSON Schema, with which an editor completes and checks a YAML file.

Save it, and name it on the file's first line:

  # yaml-language-server: $schema=mission.schema.json`,
		Example:   `  espalier schema mission > mission.schema.json`,
		ValidArgs: []string{"mission", "scenario"},
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || cobra.OnlyValidArgs(cmd, args) != nil {
				return fmt.Errorf("name one schema: mission or scenario (see '%s --help')", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			schema, err := config.Schemas.ReadFile("schemas/" + args[0] + ".schema.json")
			if err == nil {
				_, err = cmd.OutOrStdout().Write(schema)
			}
			return err
		},
	}
}

package commands

import (
	"fmt"

	"github.com/spf13/cobra"
)

// oneArgument is cobra.ExactArgs(1) with a message that says what is wanted.
func oneArgument(advice string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s (see '%s --help')", advice, cmd.CommandPath())
		}
		return nil
	}
}

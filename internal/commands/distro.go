package commands

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/espalier-bt/espalier/internal/distros"
)

const distroFlagName = "ros-distro"

// distroValue refuses unknown names, since a misspelt "humble" would select another's definitions.
type distroValue struct{ name *string }

func (v distroValue) String() string { return *v.name }
func (distroValue) Type() string     { return "name" }

func (v distroValue) Set(name string) error {
	*v.name = strings.ToLower(name)
	if name != "" && !slices.Contains(distros.Names(), *v.name) {
		return fmt.Errorf("give one of %s; for a later distribution, give rolling", strings.Join(distros.Names(), ", "))
	}
	return nil
}

func distroFlag(flags *pflag.FlagSet, distro *string) {
	flags.Var(distroValue{distro}, distroFlagName, "the `name` of the robot's ROS 2 distribution, which selects the "+
		"built-in types and Nav2's nodes (default $ROS_DISTRO)")
}

// warnOfGuessedDistro speaks for each command that takes a distribution.
func warnOfGuessedDistro(cmd *cobra.Command, _ []string) {
	flag := cmd.Flags().Lookup(distroFlagName)
	if flag == nil {
		return
	}
	name := flag.Value.String()
	if name == "" {
		name = os.Getenv("ROS_DISTRO")
	}
	if guess := distros.Guess(name); guess != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning: "+guess)
	}
}

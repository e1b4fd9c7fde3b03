package commands

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

var distributions = []string{"foxy", "galactic", "humble", "iron", "jazzy", "kilted", "lyrical", "rolling"}

// distroFlag refuses unknown names, since a misspelt "humble" would select Jazzy's definitions.
func distroFlag(flags *pflag.FlagSet, distro *string) {
	flags.Func("ros-distro", "the `name` of the robot's ROS 2 distribution, which selects the built-in types (default "+
		"$ROS_DISTRO)", func(name string) error {
		*distro = strings.ToLower(name)
		if name != "" && !slices.Contains(distributions, *distro) {
			return fmt.Errorf("give one of %s; for a later distribution, give rolling", strings.Join(distributions, ", "))
		}
		return nil
	})
}

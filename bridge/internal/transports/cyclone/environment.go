package cyclone

import (
	"errors"
	"strings"

	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/internal/distros"
)

const useLibrcl = "use the librcl build, which colcon makes"

func wantsSecurity(getenv func(string) string) bool { return getenv("ROS_SECURITY_ENABLE") == "true" }

// checkSecurity refuses to run unsecured where a ROS node would.
func checkSecurity(getenv func(string) string) error {
	if wantsSecurity(getenv) && getenv("ROS_SECURITY_STRATEGY") == "Enforce" {
		return errors.New("ROS_SECURITY_STRATEGY is Enforce, and this build has no security (" + useLibrcl + ")")
	}
	return nil
}

func obeysLocalhostOnly(distro string) bool { return distros.Of(distro) < distros.Kilted }

// Warnings names the settings of ROS that this transport does not follow.
func Warnings(c transport.Config, getenv func(string) string) (warnings []string) {
	if wantsSecurity(getenv) {
		warnings = append(warnings, "ROS_SECURITY_ENABLE is true, but this build runs unsecured ("+useLibrcl+")")
	}
	if rmw := getenv("RMW_IMPLEMENTATION"); strings.Contains(rmw, "zenoh") {
		warnings = append(warnings, "this build speaks DDS, and finds no node on Zenoh ("+useLibrcl+")")
	}
	for _, name := range []string{"ROS_DISCOVERY_SERVER", "ROS2_EASY_MODE"} {
		if getenv(name) != "" {
			warnings = append(warnings,
				name+" is set, but this build finds no node through Fast DDS's servers ("+useLibrcl+")")
		}
	}
	if getenv("ROS_LOCALHOST_ONLY") == "1" && !obeysLocalhostOnly(c.Distro) && !c.Loopback {
		warnings = append(warnings,
			"ROS_LOCALHOST_ONLY has no effect from Kilted on (set ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST)")
	}
	return warnings
}

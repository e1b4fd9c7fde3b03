// Command lanes is Espalier with nodes of its own.
package main

import (
	"errors"

	"github.com/espalier-bt/espalier/bridge/cli"
	"github.com/espalier-bt/espalier/bridge/leaf"
	"github.com/espalier-bt/espalier/executive"
)

// release is package.xml's version, which colcon hands to the linker.
var release string

func main() { cli.Main(cli.Options{Version: release, Register: register}) }

func register(r *executive.Registry) error {
	return errors.Join(
		executive.Register(r, laneCenter, buildLaneCenter),
		leaf.RegisterAction(r, driveLane, buildDriveLane),
		leaf.RegisterService(r, markDone, buildMarkDone),
	)
}

// Command lanes is Espalier with a node of its own.
package main

import (
	"github.com/espalier-bt/espalier/bridge/cli"
	"github.com/espalier-bt/espalier/executive"
)

// release is package.xml's version, which colcon hands to the linker.
var release string

func main() { cli.Main(cli.Options{Version: release, Register: register}) }

func register(r *executive.Registry) error {
	return executive.Register(r, laneCenter, buildLaneCenter)
}

// Command espalier runs behavior trees on ROS 2.
package main

import "github.com/espalier-bt/espalier/bridge/cli"

// release is package.xml's version, which colcon and scripts/dist.sh hand to the linker.
var release string

func main() { cli.Main(cli.Options{Name: "espalier", Version: release}) }

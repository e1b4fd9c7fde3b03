// Package bridge runs behavior-tree missions on ROS 2, and checks them without
// it. The espalier command is a thin shell around it, so a program that
// registers nodes of its own can do all that the command does.
package bridge

// Package bridge runs behavior-tree missions on ROS 2, and checks them without
// it. It offers what the commands do as functions. For the commands themselves
// in a program with nodes of its own, use package cli.
package bridge

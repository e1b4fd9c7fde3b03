// Package mission reads mission files, which bind the leaves of a tree to the ROS graph.
package mission

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/functions"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Version is the newest mission format.
const Version = 1

// Mission is a mission file, with its types looked up and its values checked.
type Mission struct {
	Path string
	// Tree is the path of the tree file; MainTree, if set, the ID of the tree to run.
	Tree       Text
	MainTree   Text
	TickPeriod time.Duration
	Blackboard map[string]executive.Value
	Inputs     []Input
	Types      *msgs.Registry
	Nav2       Nav2
	// Functions is empty if the mission names no file of them.
	Functions functions.File

	Bindings
	Locks      []Lock
	Invariants []Invariant
	// OnRestart has the bindings that set that key, by ID.
	OnRestart map[string]core.OnRestart
	// Parts holds what is written under each key that gives the mission its meaning, such as "actions.Drive".
	Parts map[string]executive.Value
}

// Text is a value that is checked later, with the place to blame.
type Text struct {
	Value string
	At    executive.Position
}

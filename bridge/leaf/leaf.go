// Package leaf lets a node that is written in Go reach ROS.
//
// A node takes handles in its build function, and uses them in its tick. What
// goes through a handle is tracked, guarded, recorded, mocked and verified, just
// as for a leaf that a mission binds in YAML: those are written on this package.
//
// Most leaves send one goal or one call, and wait for its end. For those,
// RegisterAction and RegisterService need only the Steps that differ.
//
// The name of an action, a service, a stream, a publisher or a condition may hold {keys}, as a binding's may.
//
// Nothing here waits or does I/O. A goal, a call or a message leaves after the
// tick, and no goal outlives the run of the leaf that sent it. A leaf may have
// one action or stream, one service and one publisher, and any node may subscribe.
package leaf

import (
	"path"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Now gives ROS time, real or simulated, since the epoch.
func Now(c *executive.Context) time.Duration { return core.ViewOf(c).Clock().ROS }

// linker gives the compilation's linker. With none it reports a load error, and gives one that links to nothing.
func linker(b *executive.Builder) *core.Linker {
	if found, ok := core.LinkerOf(b); ok {
		return found
	}
	b.Errorf("run it with a mission file", "%s reaches ROS, and cannot run in a bare tree", b.ID())
	resolve := func(name string) (string, error) { return path.Join("/", name), nil }
	return core.NewLinker(core.Graph{Types: msgs.Builtin(""), Resolve: resolve}, core.Endpoints{})
}

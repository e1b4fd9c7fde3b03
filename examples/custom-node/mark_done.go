package main

import (
	"context"
	"os"

	"github.com/espalier-bt/espalier/bridge/leaf"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

var markDone = executive.Spec{ID: "MarkDone", Doc: "Writes the file lane-done, for another program to find."}

// A task is the place for a node's own I/O: only a live run calls it, off the tick.
func buildMarkDone(b *executive.Builder) (leaf.ServiceOptions, leaf.Steps) {
	empty := leaf.ServiceType(b, "std_srvs/srv/Empty")
	write := func(context.Context, *msgs.Message) (*msgs.Message, error) {
		return empty.Response.Zero(), os.WriteFile("lane-done", nil, 0o600)
	}
	return leaf.ServiceOptions{Name: "mark_done", Type: empty, Task: write}, leaf.Steps{
		Message: func(*executive.Context) *msgs.Message { return empty.Request.Zero() },
	}
}

// Package task names the function in which a node does I/O of its own. The core
// carries it from the node to the live host, and must not itself import context.
package task

import (
	"context"

	"github.com/espalier-bt/espalier/msgs"
)

// Func answers a request in place of a service's server.
type Func = func(ctx context.Context, request *msgs.Message) (*msgs.Message, error)

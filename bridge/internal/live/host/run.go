package host

import (
	"context"
	"errors"
	"fmt"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

// ErrFailed is a mission whose tree ended in FAILURE.
var ErrFailed = errors.New("the mission failed")

// Run runs the main tree until it ends or the context does, and then stops its
// goals. A stop that is asked for and confirmed is no error.
func (h *Host) Run(ctx context.Context) error {
	defer context.AfterFunc(ctx, h.node.Wake)()
	var err error
	for err == nil && ctx.Err() == nil && (h.Core.Phase == core.Idle || h.Core.Phase.Live()) {
		if h.Core.Phase == core.Idle && h.Ready() {
			err = h.Apply(core.Event{Kind: core.Start})
		} else {
			err = h.Turn(longestTurn)
		}
	}
	unconfirmed := h.Finish("asked to stop")
	return errors.Join(err, h.Result(), unconfirmed)
}

// Result is nil unless the last tree failed or faulted.
func (h *Host) Result() error {
	switch h.Core.Phase {
	case core.Failed:
		return ErrFailed
	case core.Faulted:
		return fmt.Errorf("the mission stopped with a fault: %s", h.Core.Reason)
	}
	return nil
}

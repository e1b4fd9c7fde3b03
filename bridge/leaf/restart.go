package leaf

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// RepeatOnRestart is on_restart: repeat. What the leaf had under way at a restart is sent again.
func RepeatOnRestart(b *executive.Builder) { linker(b).SetOnRestart(b.Node(), core.RepeatOnRestart) }

// FailOnRestart is on_restart: fail. A goal, stream or call that was under way at a restart ends as in_doubt.
func FailOnRestart(b *executive.Builder) { linker(b).SetOnRestart(b.Node(), core.FailOnRestart) }

package mission

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
)

// Lock tells a base whether a resource may move.
type Lock struct {
	core.Lock
	At    executive.Position
	Topic Text
}

func readLock(entry yamlfile.Entry) Lock {
	keys := entry.Value.Mapping("topic", "rate", "grace")
	return Lock{At: entry.Key.Position(), Topic: text(keys.Require("topic", "base/lock")), Lock: core.Lock{
		Resource: entry.Name, Grace: keys.Get("grace").Offset(core.DefaultGrace),
		Period: time.Duration(float64(time.Second) / readRate(keys)),
	}}
}

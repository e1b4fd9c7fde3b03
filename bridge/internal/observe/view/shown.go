package view

import (
	"encoding/json"
	"math"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/msgs"
)

// What is shown of a sample carries that sample's own time, as later ones may have come since.
// It is put into words when it is encoded, off the tick's goroutine.

// unknownTime is the time of a sample that another has replaced before it was read.
const unknownTime = time.Duration(math.MinInt64)

// shownOf gives what is shown of the sample that decides a condition, or nil if there is none.
func shownOf(leaf *core.Condition, sample *msgs.Message, grounds core.Grounds, receivedAt time.Duration) any {
	switch {
	case sample == nil:
		return nil
	case leaf.Explained == nil:
		return shownMessage{sample, receivedAt}
	}
	return shownGrounds{grounds, receivedAt}
}

type shownMessage struct {
	message    *msgs.Message
	receivedAt time.Duration
}

func (s shownMessage) MarshalJSON() ([]byte, error) {
	return json.Marshal([]any{lazyText{s.message}, timeOrNil(s.receivedAt)})
}

type shownGrounds struct {
	grounds    core.Grounds
	receivedAt time.Duration
}

// MarshalJSON gives the words, the time, and then each measure's value and limit.
func (s shownGrounds) MarshalJSON() ([]byte, error) {
	list := []any{lazyText{s.grounds}, timeOrNil(s.receivedAt)}
	for _, m := range s.grounds.Measures() {
		var pair any
		if value, limit := short(m.Value), short(m.Limit); value != nil && limit != nil {
			pair = []any{value, limit}
		}
		list = append(list, pair)
	}
	return json.Marshal(list)
}

// short spares the digits that a float32 gains as a float64. It gives nil for what JSON cannot hold.
func short(x float64) any {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return nil
	case float64(float32(x)) == x:
		return float32(x)
	}
	return x
}

func timeOrNil(at time.Duration) any {
	if at == unknownTime {
		return nil
	}
	return micros(at)
}

package view

import (
	"strconv"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/executive"
)

// A blackboard of up to smallBlackboard entries and subtrees is read after every tick.
// A larger one is read every largePeriod, and when something is logged.
const (
	smallBlackboard = 64
	largePeriod     = 200 * time.Millisecond
)

// entries follows the blackboard.
type entries struct {
	sent     []executive.BlackboardEntry
	subtrees int
	due      time.Duration
}

func (e *entries) restart(tree *core.Tree) {
	e.subtrees, e.due = 0, 0
	for i := range tree.Nodes {
		if tree.Nodes[i].Kind == executive.SubTree {
			e.subtrees++
		}
	}
}

func (e *entries) addChanges(c core.View, out *core.Output, f *frame) {
	small := len(e.sent)+e.subtrees <= smallBlackboard
	if len(out.Notices) == 0 && (!out.Ticked || !small && c.Clock().Steady < e.due) {
		return
	}
	before := e.sent
	e.sent, e.due = c.Machine().Blackboard(), c.Clock().Steady+largePeriod
	// Both lists are in order.
	for _, entry := range e.sent {
		for len(before) > 0 && (before[0].SubTree < entry.SubTree || before[0].SubTree == entry.SubTree && before[0].Key < entry.Key) {
			f.set(keyOf(before[0]), nil)
			before = before[1:]
		}
		same := false
		if len(before) > 0 && before[0].SubTree == entry.SubTree && before[0].Key == entry.Key {
			same, before = values.Same(before[0].Value, entry.Value), before[1:]
		}
		if !same {
			f.set(keyOf(entry), lazyText{entry.Value})
		}
	}
	for _, entry := range before {
		f.set(keyOf(entry), nil)
	}
}

func keyOf(entry executive.BlackboardEntry) string {
	return entryKey + strconv.Itoa(int(entry.SubTree)) + "/" + entry.Key
}

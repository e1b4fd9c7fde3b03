package ros

import (
	"cmp"
	"slices"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// maxCalls bounds the unanswered calls of one service. Past it the oldest is forgotten.
const maxCalls = 4096

// goalCalls is a client that remembers which goal each call was about, since replies do not say.
type goalCalls struct {
	client  transport.Client
	pending []goalCall // by sequence number
}

type goalCall struct {
	sequence int64
	goal     GoalID
}

func (c *goalCalls) call(goal GoalID, request []byte) error {
	sequence, err := c.client.Call(request)
	if err != nil {
		return err
	}
	if len(c.pending) == maxCalls {
		c.pending = c.pending[1:]
	}
	c.pending = append(c.pending, goalCall{sequence, goal})
	return nil
}

// answered ends a call. It reports false for one that was answered before, or forgotten.
func (c *goalCalls) answered(sequence int64) (GoalID, bool) {
	i, found := slices.BinarySearchFunc(c.pending, sequence, func(call goalCall, sequence int64) int {
		return cmp.Compare(call.sequence, sequence)
	})
	if !found {
		return GoalID{}, false
	}
	goal := c.pending[i].goal
	c.pending = slices.Delete(c.pending, i, i+1)
	return goal, true
}

func (c *goalCalls) forget(goal GoalID) {
	c.pending = slices.DeleteFunc(c.pending, func(call goalCall) bool { return call.goal == goal })
}

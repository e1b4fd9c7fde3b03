package core

import (
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Detach starts a tree on a core that is never stepped, and gives its machine for the caller to tick.
// Nothing is sent, and nothing arrives but that the robot stands still at the origin.
func Detach(setup Setup, tree *Tree, robot tf.Pair) (*executive.Machine, error) {
	c := New(setup, Clock{})
	if err := c.Apply(c.clock, Start{Tree: tree}); err != nil {
		return nil, err
	}
	for i, topic := range c.endpoints.Topics {
		if topic.Feed.Kind != StaticFeed {
			continue
		}
		origin, err := atOrigin(topic.Type, robot)
		if err == nil {
			err = c.Apply(c.clock, Sample{Topic: i, Message: origin})
		}
		return c.machine, err
	}
	return c.machine, nil
}

func atOrigin(t *msgs.Type, robot tf.Pair) (*msgs.Message, error) {
	return t.New(map[string]any{"transforms": []any{
		map[string]any{"header": map[string]any{"frame_id": robot.In}, "child_frame_id": robot.Of},
	}})
}

package check

import (
	"fmt"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
)

func (c *checker) adviseOnVelocities(m *mission.Mission) {
	for _, p := range m.Publishers {
		if values.IsVelocity(p.Type) && mayMove(&p.Message) {
			c.add(unstoppedVelocity, p.ID.At,
				p.ID.Value+" publishes a velocity, and no halt, pause or crash sends a stop after it",
				"move it from publishers to streams")
		}
	}
	for _, s := range m.Streams {
		c.adviseOnStop(s)
	}
}

func (c *checker) adviseOnStop(s *mission.Stream) {
	// An Ackermann stop may well set a steering angle or a deceleration.
	isTwist := values.IsVelocity(s.Type) && strings.Contains(s.Type.Name, "Twist")
	switch {
	case s.WrittenStop == nil && !values.IsVelocity(s.Type):
		c.add(doubtfulStop, s.ID.At,
			fmt.Sprintf("%s has no stop, so it ends with %v: as a position that means the origin, "+
				"and a controller refuses an empty list", s.ID.Value, s.Stop),
			"write the message that stops it under stop, or 'stop: {}' if this one does")
	case s.WrittenStop != nil && isTwist && mayMove(s.WrittenStop):
		c.add(doubtfulStop, s.ID.At, "the stop of "+s.ID.Value+" is a velocity other than zero", "remove its stop")
	}
}

// adviseOnSharedTopics finds a stream that was left out of the resource that another on its topic has.
func (c *checker) adviseOnSharedTopics(tree *plan.Tree) {
	streams, named := tree.LeavesOf(core.StreamLeaf), map[string]*executive.NodeInfo{}
	for _, node := range streams {
		topic, resource := tree.EndpointOf(tree.Leaves[node]), resourceOf(tree, &tree.Nodes[node])
		if resource != "" && resource != topic && named[topic] == nil {
			named[topic] = &tree.Nodes[node]
		}
	}
	for _, node := range streams {
		leaf, topic := &tree.Nodes[node], tree.EndpointOf(tree.Leaves[node])
		if other := named[topic]; other != nil && resourceOf(tree, leaf) == topic {
			resource := resourceOf(tree, other)
			c.add(sharedTopic, leaf.Position,
				fmt.Sprintf("%s streams on %s as %s does, but without its resource %q: "+
					"it can run beside whatever holds that, and opens no lock of it",
					leaf.ID, topic, other.ID, resource),
				"add 'resource: "+resource+"' to "+leaf.ID)
		}
	}
}

// mayMove tells whether a command has a key, or a number other than zero, outside its header.
func mayMove(t *mission.Template) bool {
	for i := range t.Parts {
		if (t.IsList || t.Names[i] != "header") && mayMove(&t.Parts[i]) {
			return true
		}
	}
	number, isNumber := t.Literal.Float()
	return t.Key.Value != "" || isNumber && number != 0
}

// lockUse is what the trees of a mission do with its locks.
type lockUse struct {
	// opened is by the lock's place in the mission, and locked by the ID of a leaf.
	opened map[int]bool
	locked map[string]bool
}

func newLockUse() lockUse { return lockUse{map[int]bool{}, map[string]bool{}} }

func (u lockUse) add(tree *plan.Tree) {
	for node, leaf := range tree.Leaves {
		if lock := tree.LockOf(leaf); lock >= 0 {
			u.opened[lock], u.locked[tree.Nodes[node].ID] = true, true
		}
	}
}

func (c *checker) adviseOnLocks(m *mission.Mission, use lockUse) {
	for _, s := range m.Streams {
		// With a lock that nothing opens, the finding below says the same.
		if len(use.opened) > 0 && values.IsVelocity(s.Type) && s.Resource == "" && !use.locked[s.ID.Value] {
			c.add(unopenedLock, s.ID.At,
				s.ID.Value+" streams a velocity with no resource, so it opens no lock, and a locked base ignores it",
				"give it the resource of the lock, or one of its own if it moves something else")
		}
	}
	for i, lock := range m.Locks {
		if !use.opened[i] {
			c.add(unopenedLock, lock.At,
				"no leaf has the resource "+lock.Resource+", so its lock never opens and the robot cannot move",
				"add 'resource: "+lock.Resource+"' to the actions and streams that move it")
		}
	}
}

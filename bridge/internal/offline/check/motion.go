package check

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

// velocityTypes are the commands that a base goes on obeying.
var velocityTypes = []string{
	"geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped",
	"ackermann_msgs/msg/AckermannDrive", "ackermann_msgs/msg/AckermannDriveStamped",
}

func (c *checker) adviseOnVelocities(m *mission.Mission) {
	for _, p := range m.Publishers {
		if slices.Contains(velocityTypes, p.Type.Name) && mayMove(&p.Message) {
			c.add(unstoppedVelocity, p.ID.At,
				p.ID.Value+" publishes a velocity, and no halt, pause or crash sends a stop after it",
				"move it from publishers to streams")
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
	for i, lock := range m.Locks {
		if !use.opened[i] {
			c.add(unopenedLock, lock.At,
				"no leaf has the resource "+lock.Resource+", so its lock never opens and the robot cannot move",
				"add 'resource: "+lock.Resource+"' to the actions and streams that move it")
		}
	}
}

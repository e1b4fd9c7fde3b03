package node

import (
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/byname"
	"github.com/espalier-bt/espalier/bridge/ros"
)

// statusGap is the least time between two looks at the running leaves. A new phase never waits.
const statusGap = 50 * time.Millisecond

// Status is what the status topic says.
type Status struct {
	Tree   string
	Phase  core.Phase
	Leaves []string
	Reason string
}

type status struct {
	Status
	publisher *byname.Publisher
	// stale is set when a node has started or stopped running, and resting for statusGap after a look.
	stale, resting bool
}

func (n *Node) advertiseStatus() (err error) {
	n.status.publisher, err = byname.Advertise(n.ROS, "~/status", "espalier/msg/MissionStatus", ros.LatchedQoS())
	n.setStatus(Status{})
	return err
}

func (n *Node) refreshStatus() {
	s, c := &n.status, n.Host.Core
	if s.Phase == c.Phase && (!s.stale || s.resting) {
		return
	}
	s.stale, s.resting = false, true
	n.ROS.After(statusGap, func() { s.resting = false })
	if leaves := c.RunningLeaves(); s.Phase != c.Phase || !slices.Equal(leaves, s.Leaves) {
		n.setStatus(Status{Tree: c.Tree.Program.Tree(), Phase: c.Phase, Leaves: leaves})
		if n.current.Changed != nil {
			n.current.Changed(s.Status)
		}
	}
}

func (n *Node) setStatus(s Status) {
	s.Reason = Text(s.Reason)
	newPhase := s.Phase != n.status.Phase
	n.status.Status = s
	if n.status.publisher != nil {
		n.status.publisher.Publish(byname.Fields{"stamp": n.Now(), "tree": s.Tree, "state": uint8(s.Phase), "running_leaves": s.Leaves, "reason": s.Reason})
	}
	if newPhase && n.health.updater != nil {
		n.health.updater.Publish()
	}
}

// Text makes any text, such as an error that quotes a file, fit for a ROS string.
func Text(s string) string {
	const longest = 16 << 10
	return strings.ToValidUTF8(strings.ReplaceAll(s[:min(len(s), longest)], "\x00", "\uFFFD"), "\uFFFD")
}

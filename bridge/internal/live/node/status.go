package node

import (
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/timeline"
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

// statusTopic publishes the Status when it changes.
type statusTopic struct {
	Status
	node      *Node
	publisher *byname.Publisher
	// heldBy is what the Reason of a running tree tells. A new sample alone does not renew it.
	heldBy []timeline.Wait
	// stale is set when a node has started or stopped running or a condition has changed,
	// and throttled for statusGap after a refresh.
	stale, throttled bool
}

func (s *statusTopic) advertise() (err error) {
	s.publisher, err = byname.Advertise(s.node.ROS, "~/status", "espalier/msg/MissionStatus", ros.LatchedQoS())
	s.set(Status{})
	return err
}

// refresh follows a step of a job whose tree is live.
func (s *statusTopic) refresh(view core.View, job *Job) {
	s.stale = s.stale || slices.ContainsFunc(s.heldBy, func(w timeline.Wait) bool { return w.Outdated(view) })
	if s.Phase == view.Phase() && (!s.stale || s.throttled) {
		return
	}
	s.stale, s.throttled = false, true
	s.node.ROS.After(statusGap, func() { s.throttled = false })
	leaves, heldBy := view.RunningLeaves(), timeline.HeldBy(view)
	moved := s.Phase != view.Phase() || !slices.Equal(leaves, s.Leaves)
	if moved || !slices.Equal(heldBy, s.heldBy) {
		s.heldBy = heldBy
		reason := timeline.Tell(view, heldBy)
		s.set(Status{Tree: view.Tree().Program.Tree(), Phase: view.Phase(), Leaves: leaves, Reason: reason})
	}
	if moved && job.Changed != nil {
		job.Changed(s.Status)
	}
}

func (s *statusTopic) set(next Status) {
	next.Reason = Text(next.Reason)
	newPhase := next.Phase != s.Phase
	s.Status = next
	if s.publisher != nil {
		s.publisher.Publish(byname.Fields{
			"stamp": s.node.Now(), "tree": s.Tree, "state": uint8(s.Phase), "running_leaves": s.Leaves, "reason": s.Reason,
		})
	}
	if updater := s.node.health.updater; newPhase && updater != nil {
		updater.Publish()
	}
}

// Text makes any text, such as an error that quotes a file, fit for a ROS string.
func Text(s string) string {
	const longest = 16 << 10
	return strings.ToValidUTF8(strings.ReplaceAll(s[:min(len(s), longest)], "\x00", "\uFFFD"), "\uFFFD")
}

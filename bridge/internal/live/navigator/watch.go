package navigator

import (
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// uptake tells whether a running tree has acted on a goal that pre-empted another. A tree that was about to
// arrive succeeds without having planned for the new one. The zero uptake is a tree that started with its goal.
type uptake struct {
	stage uptakeStage
	// target is the new goal's last pose.
	target *msgs.Message
	// plans holds the planning goals that were sent with it.
	plans []goals.ID
}

type uptakeStage uint8

const (
	takenUp uptakeStage = iota
	unplanned
	// planned still lacks a motion that was sent after the plan.
	planned
)

func (u *uptake) sent(id goals.ID, goal *msgs.Message, moves bool) {
	aimed := u.stage == unplanned && goal != nil && u.target.Equal(lastPose(goal))
	switch {
	case moves && (aimed || u.stage == planned):
		*u = uptake{}
	case aimed:
		u.plans = append(u.plans, id)
	}
}

func (u *uptake) succeeded(id goals.ID) {
	for _, plan := range u.plans {
		if plan == id {
			*u = uptake{stage: planned}
		}
	}
}

// lastPose gives the geometry_msgs/Pose that a goal of Nav2's leads to, or nil.
func lastPose(goal *msgs.Message) *msgs.Message {
	for _, field := range []string{"goal", "pose", "goals", "poses"} {
		stamped := goal.Message(field)
		for _, list := range [][]*msgs.Message{goal.Messages(field), goal.Messages(field + ".goals")} {
			if len(list) > 0 {
				stamped = list[len(list)-1]
			}
		}
		if stamped != nil {
			return stamped.Message("pose")
		}
	}
	return nil
}

// watch is a tap that tells the running navigation what its leaves did.
type watch struct{ *Navigator }

func (watch) Started(core.View)              {}
func (watch) Applied(core.Clock, core.Event) {}

func (w watch) Stepped(_ core.Clock, out *core.Output) {
	nav := w.running
	if nav == nil {
		return
	}
	for i := range out.Notices {
		notice := &out.Notices[i]
		switch notice.Kind {
		case core.GoalSent:
			if leaf := w.leafOf(notice); leaf != nil {
				nav.uptake.sent(notice.Goal, notice.Message, leaf.Traits.Takes == executive.Long)
			}
		case core.GoalSucceeded:
			nav.uptake.succeeded(notice.Goal)
		case core.LeafFailed:
			if leaf := w.leafOf(notice); leaf != nil {
				nav.noteFailure(leaf, notice)
			}
		}
	}
}

func (w watch) leafOf(notice *core.Notice) *executive.NodeInfo {
	nodes := w.node.Host.View().Tree().Nodes
	if notice.Node < 0 || int(notice.Node) >= len(nodes) {
		return nil
	}
	return &nodes[notice.Node]
}

func (nav *navigation) noteFailure(leaf *executive.NodeInfo, notice *core.Notice) {
	for _, attribute := range leaf.Attributes {
		if attribute.Name == "error_code_id" {
			nav.failures[strings.Trim(attribute.Value, "{@} ")] = notice.String()
		}
	}
}

package navigator

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// mostChanges bounds one message, and so the time that building it takes from the next tick.
const mostChanges = 1000

// treeLog is a host.Tap that publishes each step's changes of status on behavior_tree_log.
type treeLog struct {
	node            *node.Node
	publisher       *ros.Publisher
	logType, change *msgs.Type
	changes         []change
}

type change struct {
	node     *executive.NodeInfo
	from, to executive.Status
}

func newTreeLog(n *node.Node) (*treeLog, error) {
	logType, err := n.ROS.Config().Types.Message("nav2_msgs/msg/BehaviorTreeLog")
	if err != nil {
		return nil, err
	}
	events, err := logType.Field("event_log")
	if err != nil {
		return nil, err
	}
	publisher, err := n.ROS.Publisher("behavior_tree_log", logType, ros.DefaultQoS())
	if err != nil {
		return nil, err
	}
	return &treeLog{node: n, publisher: publisher, logType: logType, change: events.Type}, nil
}

func (l *treeLog) Started(view core.View) {
	view.Observe(executive.Observer{Changed: func(id executive.NodeID, from, to executive.Status) {
		if len(l.changes) < mostChanges {
			l.changes = append(l.changes, change{&view.Tree().Nodes[id], from, to})
		}
	}})
}

func (*treeLog) Applied(core.Clock, core.Event) {}

func (l *treeLog) Stepped(core.Clock, *core.Output) {
	if len(l.changes) > 0 && l.publisher.Subscribers() > 0 {
		l.node.WarnUnsent(l.publish())
	}
	l.changes = l.changes[:0]
}

func (l *treeLog) publish() (err error) {
	now := l.node.Now()
	events := make([]*msgs.Message, len(l.changes))
	for i, c := range l.changes {
		// BehaviorTree.CPP counts nodes from 1, in 16 bits.
		events[i], err = fit(l.change, map[string]any{
			"timestamp": now, "node_name": c.node.Name, "uid": uint16(c.node.Node + 1),
			"previous_status": c.from.String(), "current_status": c.to.String(),
		})
		if err != nil {
			return err
		}
	}
	message, err := l.logType.New(map[string]any{"timestamp": now, "event_log": events})
	if err != nil {
		return err
	}
	return l.publisher.Publish(message)
}

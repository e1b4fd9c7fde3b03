package core

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/nav2"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// navLinker is a plan as the Nav2 nodes see it while a tree is compiled.
type navLinker struct{ *Plan }

func (p navLinker) Settings() mission.Nav2 { return p.Mission.Nav2 }

func (p navLinker) Types() *msgs.Registry { return p.Mission.Types }

func (p navLinker) Host(c *executive.Context) nav2.Host { return navHost{Of(c)} }

func (p navLinker) checkName(b *executive.Builder, name string) {
	if _, err := p.resolve(name); err != nil && name != "" {
		b.Errorf("use letters, digits, _ and /", "%v", err)
	}
}

func (p navLinker) Server(b *executive.Builder, name string, t *msgs.Action) int {
	p.checkName(b, name)
	return link(p.Plan, &p.Actions, name, t.Name, t, transport.QoS{})
}

func (p navLinker) ActionLeaf(b *executive.Builder, name string, t *msgs.Action, resource string, replaces bool) goals.Request {
	action := p.Server(b, name, t)
	request := goals.Request{Owner: goals.Owner(b.Node()), Name: b.Name(), Action: action, Resource: p.linkResource(resource, action), Timeouts: p.Mission.Nav2.Timeouts}
	p.building.Leaves[b.Node()] = Leaf{Kind: ActionLeaf, Endpoint: action, Resource: request.Resource, Replaces: replaces}
	return request
}

func (p navLinker) ServiceLeaf(b *executive.Builder, name string, t *msgs.Service) int {
	p.checkName(b, name)
	service := link(p.Plan, &p.Services, name, t.Name, t, transport.QoS{})
	p.building.Leaves[b.Node()] = Leaf{Kind: ServiceLeaf, Endpoint: service, Resource: goals.NoResource}
	return service
}

func (p navLinker) FailureReason(b *executive.Builder) executive.Key {
	p.building.keysSet = append(p.building.keysSet, ReasonKey)
	return b.Entry(ReasonKey)
}

func (p navLinker) Commands(b *executive.Builder, name string, t *msgs.Type, qos transport.QoS) int {
	return p.listen(b, name, t, qos, CommandFeed)
}

func (p navLinker) Odometry(b *executive.Builder, t *msgs.Type) {
	p.listen(b, p.Mission.Nav2.OdomTopic, t, transport.QoS{}, OdometryFeed)
}

func (p navLinker) listen(b *executive.Builder, name string, t *msgs.Type, qos transport.QoS, kind FeedKind) int {
	p.checkName(b, name)
	return p.linkFeed(name, t, qos, Feed{Kind: kind})
}

func (p navLinker) Transforms(b *executive.Builder) int {
	topic, err := p.linkPose(p.Mission.Nav2.Robot)
	if err != nil {
		b.Errorf("", "%v", err)
	}
	return topic
}

// navHost is a core as the Nav2 nodes see it during a tick.
type navHost struct{ *Core }

func (c navHost) Goals() *goals.Tracker { return &c.Tracker }

func (c navHost) ROSTime() time.Duration { return c.Clock.ROS }

func (c navHost) Command(topic int) *msgs.Message { return c.Topics[topic].Sample }

func (c navHost) Speed() float64 { return c.Odometry.Speed() }

func (c navHost) Locate(node executive.NodeID, topic int, pair tf.Pair) (tf.Transform, executive.Status) {
	pose, err := c.Pose(pair)
	switch {
	case err == nil:
		return pose, executive.Success
	case c.awaitsTransforms(topic, err):
		return pose, executive.Running
	}
	c.notify(Notice{Kind: LeafFailed, Node: node, Reason: NoPose, Text: err.Error()})
	return pose, executive.Failure
}

func (c navHost) Reply(node executive.NodeID) nav2.Reply {
	call, started := c.PollCall(node)
	return nav2.Reply{Asked: started, Done: call.Done, Reason: call.Reason, Response: call.Response}
}

func (c navHost) CancelGoals(action int) {
	var owners []goals.Owner
	for i := range c.Tracker.Goals {
		if g := &c.Tracker.Goals[i]; g.Action == action && g.Claim == goals.Wanted {
			owners = append(owners, g.Owner)
		}
	}
	for _, owner := range owners {
		c.HaltGoals(executive.NodeID(owner))
		// Without an outcome, a leaf that is still ticked would send its goal again.
		c.Tracker.Outcomes = append(c.Tracker.Outcomes, goals.Outcome{Owner: owner, Action: action, Reason: goals.Canceled})
	}
}

func (c navHost) Guarding(node executive.NodeID) bool {
	for parent := c.Tree.Nodes[node].Parent; parent != executive.NoNode; node, parent = parent, c.Tree.Nodes[parent].Parent {
		above := &c.Tree.Nodes[parent]
		later, _ := slices.BinarySearch(above.Children, node+1)
		if !above.Traits.Concurrent && slices.ContainsFunc(above.Children[later:], c.isRunning) {
			return true
		}
	}
	return false
}

func (c navHost) isRunning(node executive.NodeID) bool {
	return c.Machine.Status(node) == executive.Running
}

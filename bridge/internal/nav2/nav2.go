// Package nav2 holds the nodes of Nav2's stock behavior trees, under Nav2's
// IDs, ports and defaults. docs/nav2.md lists where they differ.
package nav2

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/transport"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Linker gives a node its endpoints while its tree is compiled.
type Linker interface {
	Settings() mission.Nav2
	Types() *msgs.Registry
	// Server numbers an action. ActionLeaf also makes the node a leaf with goals there.
	Server(b *bt.Builder, name string, t *msgs.Action) int
	ActionLeaf(b *bt.Builder, name string, t *msgs.Action, resource string, replaces bool) goals.Request
	ServiceLeaf(b *bt.Builder, name string, t *msgs.Service) int
	// FailureReason is the entry where a failing leaf says why.
	FailureReason(b *bt.Builder) bt.Key
	// Commands, Odometry and Transforms subscribe for Host's Command, Speed and Locate.
	Commands(b *bt.Builder, name string, t *msgs.Type, qos transport.QoS) int
	Odometry(b *bt.Builder, t *msgs.Type)
	Transforms(b *bt.Builder) int
	Host(c *bt.Context) Host
}

// Host is the world of a node during a tick.
type Host interface {
	ROSTime() time.Duration
	Goals() *goals.Tracker
	HaltGoals(node bt.NodeID)
	// CancelGoals stops our goals at an action. Their leaves fail, unless they are halted first.
	CancelGoals(action int)
	StartCall(node bt.NodeID, service int, request *msgs.Message, serverTimeout, replyTimeout time.Duration)
	Reply(node bt.NodeID) Reply
	HaltCall(node bt.NodeID)
	LeafSucceeded(node bt.NodeID)

	// Command is a topic's last message, or nil.
	Command(topic int) *msgs.Message
	Speed() float64
	// Locate gives Success with a pose, Running while TF may still be starting up, and else reports the node's Failure.
	Locate(node bt.NodeID, topic int, pair tf.Pair) (tf.Transform, bt.Status)
	// Guarding tells whether a reactive parent is ticking the node ahead of a later one that is running.
	Guarding(node bt.NodeID) bool
}

// Reply is how a leaf's service call stands. One that is done is given once.
type Reply struct {
	Asked, Done bool
	Reason      goals.Reason
	Response    *msgs.Message
}

// library builds the nodes of one plan.
type library struct {
	Linker
	registry *bt.Registry
}

// Register adds each node whose ID is still free, so that a user's own node or binding wins.
func Register(registry *bt.Registry, linker Linker) {
	l := library{linker, registry}
	for _, register := range []func(){
		l.registerActions, l.registerCancelControl, l.registerServices, l.registerSelectors, l.registerGoalUpdater,
		l.registerControls, l.registerPacers, l.registerGoalConditions, l.registerErrorConditions,
		l.registerPathNodes, l.registerRemovePassedGoals,
	} {
		register()
	}
}

// add panics on an error, which only a mistake in this package can cause.
func add[S any](l library, id string, kind bt.NodeKind, traits bt.Traits, doc string, build func(*bt.Builder) bt.Behavior[S]) {
	if _, taken := l.registry.Lookup(id); taken {
		return
	}
	if err := bt.Register(l.registry, bt.Spec{ID: id, Kind: kind, Doc: doc, Traits: traits}, build); err != nil {
		panic(err)
	}
}

// The sets of which the nodes' traits are made.
const (
	running bt.StatusSet = 1 << bt.Running
	success bt.StatusSet = 1 << bt.Success
	failure bt.StatusSet = 1 << bt.Failure
)

// sensor gives the traits of a leaf that depends on the robot or on its goal.
func sensor(returns bt.StatusSet) bt.Traits { return bt.Traits{Effect: bt.Senses, Returns: returns} }

// gate gives the traits of a decorator that passes on its child's result, or returns one of its own in place of ticking it.
func gate(effect bt.Effect, own bt.StatusSet) bt.Traits {
	return bt.Traits{Effect: effect, Returns: own, OnSuccess: success, OnFailure: failure}
}

type stateless = bt.Behavior[bt.NoState]

// fresh tells whether a node starts anew. One that its parent left at SUCCESS or FAILURE does not.
func fresh(c *bt.Context) bool { return c.Status() == bt.Idle }

func verdict(holds bool) bt.Status {
	if holds {
		return bt.Success
	}
	return bt.Failure
}

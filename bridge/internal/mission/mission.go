// Package mission reads mission files, which bind the leaves of a tree to the ROS graph.
package mission

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Version is the newest mission format.
const Version = 1

// Mission is a mission file, with its types looked up and its values checked.
type Mission struct {
	Path string
	// Tree is the path of the tree file; MainTree, if set, the ID of the tree to run.
	Tree       Text
	MainTree   Text
	TickPeriod time.Duration
	Blackboard map[string]executive.Value
	Inputs     []Input
	Types      *msgs.Registry
	Nav2       Nav2

	Conditions []*Condition
	Actions    []*Action
	Streams    []*Stream
	Services   []*Service
	Publishers []*Publisher
	Locks      []Lock
	Invariants []Invariant
}

// Text is a value that is checked later, with the place to blame.
type Text struct {
	Value string
	At    executive.Position
}

// Binding is what every kind of leaf has. In a mission with problems, a binding's type may be nil.
type Binding struct {
	// ID is the leaf's name in the tree.
	ID Text
	// Name is the topic, action or service, as written.
	Name Text
}

// Condition binds a leaf to a subscription.
type Condition struct {
	Binding
	Type *msgs.Type
	// Pose, if set, makes it a condition on where TF puts one frame in another.
	Pose tf.Pair
	// QoS is nil where the subscription adapts to its publishers.
	QoS  *transport.QoS
	When Text
	// Select and Sources are empty where they are not set.
	Select  Text
	Sources Sources
	// These are zero where they are not set.
	MaxAge, MaxStampAge, GiveUpAfter, HoldFor time.Duration
	// OnUnknown is Idle where it is not set.
	OnUnknown executive.Status
	Fresh     bool
	Store     []Output
}

// Sources says which of a topic's publishers a condition follows.
type Sources string

// The values of sources.
const (
	NewestSource Sources = "newest"
	AllSources   Sources = "all"
)

// Action binds a leaf to an action client.
type Action struct {
	Binding
	Type *msgs.Action
	// Resource is empty for the default, which is the action's name.
	Resource         string
	Timeouts         goals.Timeouts
	Goal             Template
	Feedback, Result []Output
	SuccessWhen      Text
	// Replace sends a new goal, with no cancel, when the goal's keys change.
	Replace bool
	// AlsoCancel names the actions to which the server passes a goal on.
	AlsoCancel []Text
}

// Service binds a leaf to a service client.
type Service struct {
	Binding
	Type                        *msgs.Service
	ServerTimeout, ReplyTimeout time.Duration
	Request                     Template
	Response                    []Output
	SuccessWhen                 Text
}

// Publisher binds a leaf to a publisher.
type Publisher struct {
	Binding
	Type    *msgs.Type
	QoS     transport.QoS
	Message Template
}

// Output copies a field of a message to a key.
type Output struct {
	// Path is empty for the whole message.
	Path string
	Key  Text
}

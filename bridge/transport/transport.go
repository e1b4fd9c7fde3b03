// Package transport is the port between Espalier and a ROS 2 middleware:
// publishers, subscriptions, services and the graph, over serialized CDR.
// Actions, parameters and lifecycle are written once, on top of it.
//
// The port pulls. One goroutine owns a Transport and calls Spin, which runs
// every handler on that goroutine. A sample can so become a cancel with no
// thread wake-up in between. Only Wake may be called from elsewhere.
//
// Names are fully qualified ROS names, such as /robot/odom. Payloads are CDR
// with the four-byte encapsulation header and nothing vendor-specific. A
// handler owns the payload it is given; a caller keeps the one it passes in.
// A payload may arrive with up to three bytes of padding.
package transport

import (
	"errors"
	"time"
)

// ErrClosed is returned by a Transport or an Endpoint that has been closed.
var ErrClosed = errors.New("transport: closed")

// Transport is one ROS node on one middleware.
type Transport interface {
	Publisher(topic string, t MessageType, qos QoS) (Publisher, error)
	Subscription(topic string, t MessageType, qos QoS, h SubscriptionHandler) (Endpoint, error)
	Client(service string, t ServiceType, h ClientHandler) (Client, error)
	Server(service string, t ServiceType, handle func(Request)) (Endpoint, error)

	// WatchPublishers reports every publisher of a topic, whatever its type
	// and QoS: in the next Spin, and again after each change.
	WatchPublishers(topic string, changed func([]Peer)) (Endpoint, error)

	// Spin waits until there is input, Wake is called or the timeout passes,
	// and runs the handlers for what has come. Its work is bounded, so a flood
	// cannot keep it from returning. A timeout of zero or less only polls.
	// Handlers may call any method but Spin and Close.
	Spin(timeout time.Duration) error
	// Wake ends the current or the next Spin. It is safe from any goroutine,
	// also after Close.
	Wake()
	// Close leaves the graph, after a short, bounded wait for reliable data
	// to be acknowledged.
	Close() error
}

// Graph is what a Transport may know of publishers, beyond WatchPublishers.
type Graph interface {
	// Discovered tells whether the watches have reported the publishers that
	// were there before this node. It changes only in Spin, and stays true.
	Discovered() bool
	// Describe takes the ID of a Peer that a watch has reported. It returns the
	// Publisher in the Origin of its samples, and the full name of its node. Each
	// is zero if it is not known. The name may be learnt later.
	Describe(id [16]byte) (origin [16]byte, node string)
}

// Endpoint is anything made on a Transport. No handler runs after Close.
type Endpoint interface {
	Close() error
}

// Publisher sends messages on one topic.
type Publisher interface {
	Endpoint
	// Publish never waits for a reader.
	Publish(payload []byte) error
	// Subscribers counts the matched subscriptions.
	Subscribers() int
}

// SubscriptionHandler receives what happens on one subscription. Any field may be nil.
type SubscriptionHandler struct {
	Sample func(payload []byte, from Origin)
	// Matched gives the number of matched publishers after it changes.
	Matched func(publishers int)
	// Lost counts samples that were sent but will never be delivered.
	Lost func(samples int)
	// Receipt comes just before each Sample, on a transport that knows any of it.
	// Gaps in its sequence numbers are then left out of Lost.
	Receipt func(Receipt)
}

// Receipt is what a transport knows of one sample's way. What it does not know is zero.
type Receipt struct {
	// Sequence counts the publisher's samples.
	Sequence uint64
	// Arrived is when the sample reached this machine. A stamp that this process
	// takes will not do, because it is late if the process was frozen.
	Arrived time.Time
}

// Origin tells the copies of one sample from other samples, where a topic
// needs several subscriptions because its publishers differ in QoS.
type Origin struct {
	// Publisher is the same on every subscription of one Transport. It need not be a Peer's ID.
	Publisher [16]byte
	// Stamp is when the sample was published, in nanoseconds on the publisher's clock.
	Stamp int64
}

// Client calls one service.
type Client interface {
	Endpoint
	// Call sends a request without waiting. Its reply may never come.
	Call(request []byte) (sequence int64, err error)
}

// ClientHandler receives what happens on one client. Any field may be nil.
type ClientHandler struct {
	Reply func(sequence int64, payload []byte)
	// Ready tells, after it changes, whether a server can be asked and can answer.
	Ready func(ready bool)
}

// Request is one call to a server.
type Request struct {
	Payload []byte
	// Reply answers the call, at once or in a later turn, without waiting.
	Reply func(payload []byte) error
}

// MessageType names what a topic carries.
type MessageType struct {
	// Name is as in std_msgs/msg/Bool or nav2_msgs/action/Spin_FeedbackMessage.
	Name string
	// Hash is the RIHS01 type hash, or empty where the distribution has none.
	Hash string
}

// ServiceType names what a service carries.
type ServiceType struct {
	// Name is as in std_srvs/srv/Trigger or nav2_msgs/action/Spin_SendGoal.
	Name                      string
	RequestHash, ResponseHash string
}

// QoS is the part of a ROS 2 QoS profile that Espalier sets. History is always keep-last.
type QoS struct {
	Reliable       bool
	TransientLocal bool
	Depth          int
	// Lifespan, if set, is how long a publisher's samples are delivered. The in-memory graph ignores it.
	Lifespan time.Duration
}

// Peer is a publisher on the graph.
type Peer struct {
	// ID is the publisher's GUID. A restarted publisher has a new one.
	ID [16]byte
	// Type is a MessageType name.
	Type string
	// QoS is what the publisher offers. Its Depth is not known.
	QoS QoS
	// ServicesUnreachable is set where the peer runs on a middleware whose
	// services and actions this transport cannot call.
	ServicesUnreachable bool
}

// Config says which node a transport is, and where it lives.
type Config struct {
	// Name is the node's own name; Namespace starts with a slash.
	Name, Namespace string
	// Distro is the ROS 2 distribution of the other nodes, or empty if unknown.
	Distro string
	Domain int
	// Loopback keeps all traffic on 127.0.0.1, whatever the environment says.
	Loopback bool
	// Enclave names the node's SROS2 keys. Empty means "/".
	Enclave string
}

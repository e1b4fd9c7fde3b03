package mission

import (
	"cmp"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// defaultPoseAge limits the age of a pose from TF. Unlike a topic's, it always has a limit.
const defaultPoseAge = time.Second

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
	// Queue is zero for a condition that has none.
	Queue int
}

// Sources says which of a topic's publishers a condition follows.
type Sources string

// The values of sources.
const (
	NewestSource Sources = "newest"
	AllSources   Sources = "all"
)

func (m *Mission) readCondition(entry yamlfile.Entry) Leaf {
	keys := entry.Value.Mapping("topic", "type", "when", "max_age", "give_up_after", "hold_for", "on_unknown", "qos", "store", "fresh", "pose",
		"sources", "select", "max_stamp_age", "queue", "ports")
	c := &Condition{
		Binding:     Binding{ID: text(entry.Key), Ports: readPorts(keys.Get("ports"))},
		When:        text(keys.Require("when", "data")),
		MaxAge:      keys.Get("max_age").Duration(0),
		GiveUpAfter: keys.Get("give_up_after").Duration(0),
		HoldFor:     keys.Get("hold_for").Duration(0),
		Select:      text(keys.Get("select")),
		Sources:     Sources(keys.Get("sources").Choice("", string(NewestSource), string(AllSources))),
		MaxStampAge: keys.Get("max_stamp_age").Duration(0),
		Fresh:       keys.Get("fresh").Bool(false),
		Queue:       readQueue(keys),
	}
	if keys.Get("pose").Present() {
		m.readPoseSource(c, keys)
	} else {
		c.Name, c.QoS = readName(keys.Require("topic", "door/open")), readQoS(keys.Get("qos"))
		c.Type = lookUp(keys.Require("type", "std_msgs/msg/Bool"), m.Types.Message, &m.Named.Messages)
	}
	c.OnUnknown, _ = executive.ParseStatus(strings.ToUpper(keys.Get("on_unknown").Choice("idle", "running", "failure", "success")))
	if c.Type != nil {
		c.Store = readOutputs(keys.Get("store"), c.Type, "")
		c.checkStamp(keys.Get("max_stamp_age"))
	}
	m.Conditions = append(m.Conditions, c)
	return Leaf{Binding: c.Binding, Outputs: c.Store}
}

func readQueue(keys yamlfile.Mapping) int {
	size := keys.Get("queue").Int(0, 1, core.MaxQueue)
	for _, key := range []string{"pose", "sources", "max_stamp_age", "hold_for", "on_unknown", "give_up_after", "fresh"} {
		if size > 0 && keys.Get(key).Present() {
			keys.Get(key).Errorf("remove one of the two", "a condition with a queue is no guard, and takes no %s", key)
		}
	}
	return size
}

// checkStamp looks for the field that max_stamp_age reads.
func (c *Condition) checkStamp(key yamlfile.Node) {
	if _, found := core.StampField(c.Type); !found && c.MaxStampAge > 0 && c.Pose == (tf.Pair{}) {
		key.Errorf("use max_age, which counts from a sample's arrival",
			"%s has no header.stamp for max_stamp_age to read", c.Type)
	}
}

// readPoseSource makes c a condition over x, y, z and yaw of one frame in another.
func (m *Mission) readPoseSource(c *Condition, keys yamlfile.Mapping) {
	for _, key := range []string{"topic", "type", "qos", "sources", "select", "max_stamp_age"} {
		if keys.Get(key).Present() {
			keys.Get(key).Errorf("remove it", "a condition on a pose reads TF, and takes no %s", key)
		}
	}
	pose := keys.Get("pose")
	frames := pose.Mapping("of", "in")
	c.Pose.Of = cmp.Or(readName(frames.Get("of")).Value, m.Nav2.Robot.Of)
	c.Pose.In = cmp.Or(readName(frames.Get("in")).Value, m.Nav2.Robot.In)
	c.Name, c.MaxAge = Text{tf.Topic, pose.Position()}, cmp.Or(c.MaxAge, m.Nav2.PoseMaxAge)
	var err error
	if c.Type, err = m.Types.Message(tf.MessageType); err != nil {
		Blame(pose, err)
		return
	}
	m.Named.Messages = append(m.Named.Messages, c.Type)
}

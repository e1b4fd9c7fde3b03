// Package frames holds the nodes that ask TF for a transform at a stamp.
package frames

import (
	"errors"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	poseType      = "geometry_msgs/msg/PoseStamped"
	transformType = "geometry_msgs/msg/TransformStamped"
	timeType      = "builtin_interfaces/msg/Time"

	defaultTimeout = time.Second
)

var builders = map[string]func(*bt.Builder, time.Duration) bt.Behavior[waiting]{
	"LookupTransform": buildLookupTransform, "TransformPose": buildTransformPose,
}

// Holds tells whether a registry has one of these nodes under an ID, and not another in its place.
func Holds(registry *bt.Registry, id string) bool {
	spec, _ := registry.Lookup(id)
	return builders[id] != nil && spec.Extension
}

// Unregister undoes Register.
func Unregister(registry *bt.Registry) {
	for id := range builders {
		if Holds(registry, id) {
			registry.Remove(id)
		}
	}
}

// Register adds each node whose ID is still free. maxAge is the default for their port max_age.
func Register(registry *bt.Registry, maxAge time.Duration) {
	for id, build := range builders {
		spec := bt.Spec{ID: id, Kind: bt.Action, Extension: true, Traits: bt.Traits{
			Effect: bt.Senses, Returns: bt.OneOf(bt.Success, bt.Failure, bt.Running),
		}}
		if _, taken := registry.Lookup(id); taken {
			continue
		}
		err := bt.Register(registry, spec, func(b *bt.Builder) bt.Behavior[waiting] { return build(b, maxAge) })
		if err != nil {
			panic(err) // Only a mistake in this package can cause one.
		}
	}
}

// waiting is the state of a node that waits for TF.
type waiting struct{ Since time.Duration }

// asker has the ports that both nodes share.
type asker struct {
	topic           int
	target          bt.InPort[string]
	maxAge, timeout bt.InPort[time.Duration]
	// asked keeps the input while the node waits. One that is written anew on each tick would stay ahead of TF.
	asked bt.Slot
}

func newAsker(b *bt.Builder, maxAge time.Duration) *asker {
	a := &asker{
		target:  bt.Required[string](b, "target_frame", "the frame to give the result in"),
		maxAge:  bt.In(b, "max_age", maxAge, "how old the result may be"),
		timeout: bt.In(b, "timeout", defaultTimeout, "how long to wait for TF"),
		asked:   b.Slot(),
	}
	if limit, isLiteral := a.maxAge.Literal(); isLiteral && limit <= 0 {
		b.Errorf("give a time above 0, such as 500ms", "max_age of %s is %v", b.ID(), limit)
	}
	linker, _ := core.LinkerOf(b) // Only a plan registers these nodes, and it always compiles with a linker.
	var err error
	if a.topic, err = linker.TransformHistory(); err != nil {
		b.Errorf("", "%v", err)
	}
	return a
}

// begin gives the input as it was when the node started.
func (a *asker) begin(c *bt.Context, s *waiting, input func(*bt.Context) bt.Value) bt.Value {
	if c.Status() != bt.Running {
		s.Since = c.Now()
		a.asked.Set(c, input(c))
	}
	return a.asked.Get(c)
}

// ask gives the pose of a frame in the target frame with the header for it, or else Running or Failure.
func (a *asker) ask(
	c *bt.Context, s *waiting, frame string, stamp time.Duration,
) (tf.Transform, map[string]any, bt.Status) {
	pair := tf.Pair{Of: frame, In: a.target.Get(c)}
	if pair.Of == "" || pair.In == "" {
		return tf.Transform{}, nil, core.FailForPose(c, errors.New("the name of a frame is empty"))
	}
	pose, stamp, status := core.LocateAt(c, core.Lookup{
		Topic: a.topic, Pair: pair, Stamp: stamp, MaxAge: a.maxAge.Get(c), MayWait: c.Now()-s.Since < a.timeout.Get(c),
	})
	return pose, map[string]any{"frame_id": pair.In, "stamp": stamp}, status
}

func buildLookupTransform(b *bt.Builder, maxAge time.Duration) bt.Behavior[waiting] {
	a, source := newAsker(b, maxAge), bt.Required[string](b, "source_frame", "the frame to find")
	stamp := bt.In(b, "stamp", bt.Int(0), "a header's stamp, seconds, or now; 0 is the newest")
	pose := bt.Out[bt.Value](b, "pose", "where the source frame is, as a PoseStamped")
	transform := bt.Out[bt.Value](b, "transform", "the same as a TransformStamped")
	ofPose, ofTransform := leaf.MessageType(b, poseType), leaf.MessageType(b, transformType)
	ofTime := leaf.MessageType(b, timeType)
	checkLiteral(b, "stamp", stamp, ofTime)
	readStamp := func(c *bt.Context) bt.Value { return leaf.Value(leaf.Build(c, ofTime, stamp.Get(c))) }
	return bt.Behavior[waiting]{Tick: func(c *bt.Context, s *waiting) bt.Status {
		at, frame := leaf.Build(c, ofTime, a.begin(c, s, readStamp)), source.Get(c)
		when := time.Duration(at.Int("sec"))*time.Second + time.Duration(at.Int("nanosec"))
		found, header, status := a.ask(c, s, frame, when)
		if status == bt.Success {
			pose.Set(c, leaf.Value(leaf.New(c, ofPose, map[string]any{"header": header, "pose": found.PoseFields()})))
			transform.Set(c, leaf.Value(leaf.New(c, ofTransform, map[string]any{
				"header": header, "child_frame_id": frame, "transform": found.TransformFields(),
			})))
		}
		return status
	}}
}

func buildTransformPose(b *bt.Builder, maxAge time.Duration) bt.Behavior[waiting] {
	a, input := newAsker(b, maxAge), bt.Required[bt.Value](b, "input", "a PoseStamped")
	newest := bt.In(b, "newest", false, "whether to take the newest transform, and not the one at the pose's stamp")
	output, of := bt.Out[bt.Value](b, "output", "the pose in the target frame"), leaf.MessageType(b, poseType)
	checkLiteral(b, "input", input, of)
	readPose := func(c *bt.Context) bt.Value { return leaf.Value(leaf.Build(c, of, input.Get(c))) }
	return bt.Behavior[waiting]{Tick: func(c *bt.Context, s *waiting) bt.Status {
		stamped := leaf.Build(c, of, a.begin(c, s, readPose))
		pose, usable := tf.OfPose(stamped.Message("pose")).Unit()
		if !usable {
			return core.FailForPose(c, errors.New("the pose is not finite, or its quaternion is all zeros"))
		}
		stamp := tf.Stamp(stamped)
		if newest.Get(c) {
			stamp = 0
		}
		origin, header, status := a.ask(c, s, stamped.Text("header.frame_id"), stamp)
		if status == bt.Success {
			moved := origin.Apply(pose).PoseFields()
			output.Set(c, leaf.Value(leaf.New(c, of, map[string]any{"header": header, "pose": moved})))
		}
		return status
	}}
}

func checkLiteral(b *bt.Builder, name string, port bt.InPort[bt.Value], of *msgs.Type) {
	if v, isLiteral := port.Literal(); isLiteral && !v.IsNone() && of != nil {
		if _, err := values.Build(of, v, 0); err != nil {
			cause, hint := values.Explain(err)
			b.Errorf(hint, "port %q of %s: %s", name, b.ID(), cause)
		}
	}
}

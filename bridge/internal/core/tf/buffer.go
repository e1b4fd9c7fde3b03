package tf

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/msgs"
)

// The topics of TF, and their type.
const (
	Topic       = "/tf"
	StaticTopic = "/tf_static"
	MessageType = "tf2_msgs/msg/TFMessage"
)

const (
	maxFrames = 4096
	maxDepth  = 256
	// reorderWindow is how long a link refuses older stamps. After that, its publisher has restarted.
	reorderWindow = time.Second
)

// ErrTooOld is wrapped by the error for frames that are connected, but by a stale link.
var ErrTooOld = errors.New("too old")

// ErrUnconnected is wrapped by the error for frames that no links join.
var ErrUnconnected = errors.New("TF does not connect")

// Pair asks where the frame Of is, in the frame In.
type Pair struct{ Of, In string }

// Link is the newest transform from a frame to its parent.
type Link struct {
	Child     string    `json:"child"`
	Parent    string    `json:"parent"`
	Transform Transform `json:"transform"`
	// Stamp is the publisher's time, and ReceivedAt the caller's.
	Stamp      time.Duration `json:"stamp"`
	ReceivedAt time.Duration `json:"received_at"`
	Static     bool          `json:"static"`
	// Past is in the order of its stamps. It is empty unless Remember has filled it.
	Past []Moment `json:"past"`
}

// Buffer is ordered by child.
type Buffer []Link

// Stamp reads the stamp in a message's header.
func Stamp(stamped *msgs.Message) time.Duration {
	return time.Duration(stamped.Int("header.stamp.sec"))*time.Second + time.Duration(stamped.Int("header.stamp.nanosec"))
}

// Add takes a TFMessage. It passes over unusable transforms, so the last good one ages.
func (b *Buffer) Add(message *msgs.Message, now time.Duration, static bool) {
	for _, stamped := range message.Messages("transforms") {
		if link, usable := linkOf(stamped, now, static); usable {
			b.put(link)
		}
	}
}

func linkOf(stamped *msgs.Message, now time.Duration, static bool) (Link, bool) {
	transform, usable := OfTransform(stamped.Message("transform")).normalized()
	link := Link{
		Child: bare(stamped.Text("child_frame_id")), Parent: bare(stamped.Text("header.frame_id")),
		Transform: transform, Stamp: Stamp(stamped), ReceivedAt: now, Static: static,
	}
	return link, usable && link.Child != "" && link.Parent != "" && link.Child != link.Parent
}

func (b *Buffer) put(link Link) {
	i, known := b.find(link.Child)
	switch {
	case !known && len(*b) < maxFrames:
		*b = slices.Insert(*b, i, link)
	case !known:
	case !link.Static && link.Stamp >= (*b)[i].Stamp:
		link.Past = (*b)[i].Past
		(*b)[i] = link
	case link.Static || link.ReceivedAt-(*b)[i].ReceivedAt > reorderWindow:
		(*b)[i] = link
	}
}

// KeepStatic forgets every link that can change.
func (b *Buffer) KeepStatic() {
	*b = slices.DeleteFunc(*b, func(l Link) bool { return !l.Static })
}

// Lookup chains the links between two frames. It also gives when the stalest
// of them was received, which is now if all are static.
func (b Buffer) Lookup(pair Pair, now time.Duration) (Transform, time.Duration, error) {
	of, in, err := b.between(pair)
	if err != nil {
		return Transform{}, 0, err
	}
	oldest := now
	climb := func(links []*Link) Transform {
		pose := Transform{QW: 1}
		for _, link := range links {
			if pose = link.Transform.Apply(pose); !link.Static {
				oldest = min(oldest, link.ReceivedAt)
			}
		}
		return pose
	}
	pose := climb(in).Inverse().Apply(climb(of))
	return pose, oldest, nil
}

// between lists the links from each frame up to their common ancestor.
func (b Buffer) between(pair Pair) (of, in []*Link, err error) {
	of, ofRoot := b.chain(bare(pair.Of))
	in, inRoot := b.chain(bare(pair.In))
	if ofRoot != inRoot || len(of) == maxDepth || len(in) == maxDepth {
		return nil, nil, errUnconnected(pair)
	}
	for len(of) > 0 && len(in) > 0 && of[len(of)-1] == in[len(in)-1] {
		of, in = of[:len(of)-1], in[:len(in)-1]
	}
	return of, in, nil
}

func errUnconnected(pair Pair) error {
	return fmt.Errorf("%w %q to %q", ErrUnconnected, pair.Of, pair.In)
}

// Recent is Lookup with a limit on the age of each link.
func (b Buffer) Recent(pair Pair, now, maxAge time.Duration) (Transform, error) {
	pose, receivedAt, err := b.Lookup(pair, now)
	if age := now - receivedAt; err == nil && age > maxAge {
		return Transform{}, fmt.Errorf("the pose of %q in %q is %w: %v, with a limit of %v", pair.Of, pair.In, ErrTooOld, age.Round(time.Millisecond), maxAge)
	}
	return pose, err
}

// chain lists the links from a frame to its root. A loop of frames reaches maxDepth.
func (b Buffer) chain(frame string) (links []*Link, root string) {
	for len(links) < maxDepth {
		i, found := b.find(frame)
		if !found {
			break
		}
		links, frame = append(links, &b[i]), b[i].Parent
	}
	return links, frame
}

func (b Buffer) find(child string) (int, bool) {
	return slices.BinarySearchFunc(b, child, func(l Link, child string) int { return strings.Compare(l.Child, child) })
}

// bare drops the slash that frames had in ROS 1, as tf2 does.
func bare(frame string) string { return strings.TrimPrefix(frame, "/") }

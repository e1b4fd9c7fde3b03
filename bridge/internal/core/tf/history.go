package tf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/msgs"
)

// A link's past goes back as far as tf2's does by default, unless it is published very often.
const (
	pastSpan = 10 * time.Second
	maxPast  = 2000
)

// These are wrapped by the error for a time that lies outside a link's past.
var (
	ErrNotYet    = errors.New("has not reached")
	ErrForgotten = errors.New("does not go back to")
)

// Moment is a link as it was at one stamp.
type Moment struct {
	Stamp     time.Duration `json:"stamp"`
	Parent    string        `json:"parent"`
	Transform Transform     `json:"transform"`
}

// Clone shares the links' pasts, which are only ever appended to, or else copied.
func (b Buffer) Clone() Buffer {
	b = slices.Clone(b)
	for i := range b {
		b[i].Past = slices.Clip(b[i].Past)
	}
	return b
}

// Remember is Add for links that move, and also keeps their past.
func (b *Buffer) Remember(message *msgs.Message, now time.Duration) {
	for _, stamped := range message.Messages("transforms") {
		heard, usable := linkOf(stamped, now, false)
		if !usable {
			continue
		}
		b.put(heard)
		if i, known := b.find(heard.Child); known && !(*b)[i].Static {
			(*b)[i].remember(Moment{heard.Stamp, heard.Parent, heard.Transform})
		}
	}
}

func (l *Link) search(stamp time.Duration) (int, bool) {
	return slices.BinarySearchFunc(l.Past, stamp, func(m Moment, stamp time.Duration) int {
		return cmp.Compare(m.Stamp, stamp)
	})
}

func (l *Link) remember(m Moment) {
	switch at, known := l.search(m.Stamp); {
	case at == len(l.Past):
		l.Past = append(l.Past, m)
	case !known:
		l.Past = slices.Concat(l.Past[:at], []Moment{m}, l.Past[at:])
	case l.Past[at] != m:
		l.Past = slices.Concat(l.Past[:at], []Moment{m}, l.Past[at+1:])
	}
	first, _ := l.search(l.Past[len(l.Past)-1].Stamp - pastSpan)
	l.Past = l.Past[max(first, len(l.Past)-maxPast):]
}

// at gives the link at a stamp, or the newest for 0. It never extrapolates.
func (l *Link) at(stamp time.Duration) (Moment, error) {
	if l.Static || stamp == 0 || stamp == l.Stamp {
		return Moment{stamp, l.Parent, l.Transform}, nil
	}
	outside := func(cause error, edge string, at time.Duration) (Moment, error) {
		return Moment{}, fmt.Errorf("TF from %q to %q %w %.3f: its %s stamp is %.3f",
			l.Parent, l.Child, cause, stamp.Seconds(), edge, at.Seconds())
	}
	next, exact := l.search(stamp)
	switch {
	case exact:
		return l.Past[next], nil
	case next == len(l.Past):
		return outside(ErrNotYet, "newest", l.Stamp)
	case next == 0:
		return outside(ErrForgotten, "oldest", l.Past[0].Stamp)
	}
	before, after := l.Past[next-1], l.Past[next]
	if before.Parent == after.Parent {
		share := float64(stamp-before.Stamp) / float64(after.Stamp-before.Stamp)
		before.Transform = before.Transform.towards(after.Transform, share)
	}
	return before, nil
}

// At is tf2's lookupTransform. For the stamp 0 it takes the newest that every link has reached, and
// gives that, or 0 if no link has one.
func (b Buffer) At(pair Pair, stamp time.Duration) (Transform, time.Duration, error) {
	if stamp == 0 {
		of, in, err := b.between(pair)
		if err != nil {
			return Transform{}, 0, err
		}
		for _, link := range slices.Concat(of, in) {
			if !link.Static && link.Stamp != 0 {
				stamp = min(cmp.Or(stamp, link.Stamp), link.Stamp)
			}
		}
	}
	of, ofErr := b.ancestors(bare(pair.Of), stamp)
	in, inErr := b.ancestors(bare(pair.In), stamp)
	for _, above := range of {
		if i := slices.IndexFunc(in, func(a ancestor) bool { return a.frame == above.frame }); i >= 0 {
			return in[i].pose.Inverse().Apply(above.pose), stamp, nil
		}
	}
	// Whether the frames are connected at all says more than a gap in time.
	_, _, unconnected := b.between(pair)
	return Transform{}, 0, cmp.Or(unconnected, ofErr, inErr, errUnconnected(pair))
}

// ancestor is a frame, with the pose in it of the one that the climb began from.
type ancestor struct {
	frame string
	pose  Transform
}

// ancestors climbs as far as the links are known at a stamp, and says why it went no further.
func (b Buffer) ancestors(frame string, stamp time.Duration) ([]ancestor, error) {
	climbed := []ancestor{{frame, Transform{QW: 1}}}
	for len(climbed) < maxDepth {
		top := climbed[len(climbed)-1]
		i, found := b.find(top.frame)
		if !found {
			return climbed, nil
		}
		link, err := b[i].at(stamp)
		if err != nil {
			return climbed, err
		}
		climbed = append(climbed, ancestor{link.Parent, link.Transform.Apply(top.pose)})
	}
	// The frames form a loop.
	return nil, nil
}

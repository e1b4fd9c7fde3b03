// Package outbox holds the rule of a mission that is stored: no goal, stream, call or message leaves before
// the state that decided on it is safe, and a stop never waits. It is a state machine with no clock or I/O.
//
// After each step, the driver offers each effect to Take, and then does what Release gives.
// Whenever Begin says so, it copies the state, writes that, and reports to End.
package outbox

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

// Outbox is empty at its zero value.
type Outbox struct {
	// held is in the order of decision. The first safe of them rest on a state that is on
	// the disk, and the first covered on that or on the one that is being written.
	held          []core.Effect
	safe, covered int
	// changed is set if the state has changed since the last write began, or that write failed.
	changed, writing bool
	// open lists the locks whose last word was that the robot may move.
	open []int
}

// Take tells whether an effect is to be done at once. If not, it is held, or stands in for one that is.
func (o *Outbox) Take(e core.Effect) (now bool) {
	switch {
	case e.Kind == core.ShutLock:
		o.open = slices.DeleteFunc(o.open, func(lock int) bool { return lock == e.Endpoint })
		o.remove(func(held core.Effect) bool { return held.Kind == core.OpenLock && held.Endpoint == e.Endpoint })
		return true
	case e.Kind == core.OpenLock && slices.Contains(o.open, e.Endpoint):
		// Its silence would stop what is running already.
		return true
	case e.Kind == core.OpenLock && o.find(core.OpenLock, e) >= 0:
		return false
	case e.Kind == core.PublishStream:
		start := o.find(core.StartStream, e)
		if start >= 0 {
			o.held[start].Message = e.Message
		}
		return start < 0
	case e.Kind.Acts() || e.Kind == core.OpenLock:
		o.held, o.changed = append(o.held, e), true
		return false
	}
	return true
}

func (o *Outbox) find(kind core.EffectKind, like core.Effect) int {
	return slices.IndexFunc(o.held, func(held core.Effect) bool {
		return held.Kind == kind && held.Endpoint == like.Endpoint && held.Goal == like.Goal
	})
}

func (o *Outbox) remove(match func(core.Effect) bool) (removed []core.Effect) {
	kept, safe, covered := o.held[:0], o.safe, o.covered
	for i, e := range o.held {
		if !match(e) {
			kept = append(kept, e)
			continue
		}
		removed = append(removed, e)
		if i < safe {
			o.safe--
		}
		if i < covered {
			o.covered--
		}
	}
	o.held = kept
	return removed
}

// Change notes that the state is worth writing, although no effect waits for it.
func (o *Outbox) Change() { o.changed = true }

// Begin tells whether a write is to begin, of the state as it is now.
func (o *Outbox) Begin() bool {
	if o.writing || !o.changed {
		return false
	}
	o.writing, o.changed, o.covered = true, false, len(o.held)
	return true
}

// End takes the result of that write.
func (o *Outbox) End(flushed bool) {
	o.writing = false
	if flushed {
		o.safe = o.covered
	} else {
		o.changed = true
	}
}

// Release gives the effects to do now, and those that never will be, because their leaves have been halted.
// Nothing leaves while a guard has changed and the tree has yet to act on that.
func (o *Outbox) Release(halted func(core.Effect) bool, guardsChanged bool) (leaving, withdrawn []core.Effect) {
	withdrawn = o.remove(halted)
	if guardsChanged || o.safe == 0 {
		return nil, withdrawn
	}
	leaving = slices.Clone(o.held[:o.safe])
	o.held, o.safe, o.covered = slices.Delete(o.held, 0, o.safe), 0, o.covered-o.safe
	for _, e := range leaving {
		if e.Kind == core.OpenLock {
			o.open = append(o.open, e.Endpoint)
		}
	}
	return leaving, withdrawn
}

// Clear withdraws all that is held.
func (o *Outbox) Clear() (withdrawn []core.Effect) {
	return o.remove(func(core.Effect) bool { return true })
}

// Held lists what has not left. It is valid until the next change.
func (o *Outbox) Held() []core.Effect { return o.held }

// Waits tells whether an effect waits for the disk.
func (o *Outbox) Waits() bool { return len(o.held) > o.safe }

// Saved tells whether the disk has the last change.
func (o *Outbox) Saved() bool { return !o.changed && !o.writing }

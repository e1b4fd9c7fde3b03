package core

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Lock makes a publisher say, as a std_msgs/Bool, whether a resource must not move. The zero value is none.
type Lock struct {
	Resource      string
	Period, Grace time.Duration
}

// IsLock tells the publishers that are locks.
func (e Endpoint[T]) IsLock() bool { return e.Lock.Period > 0 }

// LockOf gives the publisher of the lock that a leaf opens, or -1.
func (e *Endpoints) LockOf(leaf Leaf) int {
	if !leaf.Moves() || leaf.Resource == goals.NoResource {
		return -1
	}
	return slices.IndexFunc(e.Publishers, func(p Endpoint[msgs.Type]) bool {
		return p.Lock.Resource == e.Resources[leaf.Resource]
	})
}

// Lock adds a lock's publisher, whether or not a leaf holds its resource.
func (l *Linker) Lock(topic string, lock Lock) error {
	t, err := l.Types.Message("std_msgs/msg/Bool")
	if err != nil {
		return err
	}
	resolved, err := l.Resolve(topic)
	if err != nil {
		return err
	}
	resource := l.resource(cmp.Or(lock.Resource, NoResource), "")
	if resource == goals.NoResource {
		return errors.New("a lock needs a resource, and none is not one")
	}
	lock.Resource = l.tree.Resources[resource]
	for _, other := range l.tree.Publishers {
		if other.IsLock() && (other.Resolved == resolved || other.Lock.Resource == lock.Resource) {
			return errors.New("two locks cannot share a topic or a resource")
		}
	}
	link(l, &l.tree.Publishers, Endpoint[msgs.Type]{Name: topic, TypeName: t.Name, Type: t, QoS: motionQoS, Lock: lock})
	return nil
}

// lockPublisher is where one of the tracker's locks is published, with its two messages.
type lockPublisher struct {
	endpoint   int
	open, shut *msgs.Message
}

// openLocks gives the tracker the locks among the endpoints, in their order.
func (c *Core) openLocks() {
	c.locks = c.locks[:0]
	for i, e := range c.endpoints.Publishers {
		if !e.IsLock() {
			continue
		}
		shut, _ := e.Type.New(map[string]any{"data": true}) // It is a Bool.
		c.locks = append(c.locks, lockPublisher{i, e.Type.Zero(), shut})
		if len(c.tracker.Locks) < len(c.locks) {
			resource := slices.Index(c.endpoints.Resources, e.Lock.Resource)
			c.tracker.AddLock(goals.LockRule{Resource: resource, Period: e.Lock.Period, Grace: e.Lock.Grace})
		}
	}
	c.tracker.Locks = c.tracker.Locks[:len(c.locks)]
}

func (c *Core) lockEffect(e *goals.Effect) Effect {
	lock := c.locks[e.Action]
	effect, notice := Effect{Kind: ShutLock, Endpoint: lock.endpoint, Node: executive.NoNode, Message: lock.shut}, LockShut
	if e.Open {
		effect.Kind, effect.Message, notice = OpenLock, lock.open, LockOpened
	}
	if e.Changed {
		publisher := &c.endpoints.Publishers[lock.endpoint]
		c.notify(Notice{Kind: notice, Node: executive.NoNode, Endpoint: publisher.Resolved, Text: publisher.Lock.Resource})
	}
	return effect
}

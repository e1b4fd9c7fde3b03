package executive

import (
	"slices"
	"time"
	"unsafe"
)

// Probe is a model checker's hold on a Machine. It replaces nodes, lets entries
// hold an arbitrary value, and saves and restores the machine at a cost that
// follows its running part. Programs that run trees have no use for it.
//
// Deprecated: Only the verifier needs this. It keeps working; to verify a mission, call bridge.Verify.
type Probe struct {
	m      *Machine
	oracle Oracle
	ticked []bool
	// filled lists the slots that were ever set, in order.
	filled []int

	// An entry that nothing has read is no part of the state. kept lists the others, in order.
	entries []probedEntry
	kept    []int32
	stale   bool
	// writable holds the entries that Scramble writes for each node.
	writable map[NodeID][]int32

	// digests holds those of long lists, by address.
	digests map[List][]byte

	// These are scratch.
	active []statusRange
	text   []byte
}

// Oracle decides what depends on an arbitrary value.
//
// Deprecated: Only the verifier needs this. It keeps working; to verify a mission, call bridge.Verify.
type Oracle interface {
	// Truth gives the result of a test of one.
	Truth(c *Context) bool
	// Read gives what a node gets when it reads one through a Key.
	Read(c *Context) Value
	// Arbitrary tells whether what a node writes through a Key stands for any value.
	Arbitrary(c *Context, k Key, v Value) bool
}

// Probe takes hold of a machine that has not been ticked, for good.
//
// Deprecated: Only the verifier needs this. It keeps working; to verify a mission, call bridge.Verify.
func (m *Machine) Probe(oracle Oracle) *Probe {
	p := &Probe{m: m, oracle: oracle, ticked: make([]bool, len(m.contexts)), writable: map[NodeID][]int32{}}
	m.probe = p
	for id := range m.contexts {
		c := m.context(NodeID(id))
		p.noteFirstTick(c, c.tick)
	}
	for _, entry := range m.env.Entries {
		p.entries = append(p.entries, probedEntry{initial: entry})
	}
	for _, entry := range m.program.watches {
		p.keep(entry)
	}
	if m.program.removes {
		// A removal hides that the entry was ever written.
		for entry := range p.entries {
			p.keep(int32(entry))
		}
	}
	return p
}

func (p *Probe) noteFirstTick(c *Context, tick func(*Context, unsafe.Pointer) Status) {
	c.tick = func(c *Context, state unsafe.Pointer) Status {
		p.ticked[c.id], c.tick = true, tick
		return tick(c, state)
	}
}

// Ticked tells whether a node has ever been ticked.
func (p *Probe) Ticked(node NodeID) bool { return p.ticked[node] }

// Replace gives a node another tick, which may call TickOwn. If halt is not
// nil, it replaces the node's Halt, and its Expire is no longer called.
func (p *Probe) Replace(node NodeID, tick func(*Context) Status, halt func(*Context)) {
	c := p.m.context(node)
	p.noteFirstTick(c, func(c *Context, _ unsafe.Pointer) Status { return tick(c) })
	if halt != nil {
		own := *c.node
		own.halt, own.expire = func(c *Context, _ unsafe.Pointer) { halt(c) }, nil
		c.node = &own
	}
}

// TickOwn runs the tick that a node had before Replace.
func (p *Probe) TickOwn(c *Context) Status { return c.node.tick(c, c.state) }

// IsReset tells whether resetting a child would change nothing.
// One that was skipped shows as Idle, and may keep its place.
func (p *Probe) IsReset(c *Context, child int) bool { return c.children[child].status == Idle }

// Expire makes these timers due at the next tick, in this order.
func (p *Probe) Expire(timers []Timer) {
	m := p.m
	for i, t := range timers {
		// The next tick may be at an earlier time than the last, but not before 0.
		m.timers[t.index].deadline = -time.Duration(len(timers) - i)
	}
	if len(timers) > 0 {
		m.requeue()
	}
}

func (p *Probe) fill(slot int) {
	if at, found := slices.BinarySearch(p.filled, slot); !found {
		p.filled = slices.Insert(p.filled, at, slot)
	}
}

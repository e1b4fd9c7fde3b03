package executive

import (
	"slices"
	"time"
	"unsafe"

	"github.com/espalier-bt/espalier/executive/internal/script"
)

// Machine runs a Program. One goroutine at a time may use it, and never from inside a node.
type Machine struct {
	steps int
	now   time.Duration
	woken bool
	halts uint64
	// top is the root's parent, which is no node.
	top      Context
	contexts []Context
	program  *Program
	host     any
	observer Observer

	// state is the nodes' plain data.
	state  []byte
	env    script.Env
	slots  []Value
	seen   []uint64
	timers []timer
	queue  timerQueue
	// late indexes the entries whose keys were first named while running.
	late    map[address]int32
	scripts map[*Script]*Script

	// pending is a fault held back while a halt goes on.
	pending *Fault
	// failed is the fault that ended a tick, until Halt or Restore.
	failed error
	// probe is nil unless a model checker drives the machine.
	probe *Probe

	// last and readTime are for Unchanged.
	last     seenState
	readTime bool
}

// Observer is told what a machine does. Any function may be nil. They must not use the machine to change it.
type Observer struct {
	// Visited follows each tick of a node, so children come before their parent.
	Visited func(node NodeID, result Status)
	// Changed follows each change of a stored status.
	Changed func(node NodeID, from, to Status)
	// Halted follows each halt of a running node, children first.
	Halted func(node NodeID)
}

// NewMachine starts the program afresh. Nodes reach host through Context.Host.
// To scripts, now() is tree time, unless host has a method ScriptTime() time.Duration.
func (p *Program) NewMachine(host any) *Machine {
	// Words keep each state aligned; the spare one gives an empty state at the end an address.
	words := make([]uint64, p.stateBytes/8+2)
	base := unsafe.Pointer(unsafe.SliceData(words))
	m := &Machine{
		program: p, host: host,
		contexts: make([]Context, len(p.nodes)),
		state:    unsafe.Slice((*byte)(base), p.stateBytes),
		env:      script.Env{Entries: slices.Clone(p.entries), Reading: p.reading},
		slots:    make([]Value, p.slots),
		seen:     make([]uint64, len(p.watches)),
		timers:   make([]timer, len(p.timers)),
		queue:    make(timerQueue, 0, len(p.timers)),
	}
	scriptTime := func() time.Duration { return m.now }
	if clock, has := host.(interface{ ScriptTime() time.Duration }); has {
		scriptTime = clock.ScriptTime
	}
	m.env.Now = func() float64 {
		m.readTime = true
		return scriptTime().Seconds()
	}
	for id := range p.nodes {
		n := &p.nodes[id]
		m.contexts[n.place] = Context{
			tick: n.tick, state: unsafe.Add(base, n.state), children: m.contexts[n.firstChild:][:n.children],
			machine: m, node: n, id: NodeID(id), slowPath: n.conditions != nil,
		}
	}
	for i := range m.timers {
		m.timers[i].index = int32(i)
	}
	m.top = Context{children: m.contexts[:1], machine: m, node: &p.nodes[0]}
	return m
}

// Program gives what the machine runs.
func (m *Machine) Program() *Program { return m.program }

// Observe replaces the observer. With nil, watching costs nothing.
func (m *Machine) Observe(observer *Observer) {
	m.observer = Observer{}
	if observer != nil {
		m.observer = *observer
	}
	for i := range m.contexts {
		c := &m.contexts[i]
		c.slowPath = observer != nil || c.node.conditions != nil
	}
}

// Tick expires the timers that are due at the tree time now, and ticks the root
// once. After Success or Failure the next Tick starts the tree again.
//
// The error is a *Fault, and comes with the status Failure. A fault halts
// nothing: call Halt. Until then Tick does nothing but repeat the error.
func (m *Machine) Tick(now time.Duration) (result Status, err error) {
	if m.failed != nil {
		return Failure, m.failed
	}
	defer func() {
		if result == Idle {
			m.top.caught(recover())
			m.failed = m.takeFault()
			result, err = Failure, m.failed
		}
	}()
	m.now, m.woken, m.steps = now, false, maxSteps
	if len(m.queue) > 0 {
		m.expireDue()
	}
	root := &m.contexts[0]
	status := root.visit()
	if status.Finished() {
		root.reset()
	}
	return status, nil
}

// Halt stops every running node, each once. It reaches them all whatever has
// gone wrong or goes wrong on the way, and returns the first new *Fault.
func (m *Machine) Halt() error {
	m.failed, m.steps = nil, maxSteps
	m.contexts[0].halt()
	return m.takeFault()
}

// Status gives a node's stored status.
func (m *Machine) Status(node NodeID) Status { return m.context(node).Status() }

// Woken reports whether a node has asked for another tick since the last one began.
func (m *Machine) Woken() bool { return m.woken }

// Halts counts the halts of running nodes. It is no part of a snapshot, so only compare it within one tick.
func (m *Machine) Halts() uint64 { return m.halts }

// With calls use with a node's Context between ticks, to evaluate its
// expressions or to read and write its keys and slots. It allocates nothing. A
// fault or panic in use is returned as a *Fault, and the machine can go on.
func (m *Machine) With(node NodeID, use func(c *Context)) error {
	c := m.context(node)
	c.guard(func() { use(c) })
	return m.takeFault()
}

func (m *Machine) context(node NodeID) *Context { return &m.contexts[m.program.nodes[node].place] }

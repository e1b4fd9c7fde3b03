package executive

import (
	"fmt"
	"runtime/debug"

	"github.com/espalier-bt/espalier/internal/spelling"
)

// Fault is an error in running a tree, as opposed to a node's Failure.
type Fault struct {
	Position
	Node NodeID
	Path string
	Err  error
	// Stack is set if the cause was a panic.
	Stack []byte
}

func (f *Fault) Error() string {
	return spelling.Printable(fmt.Sprintf("%s:%d:%d: %s: %v", f.File, f.Line, f.Column, f.Path, f.Err))
}

// Unwrap gives the cause.
func (f *Fault) Unwrap() error { return f.Err }

// Fault ends the tick at once: it does not return, and its result type only
// lets a Tick say "return c.Fault(err)". Machine.Tick returns a *Fault.
func (c *Context) Fault(err error) Status { panic(c.newFault(err)) }

func (c *Context) newFault(err error) *Fault {
	return &Fault{Position: positionOf(c.node.element), Node: c.id, Path: c.machine.program.Path(c.id), Err: err}
}

// guard runs a node's code, and leaves its fault or panic in the machine.
func (c *Context) guard(code func()) {
	// An earlier fault is put aside, so that it cannot cut this code short.
	m := c.machine
	earlier := m.pending
	m.pending = nil
	defer func() {
		if cause := recover(); cause != nil {
			c.caught(cause)
		}
		if earlier != nil {
			m.pending = earlier
		}
	}()
	code()
}

// caught keeps the first fault. Each visit below c that it cut short may have
// started something, so those nodes are marked Running for a halt to reach them.
func (c *Context) caught(cause any) {
	culprit := c
	for i := 0; i < len(culprit.children); i++ {
		if child := &culprit.children[i]; child.ticking {
			child.ticking = false
			child.store(Running)
			culprit, i = child, -1
		}
	}
	fault, ok := cause.(*Fault)
	if !ok {
		err, isError := cause.(error)
		if !isError {
			err = fmt.Errorf("%v", cause)
		}
		fault = culprit.newFault(fmt.Errorf("panic: %w", err))
		fault.Stack = debug.Stack()
	}
	if m := c.machine; m.pending == nil {
		m.pending = fault
	}
}

// raise passes on a fault that guard held back.
func (m *Machine) raise() {
	if fault := m.pending; fault != nil {
		m.pending = nil
		panic(fault)
	}
}

// takeFault hands a held fault to the driver.
func (m *Machine) takeFault() error {
	fault := m.pending
	if fault == nil {
		return nil
	}
	m.pending = nil
	return fault
}

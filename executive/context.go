package executive

import (
	"time"
	"unsafe"
)

// Context is one node of one machine, as its Behavior sees it.
type Context struct {
	// All that a plain visit reads fills one cache line.
	tick     func(*Context, unsafe.Pointer) Status
	state    unsafe.Pointer
	children []Context
	machine  *Machine
	node     *node
	id       NodeID
	status   Status
	// ticking is set during a visit, so that a fault can be traced to its node.
	ticking bool
	// slowPath is set where a visit has more to do: conditions, or an observer.
	slowPath bool
}

// Node gives the node's number in the Program.
func (c *Context) Node() NodeID { return c.id }

// Now gives the tree time of the current tick, or between ticks that of the last.
func (c *Context) Now() time.Duration {
	c.machine.readTime = true
	return c.machine.now
}

// Status gives the node's stored status. In Tick that is Running if the node
// carries on, and anything else if it starts.
func (c *Context) Status() Status { return c.status.shown() }

// Ticking is true within the node's own Tick, and false within its Halt.
func (c *Context) Ticking() bool { return c.ticking }

// Host gives the value that was passed to NewMachine.
func (c *Context) Host() any { return c.machine.host }

// Wake asks the driver for another tick soon: see Machine.Woken.
func (c *Context) Wake() { c.machine.woken = true }

// Children counts the node's children.
func (c *Context) Children() int { return len(c.children) }

// ChildStatus gives a child's stored status.
func (c *Context) ChildStatus(i int) Status { return c.children[i].status.shown() }

// TickChild ticks a child and returns its result, which is never Idle.
func (c *Context) TickChild(i int) Status { return c.children[i].visit() }

// ResetChild halts a child if it is running, and makes it Idle.
func (c *Context) ResetChild(i int) { c.children[i].reset() }

// ResetChildren resets each child, from first to last.
func (c *Context) ResetChildren() {
	children := c.children
	for i := range children {
		children[i].reset()
	}
}

package executive

import "fmt"

// dormant is stored for a control or decorator whose tick returned Skipped. It
// shows as Idle, but the node keeps its state, such as a count, until it is reset.
const dormant = Skipped

// shown turns dormant into Idle.
func (s Status) shown() Status { return s &^ dormant }

// visit ticks a node. It is the engine's inner loop: all that is rare happens elsewhere.
func (c *Context) visit() Status {
	m := c.machine
	m.steps--
	if c.slowPath || m.steps < 0 {
		return c.visitSlowly()
	}
	c.ticking = true
	result := c.tick(c, c.state)
	if result-Running > Failure-Running {
		c.skip(result)
		c.ticking = false
		return Skipped
	}
	if len(c.children) > 0 && result != Running {
		c.ResetChildren()
	}
	c.status, c.ticking = result, false
	return result
}

func (c *Context) visitSlowly() Status {
	m, conditions, result := c.machine, c.node.conditions, Idle
	if m.steps < 0 {
		c.Fault(fmt.Errorf("the tick visited more than %d nodes: a loop never yields", maxSteps))
	}
	if conditions != nil {
		result = conditions.before(c)
	}
	if result != Idle && c.status == dormant {
		c.reset()
	} else if result == Idle {
		c.ticking = true
		result = c.tick(c, c.state)
		if result != Running && !result.Finished() {
			c.skip(result)
		}
	}
	if result.Finished() {
		c.ResetChildren()
	}
	if result != Skipped {
		c.store(result)
	}
	c.ticking = false
	if conditions != nil && result.Finished() {
		conditions.after(c, result)
	}
	if visited := m.observer.Visited; visited != nil {
		visited(c.id, result)
	}
	return result
}

// skip follows a tick that returned Skipped, and leaves nothing running.
func (c *Context) skip(result Status) {
	if result != Skipped {
		c.Fault(fmt.Errorf("its tick returned %v, which is not a result", result))
	}
	for i := range c.children {
		if child := &c.children[i]; child.status != dormant {
			child.reset()
		}
	}
	if len(c.children) > 0 {
		c.store(dormant)
	} else if c.status == Running {
		c.ticking = false
		c.stop()
		c.machine.raise()
	}
}

func (c *Context) store(status Status) {
	from, to := c.status.shown(), status.shown()
	c.status = status
	if changed := c.machine.observer.Changed; changed != nil && from != to {
		changed(c.id, from, to)
	}
}

func (c *Context) reset() {
	if c.status == Running || c.status == dormant || c.slowPath {
		c.resetSlowly()
	} else {
		c.status = Idle
	}
}

// resetSlowly stays out of line so that reset is small enough to be inlined.
//
//go:noinline
func (c *Context) resetSlowly() {
	c.halt()
	c.machine.raise()
}

// halt makes a node Idle whatever goes wrong. A fault is left in the machine.
func (c *Context) halt() {
	if c.status == dormant {
		c.stop()
	}
	if c.status != Running {
		c.store(Idle)
		return
	}
	c.machine.halts++
	c.stop()
	if halted := c.machine.observer.Halted; halted != nil {
		halted(c.id)
	}
	if k := c.node.conditions; k != nil && k.onHalted != nil {
		c.guard(func() { k.onHalted.Run(c) })
	}
}

// stop runs the node's own Halt and then halts its children.
func (c *Context) stop() {
	if halt := c.node.halt; halt != nil {
		c.guard(func() { halt(c, c.state) })
	}
	for i := range c.children {
		// Most children of a wide node are not running, and need no call.
		if child := &c.children[i]; child.status == Running || child.status == dormant || child.slowPath {
			child.halt()
		} else {
			child.status = Idle
		}
	}
	c.store(Idle)
}

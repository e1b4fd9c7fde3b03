package executive

import "fmt"

// visit ticks a node. It is the engine's inner loop: all that is rare happens elsewhere.
func (c *Context) visit() Status {
	m := c.machine
	c.ticking = true
	if m.steps--; c.careful || m.steps < 0 {
		return c.visitCarefully()
	}
	result := c.tick(c, c.state)
	if result-Running > Failure-Running {
		return c.settle(result)
	}
	if result != Running {
		c.ResetChildren()
	}
	c.status, c.ticking = result, false
	return result
}

func (c *Context) visitCarefully() Status {
	m, conditions, result := c.machine, c.node.conditions, Idle
	if m.steps < 0 {
		c.Fault(fmt.Errorf("the tick visited more than %d nodes: a loop never yields", maxSteps))
	}
	if conditions != nil {
		result = conditions.before(c)
	}
	if result == Idle {
		result = c.tick(c, c.state)
	}
	if result.Finished() {
		c.ResetChildren()
		if conditions != nil {
			// A node that has finished needs no halt if its post-condition fails.
			c.ticking = false
			c.store(result)
			c.guard(func() { conditions.after(c, result) })
			m.raise()
		}
	}
	return c.settle(result)
}

// settle ends a visit with any result.
func (c *Context) settle(result Status) Status {
	switch {
	case result == Idle || result > Skipped:
		c.Fault(fmt.Errorf("its tick returned %v, which is not a result", result))
	case result != Skipped:
		c.store(result)
	case c.status == Running:
		// What is skipped is not running, so it must leave nothing behind.
		c.stop()
		c.machine.raise()
	default:
		c.ResetChildren()
	}
	c.ticking = false
	if visited := c.machine.observer.Visited; visited != nil {
		visited(c.id, result)
	}
	return result
}

func (c *Context) store(status Status) {
	from := c.status
	c.status = status
	if changed := c.machine.observer.Changed; changed != nil && from != status {
		changed(c.id, from, status)
	}
}

func (c *Context) reset() {
	if c.status == Running || c.careful {
		c.resetCarefully()
	} else {
		c.status = Idle
	}
}

func (c *Context) resetCarefully() {
	c.halt()
	c.machine.raise()
}

// halt makes a node Idle whatever goes wrong. A fault is left in the machine.
func (c *Context) halt() {
	if c.status != Running {
		c.store(Idle)
		return
	}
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
		c.children[i].halt()
	}
	c.store(Idle)
}

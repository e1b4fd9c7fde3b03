package core

import "github.com/espalier-bt/espalier/executive"

// Observe adds an observer for each machine that starts from now on.
func (c *Core) Observe(next executive.Observer) {
	if c.Observer == nil {
		c.Observer = &next
		return
	}
	first := *c.Observer
	c.Observer = &executive.Observer{
		Visited: func(node executive.NodeID, result executive.Status) {
			for _, o := range [...]*executive.Observer{&first, &next} {
				if o.Visited != nil {
					o.Visited(node, result)
				}
			}
		},
		Changed: func(node executive.NodeID, from, to executive.Status) {
			for _, o := range [...]*executive.Observer{&first, &next} {
				if o.Changed != nil {
					o.Changed(node, from, to)
				}
			}
		},
		Halted: func(node executive.NodeID) {
			for _, o := range [...]*executive.Observer{&first, &next} {
				if o.Halted != nil {
					o.Halted(node)
				}
			}
		},
	}
}

package core

import "github.com/espalier-bt/espalier/executive"

// Observe adds an observer of the running tree and of each later one. It changes nothing that the core does.
func (v View) Observe(next executive.Observer) {
	c := v.core
	c.observer = chain(c.observer, next)
	if c.machine != nil {
		c.machine.Observe(c.observer)
	}
}

func chain(earlier *executive.Observer, next executive.Observer) *executive.Observer {
	if earlier == nil {
		return &next
	}
	first := *earlier
	return &executive.Observer{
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

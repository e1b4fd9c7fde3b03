package executive

import (
	"maps"
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/script"
	"github.com/espalier-bt/espalier/executive/internal/value"
)

// Constants gives the value of a name such as POWER_SUPPLY_HEALTH_DEAD, if it has one.
type Constants func(name string) (Value, bool)

// fillConstants gives its value to each entry that has a constant's name, unless it has one or a script assigns it.
func (c *compiler) fillConstants() {
	c.program.constants = c.options.Constants
	if c.options.Constants == nil {
		return
	}
	for _, scope := range c.program.scopes {
		for _, name := range slices.Sorted(maps.Keys(scope.entries)) {
			index := scope.entries[name]
			entry := &c.program.entries[index]
			if entry.Exists || c.assigned[index] {
				continue
			}
			if v, found := c.options.Constants(name); found {
				*entry = value.Entry{Value: v, Exists: true}
			}
		}
	}
}

// noteAssigned keeps the entries that a script writes from being taken for constants.
func (c *compiler) noteAssigned(code *script.Script, bindings []script.Binding) {
	if c.assigned == nil {
		c.assigned = map[int32]bool{}
	}
	for _, name := range code.Assigned {
		c.assigned[bindings[name].Entry] = true
	}
}

func (p *Program) constant(name string) (Value, bool) {
	if p.constants == nil {
		return Value{}, false
	}
	return p.constants(name)
}

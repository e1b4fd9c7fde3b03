package plan

import (
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// constantsOf gives those of every type that a mission's bindings name.
func constantsOf(m *mission.Mission) *values.Constants {
	types := slices.Clone(m.Named.Messages)
	for _, t := range m.Named.Services {
		types = append(types, t.Request, t.Response)
	}
	for _, t := range m.Named.Actions {
		types = append(types, t.Goal, t.Result, t.Feedback)
	}
	return values.ConstantsOf(types...)
}

// constant gives one to a tree, and warns of a name that could mean several.
func (c *compilation) constant(name string) (executive.Value, bool) {
	if owners := c.constants.Dispute(name); len(owners) > 1 {
		c.warnings = append(c.warnings, executive.Diagnostic{
			File: c.mission.Path, Warning: true, Hint: "write " + owners[0] + "." + name,
			Message: name + " has different values in " + strings.Join(owners, " and ") + ", so it is no constant here",
		})
	}
	return c.constants.Get(name)
}

// constantsFor gives a leaf's expression those of its own message first. Attributes and declared entries win.
func (c *compilation) constantsFor(b *executive.Builder, of *msgs.Type) executive.Constants {
	own := c.ownConstants[of]
	if own == nil {
		own = values.ConstantsOf(of)
		c.ownConstants[of] = own
	}
	return func(name string) (executive.Value, bool) {
		v, found := own.Get(name)
		if i := slices.IndexFunc(of.Constants, func(k msgs.Constant) bool { return k.Name == name }); i >= 0 {
			v, found = values.Of(of.Constants[i].Value), true
		}
		if _, declared := c.mission.Blackboard[name]; declared || !found {
			return executive.Value{}, false
		}
		_, given := b.Attribute(name)
		return v, !given
	}
}

// namesIn lists what an expression can read of a message by a bare name.
func namesIn(t *msgs.Type) []string {
	names := append(values.FieldNames(t), values.Coordinates(t)...)
	for _, constant := range t.Constants {
		names = append(names, constant.Name)
	}
	return names
}

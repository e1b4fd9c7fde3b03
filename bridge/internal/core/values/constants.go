package values

import (
	"path"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Constants holds those of some types and of their fields' types, by name. Under the short name of each
// type, such as BatteryState or Spin, it holds a record of that type's.
type Constants struct {
	values map[string]executive.Value
	// owners lists the types that give a name, and disputed marks a name to which they give different values.
	owners   map[string][]string
	disputed map[string]bool
}

// ConstantsOf gathers them.
func ConstantsOf(types ...*msgs.Type) *Constants {
	c := &Constants{map[string]executive.Value{}, map[string][]string{}, map[string]bool{}}
	seen, records := map[*msgs.Type]bool{}, map[string]map[string]executive.Value{}
	for queue := slices.Clone(types); len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if t == nil || seen[t] {
			continue
		}
		seen[t] = true
		for _, field := range t.Fields {
			queue = append(queue, field.Type)
		}
		// The parts of a service or an action go by its name.
		owner, _, _ := strings.Cut(path.Base(t.Name), "_")
		for _, constant := range t.Constants {
			v := Of(constant.Value)
			c.add(constant.Name, v, owner)
			if records[owner] == nil {
				records[owner] = map[string]executive.Value{}
			}
			if old, given := records[owner][constant.Name]; given && !old.Equal(v) {
				c.disputed[owner] = true
			}
			records[owner][constant.Name] = v
		}
	}
	for owner, record := range records {
		c.add(owner, executive.NewRecord(record), owner)
	}
	return c
}

func (c *Constants) add(name string, v executive.Value, owner string) {
	if old, given := c.values[name]; given && !old.Equal(v) {
		c.disputed[name] = true
	}
	c.values[name] = v
	if !slices.Contains(c.owners[name], owner) {
		c.owners[name] = append(c.owners[name], owner)
	}
}

// Get gives nothing for a name that has several values.
func (c *Constants) Get(name string) (executive.Value, bool) {
	v, found := c.values[name]
	return v, found && !c.disputed[name]
}

// Dispute lists the types that give a name different values.
func (c *Constants) Dispute(name string) []string {
	if !c.disputed[name] {
		return nil
	}
	return c.owners[name]
}

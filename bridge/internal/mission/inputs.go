package mission

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
)

// Input is an entry whose first value a request or a parameter may set.
type Input struct {
	Text
	// IsFlag is set if the mission's own value for it is written as true or false.
	IsFlag bool
}

// readInputs also declares each in the blackboard, with no value unless it has one there.
func (m *Mission) readInputs(list, blackboard yamlfile.Node) {
	flags := map[string]bool{}
	for _, entry := range blackboard.Entries() {
		flags[entry.Name] = entry.Value.IsBool()
	}
	for _, item := range list.List() {
		name := text(item)
		switch _, declared := m.Blackboard[name.Value]; {
		case name.Value == "":
			continue
		case slices.ContainsFunc(m.Inputs, func(earlier Input) bool { return earlier.Value == name.Value }):
			item.Errorf("remove one", "the input %q is listed twice", name.Value)
		case !declared:
			m.Blackboard[name.Value] = executive.Value{}
		}
		m.Inputs = append(m.Inputs, Input{name, flags[name.Value]})
	}
}

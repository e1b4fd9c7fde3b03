package mission

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
)

func (m *Mission) readOnRestart(id string, keys yamlfile.Mapping) {
	rules := map[string]core.OnRestart{"repeat": core.RepeatOnRestart, "fail": core.FailOnRestart}
	rule, isSet := rules[keys.Get("on_restart").Choice("", "repeat", "fail")]
	if !isSet {
		return
	}
	if m.OnRestart == nil {
		m.OnRestart = map[string]core.OnRestart{}
	}
	m.OnRestart[id] = rule
}

// BindsLeaves tells whether the keys of a section are the IDs of leaves.
func BindsLeaves(section string) bool {
	for _, known := range sections {
		if known.key == section {
			return true
		}
	}
	return false
}

// incidental are the keys that may change under a stored mission. What the files that they name hold may not.
var incidental = []string{"version", "tree", "main_tree", "tick_rate", "interfaces", "functions"}

// noteParts takes every other key, so that none which is added later can be forgotten.
func (m *Mission) noteParts(root yamlfile.Node) {
	m.Parts = map[string]executive.Value{}
	for _, top := range root.Entries() {
		switch {
		case slices.Contains(incidental, top.Name) || top.Value.IsNull():
		case top.Value.IsMapping():
			for _, entry := range top.Value.Entries() {
				m.Parts[top.Name+"."+entry.Name] = entry.Value.Value()
			}
		default:
			m.Parts[top.Name] = top.Value.Value()
		}
	}
}

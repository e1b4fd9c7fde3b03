package mission

import (
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
)

// Port is an attribute that a leaf may have, whether or not its binding reads it.
type Port struct {
	Name string
	// Default is the attribute's text where it is left out, if HasDefault is set.
	Default    string
	HasDefault bool
	// DefaultKey is set if that is a {key}.
	DefaultKey string
}

func readBinding(entry yamlfile.Entry, keys yamlfile.Mapping, name yamlfile.Node) Binding {
	return Binding{text(entry.Key), readName(name), readPorts(keys.Get("ports"))}
}

func readPorts(n yamlfile.Node) (ports []Port) {
	for _, entry := range n.Entries() {
		port := Port{Name: entry.Name, HasDefault: !entry.Value.IsNull()}
		if name := port.Name; name == "name" || name == "ID" || strings.HasPrefix(name, "_") {
			entry.Key.Errorf("choose another", "%q is BehaviorTree.CPP's own, and cannot be a port", name)
			continue
		}
		if key, isKey := keyIn(entry.Value); isKey {
			port.Default, port.DefaultKey = "{"+key.Value+"}", key.Value
		} else if port.HasDefault {
			port.Default, _ = entry.Value.Scalar()
		}
		ports = append(ports, port)
	}
	return ports
}

// readName reads the name of a topic, a service, an action or a frame, which may hold keys.
func readName(n yamlfile.Node) Text {
	if key, isKey := keyIn(n); isKey {
		return Text{"{" + key.Value + "}", key.At}
	}
	return text(n)
}

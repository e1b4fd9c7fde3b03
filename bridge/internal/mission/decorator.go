package mission

import (
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
)

// Decorator is one that starts its child only if an expression is true.
type Decorator struct {
	Binding
	When Text
	// Else is its result while that is false.
	Else executive.Status
}

func readDecorator(entry yamlfile.Entry) *Decorator {
	keys := entry.Value.Mapping("when", "else", "ports")
	d := &Decorator{
		Binding: Binding{ID: text(entry.Key), Ports: readPorts(keys.Get("ports"))},
		When:    text(keys.Require("when", "since_success >= period")),
	}
	otherwise := keys.Get("else").Choice("failure", "running", "failure", "success", "skipped")
	d.Else, _ = executive.ParseStatus(strings.ToUpper(otherwise))
	return d
}

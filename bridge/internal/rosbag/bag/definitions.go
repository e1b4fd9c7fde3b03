package bag

import (
	"strings"

	"github.com/espalier-bt/espalier/msgs"
)

// Definitions holds the texts of .msg, .srv and .action files, by full name.
type Definitions map[string]string

// Add adds an interface that consists of some message types, with all that those reach.
func (d Definitions) Add(name string, parts ...*msgs.Type) {
	if _, known := d[name]; known {
		return
	}
	texts := make([]string, len(parts))
	for i, t := range parts {
		texts[i], _, _ = strings.Cut(t.Schema(), strings.Repeat("=", 80)+"\nMSG: ")
		for _, field := range t.Fields {
			if field.Type != nil {
				d.AddMessage(field.Type)
			}
		}
	}
	d[name] = strings.Join(texts, "---\n")
}

// AddMessage adds a message type. One that is part of a service or action has no file of its own.
func (d Definitions) AddMessage(t *msgs.Type) {
	if strings.Contains(t.Name, "/msg/") {
		d.Add(t.Name, t)
	}
}

package replay

import (
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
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

// LoadForBag loads a mission with the types that a bag embeds, where this
// machine lacks them or has others. So its fields are checked against the data.
func LoadForBag(path string, options core.Options, reader *bag.Reader) (*core.Plan, error) {
	plan, err := core.Load(path, options)
	embedded := Definitions{}
	for _, topic := range reader.Topics {
		if !topic.HasDefinition() {
			continue
		}
		var own *msgs.Type
		if plan != nil {
			i := slices.IndexFunc(plan.Topics, func(e core.Endpoint[msgs.Type]) bool { return e.TypeName == fullType(topic.Type) })
			if i < 0 {
				continue
			}
			own = plan.Topics[i].Type
		}
		if t, err := topic.Resolve(msgs.Builtin(options.Distro)); err == nil && (own == nil || own.Hash() != t.Hash()) {
			embedded.AddMessage(t)
		}
	}
	if len(embedded) == 0 {
		return plan, err
	}
	options.Definitions = embedded
	return core.Load(path, options)
}

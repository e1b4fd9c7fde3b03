package replay

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/bag"
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/msgs"
)

// Definitions holds the texts of .msg, .srv and .action files, by full name.
type Definitions map[string]string

var interfaceName = regexp.MustCompile(`^\w+/(msg|srv|action)/\w+$`)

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

// Load is core.Load with these definitions ahead of all others. They are laid
// out as an install space, for as long as the loading takes.
func (d Definitions) Load(path string, options core.Options) (plan *core.Plan, err error) {
	prefix, err := os.MkdirTemp("", "espalier-types-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(prefix) }() // A leftover does no harm.
	names := slices.Sorted(maps.Keys(d))
	for _, name := range names {
		match := interfaceName.FindStringSubmatch(name)
		if match == nil {
			return nil, fmt.Errorf("%q is not the name of an interface", name)
		}
		file := filepath.Join(prefix, "share", name+"."+match[1])
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(d[name]), 0o600)); err != nil {
			return nil, err
		}
	}
	options.AmentPrefixes = append([]string{prefix}, options.AmentPrefixes...)
	if plan, err = core.Load(path, options); err != nil {
		return nil, err
	}
	// A registry keeps what it has looked up. A fault shows again wherever the type is needed.
	for _, name := range names {
		switch types := plan.Mission.Types; interfaceName.FindStringSubmatch(name)[1] {
		case "msg":
			_, _ = types.Message(name)
		case "srv":
			_, _ = types.Service(name)
		default:
			_, _ = types.Action(name)
		}
	}
	return plan, nil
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
	return embedded.Load(path, options)
}

package replay

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/msgs"
)

// LoadForBag loads a mission with the types that a bag embeds, where this
// machine lacks them or has others. So its fields are checked against the data.
func LoadForBag(path string, options plan.Options, reader *bag.Reader) (*plan.Plan, error) {
	loaded, err := plan.Load(path, options)
	embedded := bag.Definitions{}
	for _, topic := range reader.Topics {
		if !topic.HasDefinition() {
			continue
		}
		var own *msgs.Type
		if loaded != nil {
			i := slices.IndexFunc(loaded.Topics, func(e core.Endpoint[msgs.Type]) bool { return e.TypeName == fullType(topic.Type) })
			if i < 0 {
				continue
			}
			own = loaded.Topics[i].Type
		}
		if t, err := topic.Resolve(msgs.Builtin(options.Distro)); err == nil && (own == nil || own.Hash() != t.Hash()) {
			embedded.AddMessage(t)
		}
	}
	if len(embedded) == 0 {
		return loaded, err
	}
	options.Definitions = embedded
	return plan.Load(path, options)
}

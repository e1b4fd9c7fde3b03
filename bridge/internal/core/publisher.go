package core

import (
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/executive"
)

// buildPublisher makes a leaf that succeeds at once. Its message leaves after the tick.
func (p *Plan) buildPublisher(b *executive.Builder, binding *mission.Publisher) behavior {
	publisher := link(p, &p.Publishers, binding.Name.Value, binding.Type.Name, binding.Type, binding.QoS)
	p.building.Leaves[b.Node()] = Leaf{Kind: PublisherLeaf, Endpoint: publisher, Resource: goals.NoResource}
	template := p.building.bindTemplate(b, &binding.Message)

	return behavior{Tick: func(c *executive.Context, _ *executive.NoState) executive.Status {
		core, message := Of(c), template.fill(c)
		core.publishes = append(core.publishes, Effect{Kind: Publish, Endpoint: publisher, Node: c.Node(), Message: message})
		core.notify(Notice{Kind: Published, Node: c.Node(), Message: message})
		core.LeafSucceeded(c.Node())
		return executive.Success
	}}
}

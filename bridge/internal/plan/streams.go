package plan

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/leaf"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

type stream struct{ *mission.Stream }

func (binding stream) register(r *executive.Registry, spec executive.Spec) error {
	build := func(b *executive.Builder) (leaf.StreamOptions, func(*executive.Context) *msgs.Message) {
		bindPorts(b, binding.Binding)
		outputKey(b, core.ReasonKey)
		return leaf.StreamOptions{
			Name: binding.Name.Value, Type: binding.Type, Rate: binding.Rate,
			Stop: binding.Stop, Duration: binding.Duration, Resource: binding.Resource,
		}, bindTemplate(b, &binding.Message).fill
	}
	return leaf.RegisterStream(r, spec, build)
}

// linkLocks makes the locks the plan's first publishers, in their order, so that they are published whichever tree
// runs, or none.
func (p *Plan) linkLocks() (problems executive.Diagnostics) {
	linker := core.NewLinker(p.graph, p.Endpoints)
	for _, lock := range p.Mission.Locks {
		// A missing topic has been reported.
		if err := linker.Lock(lock.Topic.Value, lock.Lock); err != nil && lock.Topic.Value != "" {
			const hint = "write one for each resource, as in base: {topic: base/lock}"
			problems = append(problems, yamlfile.Problem(lock.At, hint, "%v", err))
		}
	}
	p.Endpoints = linker.Endpoints()
	return problems
}

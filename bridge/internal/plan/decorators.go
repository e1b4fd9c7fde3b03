package plan

import (
	"sync"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// decoratorTimes is the type of what a decorator's when can read, in seconds.
var decoratorTimes = sync.OnceValue(func() *msgs.Type {
	const name = "espalier/msg/DecoratorTimes"
	definitions := map[string]string{name: "float64 since_start\nfloat64 since_success\n"}
	t, _ := msgs.NewRegistry(msgs.Options{Definitions: definitions}).Message(name) // The definition is sound.
	return t
})

// decoratorState has the tree times at which the child last started and succeeded. A halt keeps them.
type decoratorState struct{ Started, Succeeded time.Duration }

// sinceRecord shows a decoratorState to an expression.
type sinceRecord struct{ start, success time.Duration }

func (sinceRecord) Names() []string { return []string{"since_start", "since_success"} }

func (r sinceRecord) Field(name string) (executive.Value, bool) {
	if name == "since_start" {
		return executive.Float(r.start.Seconds()), true
	}
	return executive.Float(r.success.Seconds()), name == "since_success"
}

func (p *Plan) registerDecorators() (problems executive.Diagnostics) {
	for _, d := range p.Mission.Decorators {
		spec := executive.Spec{ID: d.ID.Value, Kind: executive.Decorator, Traits: executive.Traits{
			Effect: executive.Pure, Returns: executive.OneOf(d.Else),
			OnSuccess: executive.OneOf(executive.Success), OnFailure: executive.OneOf(executive.Failure),
		}}
		err := executive.Register(p.registry, spec, func(b *executive.Builder) executive.Behavior[decoratorState] {
			return buildDecorator(b, d)
		})
		if err != nil {
			problems = append(problems, yamlfile.Problem(d.ID.At, "", "%v", err))
		}
	}
	return problems
}

func buildDecorator(b *executive.Builder, d *mission.Decorator) executive.Behavior[decoratorState] {
	bindPorts(b, d.Binding)
	when := bindExpression(b, d.When, decoratorTimes())
	return executive.Behavior[decoratorState]{Tick: func(c *executive.Context, s *decoratorState) executive.Status {
		if c.ChildStatus(0) != executive.Running {
			holds, err := when.Guard(c, sinceRecord{c.Now() - s.Started, c.Now() - s.Succeeded})
			if err != nil {
				return c.Fault(err)
			}
			if !holds {
				return d.Else
			}
			s.Started = c.Now()
		}
		result := c.TickChild(0)
		if result == executive.Success {
			s.Succeeded = c.Now()
		}
		return result
	}}
}

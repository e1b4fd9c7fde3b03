package plan

import (
	"fmt"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/leaf"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// behavior is that of a bound leaf, whose state lives in the core.
type behavior = executive.Behavior[executive.NoState]

// registerBindings makes a type of node of each binding.
func (p *Plan) registerBindings() (problems executive.Diagnostics) {
	register := func(b mission.Binding, kind executive.NodeKind, typed bool, add func(*executive.Registry, executive.Spec) error) {
		texts, _ := core.SplitName(b.Name.Value)
		_, err := p.graph.Resolve(strings.Join(texts, "x"))
		if err != nil && b.Name.Value != "" {
			problems = append(problems, yamlfile.Problem(b.Name.At, "use letters, digits, _ and /", "%v", err))
		}
		if err != nil || b.Name.Value == "" || !typed {
			p.untyped, add = true, registerFaulty
		}
		if err := add(p.registry, executive.Spec{ID: b.ID.Value, Kind: kind}); err != nil {
			problems = append(problems, yamlfile.Problem(b.ID.At, "", "%v", err))
		}
	}
	for _, c := range p.Mission.Conditions {
		register(c.Binding, executive.Condition, c.Type != nil && c.When.Value != "", condition{c}.register)
	}
	for _, a := range p.Mission.Actions {
		faults := p.checkAlsoCancel(a)
		problems = append(problems, faults...)
		register(a.Binding, executive.Action, a.Type != nil && faults == nil, action{a}.register)
	}
	for _, s := range p.Mission.Streams {
		register(s.Binding, executive.Action, s.Type != nil, stream{s}.register)
	}
	for _, s := range p.Mission.Services {
		register(s.Binding, executive.Action, s.Type != nil, service{s}.register)
	}
	for _, pub := range p.Mission.Publishers {
		register(pub.Binding, executive.Action, pub.Type != nil, publisher{pub}.register)
	}
	return problems
}

// registerFaulty is for a binding whose problem has been reported. Its leaves must not also count as unbound.
func registerFaulty(r *executive.Registry, spec executive.Spec) error {
	return executive.Register(r, spec, func(b *executive.Builder) behavior {
		b.Attributes()
		return behavior{Tick: func(*executive.Context, *executive.NoState) executive.Status { return executive.Failure }}
	})
}

type condition struct{ *mission.Condition }

func (binding condition) register(r *executive.Registry, spec executive.Spec) error {
	spec.Traits.Effect = executive.Senses
	if binding.Queue > 0 {
		spec.Traits.Effect = executive.Acts
	}
	return executive.Register(r, spec, func(b *executive.Builder) behavior {
		c := compilationOf(b)
		c.bindings[b.Node()] = binding.ID.At
		bindPorts(b, binding.Binding, binding.Pose.Of, binding.Pose.In)
		topic, naming := binding.topic(b)
		spec := core.ConditionSpec{
			Topic: topic, Naming: naming,
			WhenText: binding.When.Value, AllSources: binding.Sources == mission.AllSources,
			MaxAge: binding.MaxAge, MaxStampAge: binding.MaxStampAge, GiveUpAfter: binding.GiveUpAfter,
			HoldFor: binding.HoldFor, OnUnknown: binding.OnUnknown, Fresh: binding.Fresh, Queue: binding.Queue,
		}
		if when := bindExpression(b, binding.When, binding.Type); when != nil {
			spec.When, spec.Keys = testOf(when, "when"), when.Keys()
			readsMore := len(when.Fields()) > 0 && binding.Type.Name != "std_msgs/msg/Bool"
			if readsMore || len(spec.Keys) > 0 || when.ReadsClock() {
				spec.Explained = when
			}
			spec.ReadsClock = when.ReadsClock()
		}
		if selects := bindExpression(b, binding.Select, binding.Type); selects != nil {
			spec.Select, spec.Keys = testOf(selects, "select"), append(spec.Keys, selects.Keys()...)
			spec.ReadsClock = spec.ReadsClock || selects.ReadsClock()
		}
		spec.Store = bindOutputs(b, binding.Store).writer()
		return c.Condition(b, spec)
	})
}

// testOf makes a test of the expression under a key. NaN is how ROS says "not measured": every
// comparison with it would be false, and an Inverter would make that permission, so it is an error.
func testOf(expression *executive.Expression, key string) core.Test {
	return func(c *executive.Context, sample *msgs.Message) (bool, error) {
		holds, err := expression.Guard(c, values.Record{Message: sample})
		if err == nil {
			return holds, nil
		}
		for _, path := range expression.Fields() {
			if value, _ := values.At(sample, path); values.IsNaN(value) {
				return false, fmt.Errorf("%s is NaN", path)
			}
		}
		return false, fmt.Errorf("cannot evaluate %s: %w", key, err)
	}
}

func (binding condition) topic(b *executive.Builder) (int, *core.Naming) {
	c := compilationOf(b)
	if binding.Pose.Of != "" {
		return c.ConditionFrames(b, binding.Pose)
	}
	var qos transport.QoS
	if binding.QoS != nil {
		qos = *binding.QoS
	}
	return c.ConditionTopic(b, binding.Name.Value, binding.Type, qos)
}

func (p *Plan) checkAlsoCancel(a *mission.Action) (problems executive.Diagnostics) {
	own, _ := p.graph.Resolve(a.Name.Value)
	for _, name := range a.AlsoCancel {
		switch resolved, err := p.graph.Resolve(name.Value); {
		case name.Value == "":
		case err != nil:
			problems = append(problems, yamlfile.Problem(name.At, "use letters, digits, _ and /", "%v", err))
		case resolved == own:
			problems = append(problems, yamlfile.Problem(name.At, "name the actions that its server sends goals to",
				"also_cancel names %s itself, whose goal a halt cancels anyway", name.Value))
		}
	}
	return problems
}

type action struct{ *mission.Action }

func (binding action) register(r *executive.Registry, spec executive.Spec) error {
	return leaf.RegisterAction(r, spec, func(b *executive.Builder) (leaf.ActionOptions, leaf.Steps) {
		bindPorts(b, binding.Binding)
		goal, feedback := bindTemplate(b, &binding.Goal), bindOutputs(b, binding.Feedback)
		steps := bindEnding(b, binding.Result, binding.SuccessWhen, binding.Type.Result)
		steps.Message, steps.Feedback = goal.fill, feedback.writer()
		sent := b.Slot()
		if binding.Replace {
			steps.Changed = func(c *executive.Context) bool { return !values.Same(goal.inputs(c), sent.Get(c)) }
			steps.Message = func(c *executive.Context) *msgs.Message {
				sent.Set(c, goal.inputs(c))
				return goal.fill(c)
			}
		}
		var alsoCancel []string
		for _, name := range binding.AlsoCancel {
			alsoCancel = append(alsoCancel, name.Value)
		}
		timeouts := binding.Timeouts
		return leaf.ActionOptions{
			Name: binding.Name.Value, Type: binding.Type, Resource: binding.Resource, AlsoCancel: alsoCancel,
			ServerTimeout: timeouts.Server, AcceptTimeout: timeouts.Accept, CancelTimeout: timeouts.Cancel,
		}, steps
	})
}

type service struct{ *mission.Service }

func (binding service) register(r *executive.Registry, spec executive.Spec) error {
	return leaf.RegisterService(r, spec, func(b *executive.Builder) (leaf.ServiceOptions, leaf.Steps) {
		bindPorts(b, binding.Binding)
		request := bindTemplate(b, &binding.Request)
		steps := bindEnding(b, binding.Response, binding.SuccessWhen, binding.Type.Response)
		steps.Message = request.fill
		return leaf.ServiceOptions{
			Name: binding.Name.Value, Type: binding.Type, ServerTimeout: binding.ServerTimeout, ReplyTimeout: binding.ReplyTimeout,
		}, steps
	})
}

// bindEnding gives the steps that turn a result or a response into a leaf's outputs and status.
func bindEnding(b *executive.Builder, copies []mission.Output, successWhen mission.Text, of *msgs.Type) leaf.Steps {
	outputs, accept := bindOutputs(b, copies), bindExpression(b, successWhen, of)
	outputKey(b, core.ReasonKey)
	steps := leaf.Steps{Done: func(c *executive.Context, end leaf.Progress) { outputs.write(c, end.Answer) }}
	if accept != nil {
		steps.SuccessWhen = func(c *executive.Context, answer *msgs.Message) bool {
			accepted, err := accept.Truth(c, values.Record{Message: answer})
			if err != nil {
				c.Fault(err)
			}
			return accepted
		}
	}
	return steps
}

type publisher struct{ *mission.Publisher }

func (binding publisher) register(r *executive.Registry, spec executive.Spec) error {
	// The tick for which its message may be held back takes no time, so the checks count it as instant.
	spec.Traits = executive.Traits{Effect: executive.Acts, Returns: executive.OneOf(executive.Success)}
	return executive.Register(r, spec, func(b *executive.Builder) behavior {
		bindPorts(b, binding.Binding)
		handle := leaf.NewPublisher(b, leaf.PublisherOptions{Name: binding.Name.Value, Type: binding.Type, QoS: binding.QoS})
		message := bindTemplate(b, &binding.Message)
		return behavior{Tick: func(c *executive.Context, _ *executive.NoState) executive.Status {
			if !handle.Publish(c, message.fill(c)) {
				return executive.Running
			}
			return executive.Success
		}}
	})
}

package verify_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/leaf"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
	"github.com/espalier-bt/espalier/msgs"
)

type stateless = executive.Behavior[executive.NoState]

func spin(b *executive.Builder) leaf.ActionOptions {
	return leaf.ActionOptions{Name: "spin", Type: leaf.ActionType(b, "nav2_msgs/action/Spin"), Resource: "base"}
}

func sending(t *msgs.Type) leaf.Steps {
	return leaf.Steps{Message: func(*executive.Context) *msgs.Message { return t.Zero() }}
}

func TestGoLeafWithStepsIsVerifiedLikeABoundOne(t *testing.T) {
	registry := nodes.NewRegistry()
	require.NoError(t, leaf.RegisterAction(registry, executive.Spec{ID: "Twirl"}, func(b *executive.Builder) (leaf.ActionOptions, leaf.Steps) {
		options, out := spin(b), executive.Out[int](b, "out", "")
		steps := sending(options.Type.Goal)
		steps.Done = func(c *executive.Context, _ leaf.Progress) { out.Set(c, 1) }
		return options, steps
	}))
	check(t, registry,
		example{"guarded", `<ReactiveSequence><P/><Twirl/></ReactiveSequence>`, "while: Twirl, holds: P", proved, "These Go nodes"},
		example{"misplaced guard", `<Sequence><P/><Twirl/></Sequence>`, "while: Twirl, holds: P", 2, "P is false (not read)"},
		example{"sends once", `<Twirl/>`, "at_most_once: Twirl", proved, ""},
		example{"its success counts", `<Sequence><Twirl/><C/></Sequence>`, "leaf: C, only_after: Twirl", proved, ""},
		example{"its halt cancels", `<ReactiveFallback><Inverter><P/></Inverter><Twirl/></ReactiveFallback>`, "while: Twirl, holds: P", proved, ""},
		example{"writes its outputs", reaches(`<Twirl out="{n}"/><ScriptCondition code="n == 1"/>`), never, 2, ""},
		example{"gives a reason", reaches(`<Inverter><Twirl/></Inverter><ScriptCondition code="failure_reason == 'bored'"/>`), never, neverRuns, ""},
	)
}

func TestGoLeafWithItsOwnTickMayDoAllThatItsHandlesAllow(t *testing.T) {
	registry := nodes.NewRegistry()
	require.NoError(t, executive.Register(registry, executive.Spec{ID: "Busy", Kind: executive.Action}, func(b *executive.Builder) stateless {
		options, text := spin(b), leaf.MessageType(b, "std_msgs/msg/String")
		action, publisher := leaf.NewAction(b, options), leaf.NewPublisher(b, leaf.PublisherOptions{Name: "busy", Type: text})
		return stateless{Tick: func(c *executive.Context, _ *executive.NoState) executive.Status {
			if c.Status() != executive.Running {
				action.Send(c, options.Type.Goal.Zero())
				publisher.Publish(c, text.Zero())
			}
			return executive.Running
		}}
	}))
	require.NoError(t, executive.Register(registry, executive.Spec{ID: "Ask", Kind: executive.Action}, func(b *executive.Builder) stateless {
		leaf.NewService(b, leaf.ServiceOptions{Name: "ask", Type: leaf.ServiceType(b, "std_srvs/srv/Trigger")})
		b.Traits().Returns = executive.OneOf(executive.Failure)
		return stateless{Tick: func(*executive.Context, *executive.NoState) executive.Status { return executive.Failure }}
	}))
	check(t, registry,
		example{"guarded", `<ReactiveSequence><P/><Busy/></ReactiveSequence>`, "while: Busy, holds: P", proved, "handles allow"},
		example{"misplaced guard", `<Sequence><P/><Busy/></Sequence>`, "while: Busy, holds: P", 2, "P is false (not read)"},
		example{"no goal outlives it", `<Sequence><ForceSuccess><Busy/></ForceSuccess><C/></Sequence>`, "never_together: [Busy, C]", proved, ""},
		example{"acts twice", `<Busy/>`, "at_most_once: Busy", 1, "goal Busy, publish Busy"},
		example{"may call, which its code never does", `<Fallback><Ask/><Sequence><P/><A/></Sequence></Fallback>`, "leaf: Ask, only_after: A", inconclusive, "call Ask"},
		example{"returns only what its traits allow", `<Fallback>` + reaches(`<Ask/>`) + `<N name="Other"/></Fallback>`, "at_most_once: N", proved, ""},
	)
}

func TestGoConditionMayHaveAnyValue(t *testing.T) {
	registry, spec := nodes.NewRegistry(), executive.Spec{ID: "Far"}
	require.NoError(t, leaf.RegisterCondition(registry, spec, func(b *executive.Builder) leaf.ConditionOptions {
		return leaf.ConditionOptions{
			Name: "far", Type: leaf.MessageType(b, "std_msgs/msg/Bool"),
			When: func(m *msgs.Message) (bool, error) { return m.Bool("data"), nil },
		}
	}))
	check(t, registry,
		example{"guarded", `<ReactiveSequence><Far/><A/></ReactiveSequence>`, "while: A, holds: Far", proved, ""},
		example{"misplaced guard", `<Sequence><Far/><A/></Sequence>`, "while: A, holds: Far", 2, "Far is false"},
	)
}

func TestTaskNeverRuns(t *testing.T) {
	registry := nodes.NewRegistry()
	require.NoError(t, leaf.RegisterService(registry, executive.Spec{ID: "Valve"}, func(b *executive.Builder) (leaf.ServiceOptions, leaf.Steps) {
		trigger := leaf.ServiceType(b, "std_srvs/srv/Trigger")
		return leaf.ServiceOptions{Name: "valve", Type: trigger, Task: func(context.Context, *msgs.Message) (*msgs.Message, error) {
			t.Error("the task ran")
			return trigger.Response.Zero(), nil
		}}, sending(trigger.Request)
	}))
	check(t, registry,
		example{"in a proof", `<Sequence><Valve/><A/></Sequence>`, "leaf: A, only_after: Valve", proved, ""},
		example{"in a replay", `<Sequence><Valve/><Valve/></Sequence>`, "at_most_once: Valve", 2, "call Valve"},
		example{"but it may fail", reaches(`<Inverter><Valve/></Inverter><ScriptCondition code="failure_reason == 'task_failed'"/>`), never, inconclusive, "task_failed"},
	)
}

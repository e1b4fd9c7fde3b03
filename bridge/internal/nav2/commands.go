package nav2

import (
	"cmp"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/leaf"
	"github.com/espalier-bt/espalier/bridge/transport"
	bt "github.com/espalier-bt/espalier/executive"
)

func (l library) registerSelectors() {
	for _, selector := range [][2]string{{"ControllerSelector", "controller"}, {"PlannerSelector", "planner"}} {
		id, what := selector[0], selector[1]
		add(l, id, bt.Action, sensor(success|failure),
			"Writes the "+what+" last named on a topic, or else the default. It fails if it has neither.",
			func(b *bt.Builder) stateless { return l.buildSelector(b, what) })
	}
}

func (l library) buildSelector(b *bt.Builder, what string) stateless {
	text := leaf.MessageType(b, "std_msgs/msg/String")
	if text == nil {
		return stateless{}
	}
	name := namePort(b, "topic_name", what+"_selector", "a latched topic of std_msgs/String")
	latched := transport.QoS{Reliable: true, TransientLocal: true, Depth: 1}
	topic := leaf.NewSubscription(b, leaf.SubscriptionOptions{Name: name, Type: text, QoS: latched})
	fallback := bt.In(b, "default_"+what, "", "the choice until one is received")
	if choice, known := fallback.Literal(); known && choice != "" {
		b.Traits().Returns = success
	}
	selected := bt.Out[string](b, "selected_"+what, "the choice")
	return stateless{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
		choice, _ := fallback.Lookup(c)
		if command := topic.Latest(c); command != nil {
			choice = cmp.Or(command.Text("data"), choice)
		}
		if choice != "" {
			selected.Set(c, choice)
		}
		return verdict(choice != "")
	}}
}

func (l library) registerGoalUpdater() {
	const doc = "Passes on the last pose from the topic goal_update if its stamp is later than the goal's, and else the goal. Then it ticks its child."
	add(l, "GoalUpdater", bt.Decorator, gate(bt.Senses, 0), doc, func(b *bt.Builder) stateless {
		input := newMessagePort(b, "input_goal", poseType, "the original goal")
		if input.of == nil {
			return stateless{}
		}
		output := bt.Out[bt.Value](b, "output_goal", "the newer of the two")
		topic := leaf.NewSubscription(b, leaf.SubscriptionOptions{Name: l.settings.GoalUpdateTopic, Type: input.of})
		return stateless{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			goal := input.get(c)
			if update := topic.Latest(c); update != nil && tf.Stamp(update) > max(0, tf.Stamp(goal)) {
				goal = update
			}
			output.Set(c, values.Of(goal))
			return c.TickChild(0)
		}}
	})
}

package nav2

import (
	"cmp"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/leaf"
	"github.com/espalier-bt/espalier/bridge/transport"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

func (l library) registerSelectors() {
	for _, selector := range []struct {
		id, what string
		in       distroSet
	}{
		{id: "ControllerSelector", what: "controller"},
		{id: "PlannerSelector", what: "planner"},
		{id: "SmootherSelector", what: "smoother"},
		{id: "GoalCheckerSelector", what: "goal_checker"},
		{id: "ProgressCheckerSelector", what: "progress_checker"},
		{id: "PathHandlerSelector", what: "path_handler", in: sinceLyrical},
	} {
		add(l.only(selector.in), bt.Spec{
			ID: selector.id, Kind: bt.Action, Traits: sensor(success | failure),
			Doc: "Writes the " + strings.ReplaceAll(selector.what, "_", " ") +
				" last named on a topic, or else the default. It fails if it has neither.",
		}, func(b *bt.Builder) stateless { return buildSelector(b, selector.what) })
	}
}

func buildSelector(b *bt.Builder, what string) stateless {
	name := namePort(b, "topic_name", what+"_selector", "a latched topic of std_msgs/String")
	topic := leaf.NewSubscription(b, leaf.SubscriptionOptions{
		Name: name, Type: leaf.MessageType(b, "std_msgs/msg/String"),
		QoS: transport.QoS{Reliable: true, TransientLocal: true, Depth: 1},
	})
	fallback := bt.In(b, "default_"+what, "", "the choice until one is received")
	if choice, known := fallback.Literal(); known && choice != "" {
		b.Traits().Returns = success
	}
	selected := bt.Out[string](b, "selected_"+what, "the choice")
	return ticking(func(c *bt.Context) bt.Status {
		choice, _ := fallback.Lookup(c)
		if command := topic.Latest(c); command != nil {
			choice = cmp.Or(command.Text("data"), choice)
		}
		if choice != "" {
			selected.Set(c, choice)
		}
		return verdict(choice != "")
	})
}

func (l library) registerGoalUpdater() {
	add(l, bt.Spec{
		ID: "GoalUpdater", Kind: bt.Decorator, Traits: gate(bt.Senses, 0), Example: `input_goal="{goal}"`,
		Doc: "Passes on the last pose from the topic goal_update if its stamp is later than the goal's, and else the " +
			"goal. Then it ticks its child.",
	}, func(b *bt.Builder) stateless {
		_, hasOne := b.Attribute("input_goal")
		updateList, hasList := l.updateGoals(b)
		updateOne := l.updateGoal(b, hasOne || !hasList)
		return ticking(func(c *bt.Context) bt.Status {
			updateOne(c)
			updateList(c)
			return c.TickChild(0)
		})
	})
}

// supersedes tells whether an update counts. One with no stamp never does.
func (l library) supersedes(update *msgs.Message, stamp time.Duration) bool {
	if update == nil || tf.Stamp(update) <= 0 {
		return false
	}
	return tf.Stamp(update) > stamp || tf.Stamp(update) == stamp && l.is(sinceKilted)
}

func (l library) updateGoal(b *bt.Builder, used bool) func(*bt.Context) {
	const doc = "the original goal"
	output := bt.Out[bt.Value](b, "output_goal", "the newer of the two")
	if !used {
		bt.In(b, "input_goal", bt.Value{}, doc)
		return func(*bt.Context) {}
	}
	input := newMessagePort(b, "input_goal", poseType, doc)
	topic := leaf.NewSubscription(b, leaf.SubscriptionOptions{Name: l.settings.GoalUpdateTopic, Type: input.of})
	_, mayBeEmpty := b.Attribute("input_goals")
	return func(c *bt.Context) {
		if mayBeEmpty && !input.isSet(c) {
			return
		}
		goal := input.get(c)
		if update := topic.Latest(c); l.supersedes(update, tf.Stamp(goal)) {
			goal = update
		}
		output.Set(c, values.Of(goal))
	}
}

func (l library) updateGoals(b *bt.Builder) (update func(*bt.Context), used bool) {
	hasInput, hasOutput := l.hasPort(b, sinceKilted, "input_goals"), l.hasPort(b, sinceKilted, "output_goals")
	if !hasInput || !hasOutput {
		return func(*bt.Context) {}, false
	}
	input := bt.In(b, "input_goals", bt.Value{}, "the original list of poses")
	output := bt.Out[bt.Value](b, "output_goals", "that, or a newer list from the topic goals_update")
	if _, used = b.Attribute("input_goals"); !used {
		return func(*bt.Context) {}, false
	}
	of := leaf.MessageType(b, "nav_msgs/msg/Goals")
	topic := leaf.NewSubscription(b, leaf.SubscriptionOptions{Name: l.settings.GoalsUpdateTopic, Type: of})
	return func(c *bt.Context) {
		original, err := input.Lookup(c)
		if err != nil {
			return
		}
		goals := leaf.Build(c, of, original)
		if newer := topic.Latest(c); l.supersedes(newer, tf.Stamp(goals)) && newer.Len("goals") > 0 {
			goals = newer
		}
		output.Set(c, values.Of(goals.Messages("goals")))
	}, true
}

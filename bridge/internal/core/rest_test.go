package core_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

const restBindings = `
tick_rate: 100
blackboard: {n: 0, left: 0, level: 0}
conditions:
  Guard: {topic: guard, type: std_msgs/msg/Bool, when: data}
  Silent: {topic: silent, type: std_msgs/msg/Bool, when: data, on_unknown: success}
  Timely: {topic: guard, type: std_msgs/msg/Bool, when: data && now() > 0}
  Stores: {topic: guard, type: std_msgs/msg/Bool, when: data, store: {data: "{level}"}}
  Near: {pose: {of: base_link, in: map}, when: x < 9, max_age: 1m}
actions:
  Drive: {action: drive, type: nav2_msgs/action/Wait}
  Watch: {action: drive, type: nav2_msgs/action/Wait, feedback: {time_left.sec: "{left}"}}
streams:
  Creep: {topic: speed, type: std_msgs/msg/Bool, rate: 1}
publishers:
  Tell: {topic: news, type: std_msgs/msg/Bool}
`

// resting is a rig that sleeps for as long as its Rest allows.
type resting struct {
	*rig
	core.Rest
}

func newResting(t *testing.T, bindings, guards, leaf string) *resting {
	r := &resting{rig: start(t, bindings, "<ReactiveSequence><Guard/>"+guards+leaf+"</ReactiveSequence>")}
	r.Started(r.View)
	r.say(true)
	for i, topic := range r.Endpoints().Topics {
		if topic.Feed.Kind == core.PoseFeed {
			r.hear(r.robotAt(i, 1))
		}
	}
	r.ticksIn(1100 * time.Millisecond)
	return r
}

func (r *resting) sample(topic int, fields map[string]any) core.Sample {
	message, err := r.Endpoints().Topics[topic].Type.New(fields)
	assert.NoError(r.t, err)
	return core.Sample{Topic: topic, Message: message}
}

func (r *resting) robotAt(topic int, x float64) core.Sample {
	return r.sample(topic, map[string]any{"transforms": []map[string]any{{
		"header": map[string]any{"frame_id": "map"}, "child_frame_id": "base_link",
		"transform": map[string]any{"translation": map[string]any{"x": x}},
	}}})
}

func (r *resting) hear(event core.Event) {
	r.apply(event)
	r.Applied(r.now, event)
}

// ticksIn lets time pass, and accepts each goal.
func (r *resting) ticksIn(d time.Duration) (ticks int) {
	for end := r.now.Steady + d; r.now.Steady < end; {
		out := r.core.Step(r.now)
		r.Stepped(r.now, out)
		if out.Ticked {
			ticks++
		}
		for _, e := range out.Effects {
			if e.Kind == core.SendGoal {
				r.hear(core.GoalResponse{GoalRef: core.GoalRef{Goal: e.Goal}, Accepted: true})
			}
		}
		next := r.Next(r.core)
		wait := max(0, min(next.Steady-r.now.Steady, next.ROS-r.now.ROS, end-r.now.Steady))
		r.now.Steady, r.now.ROS = r.now.Steady+wait, r.now.ROS+wait
	}
	return ticks
}

func TestOnlyTicksThatChangeNothingAreSleptThrough(t *testing.T) {
	const all, least = 50, 10
	for _, c := range []struct {
		guards, leaf string
		ticks        int
	}{
		{"", "<Drive/>", least},
		{"<Stores/>", `<Timeout msec="9000"><Watch/></Timeout>`, least},
		{`<ControllerSelector default_controller="a" selected_controller="{chosen}"/>`, "<Drive/>", least},
		{"", `<WaitUntil><Inverter><Guard/></Inverter></WaitUntil>`, least},
		{"<Silent/>", "<Drive/>", all},
		{"<Timely/>", "<Drive/>", all},
		{"<Tell/>", "<Drive/>", all},
		{`<Script code="n += 1"/>`, "<Drive/>", all},
		{`<ForceSuccess><TransformAvailable parent="a" child="b"/></ForceSuccess>`, "<Drive/>", all},
		{"", `<DistanceController><Drive/></DistanceController>`, all},
		{`<ForceSuccess><IsStuck/></ForceSuccess>`, "<Drive/>", all},
		{"", "<Creep/>", all},
	} {
		r := newResting(t, restBindings+"nav2: {pose_max_age: 1m}\n", c.guards, c.leaf)
		assert.InDelta(t, c.ticks, r.ticksIn(500*time.Millisecond), 1, "%s%s", c.guards, c.leaf)
		assert.Equal(t, core.Running, r.Phase(), "%s%s", c.guards, c.leaf)
	}
}

func TestALockDoesNotEndARest(t *testing.T) {
	r := newResting(t, restBindings+"locks: {drive: {topic: lock, rate: 5}}\n", "", "<Drive/>")
	for range 50 {
		r.ticksIn(10 * time.Millisecond)
		assert.True(t, r.Resting())
	}
}

func TestARestEndsWithWhatALeafCanRead(t *testing.T) {
	sample := func(r *resting) core.Event { return r.sample(0, map[string]any{"data": true}) }
	feedback := func(r *resting) core.Event {
		return core.GoalFeedback{GoalRef: core.GoalRef{Goal: 1}, Feedback: r.Endpoints().Actions[0].Type.Feedback.Zero()}
	}
	move := func(r *resting) core.Event { return r.robotAt(1, 2) }
	entries := func(*resting) core.Event { return core.SetEntries{} }
	for _, c := range []struct {
		guards, leaf string
		event        func(*resting) core.Event
		// ticks is how many it takes to rest again.
		ticks int
	}{
		{"", "<Drive/>", feedback, 0},
		{"", "<Sequence><Drive/><GoalReached goal='1;1;0'/></Sequence>", move, 0},
		{"<Near/>", "<Drive/>", move, 1},
		{"", "<Drive/>", sample, 1},
		{"<Stores/>", "<Drive/>", sample, 2},
		{"", "<Watch/>", feedback, 2},
		{"", "<Drive/>", entries, 2},
	} {
		r := newResting(t, restBindings, c.guards, c.leaf)
		assert.True(t, r.Resting(), "%s%s", c.guards, c.leaf)
		r.hear(c.event(r))
		ticks := 0
		for !r.Resting() && ticks < 9 {
			ticks += r.ticksIn(time.Millisecond)
		}
		assert.Equal(t, c.ticks, ticks, "%s%s", c.guards, c.leaf)
	}
}

func TestEveryTickIsMadeWhileARequestWaitsForItsServer(t *testing.T) {
	for _, leaf := range []string{"<Drive/>", "<Ask/>"} {
		r := &resting{rig: startAlone(t, restBindings+"services: {Ask: {service: ask, type: std_srvs/srv/Trigger}}", leaf)}
		r.Started(r.View)
		r.ticksIn(100 * time.Millisecond)
		assert.InDelta(t, 50, r.ticksIn(500*time.Millisecond), 1, leaf)
	}
}

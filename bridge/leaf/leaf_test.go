package leaf_test

import (
	"context"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
	"github.com/espalier-bt/espalier/msgs"
)

type (
	behavior = bt.Behavior[bt.NoState]
	fields   = map[string]any
)

func ticking(tick func(*bt.Context) bt.Status) behavior {
	return behavior{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status { return tick(c) }}
}

// own registers a leaf called Own.
func own(build func(*bt.Builder) behavior) func(*bt.Registry) error {
	return func(r *bt.Registry) error { return bt.Register(r, bt.Spec{ID: "Own", Kind: bt.Action}, build) }
}

func load(t *testing.T, register func(*bt.Registry) error, tree, text string) (*scenario.Scenario, error) {
	files := fstest.MapFS{
		"s.yaml": {Data: []byte("version: 1\nmission: m.yaml\n" + text)},
		"m.yaml": {Data: []byte("version: 1\ntree: t.xml\nconditions: {Guard: {topic: ok, type: std_msgs/msg/Bool, when: data}}")},
		"t.xml":  {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Main">` + tree + `</BehaviorTree></root>`)},
	}
	var options scenario.Options
	options.Nodes = nodes.NewRegistry()
	options.ReadFile = func(path string) ([]byte, error) { return fs.ReadFile(files, path) }
	require.NoError(t, register(options.Nodes))
	return scenario.Load("s.yaml", options)
}

// passes runs a scenario, and gives its timeline.
func passes(t *testing.T, register func(*bt.Registry) error, tree, text string) string {
	t.Helper()
	s, err := load(t, register, tree, text)
	require.NoError(t, err)
	var lines []string
	result, err := s.Run(t.Context(), scenario.RunOptions{Line: func(line string) { lines = append(lines, line) }})
	require.NoError(t, err)
	timeline := strings.Join(lines, "\n")
	require.Empty(t, result.Failures, timeline)
	return timeline
}

func spin(b *bt.Builder) (*leaf.Action, *msgs.Action) {
	t := leaf.ActionType(b, "nav2_msgs/action/Spin")
	return leaf.NewAction(b, leaf.ActionOptions{Name: "spin", Type: t}), t
}

func TestAGoalEndsWithItsLeafHoweverCarelessThatIs(t *testing.T) {
	for name, later := range map[string]func(*bt.Context) bt.Status{
		"returns SUCCESS": func(*bt.Context) bt.Status { return bt.Success },
		"returns FAILURE": func(*bt.Context) bt.Status { return bt.Failure },
		"returns SKIPPED": func(*bt.Context) bt.Status { return bt.Skipped },
		"is halted":       func(*bt.Context) bt.Status { return bt.Running },
	} {
		t.Run(name, func(t *testing.T) {
			passes(t, own(func(b *bt.Builder) behavior {
				action, messages := spin(b)
				return ticking(func(c *bt.Context) bt.Status {
					if c.Status() != bt.Running {
						action.Send(c, messages.Goal.Zero())
					}
					if c.Now() < 100*time.Millisecond {
						return bt.Running
					}
					return later(c)
				})
			}), `<Sequence><ForceSuccess><Timeout msec="200"><Own/></Timeout></ForceSuccess><Sleep msec="5000"/></Sequence>`, `
actions: {Own: {succeed_after: never}}
expect: [{goal: Own, count: 1}, {cancel: Own, before: 250ms}, {result: SUCCESS}]`)
		})
	}
}

func TestALeafMayUseEveryHandle(t *testing.T) {
	register := own(func(b *bt.Builder) behavior {
		action, messages := spin(b)
		text, trigger := leaf.MessageType(b, "std_msgs/msg/String"), leaf.ServiceType(b, "std_srvs/srv/Trigger")
		angle := leaf.NewSubscription(b, leaf.SubscriptionOptions{
			Name: "angle", Type: leaf.MessageType(b, "std_msgs/msg/Float64"), MaxAge: time.Second,
		})
		ask := leaf.NewService(b, leaf.ServiceOptions{Name: "ask", Type: trigger})
		tell := leaf.NewPublisher(b, leaf.PublisherOptions{Name: "tell", Type: text})
		return ticking(func(c *bt.Context) bt.Status {
			goal, call := action.Poll(c), ask.Poll(c)
			switch {
			case goal.Done:
				ask.Call(c, trigger.Request.Zero())
			case call.Done:
				tell.Publish(c, leaf.New(c, text, fields{"data": call.Answer.Text("message")}))
				return bt.Success
			case !goal.Running && !call.Running && angle.Latest(c) != nil:
				yaw := leaf.Field(c, angle.Latest(c), "data")
				action.Send(c, leaf.Build(c, messages.Goal, bt.NewRecord(map[string]bt.Value{"target_yaw": yaw})))
			}
			return bt.Running
		})
	})
	passes(t, register, `<Sequence><Sleep msec="2000"/><Own/></Sequence>`, `
events:
  - {topic: angle, message: {data: 9}}
  - {at: 3s, topic: angle, message: {data: 0.5}}
services: {ask: {response: {message: done}}}
expect:
  - {goal: Own, count: 1}
  - order: [{goal: Own, with: {target_yaw: 0.5}}, {call: Own}, {publish: Own, with: {data: done}}]
  - result: SUCCESS`)
}

func TestAScenarioMocksATaskAndNeverRunsIt(t *testing.T) {
	register := func(r *bt.Registry) error {
		return leaf.RegisterService(r, bt.Spec{ID: "Own"}, func(b *bt.Builder) (leaf.ServiceOptions, leaf.Steps) {
			empty := leaf.ServiceType(b, "std_srvs/srv/Empty")
			task := func(context.Context, *msgs.Message) (*msgs.Message, error) {
				t.Error("the task ran")
				return empty.Response.Zero(), nil
			}
			return leaf.ServiceOptions{Name: "save", Type: empty, Task: task},
				leaf.Steps{Message: func(*bt.Context) *msgs.Message { return empty.Request.Zero() }}
		})
	}
	timeline := passes(t, register, `<RetryUntilSuccessful num_attempts="2"><Own/></RetryUntilSuccessful>`, `
services: {Own: [{error: disk full}, {reply_after: 1s}]}
expect: [{failed: Own, reason: task_failed}, {call: Own, count: 2}, {result: SUCCESS}]`)
	assert.Contains(t, timeline, "disk full")
}

func TestAWrongMessageIsAFaultAndNeverLeaves(t *testing.T) {
	for says, goal := range map[string]func(*bt.Context, *msgs.Action) *msgs.Message{
		"has no nav2_msgs": func(*bt.Context, *msgs.Action) *msgs.Message { return nil },
		"handle's type":    func(_ *bt.Context, t *msgs.Action) *msgs.Message { return t.Result.Zero() },
		"target_yow":       func(c *bt.Context, t *msgs.Action) *msgs.Message { return leaf.New(c, t.Goal, fields{"target_yow": 1}) },
		"has no field nope": func(c *bt.Context, t *msgs.Action) *msgs.Message {
			leaf.Field(c, t.Goal.Zero(), "nope")
			return t.Goal.Zero()
		},
	} {
		timeline := passes(t, own(func(b *bt.Builder) behavior {
			action, messages := spin(b)
			return ticking(func(c *bt.Context) bt.Status {
				action.Send(c, goal(c, messages))
				return bt.Running
			})
		}), `<Own/>`, `expect: [{never: {goal: Own}}, {result: FAULT}]`)
		assert.Contains(t, timeline, says)
	}
}

func TestAWrongHandleIsOneLoadError(t *testing.T) {
	for says, take := range map[string]func(*bt.Builder){
		"two handles": func(b *bt.Builder) { spin(b); spin(b) },
		"no type":     func(b *bt.Builder) { leaf.NewPublisher(b, leaf.PublisherOptions{Name: "a"}) },
		"nav2_msgs/action/Spun": func(b *bt.Builder) {
			leaf.NewAction(b, leaf.ActionOptions{Name: "a", Type: leaf.ActionType(b, "nav2_msgs/action/Spun")})
		},
	} {
		_, err := load(t, own(func(b *bt.Builder) behavior {
			take(b)
			return ticking(func(*bt.Context) bt.Status { return bt.Success })
		}), `<Own/>`, "")
		var problems bt.Diagnostics
		require.ErrorAs(t, err, &problems)
		require.Len(t, problems, 1, err)
		assert.Contains(t, problems[0].Message, says)
		assert.Equal(t, "t.xml", problems[0].File)
	}
}

func TestALeafThatReachesROSIsRefusedInABareTree(t *testing.T) {
	registry := nodes.NewRegistry()
	require.NoError(t, own(func(b *bt.Builder) behavior {
		spin(b)
		return ticking(func(*bt.Context) bt.Status { return bt.Success })
	})(registry))
	document, err := bt.Parse("t.xml", `<root BTCPP_format="4"><BehaviorTree ID="Main"><Own/></BehaviorTree></root>`)
	require.NoError(t, err)
	_, err = bt.Compile(document, registry, bt.CompileOptions{})
	assert.ErrorContains(t, err, "cannot run in a bare tree")
}

package host_test

import (
	"context"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/task"
	"github.com/espalier-bt/espalier/bridge/internal/transports/faulty"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

const (
	period   = 20 * time.Millisecond
	bindings = `version: 1
tree: tree.xml
tick_rate: 50
blackboard: {target: 0}
conditions:
  Guard: {topic: guard, type: std_msgs/msg/Bool, when: data, on_unknown: running}
  Other: {topic: other, type: std_msgs/msg/Bool, when: data, on_unknown: running}
  Latched: {topic: guard, type: std_msgs/msg/Bool, when: data, qos: latched, sources: all}
  Named: {topic: "{topic}", type: std_msgs/msg/Bool, when: data, qos: latched, sources: all}
actions:
  Drive: {action: drive, type: nav2_msgs/action/Wait, resource: base, result: {total_elapsed_time.sec: "{took}"}}
  Dock: {action: drive, type: nav2_msgs/action/Wait, resource: base}
  Lift: {action: drive, type: nav2_msgs/action/Wait, resource: arm}
  Follow: {action: drive, type: nav2_msgs/action/Wait, replace: true, goal: {time: {sec: "{target}"}}}
  Watch: {action: drive, type: nav2_msgs/action/Wait, feedback: {time_left.sec: "{left}"}}
streams:
  Creep: {topic: speed, type: std_msgs/msg/String, message: {data: go}, stop: {data: stop}}
services:
  Ask: {service: ask, type: std_srvs/srv/Trigger}
publishers:
  Tell: {topic: news, type: std_msgs/msg/String, message: {data: once}}
  Announce: {topic: news, type: std_msgs/msg/String, message: {data: again}, on_restart: repeat}
  Refused: {topic: refused, type: std_msgs/msg/Bool}
  TellNamed: {topic: "{topic}", type: std_msgs/msg/Bool}
`
)

// rig is a host and a robot on a faulty network, in virtual time. The test's goroutine turns both.
type rig struct {
	*host.Host
	t        *testing.T
	bindings string
	plan     *plan.Plan
	network  *faulty.Network
	logs     *observer.ObservedLogs
	work     task.Func

	port       *faulty.Node
	robot      *ros.Node
	publishers map[string]*ros.Publisher
	server     *ros.ActionServer
	goals      []*ros.ServerGoal
	// How the server behaves.
	acceptAfter, stopAfter time.Duration
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wrap(tree string) string {
	return `<root BTCPP_format="4"><BehaviorTree ID="Main">` + tree + `</BehaviorTree></root>`
}

func (r *rig) load(tree string) *plan.Plan {
	files := fstest.MapFS{
		"mission.yaml": {Data: []byte(r.bindings)},
		"tree.xml":     {Data: []byte(wrap(tree))},
	}
	registry := nodes.NewRegistry()
	for id, act := range map[string]func(){"Panic": func() { panic("a bug") }, "Slow": func() { time.Sleep(3 * period) }} {
		must(0, executive.Register(registry, executive.Spec{ID: id, Kind: executive.Action}, func(*executive.Builder) executive.Behavior[executive.NoState] {
			return executive.Behavior[executive.NoState]{Tick: func(*executive.Context, *executive.NoState) executive.Status {
				act()
				return executive.Running
			}}
		}))
	}
	must(0, r.registerWork(registry))
	read := func(path string) ([]byte, error) { return fs.ReadFile(files, path) }
	return must(plan.Load("mission.yaml", plan.Options{Options: mission.Options{ReadFile: read}, Nodes: registry}))
}

// run starts a tree. Nothing has been ticked when the test begins.
func run(t *testing.T, tree string, test func(*rig)) {
	runWith(t, noOptions, tree, test)
}

func noOptions(*plan.Plan) host.Options { return host.Options{} }

func runWith(t *testing.T, options func(*plan.Plan) host.Options, tree string, test func(*rig)) {
	runMission(t, options, bindings, tree, test)
}

func runMission(t *testing.T, options func(*plan.Plan) host.Options, bindings, tree string, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, bindings: bindings, network: faulty.New(1)}
		r.startRobot(r.network.Open("robot"))
		sink, logs := observer.New(zap.InfoLevel)
		port := nodetest.Refuse(r.network.Open("espalier"), "/refused")
		node := must(ros.NewNode(port, ros.Config{Config: transport.Config{Name: "espalier"}, Log: zap.New(sink)}))
		r.plan = r.load(tree)
		r.Host, r.logs = must(host.New(node, r.plan.Setup(), options(r.plan))), logs
		r.pass(period)
		require.NoError(t, r.Apply(core.Start{Tree: must(r.plan.Tree("")).Tree}))
		test(r)
		require.NoError(t, r.Close())
	})
}

func (r *rig) startRobot(port *faulty.Node) {
	r.port, r.robot = port, must(ros.NewNode(port, ros.Config{Config: transport.Config{Name: "robot"}}))
	types := r.robot.Config().Types
	r.publishers = map[string]*ros.Publisher{}
	for _, topic := range []string{"guard", "other"} {
		r.publishers[topic] = must(r.robot.Publisher(topic, must(types.Message("std_msgs/msg/Bool")), ros.QoS{Reliable: true, Depth: 1000}))
	}
	r.server = must(r.robot.ActionServer("drive", must(types.Action("nav2_msgs/action/Wait")), ros.ActionServerOptions{
		Goal: func(g *ros.ServerGoal) {
			r.goals = append(r.goals, g)
			r.robot.After(r.acceptAfter, func() { require.NoError(r.t, g.Accept()) })
		},
		Canceling: func(g *ros.ServerGoal) { r.robot.After(r.stopAfter, func() { r.finish(g, ros.GoalCanceled) }) },
	}))
}

func (r *rig) finish(g *ros.ServerGoal, status ros.GoalStatus) {
	if g.Status() != ros.GoalUnknown && !g.Status().Ended() {
		require.NoError(r.t, g.Finish(status, nil))
	}
}

func (r *rig) say(topic string, value bool) {
	payload := []byte{0, 1, 0, 0, 0, 0, 0, 0}
	if value {
		payload[4] = 1
	}
	require.NoError(r.t, r.publishers[topic].PublishRaw(payload))
}

// pass lets time pass.
func (r *rig) pass(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); {
		// A robot that was killed says so.
		_ = r.robot.Spin(0)
		require.NoError(r.t, r.Turn(min(time.Until(end), max(d/1000, time.Millisecond))))
	}
}

// background turns the robot by itself, for a test that leaves the host to Run.
func (r *rig) background() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- r.robot.Run(ctx) }()
	return func() {
		cancel()
		require.NoError(r.t, <-done)
	}
}

func (r *rig) expect(statuses ...ros.GoalStatus) {
	r.t.Helper()
	var got []ros.GoalStatus
	for _, g := range r.goals {
		got = append(got, g.Status())
	}
	require.Equal(r.t, statuses, got, "%v", r.logs.All())
}

func (r *rig) logged(text string) int {
	return r.logs.Filter(func(e observer.LoggedEntry) bool { return strings.Contains(e.Message, text) }).Len()
}

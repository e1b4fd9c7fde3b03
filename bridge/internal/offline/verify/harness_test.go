package verify_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

// bindings suit most tests. A and B share a resource, C has its own, and D none.
const bindings = `
blackboard: {flag: 0, code: 0, n: 0, failure_reason: none}
conditions:
  P: {topic: p, type: std_msgs/msg/Bool, when: data, on_unknown: running}
  Q: {topic: q, type: std_msgs/msg/Bool, when: data, on_unknown: failure}
  R: {topic: r, type: std_msgs/msg/Bool, when: data, on_unknown: running}
  Held: {topic: h, type: std_msgs/msg/Bool, when: data, hold_for: 3s}
  HeldQ: {topic: q, type: std_msgs/msg/Bool, when: data, on_unknown: failure, hold_for: 1s}
  HeldAbove: {topic: level, type: std_msgs/msg/Float64, when: data > limit, hold_for: 1s}
  Fresh: {topic: f, type: std_msgs/msg/Bool, when: data, fresh: true}
  Patient: {topic: w, type: std_msgs/msg/Bool, when: data, on_unknown: running, give_up_after: 1m}
  Above: {topic: level, type: std_msgs/msg/Float64, when: data > limit}
  Level: {topic: level, type: std_msgs/msg/Float64, when: data > 0, store: {data: "{level}"}}
actions:
  A: {action: spin, type: nav2_msgs/action/Spin, resource: base}
  B: {action: spin, type: nav2_msgs/action/Spin, resource: base}
  C: {action: spin, type: nav2_msgs/action/Spin, resource: arm}
  D: {action: spin, type: nav2_msgs/action/Spin, resource: none}
  Coded: {action: spin, type: nav2_msgs/action/Spin, resource: base, result: {error_code: "{code}"}}
  Turn: {action: spin, type: nav2_msgs/action/Spin, resource: base, goal: {target_yaw: "{yaw}"}, feedback: {angular_distance_traveled: "{turned}"}}
  Track: {action: spin, type: nav2_msgs/action/Spin, resource: base, goal: {target_yaw: "{yaw}"}, replace: true}
streams:
  Creep: {topic: cmd_vel, type: geometry_msgs/msg/Twist, resource: base}
  Nudge: {topic: cmd_vel, type: geometry_msgs/msg/Twist, resource: base, duration: 2s, message: {linear: {x: "{speed}"}}}
locks:
  base: {topic: base/lock}
services:
  S: {service: s, type: std_srvs/srv/Trigger, success_when: success}
publishers:
  N: {topic: n, type: std_msgs/msg/String}
  Tell: {topic: tell, type: std_msgs/msg/Float64, message: {data: "{x}"}}
`

// fixture is a mission in memory.
type fixture struct {
	files   fstest.MapFS
	options verify.Options
}

func newFixture(mission, tree string) *fixture {
	f := &fixture{files: fstest.MapFS{
		"m.yaml": {Data: []byte("version: 1\ntree: t.xml\n" + mission)},
		"t.xml":  {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Main">` + tree + `</BehaviorTree></root>`)},
	}}
	f.options.ReadFile = func(path string) ([]byte, error) { return fs.ReadFile(f.files, path) }
	return f
}

func withInvariants(tree string, invariants ...string) *fixture {
	return newFixture(fmt.Sprintf("%sinvariants: [{%s}]\n", bindings, strings.Join(invariants, "}, {")), tree)
}

// verify also runs the scenario of each counterexample, which must fail as it says.
func (f *fixture) verify(t testing.TB) *verify.Result {
	t.Helper()
	result, err := verify.Run(t.Context(), "m.yaml", f.options)
	require.NoError(t, err)
	for _, o := range result.Outcomes {
		if o.Verdict == verify.Refuted {
			f.requireFailure(t, o.Counterexample)
		}
	}
	if result.Fault != nil && result.Fault.Replayed {
		f.requireFailure(t, result.Fault)
	}
	return result
}

func (f *fixture) requireFailure(t testing.TB, found *verify.Counterexample) {
	t.Helper()
	f.files["s.yaml"] = &fstest.MapFile{Data: found.Scenario("m.yaml")}
	s, err := scenario.Load("s.yaml", scenario.Options{Options: f.options.Options})
	require.NoError(t, err)
	outcome, err := s.Run(t.Context(), scenario.RunOptions{})
	require.NoError(t, err)
	var failures []string
	for _, failure := range outcome.Failures {
		failures = append(failures, failure.Message)
	}
	switch {
	case found.Invariant == nil:
		require.Contains(t, failures, "the mission ended with a fault: "+found.Fault)
	case found.Loop > 0:
		require.Contains(t, strings.Join(failures, "\n"), "but there was none")
	default:
		require.Contains(t, failures, "invariant broken: "+found.Invariant.String())
	}
}

func (f *fixture) load(t testing.TB) *plan.Plan {
	p, err := plan.Load("m.yaml", f.options.Options)
	require.NoError(t, err)
	return p
}

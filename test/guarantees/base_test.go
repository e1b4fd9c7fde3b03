//go:build cgo && linux

package guarantees_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/internal/sim/model"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

// drive says how the simulated base is driven, and what can stop it.
type drive struct {
	stream, lock bool
	// The base's limits on silence. Zero turns one off.
	commandTimeout, lockTimeout time.Duration
	grace, freezeTimeout        time.Duration
	ignoreCancels, overLink     bool
}

func (d drive) world() string {
	text := fmt.Sprintf("version: 1\ncmd_vel: {timeout: %v}\n", d.commandTimeout)
	if d.lock {
		text += fmt.Sprintf("lock: {topic: base/lock, timeout: %v}\n", d.lockTimeout)
	}
	if d.ignoreCancels {
		text += "ignore_cancels: [navigate_to_pose]\n"
	}
	return text
}

func (d drive) bindings() string {
	text := `actions:
  Drive:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    resource: base
    goal: {pose: {pose: {position: {x: 500}}}}
    server_timeout: 1m
    accept_timeout: 1m
    cancel_timeout: 1m
`
	if d.stream {
		text = `streams:
  Drive: {topic: cmd_vel, type: geometry_msgs/msg/Twist, rate: 20, message: {linear: {x: 0.2}}, resource: base}
`
	}
	if d.lock {
		text += fmt.Sprintf("locks:\n  base: {topic: base/lock, rate: 20, grace: %v}\n", d.grace)
	}
	// The test's own node is on neither side of a link.
	topic := "guard"
	if d.overLink {
		topic = "primary/online"
	}
	return text + "conditions:\n  Guard: {topic: " + topic + ", type: std_msgs/msg/Bool, when: data}\n"
}

// ride is an executive that has the simulated base moving.
type ride struct {
	*harness.World
	robot, executive *harness.Process
	guardian         *os.Process
	guard            *harness.Topic
	pauser           *ros.Client
	link             *link
}

func startRide(t *testing.T, d drive) *ride {
	r := &ride{World: harness.NewWorld(t)}
	// The mission stays after a false guard, so that its exit is not what stops the base.
	mission := r.Mission(d.bindings(), "<ReactiveSequence><WaitUntil><Guard/></WaitUntil><Drive/></ReactiveSequence>")
	sim := []string{"sim", r.Write("world.yaml", d.world()), "--json"}
	run := []string{"run", mission, fmt.Sprint("--freeze-timeout=", d.freezeTimeout)}
	onRobot, onComputer := onLoopback, onLoopback
	if d.overLink {
		r.link = newLink(t)
		onRobot, onComputer = r.link.robot.enter, r.link.computer.enter
	}
	r.robot = r.StartWith(onRobot, sim...)
	r.robot.Stdout.Await(`"ready"`)
	r.executive = r.StartWith(onComputer, run...)
	if !d.overLink {
		r.findPause()
		r.guard = r.Topic("guard", ros.DefaultQoS())
		r.guard.Hold(true)
	}
	eventually(t, "the base to move", func() bool { return r.lastOrder().Type == model.RecordBaseStart })
	r.guardian = guardianOf(t, r.executive.Pid, 0)
	// It goes before its guardian, or it would start another.
	t.Cleanup(func() { _ = r.executive.Kill() })
	return r
}

func onLoopback(cmd *exec.Cmd) { cmd.Args = append(cmd.Args, "--loopback") }

func (r *ride) findPause() {
	r.Do(func() (err error) {
		r.pauser, err = r.Node.Client("espalier/pause", must(r.Node.Config().Types.Service("std_srvs/srv/Trigger")),
			ros.ClientHandler{})
		return err
	})
	eventually(r.T, "the pause service", func() (ready bool) {
		r.Do(func() error {
			ready = r.pauser.Ready()
			return nil
		})
		return ready
	})
}

// lastOrder is the record of when the base was last told to move or to stop.
func (r *ride) lastOrder() (record model.Record) {
	for line := range strings.Lines(r.robot.Stdout.String()) {
		if strings.HasPrefix(line, `{"type":"base_`) && strings.HasSuffix(line, "\n") {
			record = model.Record{}
			require.NoError(r.T, json.Unmarshal([]byte(line), &record))
		}
	}
	return record
}

func (r *ride) awaitStop() {
	eventually(r.T, "the base to be told to stop", func() bool { return r.lastOrder().Type == model.RecordBaseStop })
}

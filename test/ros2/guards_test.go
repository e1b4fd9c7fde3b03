//go:build linux

package ros2

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	polishIf    = "<Sequence><Guard/><Polish/></Sequence>"
	polishWhile = "<ReactiveSequence><WaitUntil><Guard/></WaitUntil><Polish/></ReactiveSequence>"
)

// speaker is an rclpy node that latches a Bool on /guard.
type speaker struct {
	*process
	lines int
}

func (w *world) speaker(name string) *speaker {
	return &speaker{process: w.start("python3", w.testdata("speaker.py"), name)}
}

func (s *speaker) say(word bool, times int) {
	_, err := fmt.Fprintln(s.input, word, times)
	require.NoError(s, err)
	s.lines++
	s.await(fmt.Sprintln("said", s.lines))
}

func (w *world) polisher() *process {
	server := w.start("python3", w.testdata("polish_server.py"))
	server.await("ready")
	return server
}

func (w *world) runGuarded(binary, keys, tree string) *process {
	return w.start(binary, "run", w.guardedMission(keys, tree), "--freeze-timeout=1m")
}

// guardedMission has a tree of Polish and Guard, whose binding gets more keys.
func (w *world) guardedMission(keys, tree string) string {
	w.write("tree.xml", `<root BTCPP_format="4"><BehaviorTree ID="Main">`+tree+`</BehaviorTree></root>`)
	return w.write("mission.yaml", `version: 1
tree: tree.xml
conditions:
  Guard: {topic: guard, type: std_msgs/msg/Bool, when: data`+keys+`}
actions:
  Polish: {action: polish, type: unseen_msgs/action/Polish, goal: {passes: 255}, server_timeout: 1m, accept_timeout: 1m}
`)
}

func (p *process) freeze() (thaw func()) {
	require.NoError(p, p.cmd.Process.Signal(syscall.SIGSTOP))
	p.until("the process to stop", func() bool {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.cmd.Process.Pid))
		return err == nil && strings.Contains(string(stat), ") T ")
	})
	return func() { require.NoError(p, p.cmd.Process.Signal(syscall.SIGCONT)) }
}

func aLatchedStopIsFoundFirst(binary string) func(*world) {
	return func(w *world) {
		server, base, remote := w.polisher(), w.speaker("base"), w.speaker("remote")
		for _, order := range [][2]*speaker{{base, remote}, {remote, base}} {
			order[0].say(true, 1)
			order[1].say(false, 1)
			for _, keys := range []string{"", ", qos: latched", ", sources: all", ", qos: latched, sources: all"} {
				node := w.runGuarded(binary, keys, polishIf)
				w.until("an exit or a goal", func() bool {
					return node.hasExited() || strings.Contains(server.output(), "goal")
				})
				require.NotContains(w, server.output(), "goal", keys)
				require.Equal(w, 1, node.exit())
				require.Contains(w, node.output(), "the mission failed")
			}
		}
	}
}

func aGoThatLeavesCancels(binary string) func(*world) {
	return func(w *world) {
		server, base, remote := w.polisher(), w.speaker("base"), w.speaker("remote")
		base.say(false, 1)
		remote.say(true, 1)
		node := w.runGuarded(binary, "", polishWhile)
		server.await("goal")
		node.await("disagree")
		assert.Regexp(w, "/base.*/remote|/remote.*/base", node.output())
		require.NoError(w, remote.input.Close())
		server.await("canceled")
	}
}

func aSampleThatWaitedOutAFreezeIsOld(binary string) func(*world) {
	return func(w *world) {
		server, base := w.polisher(), w.speaker("base")
		base.say(false, 1)
		node := w.runGuarded(binary, ", max_age: 500ms", polishWhile)
		node.await("older than max_age")
		thaw := node.freeze()
		base.say(true, 1)
		time.Sleep(3 * time.Second)
		thaw()
		time.Sleep(2 * time.Second)
		require.NotContains(w, server.output(), "goal")
		w.until("a goal on new samples", func() bool {
			base.say(true, 1)
			return strings.Contains(server.output(), "goal")
		})
	}
}

func oneFalseInABurstCancels(binary string) func(*world) {
	return func(w *world) {
		server, base := w.polisher(), w.speaker("base")
		base.say(true, 1)
		node := w.runGuarded(binary, "", polishWhile)
		server.await("goal")
		thaw := node.freeze()
		base.say(false, 1)
		base.say(true, 600)
		thaw()
		server.await("canceled")
	}
}

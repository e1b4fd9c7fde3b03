//go:build linux

package ros2

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"
)

func (w *world) listener() *process {
	listener := w.start("python3", w.testdata("listener.py"))
	listener.await("ready")
	return listener
}

// awaitLast waits until the listener's last word on a topic is value.
func (p *process) awaitLast(topic, value string) {
	p.Helper()
	p.until(topic+" "+value, func() bool {
		words := regexp.MustCompile(`(?m)^`+topic+` (.*)$`).FindAllStringSubmatch(p.output(), -1)
		return len(words) > 0 && words[len(words)-1][1] == value
	})
}

func aStreamStopsAndItsLockShuts(binary string) func(*world) {
	return func(w *world) {
		listener, base, remote := w.listener(), w.speaker("base"), w.speaker("remote")
		base.say(true, 1)
		remote.say(true, 1)
		w.write("tree.xml", `<root BTCPP_format="4"><BehaviorTree ID="Main">`+
			strings.ReplaceAll(polishWhile, "Polish", "Drive")+`</BehaviorTree></root>`)
		node := w.start(binary, "run", "--freeze-timeout=1m", w.write("mission.yaml", `version: 1
tree: tree.xml
conditions:
  Guard: {topic: guard, type: std_msgs/msg/Bool, when: data, qos: latched, sources: all}
streams:
  Drive: {topic: cmd_vel, type: geometry_msgs/msg/Twist, message: {linear: {x: 0.5}}, resource: base}
locks:
  base: {topic: lock}
`))
		drives := func() {
			listener.awaitLast("cmd_vel", "0.5")
			listener.awaitLast("lock", "False")
		}
		stands := func() {
			listener.awaitLast("cmd_vel", "0.0")
			listener.awaitLast("lock", "True")
		}
		drives()
		for _, pair := range [][2]*speaker{{base, remote}, {remote, base}} {
			pair[0].say(false, 1)
			stands()
			pair[1].say(true, 3)
			pair[0].say(true, 1)
			drives()
		}
		require.NoError(w, node.cmd.Process.Signal(syscall.SIGKILL))
		stands()
	}
}

func wideStringsCrossBothWays(w *world) {
	listener := w.listener()
	w.write("tree.xml", `<root BTCPP_format="4"><BehaviorTree ID="Main"><KeepRunningUntilFailure><Sequence>
  <WaitUntil><IsLabelled/></WaitUntil><Copy/><Sleep msec="50"/>
</Sequence></KeepRunningUntilFailure></BehaviorTree></root>`)
	node := w.start("espalier", "run", "--freeze-timeout=1m", w.write("mission.yaml", `version: 1
tree: tree.xml
conditions:
  IsLabelled:
    topic: label
    type: unseen_msgs/msg/Label
    when: text == 'Tür 扉 🚪' && words[0] == 'é' && after == 7
publishers:
  Copy: {topic: copy, type: unseen_msgs/msg/Label, message: {text: Tür 扉 🚪, words: [é, ""], after: 8}}
`))
	listener.awaitLast("copy", "Tür 扉 🚪 ['é', ''] 8")
	node.ctrlC()
}

// The guardian must have the keys too, or its cancel would not reach the server.
func anEnclaveSecuresTheNodeAndItsGuardian(w *world) {
	need(w.T, "sros2")
	if slices.Contains(w.env, "RMW_IMPLEMENTATION=rmw_zenoh_cpp") {
		w.Skip("SKIPPED: Zenoh takes its keys from a configuration of its own")
	}
	for _, command := range [][]string{
		{"create_keystore", "keys"}, {"create_enclave", "keys", "/peers"}, {"create_enclave", "keys", "/mission"},
	} {
		require.Zero(w, w.start(append([]string{"ros2", "security"}, command...)...).exit())
	}
	w.env = append(w.env, "ROS_SECURITY_ENABLE=true", "ROS_SECURITY_STRATEGY=Enforce",
		"ROS_SECURITY_KEYSTORE="+w.folder+"/keys")
	run := []string{"espalier", "run", w.guardedMission("", "<Polish/>"), "--freeze-timeout=1m", "--ros-args", "--enclave"}

	keyless := w.start(append(run, "/stranger")...)
	require.NotZero(w, keyless.exit())
	require.Contains(w, keyless.output(), "stranger")

	server := w.start("ROS_SECURITY_ENCLAVE_OVERRIDE=/peers", "python3", w.testdata("polish_server.py"))
	server.await("ready")
	node := w.start(append(run, "/mission")...)
	server.await("goal")
	require.NoError(w, node.cmd.Process.Signal(os.Kill))
	server.await("canceled")
}

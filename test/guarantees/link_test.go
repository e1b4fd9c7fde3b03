//go:build cgo && linux

package guarantees_test

import (
	"bufio"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// link is a virtual cable between two new network namespaces, which reach nothing else.
type link struct{ computer, robot namespace }

// namespace is the command that runs another in a network namespace.
type namespace []string

// newLink skips the test where namespaces cannot be made. A user namespace lets any user make them.
func newLink(t *testing.T) *link {
	unshare := []string{"unshare", "--user", "--map-root-user", "--net"}
	probe := append(slices.Clone(unshare), "sh", "-c", "nsenter --version && ip link add type veth")
	output, err := exec.Command(probe[0], probe[1:]...).CombinedOutput()
	if err != nil {
		t.Skipf("SKIPPED: a cut link needs unshare, nsenter, ip and the right to make network namespaces: %v\n%s",
			err, output)
	}
	computer, _ := holdNamespace(t, unshare)
	robot, pid := holdNamespace(t, append(slices.Clone(computer), "unshare", "--net"))
	computer.ip(t, fmt.Sprint("link add cable type veth peer name cable netns ", pid))
	for i, end := range []namespace{computer, robot} {
		end.ip(t, fmt.Sprintf("address add 192.0.2.%d/24 dev cable", i+1))
		end.ip(t, "link set lo up")
		end.ip(t, "link set cable up")
	}
	for _, end := range []namespace{computer, robot} {
		eventually(t, "the link", func() bool { return strings.Contains(end.ip(t, "link show cable"), "state UP") })
	}
	return &link{computer, robot}
}

// cut takes the robot's end down, so that nothing tells the computer's processes.
func (l *link) cut(t testing.TB) { l.robot.ip(t, "link set cable down") }

// holdNamespace keeps the namespace that a command makes, until the test ends.
func holdNamespace(t *testing.T, command []string) (_ namespace, pid int) {
	cmd := exec.Command(command[0], slices.Concat(command[1:], []string{"sh", "-c", "echo && exec cat"})...)
	input, output := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		require.NoError(t, input.Close())
		require.NoError(t, cmd.Wait())
	})
	require.True(t, bufio.NewScanner(output).Scan(), "the namespace is made")
	pid = cmd.Process.Pid
	return namespace{"nsenter", fmt.Sprint("--target=", pid), "--user", "--net", "--preserve-credentials"}, pid
}

func (n namespace) ip(t testing.TB, arguments string) string {
	output, err := exec.Command(n[0], slices.Concat(n[1:], strings.Fields("ip "+arguments))...).CombinedOutput()
	require.NoError(t, err, "ip %s: %s", arguments, output)
	return string(output)
}

// enter makes a command run in the namespace, with the default discovery of DDS. It keeps its process ID.
func (n namespace) enter(cmd *exec.Cmd) {
	cmd.Path, cmd.Args = must(exec.LookPath(n[0])), slices.Concat(n, cmd.Args)
	cmd.Env = append(cmd.Env,
		"CYCLONEDDS_URI=", "ROS_LOCALHOST_ONLY=", "ROS_AUTOMATIC_DISCOVERY_RANGE=", "ROS_STATIC_PEERS=")
}

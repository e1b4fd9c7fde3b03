// Package cpeer builds and runs small ROS 2 peers written in C, for tests.
// Their types come from Cyclone's idlc, so they share no serialization code with Espalier.
package cpeer

import (
	"bufio"
	"embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Program names a peer. Its arguments are full ROS names, with the leading slash.
type Program string

const (
	// NavigateServer takes an action name. It accepts every Jazzy NavigateToPose
	// goal and runs it until it is cancelled, or succeeds at once if its
	// behavior_tree is "succeed". It prints
	//
	//	goal id=UUID stamp=1.000000002 frame=map position=1,2,0 orientation=0,0,0,1 tree=TEXT
	//	cancel id=UUID stamp=0.000000000
	NavigateServer Program = "navigate_server"
	// Floor takes a std_msgs/msg/Bool topic and an action name, and sends one
	// cancel, of a goal ID that is all ones, for each false sample.
	Floor Program = "floor"
	// Probe takes the same. On each Trigger it publishes false, and waits up to a second for a cancel.
	Probe Program = "probe"
	// ServerProbe is a Probe that is also the action's NavigateServer, and prints its goals.
	ServerProbe Program = "server_probe"
	// StreamFloor and StreamProbe take a geometry_msgs/msg/Twist topic for the action, and a zero there for the cancel.
	StreamFloor Program = "stream_floor"
	StreamProbe Program = "stream_probe"
	// IdleFloor joins the graph, and wakes 100 times a second.
	IdleFloor Program = "idle_floor"
)

//go:embed testdata/*.c testdata/*.h testdata/*.idl
var sources embed.FS

const loopback = `<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces><AllowMulticast>false</AllowMulticast></General>
<Discovery><ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>64</MaxAutoParticipantIndex>
<Peers><Peer address="127.0.0.1"/></Peers></Discovery>`

// Process is a running peer.
type Process struct {
	*os.Process
	// Lines is what it prints. It is closed when the peer ends.
	Lines <-chan string

	tb    testing.TB
	input io.Writer
}

// Start builds a peer and runs it on loopback until the test ends. It returns
// when the peer's endpoints exist. It needs cc, and idlc from cyclonedds-tools.
func Start(tb testing.TB, program Program, domain int, names ...string) *Process {
	tb.Helper()
	cmd := exec.Command(build(tb, program), append([]string{strconv.Itoa(domain)}, names...)...)
	cmd.Env = append(os.Environ(), "CYCLONEDDS_URI="+loopback)
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	require.NoError(tb, err)
	output, err := cmd.StdoutPipe()
	require.NoError(tb, err)
	require.NoError(tb, cmd.Start())

	lines := make(chan string, 1<<16)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(output); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	tb.Cleanup(func() {
		_ = cmd.Process.Kill() // the test may have done so
		for range lines {
		}
		_ = cmd.Wait() // it was killed
	})
	p := &Process{Process: cmd.Process, Lines: lines, tb: tb, input: input}
	require.Equal(tb, "ready", p.Next())
	return p
}

// Next waits for the next line, and fails the test if none comes.
func (p *Process) Next() string {
	p.tb.Helper()
	select {
	case line, ok := <-p.Lines:
		require.True(p.tb, ok, "the C peer has ended")
		return line
	case <-time.After(30 * time.Second):
		p.tb.Fatal("the C peer printed nothing")
		return ""
	}
}

// Latency is the time from a false guard until its answer came, and until the sender began to write that.
type Latency struct{ Came, Written time.Duration }

// Trigger has a probe measure once. It reports false if no answer came.
func (p *Process) Trigger() (latency Latency, ok bool) {
	_, err := io.WriteString(p.input, "\n")
	require.NoError(p.tb, err)
	_, err = fmt.Sscan(p.Next(), &latency.Came, &latency.Written)
	return latency, err == nil
}

// SetRealtime gives all of a peer's threads a round-robin priority. It needs chrt, and the right to do so.
func (p *Process) SetRealtime(priority int) {
	output, err := exec.Command("chrt", "--all-tasks", "--rr", "--pid", strconv.Itoa(priority),
		strconv.Itoa(p.Pid)).CombinedOutput()
	require.NoError(p.tb, err, "%s", output)
}

// KeepCoresBusy runs two endless loops for each core, at normal priority, until the test ends.
func KeepCoresBusy(tb testing.TB) {
	for range 2 * runtime.NumCPU() {
		// The loop also ends with this process, should the test time out.
		cmd := exec.Command("sh", "-c", "while kill -0 $PPID; do :; done")
		require.NoError(tb, cmd.Start())
		tb.Cleanup(func() {
			_ = cmd.Process.Kill() // it fails only if the loop has ended
			_ = cmd.Wait()         // it was killed
		})
	}
}

func build(tb testing.TB, program Program) string {
	tb.Helper()
	root := tb.TempDir()
	require.NoError(tb, os.CopyFS(root, sources))
	dir := filepath.Join(root, "testdata")
	run := func(name string, args ...string) {
		cmd := exec.Command(name, args...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		require.NoError(tb, err, "the C peers need cc, cyclonedds-dev and cyclonedds-tools\n%s", output)
	}
	run("idlc", "ros.idl")
	name := string(program)
	run("cc", "-O2", "-Wall", "-Wextra", "-pthread", "-o", name, name+".c", "ros.c", "-lddsc")
	return filepath.Join(dir, name)
}

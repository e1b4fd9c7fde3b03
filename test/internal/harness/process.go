package harness

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Process is a running espalier command, in a process group of its own.
type Process struct {
	*os.Process
	Stdout, Stderr *Output
	t              testing.TB
	exited         chan struct{}
	code           int
}

// Run starts a mission. A busy test machine is not taken for a freeze, unless args say otherwise.
func (w *World) Run(mission string, args ...string) *Process {
	w.T.Helper()
	return w.Start(append([]string{"run", mission, "--loopback", "--freeze-timeout=1m"}, args...)...)
}

// Start starts any espalier command. It is killed when the test ends.
func (w *World) Start(args ...string) *Process {
	w.T.Helper()
	return w.StartWith(func(*exec.Cmd) {}, args...)
}

// StartWith is Start for a test that changes the command's environment or files.
func (w *World) StartWith(adjust func(*exec.Cmd), args ...string) *Process {
	w.T.Helper()
	p := &Process{t: w.T, Stdout: newOutput(w.T), Stderr: newOutput(w.T), exited: make(chan struct{})}
	cmd := exec.Command(Binary(), args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.Folder, p.Stdout, p.Stderr
	cmd.Env = append(os.Environ(), fmt.Sprint("ROS_DOMAIN_ID=", w.Domain), "ROS_HOME="+w.Folder, "ROS_DISTRO=",
		"AMENT_PREFIX_PATH=")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// A guardian that is still cancelling holds standard error open.
	cmd.WaitDelay = time.Second
	adjust(cmd)
	require.NoError(w.T, cmd.Start())
	p.Process = cmd.Process
	go func() {
		_ = cmd.Wait() // The exit code tells all.
		p.code = cmd.ProcessState.ExitCode()
		close(p.exited)
	}()
	w.T.Cleanup(func() {
		_ = p.Kill() // It has usually exited.
		<-p.exited
		if w.T.Failed() {
			w.T.Logf("espalier %s:\n%s%s", strings.Join(args, " "), p.Stdout, p.Stderr)
		}
	})
	return p
}

// Exit waits for the exit code, which is -1 after death by a signal.
func (p *Process) Exit() int {
	p.t.Helper()
	Next(p.t, p.exited, "the process to exit")
	return p.code
}

// Exited is closed once the process has exited.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Output collects what a process writes.
type Output struct {
	t     testing.TB
	mu    sync.Mutex
	text  bytes.Buffer
	grown chan struct{}
}

func newOutput(t testing.TB) *Output { return &Output{t: t, grown: make(chan struct{}, 1)} }

func (o *Output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	select {
	case o.grown <- struct{}{}:
	default:
	}
	return o.text.Write(text)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Await waits until the output holds a text.
func (o *Output) Await(text string) {
	o.t.Helper()
	for deadline := time.After(Patience); !strings.Contains(o.String(), text); {
		select {
		case <-o.grown:
		case <-deadline:
			require.FailNow(o.t, "timed out waiting for "+text)
		}
	}
}

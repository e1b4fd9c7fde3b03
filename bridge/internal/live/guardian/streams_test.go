//go:build cgo && linux

package guardian_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	// patience bounds each wait for an event. Only a failing test uses it up.
	patience = time.Minute
	// longFreeze is a freeze timeout that a busy machine does not reach, and shortFreeze one worth waiting for.
	longFreeze, shortFreeze = time.Minute, 2 * time.Second
)

// base hears the stream and the lock, over real DDS.
type base struct {
	*testing.T
	node   *ros.Node
	script script
	// stream and lock hold what has been heard, as words that each end in a space.
	stream, lock string
}

func newBase(t *testing.T, freezeTimeout time.Duration) *base {
	t.Parallel()
	domain, release, err := ros.ReserveDomain()
	require.NoError(t, err)
	t.Cleanup(release)
	b := &base{T: t, node: open("base", domain)}
	b.script = script{Domain: domain, StateDir: t.TempDir(), FreezeTimeout: freezeTimeout}
	t.Cleanup(func() { assert.NoError(t, b.node.Close()) })
	listen := func(topic string, typ *msgs.Type, heard *string) {
		must(b.node.Subscribe(topic, typ, ros.SubscribeOptions{
			QoS: &ros.QoS{Reliable: true, Depth: 1000}, Message: func(m *msgs.Message) { *heard += fmt.Sprint(m.At(0), " ") },
		}))
	}
	streamType, lockType := types(b.node)
	listen("stream", streamType, &b.stream)
	listen("lock", lockType, &b.lock)
	return b
}

func (b *base) until(what string, holds func() bool) {
	b.Helper()
	for deadline := time.Now().Add(patience); !holds(); {
		require.NoError(b, b.node.Spin(10*time.Millisecond))
		require.True(b, time.Now().Before(deadline), "waiting for %s\nstream: %s\nlock: %s", what, b.stream, b.lock)
	}
}

func (b *base) await(heard *string, words string) {
	b.Helper()
	b.until(words, func() bool { return strings.Contains(*heard, words) })
}

func (b *base) start(says string) (executive, guardian *os.Process) {
	b.script.Says = says
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), executiveVariable+"="+string(must(json.Marshal(b.script))))
	require.NoError(b, cmd.Start())
	b.until("a guardian", func() bool {
		for _, folder := range must(filepath.Glob("/proc/[0-9]*")) {
			pid := must(strconv.Atoi(filepath.Base(folder)))
			name, _ := os.ReadFile(folder + "/cmdline")
			if string(name) == "espalier-guardian\x00" && stat(pid)[1] == strconv.Itoa(cmd.Process.Pid) {
				guardian = must(os.FindProcess(pid))
			}
		}
		return guardian != nil
	})
	// Either may have gone already.
	b.Cleanup(func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), guardian.Kill() })
	return cmd.Process, guardian
}

// stat gives the fields of /proc/PID/stat from the state on. A process that has gone is a zombie of nobody.
func stat(pid int) []string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if _, fields, found := strings.Cut(string(text), ") "); found {
		return strings.Fields(fields)
	}
	return []string{"Z", "0"}
}

func (b *base) signal(p *os.Process, signal syscall.Signal, state string) {
	require.NoError(b, p.Signal(signal))
	b.until("the state "+state, func() bool { return stat(p.Pid)[0] == state })
}

func TestAKilledExecutivesStreamIsStoppedAndItsLockShut(t *testing.T) {
	b := newBase(t, longFreeze)
	executive, guardian := b.start("go")
	b.await(&b.stream, "go ")
	require.NoError(t, executive.Kill())
	b.await(&b.stream, "stop stop ")
	b.await(&b.lock, "true true ")
	b.until("the guardian to exit", func() bool { return stat(guardian.Pid)[0] == "Z" })
	assert.Regexp(t, "^(go )+(stop )+$", b.stream)
	assert.Regexp(t, "^(false )*(true )+$", b.lock)
}

func TestAMessageThatLeavesAtTheThawIsNotTheLastWord(t *testing.T) {
	b := newBase(t, shortFreeze)
	b.script.FreezesInSend = true
	executive, _ := b.start("go")
	// This is longer than a stop is repeated for an executive that is not in a send.
	b.await(&b.stream, strings.Repeat("stop ", 25))
	require.NoError(t, executive.Signal(syscall.SIGCONT))
	b.await(&b.stream, "go stop ")
}

func TestTheNextStartSendsTheStopBeforeItsOwnStream(t *testing.T) {
	b := newBase(t, longFreeze)
	executive, guardian := b.start("old")
	b.await(&b.stream, "old ")
	b.signal(executive, syscall.SIGSTOP, "T")
	b.signal(guardian, syscall.SIGKILL, "Z")
	b.signal(executive, syscall.SIGKILL, "Z")
	// The journal stays locked until the last of its threads has gone.
	must(executive.Wait())
	b.start("new")
	b.await(&b.stream, "new new new ")
	assert.Regexp(t, "^(old )+(stop )+(new )+$", b.stream)
}

func TestTheGuardianLeavesTheLockToTheNextExecutive(t *testing.T) {
	b := newBase(t, shortFreeze)
	frozen, _ := b.start("old")
	b.await(&b.stream, "old ")
	b.signal(frozen, syscall.SIGSTOP, "T")
	b.await(&b.lock, "true true true ")
	b.lock, b.script.FreezeTimeout = "", longFreeze
	b.start("new")
	b.await(&b.lock, strings.Repeat("false ", 20))
}

//go:build cgo && linux

package guardian_test

import (
	"encoding/json"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/espalier-bt/espalier/bridge/internal/live/guardian"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// executiveVariable makes the test binary an executive, and holds its script.
const executiveVariable = "GUARDIAN_TEST_EXECUTIVE"

const period = 50 * time.Millisecond

// script is an executive that runs one stream with the lock open, and never stops it itself.
type script struct {
	Domain        int
	StateDir      string
	FreezeTimeout time.Duration
	// Says is the text of the stream's messages.
	Says string
	// FreezesInSend has it freeze just before its first message leaves, and again just after.
	FreezesInSend bool
}

func TestMain(m *testing.M) {
	var s script
	if json.Unmarshal([]byte(os.Getenv(executiveVariable)), &s) == nil {
		s.run()
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(name string, domain int) *ros.Node {
	return must(ros.Open(ros.Config{Config: transport.Config{Name: name, Domain: domain, Loopback: true}}))
}

func types(node *ros.Node) (stream, lock *msgs.Type) {
	registry := node.Config().Types
	return must(registry.Message("std_msgs/msg/String")), must(registry.Message("std_msgs/msg/Bool"))
}

func (s script) run() {
	// A signal to this very thread stops it before its next line.
	runtime.LockOSThread()
	node := open("executive", s.Domain)
	streamType, lockType := types(node)
	text := func(data string) *msgs.Message { return must(streamType.New(map[string]any{"data": data})) }
	stream := must(node.Publisher("stream", streamType, ros.DefaultQoS()))
	lock := must(node.Publisher("lock", lockType, ros.DefaultQoS()))
	freeze := func() {
		if s.FreezesInSend {
			must(0, syscall.Tgkill(os.Getpid(), syscall.Gettid(), syscall.SIGSTOP))
		}
	}
	publish := func() error {
		freeze()
		return stream.Publish(text(s.Says))
	}

	var supervisor *guardian.Supervisor
	send := func() {
		if stream.Subscribers() > 0 {
			must(0, supervisor.PublishMotion(func() error { return lock.Publish(lockType.Zero()) }))
			must(0, supervisor.PublishMotion(publish))
			freeze()
		}
	}
	options := guardian.Options{FreezeTimeout: s.FreezeTimeout, StateDir: s.StateDir}
	supervisor = must(guardian.Start(node.Config().Config, node.FullName(), options, zap.NewNop(), func(uuid.UUID) {
		node.Post(func() { node.Every(period, send) })
	}))
	topic := guardian.NewTopic(stream.Topic(), streamType, ros.DefaultQoS())
	supervisor.MatchStream(topic)
	supervisor.AddLock(guardian.NewTopic(lock.Topic(), lockType, ros.DefaultQoS()), period)
	supervisor.RegisterStream(uuid.New(), topic, text("stop").Encode(), true)
	for {
		must(0, node.Spin(supervisor.BeatEvery()))
		supervisor.Beat()
	}
}

package harness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
)

// Patience bounds each wait for an event. Only a failing test uses it up.
const Patience = 60 * time.Second

// World is one test's domain and folder, and a node for its mocks.
type World struct {
	T      testing.TB
	Domain int
	// Folder is the working folder and the ROS_HOME of the processes.
	Folder string
	// Node spins on a goroutine of its own. Use it only inside Do.
	Node *ros.Node
}

// NewWorld makes a world that ends with the test.
func NewWorld(t testing.TB) *World {
	t.Helper()
	domain, release, err := ros.ReserveDomain()
	require.NoError(t, err)
	t.Cleanup(release)
	w := &World{T: t, Domain: domain, Folder: t.TempDir()}
	w.Node, err = ros.Open(ros.Config{Config: transport.Config{Name: "test", Domain: domain, Loopback: true}})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- w.Node.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-done)
		assert.NoError(t, w.Node.Close())
	})
	return w
}

// Do runs f on the node's goroutine, and waits for it.
func (w *World) Do(f func() error) {
	w.T.Helper()
	done := make(chan error, 1)
	w.Node.Post(func() { done <- f() })
	require.NoError(w.T, Next(w.T, done, "the test's node"))
}

// Next waits for a value.
func Next[T any](t testing.TB, from <-chan T, what string) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(Patience):
		require.FailNow(t, "timed out waiting for "+what)
		panic("unreachable")
	}
}

// Write puts a file in the world's folder, and gives its path.
func (w *World) Write(name, text string) string {
	w.T.Helper()
	path := filepath.Join(w.Folder, name)
	require.NoError(w.T, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(w.T, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// Mission writes a mission, given without its version and tree, and the body of its tree.
func (w *World) Mission(bindings, tree string) string {
	w.T.Helper()
	w.Write("tree.xml", `<root BTCPP_format="4"><BehaviorTree ID="Main">`+tree+`</BehaviorTree></root>`)
	return w.Write("mission.yaml", "version: 1\ntree: tree.xml\n"+bindings)
}

// Topic publishes a std_msgs/msg/Bool.
type Topic struct {
	world     *World
	publisher *ros.Publisher
	repeat    *ros.Timer
}

// Topic advertises a Bool topic.
func (w *World) Topic(name string, qos ros.QoS) *Topic {
	w.T.Helper()
	topic := &Topic{world: w}
	w.Do(func() error {
		boolType, err := w.Node.Config().Types.Message("std_msgs/msg/Bool")
		if err == nil {
			topic.publisher, err = w.Node.Publisher(name, boolType, qos)
		}
		return err
	})
	return topic
}

// Once publishes a value, and then falls silent.
func (t *Topic) Once(value bool) {
	t.world.Do(func() error {
		t.repeat.Stop()
		return t.publish(value)
	})
}

// Hold publishes a value now, and then 20 times a second.
func (t *Topic) Hold(value bool) {
	t.Once(value)
	t.world.Do(func() error {
		t.repeat = t.world.Node.Every(50*time.Millisecond, func() { assert.NoError(t.world.T, t.publish(value)) })
		return nil
	})
}

// Burst publishes a value many times without a pause.
func (t *Topic) Burst(value bool, count int) {
	t.world.Do(func() (err error) {
		for ; count > 0 && err == nil; count-- {
			err = t.publish(value)
		}
		return err
	})
}

// AwaitSubscriber waits until the publisher has matched a subscription.
func (t *Topic) AwaitSubscriber() {
	t.world.T.Helper()
	require.Eventually(t.world.T, func() (matched bool) {
		t.world.Do(func() error {
			matched = t.publisher.Subscribers() > 0
			return nil
		})
		return matched
	}, Patience, 10*time.Millisecond)
}

func (t *Topic) publish(value bool) error {
	payload := []byte{0, 1, 0, 0, 0, 0, 0, 0}
	if value {
		payload[4] = 1
	}
	return t.publisher.PublishRaw(payload)
}

// Server is a mock NavigateToPose server. The test accepts and ends its goals, inside Do.
type Server struct {
	*ros.ActionServer
	// Goals gives each goal as it arrives, and Cancels each accepted goal that is asked to stop.
	Goals, Cancels chan *ros.ServerGoal
}

// Server offers an action. A cancel ends its goal at once.
func (w *World) Server(name string) *Server {
	w.T.Helper()
	const room = 1 << 15
	s := &Server{Goals: make(chan *ros.ServerGoal, room), Cancels: make(chan *ros.ServerGoal, room)}
	w.Do(func() error {
		action, err := w.Node.Config().Types.Action("nav2_msgs/action/NavigateToPose")
		if err != nil {
			return err
		}
		s.ActionServer, err = w.Node.ActionServer(name, action, ros.ActionServerOptions{
			Goal: func(goal *ros.ServerGoal) { s.Goals <- goal },
			Cancel: func(goal *ros.ServerGoal, decide func(bool)) {
				decide(true)
				s.Cancels <- goal
			},
		})
		return err
	})
	return s
}

// Accept waits for the next goal, and accepts it.
func (w *World) Accept(s *Server) *ros.ServerGoal {
	w.T.Helper()
	goal := Next(w.T, s.Goals, fmt.Sprint("a goal on ", s.Name()))
	w.Do(goal.Accept)
	return goal
}

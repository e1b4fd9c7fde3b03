// Package bagtest makes bags for tests, and runs an independent reader on them.
package bagtest

import (
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/msgs"
)

// The sensor bag's guard is a std_msgs/Bool at 100 Hz. It is true, but for
// the last second of each minute.
const (
	GuardTopic  = "/door/open"
	GuardPeriod = 10 * time.Millisecond
	// Start is the time of the guard's first message.
	Start int64 = 1_700_000_000e9
)

// GuardAt is the guard's value at a time since Start.
func GuardAt(elapsed time.Duration) bool { return elapsed%time.Minute < 59*time.Second }

// Sink takes the messages of a bag. A *bag.Writer is one.
type Sink interface {
	AddTopic(bag.Topic) (*bag.Topic, error)
	Write(t *bag.Topic, time int64, data []byte) error
	Close() error
}

// Create starts a bag in a new folder, in "mcap" or "sqlite3" storage.
func Create(t testing.TB, folder, storage string) Sink {
	t.Helper()
	if storage == "sqlite3" {
		return createSQLite(t, folder)
	}
	w, err := bag.Create(folder, bag.WriterOptions{})
	require.NoError(t, err)
	return w
}

type sensor struct {
	name, typeName string
	every          int // guard periods
	fields         map[string]any
}

// SensorBag writes the guard among a small robot's sensors, uncompressed as
// ros2 bag records by default, and returns the folder. An hour is about 1 GB.
func SensorBag(t testing.TB, storage string, length time.Duration) string {
	t.Helper()
	noise := rand.NewChaCha8([32]byte{})
	pixels, ranges := make([]byte, 160*120*2), make([]float32, 720)
	_, _ = noise.Read(pixels) // it cannot fail
	for i := range ranges {
		ranges[i] = 10 * rand.New(noise).Float32()
	}
	sensors := []sensor{
		{"/imu", "sensor_msgs/Imu", 1, map[string]any{"linear_acceleration": map[string]any{"z": 9.81}}},
		{"/odom", "nav_msgs/Odometry", 2, map[string]any{"child_frame_id": "base_link"}},
		{"/scan", "sensor_msgs/LaserScan", 10, map[string]any{"ranges": ranges, "range_max": 10}},
		{"/camera/depth", "sensor_msgs/Image", 20,
			map[string]any{"width": 160, "height": 120, "step": 320, "encoding": "16UC1", "data": pixels}},
	}
	folder := filepath.Join(t.TempDir(), "sensors")
	sink := Create(t, folder, storage)
	guard, closed := AddTopic(t, sink, GuardTopic, "std_msgs/Bool", map[string]any{"data": false})
	_, open := Payload(t, "std_msgs/Bool", map[string]any{"data": true})
	topics, payloads := make([]*bag.Topic, len(sensors)), make([][]byte, len(sensors))
	for i, s := range sensors {
		topics[i], payloads[i] = AddTopic(t, sink, s.name, s.typeName, s.fields)
	}
	for step := range int(length / GuardPeriod) {
		elapsed, value := time.Duration(step)*GuardPeriod, closed
		if GuardAt(elapsed) {
			value = open
		}
		err := sink.Write(guard, Start+int64(elapsed), value)
		for i, s := range sensors {
			if err == nil && step%s.every == 0 {
				err = sink.Write(topics[i], Start+int64(elapsed+time.Duration(i+1)*time.Millisecond), payloads[i])
			}
		}
		require.NoError(t, err)
	}
	require.NoError(t, sink.Close())
	return folder
}

// Payload encodes a message of a built-in type.
func Payload(t testing.TB, typeName string, fields map[string]any) (*msgs.Type, []byte) {
	t.Helper()
	typ, err := msgs.Builtin("").Message(typeName)
	require.NoError(t, err)
	message, err := typ.New(fields)
	require.NoError(t, err)
	return typ, message.Encode()
}

// AddTopic declares a topic of a built-in type, and encodes a message for it.
func AddTopic(t testing.TB, sink Sink, name, typeName string, fields map[string]any) (*bag.Topic, []byte) {
	t.Helper()
	typ, payload := Payload(t, typeName, fields)
	topic, err := sink.AddTopic(bag.NewTopic(name, typ))
	require.NoError(t, err)
	return topic, payload
}

package bridge_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag/bagtest"
	"github.com/espalier-bt/espalier/msgs"
)

const shippedDoorMission = "../config/missions/door.yaml"

// writeReplayMission writes a mission that drives whenever its guards allow, for ever.
func writeReplayMission(t testing.TB, conditions, guards string) string {
	t.Helper()
	dir := t.TempDir()
	mission := "version: 1\ntree: t.xml\nactions: {Drive: {action: drive, type: nav2_msgs/action/Wait}}\nconditions:\n" + conditions
	tree := `<root BTCPP_format="4"><BehaviorTree ID="Main"><KeepRunningUntilFailure><ForceSuccess><ReactiveSequence>` +
		guards + `<Drive/></ReactiveSequence></ForceSuccess></KeepRunningUntilFailure></BehaviorTree></root>`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "t.xml"), []byte(tree), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "m.yaml"), []byte(mission), 0o600))
	return filepath.Join(dir, "m.yaml")
}

func writeDoorGuardedMission(t testing.TB) string {
	return writeReplayMission(t, "  IsOpen: {topic: door/open, type: std_msgs/msg/Bool, when: data, max_age: 500ms}", "<IsOpen/>")
}

func replayed(t *testing.T, mission, bag string, options bridge.ReplayOptions) string {
	t.Helper()
	var timeline bytes.Buffer
	options.Timeline = &timeline
	result, err := bridge.Replay(t.Context(), mission, bag, options)
	require.NoError(t, err)
	require.NoError(t, result.Failure)
	return timeline.String() + result.Summary
}

// tinyBag writes a bag whose messages come at offsets from its start.
type tinyBag struct {
	t      *testing.T
	folder string
	bagtest.Sink
}

func newTinyBag(t *testing.T) tinyBag {
	folder := filepath.Join(t.TempDir(), "bag")
	return tinyBag{t, folder, bagtest.Create(t, folder, "mcap")}
}

func (b tinyBag) topic(described bag.Topic) func(at time.Duration, payload []byte) {
	topic, err := b.AddTopic(described)
	require.NoError(b.t, err)
	return func(at time.Duration, payload []byte) {
		require.NoError(b.t, b.Write(topic, bagtest.Start+int64(at), payload))
	}
}

func (b tinyBag) done() string {
	require.NoError(b.t, b.Close())
	return b.folder
}

func TestReplayOfTheNeatoBag(t *testing.T) {
	const neato = "../../shared/bags/v4-sqlite-neato-odom-scan-tf"
	if _, err := os.Stat(neato); err != nil {
		t.Skip("the sample bags are not beside the project")
	}
	mission := writeReplayMission(t, `
  IsClearAhead: {topic: scan, type: sensor_msgs/msg/LaserScan, when: "min(ranges) > 0.5", max_age: 1s}
  IsSlow: {topic: odom, type: nav_msgs/msg/Odometry, when: twist.twist.linear.x < 0.1, max_age: 1s}`, "<IsClearAhead/><IsSlow/>")
	timeline := replayed(t, mission, neato, bridge.ReplayOptions{})
	// The robot drives the four sides of a square, and its laser never sees a thing.
	assert.Equal(t, 1, strings.Count(timeline, "  IsClearAhead is "))
	assert.Contains(t, timeline,
		"0.101  IsClearAhead is true: min(ranges) was +Inf, which is > 0.5\n    0.101  Drive: goal 1 sent")
	assert.Equal(t, 4, strings.Count(timeline, "Drive halted"))
	assert.Contains(t, timeline, "7.213  Drive halted, as IsSlow is false")
	assert.Contains(t, timeline, "Replayed 32.383 s of 32.383 s")
}

// dawdler is a reader of the timeline that takes its time.
type dawdler struct {
	io.Writer
	yields int
}

func (d dawdler) Write(text []byte) (int, error) {
	for range d.yields {
		runtime.Gosched()
	}
	return d.Writer.Write(text)
}

func TestFieldReport22ReplaysAreIdenticalAtAnySpeedAndUnderLoad(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	for range runtime.GOMAXPROCS(0) {
		load.Go(func() {
			for block := make([]byte, 4096); ctx.Err() == nil; runtime.Gosched() {
				sha256.Sum256(block)
			}
		})
	}
	const recorded = "../test/scenarios/bags/door-hazard"
	options := bridge.ReplayOptions{GoalTime: 2 * time.Second}
	want := replayed(t, shippedDoorMission, recorded, options)
	require.Contains(t, want, "WalkThrough halted, as IsDoorOpen is false")
	for run := range 100 {
		var timeline bytes.Buffer
		options.Timeline = dawdler{&timeline, run % 4}
		result, err := bridge.Replay(t.Context(), shippedDoorMission, recorded, options)
		require.NoError(t, err)
		require.Equal(t, want, timeline.String()+result.Summary)
	}
}

func TestReplayTakesAWindowARemapAndLatchedMessages(t *testing.T) {
	boolType, open := bagtest.Payload(t, "std_msgs/Bool", map[string]any{"data": true})
	_, closed := bagtest.Payload(t, "std_msgs/Bool", nil)
	b, described := newTinyBag(t), bag.NewTopic("/door7", boolType)
	described.TransientLocal = true
	door := b.topic(described)
	door(0, closed)
	door(time.Second, open)
	door(5200*time.Millisecond, closed)
	door(9*time.Second, open)
	folder := b.done()
	mission := writeReplayMission(t, "  IsOpen: {topic: door/open, type: std_msgs/msg/Bool, when: data}", "<IsOpen/>")

	options := bridge.ReplayOptions{From: 5 * time.Second, Until: 5500 * time.Millisecond, Remap: map[string]string{"door7": "door/open"}}
	assert.Equal(t, `    0.000  mission started: Main
    0.000  IsOpen is true
    0.000  Drive: goal 1 sent to /drive
    0.010  Drive: goal 1 accepted
    0.200  IsOpen is false
    0.200  Drive halted, as IsOpen is false: cancelling goal 1
    0.210  Drive: goal 1 stopped (CANCELED), 10ms after its cancel
`, strings.Split(replayed(t, mission, folder, options), "Replayed 0.500 s of 0.500 s")[0])
	assert.NotContains(t, replayed(t, writeDoorGuardedMission(t), folder, options), "goal 1",
		"the latched sample is 4 s old, and this guard has a max_age")

	var warning string
	summary := replayed(t, mission, folder, bridge.ReplayOptions{Warn: func(message string) { warning = message }})
	assert.Contains(t, warning, "has no /door/open")
	assert.Contains(t, summary, "still running: IsOpen is unknown: no sample yet on /door/open")
}

func TestReplayFollowsClockIfAsked(t *testing.T) {
	b := newTinyBag(t)
	boolType, open := bagtest.Payload(t, "std_msgs/Bool", map[string]any{"data": true})
	clockType, _ := bagtest.Payload(t, "rosgraph_msgs/Clock", nil)
	door, clock := b.topic(bag.NewTopic("/door/open", boolType)), b.topic(bag.NewTopic("/clock", clockType))
	door(0, open)
	// The simulator ran at a quarter of real time.
	for at := time.Duration(0); at < 3*time.Second; at += 100 * time.Millisecond {
		_, tick := bagtest.Payload(t, "rosgraph_msgs/Clock", map[string]any{"clock": time.Unix(50, int64(at/4))})
		clock(at, tick)
	}
	mission, folder := writeDoorGuardedMission(t), b.done()
	assert.Contains(t, replayed(t, mission, folder, bridge.ReplayOptions{}), "0.500  IsOpen is unknown")
	assert.Contains(t, replayed(t, mission, folder, bridge.ReplayOptions{SimTime: true}), "2.100  IsOpen is unknown")
}

func TestReplayReadsTheTypesThatABagEmbeds(t *testing.T) {
	for _, name := range []string{"lab_msgs/msg/Door", "std_msgs/msg/Bool"} {
		types, err := msgs.Builtin("").WithSchema(name, "float32 width\nstd_msgs/Header header\n")
		require.NoError(t, err)
		own, err := types.Message(name)
		require.NoError(t, err)
		wide, err := own.New(map[string]any{"width": 0.9})
		require.NoError(t, err)
		b := newTinyBag(t)
		b.topic(bag.NewTopic("/door", own))(0, wide.Encode())
		mission := writeReplayMission(t, "  IsWide: {topic: door, when: width > 0.8, type: "+name+"}", "<IsWide/>")
		assert.Contains(t, replayed(t, mission, b.done(), bridge.ReplayOptions{}), "IsWide is true", name)
	}
}

func TestReplayNamesTheFileAndTheCauseOfABagThatDoesNotSuit(t *testing.T) {
	boolType, open := bagtest.Payload(t, "std_msgs/Bool", map[string]any{"data": true})
	textType, text := bagtest.Payload(t, "std_msgs/String", map[string]any{"data": "open"})
	good := bag.NewTopic("/door/open", boolType)
	for says, c := range map[string]struct {
		topic   bag.Topic
		payload []byte
		options bridge.ReplayOptions
	}{
		`has the type "std_msgs/msg/String", but the mission reads /door/open as std_msgs/msg/Bool`: {bag.NewTopic("/door/open", textType), text, bridge.ReplayOptions{}},
		"the message at 0s is not a std_msgs/msg/Bool":                                              {good, open[:4], bridge.ReplayOptions{}},
		`serialized as "json"`:       {bag.Topic{Name: "/door/open", Type: "std_msgs/msg/Bool", Format: "json"}, open, bridge.ReplayOptions{}},
		"with another definition":    {bag.Topic{Name: "/door/open", Type: "std_msgs/msg/Bool", Format: "cdr", Hash: textType.Hash()}, open, bridge.ReplayOptions{}},
		"no rosgraph_msgs/msg/Clock": {good, open, bridge.ReplayOptions{SimTime: true}},
		"the bag is 0s long":         {good, open, bridge.ReplayOptions{From: time.Second}},
		`did you mean "/door/open"?`: {good, open, bridge.ReplayOptions{Remap: map[string]string{"/door/opne": "x"}}},
	} {
		b := newTinyBag(t)
		b.topic(c.topic)(0, c.payload)
		_, err := bridge.Replay(t.Context(), shippedDoorMission, b.done(), c.options)
		assert.ErrorContains(t, err, b.folder+": ")
		assert.ErrorContains(t, err, says)
	}
}

func TestReplayRefusesABagWhoseClockJumpedByYears(t *testing.T) {
	const years = 20_000 * time.Hour
	boolType, open := bagtest.Payload(t, "std_msgs/Bool", map[string]any{"data": true})
	b := newTinyBag(t)
	door := b.topic(bag.NewTopic("/door/open", boolType))
	door(0, open)
	door(years, open)
	_, err := bridge.Replay(t.Context(), shippedDoorMission, b.done(), bridge.ReplayOptions{})
	assert.ErrorContains(t, err, "did the recorder's clock jump?")
	assert.Contains(t, replayed(t, shippedDoorMission, b.folder, bridge.ReplayOptions{From: years}), "IsDoorOpen is true")
}

func BenchmarkReplay(b *testing.B) {
	folder, mission := bagtest.SensorBag(b, "mcap", time.Minute), writeDoorGuardedMission(b)
	b.Run("read the guard only", func(b *testing.B) {
		for b.Loop() {
			reader, err := bag.Open(folder)
			require.NoError(b, err)
			for _, err = range reader.Messages(bag.Query{Topics: []string{bagtest.GuardTopic}}) {
			}
			require.NoError(b, err)
			require.NoError(b, reader.Close())
		}
	})
	b.Run("replay", func(b *testing.B) {
		for b.Loop() {
			_, err := bridge.Replay(b.Context(), mission, folder, bridge.ReplayOptions{})
			require.NoError(b, err)
		}
	})
}

package recording_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag/bagtest"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
)

// restless has every kind of leaf and of state, and a type of its own.
const restless = "testdata/restless.yaml"

func node() ros.Config {
	return ros.Config{Config: transport.Config{Name: "espalier", Namespace: "/robot"}, Remaps: []ros.Remap{{From: "go", To: "/navigate"}}}
}

func load(t testing.TB, path string) *plan.Plan {
	loaded, err := plan.Load(path, plan.Options{Resolve: node().Resolve})
	require.NoError(t, err)
	return loaded
}

func tree(t testing.TB, loaded *plan.Plan, id string) *core.Tree {
	compiled, err := loaded.Tree(id)
	require.NoError(t, err)
	return compiled.Tree
}

// effects is a tap that notes each effect with its time.
type effects struct{ lines []string }

func (*effects) Started(core.View)              {}
func (*effects) Applied(core.Clock, core.Event) {}

func (e *effects) Stepped(clock core.Clock, out *core.Output) {
	for _, effect := range out.Effects {
		e.lines = append(e.lines, fmt.Sprintf("%v %+v", clock, effect))
	}
}

// record runs the restless mission in a random world.
func record(t *testing.T, folder string, length time.Duration, options recording.Options, prepare ...func(*replay.Driver)) *effects {
	return recordTicks(t, folder, length, options, false, prepare...)
}

func recordTicks(
	t *testing.T, folder string, length time.Duration, options recording.Options, manualTicks bool, prepare ...func(*replay.Driver),
) *effects {
	loaded, seen, random := load(t, restless), &effects{}, rand.New(rand.NewPCG(1, 2))
	options.Node = node()
	recorder, err := recording.Create(folder, loaded, options)
	require.NoError(t, err)
	setup := loaded.Setup()
	setup.ManualTicks = manualTicks
	d := replay.NewDriver(setup, replay.Epoch)
	d.Taps = []replay.Tap{recorder, seen}
	var publish func()
	publish = func() {
		for i, topic := range loaded.Topics[:3] {
			fields := map[string]any{"open": random.IntN(8) > 0, "width": random.Float64()}
			if topic.Resolved == "/tf" {
				fields = map[string]any{"transforms": []map[string]any{{
					"header": map[string]any{"frame_id": "map"}, "child_frame_id": "base_link",
					"transform": map[string]any{"translation": map[string]any{"x": random.NormFloat64()}},
				}}}
			}
			if sample, err := topic.Type.New(fields); err == nil {
				d.Apply(core.Sample{Topic: i, Message: sample})
			}
		}
		d.After(time.Duration(random.Int64N(int64(400*time.Millisecond))), publish)
	}
	d.After(0, publish)
	for _, f := range prepare {
		f(d)
	}
	mocks := &replay.Mocks{Goals: map[string][]replay.GoalMock{replay.AnyLeaf: {{AnswerAfter: 70 * time.Millisecond, EndAfter: 600 * time.Millisecond, Refusals: 1}}}}
	start := core.Start{Tree: tree(t, loaded, ""), Blackboard: map[string]executive.Value{"laps": executive.Int(100)}}
	require.NoError(t, d.Run(t.Context(), start, mocks, length))
	require.NoError(t, recorder.Close())
	require.Equal(t, core.Running, d.Phase(), d.Reason())
	return seen
}

func open(t *testing.T, path string) *recording.Recording {
	reader, err := bag.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, reader.Close()) })
	for _, warning := range reader.Warnings {
		require.Contains(t, warning, "it was not closed")
	}
	r, err := recording.Read(reader, path)
	require.NoError(t, err)
	return r
}

func play(t *testing.T, path, mission string, options recording.PlayOptions) (*recording.Outcome, *effects) {
	r, seen := open(t, path), &effects{}
	loaded, err := r.Plan(mission, plan.Options{})
	require.NoError(t, err)
	options.Taps, options.Changed = append(options.Taps, seen), mission != ""
	outcome, err := r.Play(t.Context(), loaded, options)
	require.NoError(t, err)
	return outcome, seen
}

func TestARecordingIsBoundedAndEachPartReplaysAlone(t *testing.T) {
	const limit = 160 << 10
	folder := t.TempDir()
	live := record(t, folder, 100*time.Second, recording.Options{Offline: true, Limit: limit})
	parts, err := filepath.Glob(filepath.Join(folder, "*.mcap"))
	require.NoError(t, err)
	require.Greater(t, len(parts), 2)
	require.NoFileExists(t, filepath.Join(folder, filepath.Base(folder)+"_0.mcap"))
	var size int64
	for _, part := range parts {
		outcome, _ := play(t, part, "", recording.PlayOptions{})
		assert.Nil(t, outcome.Divergence)
		info, err := os.Stat(part)
		require.NoError(t, err)
		size += info.Size()
	}
	assert.Less(t, size, int64(limit))
	outcome, again := play(t, folder, "", recording.PlayOptions{})
	assert.Nil(t, outcome.Divergence)
	require.Greater(t, len(again.lines), 20)
	assert.Equal(t, live.lines[len(live.lines)-len(again.lines):], again.lines)
}

func TestAStalledDiskCostsAGapAndNoTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, warnings := t.TempDir(), []string{}
		// The writer wakes on the bubble's clock, which moves only in this sleep.
		record(t, folder, 12*time.Second, recording.Options{Warn: func(message string) { warnings = append(warnings, message) }},
			func(d *replay.Driver) { d.After(9*time.Second, func() { time.Sleep(time.Second) }) })
		assert.Equal(t, []string{"the recording has a gap: the disk was too slow"}, warnings)
		var gap [2]time.Duration
		outcome, _ := play(t, folder, "", recording.PlayOptions{Gap: func(from, to time.Duration) { gap = [2]time.Duration{from, to} }})
		assert.Nil(t, outcome.Divergence)
		assert.Equal(t, [2]time.Duration{5 * time.Second, 9 * time.Second}, gap)
		assert.Equal(t, 12*time.Second, outcome.Core.Clock().Steady)
	})
}

func TestAFailedWriteStopsOnlyTheRecording(t *testing.T) {
	folder, loaded := filepath.Join(t.TempDir(), "run"), load(t, "../../../../config/missions/door.yaml")
	recorder, err := recording.Create(folder, loaded, recording.Options{Offline: true, Limit: 1})
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(folder))
	d := replay.NewDriver(loaded.Setup(), replay.Epoch)
	d.Taps = []replay.Tap{recorder}
	require.NoError(t, d.Run(t.Context(), core.Start{Tree: tree(t, loaded, "")}, &replay.Mocks{}, time.Minute))
	assert.ErrorContains(t, recorder.Close(), "the recording has stopped")
}

func TestAChangedMissionPartsAtItsFirstOtherEffect(t *testing.T) {
	folder := t.TempDir()
	record(t, folder, 5*time.Second, recording.Options{Offline: true})
	changed := func(from, to string) string {
		dir := t.TempDir()
		for _, name := range []string{"restless.yaml", "restless.xml"} {
			text, err := os.ReadFile(filepath.Join("testdata", name))
			require.NoError(t, err)
			edited := strings.NewReplacer(from, to, "interfaces: [interfaces]", "").Replace(string(text))
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(edited), 0o600))
		}
		return filepath.Join(dir, "restless.yaml")
	}
	outcome, _ := play(t, folder, changed("<Unlock/>", `<Sequence><AlwaysSuccess/><Unlock name="Renamed"/></Sequence>`), recording.PlayOptions{})
	assert.Nil(t, outcome.Divergence, "a tree that acts the same does not part")
	outcome, _ = play(t, folder, changed("y: 1", "y: 4"), recording.PlayOptions{})
	require.NotNil(t, outcome.Divergence)
	assert.Equal(t, "sends goal 2 on /navigate with pose.pose.position.y = 1", outcome.Divergence.Recorded)
	assert.Equal(t, "sends goal 2 on /navigate with pose.pose.position.y = 4", outcome.Divergence.Replayed)

	r := open(t, folder)
	loaded, err := r.Plan(changed("<Unlock/>", "<Sequence><Unlock/></Sequence>"), plan.Options{})
	require.NoError(t, err)
	assert.False(t, r.Holds(loaded, nil))
	assert.True(t, r.Holds(load(t, restless), nil))
	outcome, err = r.Play(t.Context(), loaded, recording.PlayOptions{})
	require.NoError(t, err)
	assert.ErrorContains(t, outcome.Divergence, "turns", "taken for the recorded tree, it differs in its statuses")
}

func TestTicksThatTheDriverChoseReplayToo(t *testing.T) {
	folder := t.TempDir()
	recordTicks(t, folder, 3*time.Second, recording.Options{Offline: true}, true, func(d *replay.Driver) {
		d.After(1500*time.Millisecond, func() { d.Apply(core.Pause{}); d.Apply(core.Resume{}) })
		for _, at := range []time.Duration{300 * time.Millisecond, time.Second, 2 * time.Second} {
			d.After(at, d.Tick)
		}
	})
	outcome, _ := play(t, folder, "", recording.PlayOptions{})
	assert.Nil(t, outcome.Divergence)
	assert.Equal(t, 3, outcome.Ticks)
}

func TestTreesThatStartLaterAndTimeThatJumpsReplayToo(t *testing.T) {
	folder := t.TempDir()
	live := record(t, folder, 6*time.Second, recording.Options{Offline: true}, func(d *replay.Driver) {
		d.After(time.Second, func() { d.SetROSTime(d.Now.ROS - time.Minute) })
		d.After(2*time.Second, func() {
			d.Apply(core.Stop{})
			later := tree(t, load(t, restless), "Later")
			d.Apply(core.Start{Tree: later})
			d.Apply(core.ActionReady{Action: 1, Ready: true})
			ticket, err := later.Topics[len(later.Topics)-1].Type.New(map[string]any{"data": 7})
			require.NoError(t, err)
			d.Apply(core.Sample{Topic: len(later.Topics) - 1, Message: ticket})
		})
	})
	outcome, again := play(t, folder, "", recording.PlayOptions{})
	assert.Nil(t, outcome.Divergence)
	assert.Equal(t, live.lines, again.lines)
	assert.Contains(t, strings.Join(again.lines, "\n"), "Endpoint:1")
}

// The sample starts in the middle of a run. It is never made again: later releases must open it as it is.
func TestAVersion1RecordingStillReplays(t *testing.T) {
	outcome, seen := play(t, "testdata/version1.mcap", "", recording.PlayOptions{})
	assert.Nil(t, outcome.Divergence)
	assert.Less(t, uint64(outcome.Ticks), outcome.Core.Ticks())
	assert.NotEmpty(t, seen.lines)
}

func TestRosbagsDecodesARecording(t *testing.T) {
	bagtest.NeedRosbags(t)
	folder := filepath.Join(t.TempDir(), "run")
	record(t, folder, 10*time.Second, recording.Options{Offline: true, Limit: 192 << 10})
	outcome, _ := play(t, folder, "", recording.PlayOptions{})
	report := bagtest.Rosbags(t, folder)
	assert.EqualValues(t, outcome.Steps, report.Topics["/espalier/recording/step"].MessageCount)
	assert.Greater(t, report.Topics["/espalier/recording/snapshot"].MessageCount, int64(1))
	assert.JSONEq(t, `{"data": "mission started: Restless"}`, string(report.Topics["/espalier/timeline"].Messages[0]))
	doors := report.Topics["/robot/door"]
	require.Equal(t, "test_msgs/msg/Door", doors.Type)
	last, err := outcome.Core.Topic(0).Sample.MarshalJSON()
	require.NoError(t, err)
	assert.JSONEq(t, string(last), string(doors.Messages[len(doors.Messages)-1]))
}

// BenchmarkTick shows what recording adds to a tick's own goroutine: a sample and a tick of the door mission.
func BenchmarkTick(b *testing.B) {
	for _, name := range []string{"plain", "recorded"} {
		b.Run(name, func(b *testing.B) {
			loaded := load(b, "../../../../config/missions/door.yaml")
			sample, err := loaded.Topics[0].Type.New(map[string]any{"data": true})
			require.NoError(b, err)
			c := core.New(loaded.Setup(), core.Clock{})
			var taps []core.Tap
			if name == "recorded" {
				recorder, err := recording.Create(b.TempDir(), loaded, recording.Options{Node: node(), Warn: func(text string) { b.Error(text) }})
				require.NoError(b, err)
				defer func() { require.NoError(b, recorder.Close()) }()
				recorder.Started(c.View())
				taps = append(taps, recorder)
			}
			require.NoError(b, c.Apply(core.Clock{}, core.Start{Tree: tree(b, loaded, "")}))
			var event core.Event = core.Sample{Message: sample}
			for ticks := 1; b.Loop(); ticks++ {
				_ = c.Apply(core.Clock{}, event) // A sample cannot fail.
				out := c.Tick(core.Clock{})
				for _, tap := range taps {
					tap.Applied(core.Clock{}, event)
					tap.Stepped(core.Clock{}, out)
				}
				if ticks%10_000 == 0 && taps != nil {
					// No real run ticks this fast, so the writer gets time to catch up.
					b.StopTimer()
					time.Sleep(300 * time.Millisecond)
					b.StartTimer()
				}
			}
		})
	}
}

package bag_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag/bagtest"
	"github.com/espalier-bt/espalier/msgs"
)

type sample struct {
	topic string
	time  int64
	data  string
}

func samplesOf(messages []bag.Message) []sample {
	var samples []sample
	for _, m := range messages {
		samples = append(samples, sample{m.Topic.Name, m.Time, string(m.Data)})
	}
	return samples
}

func create(t *testing.T, options bag.WriterOptions) (*bag.Writer, string) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "run")
	w, err := bag.Create(folder, options)
	require.NoError(t, err)
	return w, folder
}

// Times repeat and step back, within chunks and across chunks and parts.
func TestQueriesAgreeWithFilteringAList(t *testing.T) {
	names := []string{"/a", "/b", "/c"}
	for seed := range uint64(16) {
		random := rand.New(rand.NewPCG(seed, 0))
		folder := filepath.Join(t.TempDir(), "run")
		var sink bagtest.Sink
		if seed%4 == 0 {
			sink = bagtest.Create(t, folder, "sqlite3")
		} else {
			sink, folder = create(t, bag.WriterOptions{ChunkSize: 1 + random.IntN(800), Compress: seed%4 == 1})
		}
		var topics []*bag.Topic
		for _, name := range names {
			topic, _ := bagtest.AddTopic(t, sink, name, "std_msgs/String", nil)
			topics = append(topics, topic)
		}
		var written []sample
		for i := range 200 {
			topic := topics[random.IntN(len(topics))]
			s := sample{topic.Name, int64(i/2 + random.IntN(30)), fmt.Sprint(i)}
			require.NoError(t, sink.Write(topic, s.time, []byte(s.data)))
			written = append(written, s)
			if w, ok := sink.(*bag.Writer); ok && random.IntN(60) == 0 {
				require.NoError(t, w.Split())
			}
		}
		require.NoError(t, sink.Close())

		r := open(t, folder)
		assert.Empty(t, r.Warnings)
		for range 20 {
			q := bag.Query{From: random.Int64N(2) * random.Int64N(130), Until: random.Int64N(2) * random.Int64N(130), AsWritten: random.IntN(3) == 0}
			if random.IntN(2) == 0 {
				q.Topics = names[random.IntN(len(names)+1):]
			}
			var want []sample
			for _, s := range written {
				if s.time >= q.From && (q.Until == 0 || s.time < q.Until) && (q.Topics == nil || slices.Contains(q.Topics, s.topic)) {
					want = append(want, s)
				}
			}
			if !q.AsWritten {
				slices.SortStableFunc(want, func(a, b sample) int { return cmp.Compare(a.time, b.time) })
			}
			require.Equal(t, want, samplesOf(readAll(t, r, q)), "seed %d, %+v", seed, q)
		}
	}
}

func TestTheOldestPartsCanBeDropped(t *testing.T) {
	w, folder := create(t, bag.WriterOptions{Distro: "jazzy"})
	topic, payload := bagtest.AddTopic(t, w, "/a", "std_msgs/Bool", nil)
	for part := range 12 {
		if part > 0 {
			require.NoError(t, w.Split())
		}
		if part > 1 {
			dropOldest(t, w)
		}
		require.NoError(t, w.Write(topic, int64(100+part), payload))
	}
	require.NoError(t, w.Close())
	assert.Error(t, w.Write(topic, 200, payload))

	assert.Len(t, contents(t, folder), 3)
	r := open(t, folder)
	assert.Empty(t, r.Warnings)
	assert.Equal(t, []string{filepath.Join(folder, "run_10.mcap"), filepath.Join(folder, "run_11.mcap")}, r.Files)
	assert.Equal(t, []any{int64(110), int64(111), "jazzy", *topic}, []any{r.Start, r.End, r.Distro, *r.Topic("/a")})
}

func dropOldest(t *testing.T, w *bag.Writer) {
	dropped, err := w.DropOldest()
	require.NoError(t, err)
	require.True(t, dropped)
}

func TestCreateRefusesAUsedFolder(t *testing.T) {
	w, folder := create(t, bag.WriterOptions{})
	require.NoError(t, w.Close())
	_, err := bag.Create(folder, bag.WriterOptions{})
	assert.ErrorContains(t, err, "not empty")
}

// killedCopy is the bag as it would be if its writer were killed now.
func killedCopy(t *testing.T, folder string) string {
	t.Helper()
	copied := filepath.Join(t.TempDir(), "copy")
	require.NoError(t, os.CopyFS(copied, os.DirFS(folder)))
	return copied
}

func TestUnclosedBagHoldsWhatWasFlushed(t *testing.T) {
	w, folder := create(t, bag.WriterOptions{Compress: true})
	assert.Empty(t, readAll(t, open(t, killedCopy(t, folder)), bag.Query{}))
	topic, payload := bagtest.AddTopic(t, w, "/a", "std_msgs/Bool", nil)
	for i := range 5 {
		require.NoError(t, w.Write(topic, int64(i), payload))
		assert.Len(t, readAll(t, open(t, killedCopy(t, folder)), bag.Query{}), i)
		require.NoError(t, w.Flush())
	}
	r := open(t, killedCopy(t, folder))
	assert.Len(t, readAll(t, r, bag.Query{}), 5)
	require.Len(t, r.Warnings, 1)
	assert.Contains(t, r.Warnings[0], "run_0.mcap: it was not closed")
	require.NoError(t, w.Close())
}

func TestRosbagsDecodesWhatWeWrite(t *testing.T) {
	bagtest.NeedRosbags(t)
	registry, err := msgs.Builtin("").WithSchema("acme/Survey",
		"uint8 DONE=3\nuint8 state\nstring<=20[] notes\ngeometry_msgs/PoseStamped[] poses\nstd_msgs/Empty nothing\nfloat32[3] range")
	require.NoError(t, err)
	typ, err := registry.Message("acme/Survey")
	require.NoError(t, err)
	for _, compress := range []bool{false, true} {
		w, folder := create(t, bag.WriterOptions{
			Compress: compress, ChunkSize: 1000, CustomData: map[string]string{"mission": "door"},
		})
		latched := bag.NewTopic("/survey", typ)
		latched.TransientLocal = true
		topic, err := w.AddTopic(latched)
		require.NoError(t, err)
		bagtest.AddTopic(t, w, "/silent", "std_msgs/Empty", nil)
		var want []string
		for i := range 90 {
			if i == 30 || i == 60 {
				require.NoError(t, w.Split())
			}
			if i == 60 {
				dropOldest(t, w)
			}
			m, err := typ.New(map[string]any{
				"state": "DONE", "notes": []string{"é", fmt.Sprint(i)}, "range": []any{0.1, "Infinity", i},
				"poses": []any{map[string]any{"header": map[string]any{"stamp": time.Duration(i) * time.Millisecond}}},
			})
			require.NoError(t, err)
			require.NoError(t, w.Write(topic, bagtest.Start+int64(i), m.Encode()))
			text, err := m.MarshalJSON()
			require.NoError(t, err)
			want = append(want, string(text))
		}
		require.NoError(t, w.Flush())
		killed := killedCopy(t, folder)
		require.NoError(t, w.Close())

		for _, path := range []string{folder, killed} {
			report := bagtest.Rosbags(t, path)
			got := report.Topics["/survey"]
			assert.True(t, got.Latched)
			assert.False(t, report.Topics["/silent"].Latched)
			require.Len(t, got.Messages, 60)
			for i, message := range got.Messages {
				assert.JSONEq(t, want[30+i], string(message))
				assert.Equal(t, bagtest.Start+int64(30+i), got.Times[i])
			}
		}
	}
}

func TestPublishersAreToldApartInEveryPart(t *testing.T) {
	w, folder := create(t, bag.WriterOptions{})
	topic, data := bagtest.AddTopic(t, w, "/stop", "std_msgs/Bool", nil)
	for part := range int64(2) {
		require.NoError(t, w.WriteFrom(bag.Origin{Publisher: "/base"}, topic, 100*part+10, data))
		require.NoError(t, w.WriteFrom(bag.Origin{Publisher: "/remote", Sent: 5}, topic, 100*part+20, data))
		require.NoError(t, w.Split())
	}
	require.NoError(t, w.Close())

	r, err := bag.Open(folder)
	require.NoError(t, err)
	defer func() { assert.NoError(t, r.Close()) }()
	var origins []bag.Origin
	for m, err := range r.Messages(bag.Query{}) {
		require.NoError(t, err)
		origins = append(origins, m.Origin)
	}
	remote := bag.Origin{Publisher: "/remote", Sent: 5}
	assert.Equal(t, []bag.Origin{{}, remote, {}, remote}, origins)
	assert.Len(t, r.Topics, 1)
}

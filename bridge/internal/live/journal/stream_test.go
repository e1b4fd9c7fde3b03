package journal_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

const lineLength = 320

func stream(n byte, size int) journal.Entry {
	topic := journal.Topic{Name: "/cmd_vel", Type: "geometry_msgs/msg/Twist", Hash: "RIHS01_9c", Reliable: true, Depth: 10}
	return journal.Entry{ID: uuid.UUID{2, n}, Stream: &journal.Stream{Topic: topic, Stop: bytes.Repeat([]byte{n}, size)}}
}

func silentRelay(n byte) journal.Entry {
	e := entry(n)
	e.AlsoCancel = slices.Repeat([]string{"/a/follow_path"}, 1+int(n)%64)
	e.Silence = &journal.Silence{Type: "nav2_msgs/action/Wait_FeedbackMessage", CancelTimeout: 5 * time.Second}
	return e
}

func written(t *testing.T, entries ...journal.Entry) []byte {
	j := open(t, t.TempDir(), 1, "/a/b")
	for _, e := range entries {
		require.NoError(t, j.Add(e))
	}
	require.NoError(t, j.Close())
	text, err := os.ReadFile(j.Path())
	require.NoError(t, err)
	return text
}

func TestAnyHistoryOfGoalsAndStreamsReadsBack(t *testing.T) {
	random, folder := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	var want []journal.Entry
	for n := range byte(100) {
		j := open(t, folder, 1, "/a/b")
		require.ElementsMatch(t, want, j.Entries())
		if i := random.IntN(8); i < len(want) {
			want[i].Silence = nil
			require.NoError(t, j.Add(want[i]))
		}
		choices := []journal.Entry{entry(n), silentRelay(n), stream(n, 4+random.IntN(journal.MaxStopSize-3))}
		next := choices[random.IntN(len(choices))]
		require.NoError(t, j.Add(next))
		want = append(want, next)
		if i := random.IntN(8); i < len(want) {
			require.NoError(t, j.Remove(want[i].ID))
			want = slices.Delete(want, i, i+1)
		}
		require.NoError(t, j.Close())
	}
}

func TestTheLargestStopFitsTheLinesAllocatedAhead(t *testing.T) {
	text := written(t, stream(1, journal.MaxStopSize), stream(2, journal.MaxStopSize))
	assert.Len(t, text, len(written(t)))
	assert.Len(t, reopen(t, place(t, text)), 2)

	j := open(t, t.TempDir(), 1, "/a/b")
	require.ErrorContains(t, j.Add(stream(1, 2*journal.MaxStopSize)), "too large for the journal")
	assert.Empty(t, j.Entries())
	require.NoError(t, j.Close())
}

func TestAStreamThatLacksAPartIsNoEntry(t *testing.T) {
	text := written(t, entry(1), stream(2, 1000))
	parts := bytes.Count(text, []byte(" part "))
	require.Greater(t, parts, 3)
	for part := range parts {
		torn := bytes.Clone(text)
		torn[(2+part)*lineLength+60]++
		assert.Equal(t, []journal.Entry{entry(1)}, reopen(t, place(t, torn)), part)
	}
}

func TestAStreamOfVersionOneOpens(t *testing.T) {
	text := fmt.Appendf(nil, "%-319s\n%-319s\n", "espalier goal journal, version 1",
		`3d0350e0 part 02070000-0000-0000-0000-000000000000 1/1 {"stream":{"topic":"/cmd_vel",`+
			`"type":"geometry_msgs/msg/Twist","hash":"RIHS01_9c","reliable":true,"depth":10,"stop":"BwcHBw=="}}`)
	assert.Equal(t, []journal.Entry{stream(7, 4)}, reopen(t, place(t, text)))
}

func TestAGoalWithATornDetailIsStillCancelled(t *testing.T) {
	whole := silentRelay(0)
	running, alone := whole, whole
	running.Silence, alone.AlsoCancel = nil, nil
	for line, want := range []journal.Entry{running, alone} {
		torn := written(t, whole)
		torn[(1+line)*lineLength+60]++
		assert.Equal(t, []journal.Entry{want}, reopen(t, place(t, torn)))
	}
}

func TestFeedbackErasesTheSilenceOfAGoalJustWritten(t *testing.T) {
	running := silentRelay(1)
	running.Silence = nil
	assert.Equal(t, []journal.Entry{entry(2), running}, reopen(t, place(t, written(t, entry(2), silentRelay(1), running))))
}

// FuzzLines gives each line a right checksum, so that the fuzzer reaches the parser.
func FuzzLines(f *testing.F) {
	const id = "02070000-0000-0000-0000-000000000000"
	f.Add(id+" /drive", "part "+id+` 1/1 {"stream":{"topic":"/a"}}`)
	f.Add("part "+id+` 2/2 {}}`, "part "+id+` 1/2 {"stream":`)
	f.Add("silent "+id+` {"cancel_timeout":1}`, id+" /drive")
	f.Fuzz(func(t *testing.T, first, second string) {
		text := fmt.Appendf(nil, "%-319s\n", "espalier goal journal, version 1")
		for _, body := range []string{first, second} {
			text = fmt.Appendf(text, "%08x %-310s\n", crc32.ChecksumIEEE([]byte(body)), body)
		}
		folder := place(t, text)
		j := open(t, folder, 1, "/a/b")
		for _, e := range j.Entries() {
			require.True(t, e.ID != uuid.Nil && (e.Action != "" || e.Stream != nil))
			require.NoError(t, j.Remove(e.ID))
		}
		require.NoError(t, j.Close())
		require.Empty(t, reopen(t, folder))
	})
}

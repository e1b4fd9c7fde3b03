package recording_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/observe/timeline"
	"github.com/espalier-bt/espalier/bridge/internal/observe/view"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
)

// rewritten copies a bag, with each message as edit gives it.
func rewritten(t *testing.T, path string, edit func(topic string, data []byte) []byte) string {
	reader, err := bag.Open(path)
	require.NoError(t, err)
	defer func() { assert.NoError(t, reader.Close()) }()
	folder, topics := t.TempDir(), map[string]*bag.Topic{}
	writer, err := bag.Create(folder, bag.WriterOptions{})
	require.NoError(t, err)
	for m, err := range reader.Messages(bag.Query{AsWritten: true}) {
		require.NoError(t, err)
		if topics[m.Topic.Name] == nil {
			topics[m.Topic.Name], err = writer.AddTopic(*m.Topic)
			require.NoError(t, err)
		}
		require.NoError(t, writer.Write(topics[m.Topic.Name], m.Time, edit(m.Topic.Name, bytes.Clone(m.Data))))
	}
	require.NoError(t, writer.Close())
	return folder
}

// playDamaged plays with the taps that index by what they are given.
func playDamaged(ctx context.Context, r *recording.Recording) error {
	loaded, err := r.Plan("", plan.Options{})
	if err != nil {
		return err
	}
	notices := &timeline.Timeline{Notice: func(_ time.Duration, n core.Notice) { _ = n.String() }}
	_, err = r.Play(ctx, loaded, recording.PlayOptions{Taps: []core.Tap{notices, view.Recorded("").Tap()}})
	return err
}

func TestAnIndexThatIsOutOfRangeIsAnError(t *testing.T) {
	folder := t.TempDir()
	record(t, folder, time.Second, recording.Options{Offline: true})
	damaged := rewritten(t, folder, func(_ string, data []byte) []byte {
		return bytes.Replace(data, []byte(`"topic":1`), []byte(`"topic":9`), 1)
	})
	assert.ErrorContains(t, playDamaged(t.Context(), open(t, damaged)), "may be damaged: there is no topic 9")
}

func TestNoWrongNumberInARecordingPanics(t *testing.T) {
	folder := t.TempDir()
	record(t, folder, 3*time.Second, recording.Options{Offline: true, Limit: 1})
	number, refused := regexp.MustCompile(`[:\[,]\d[,}\]]`), 0
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		damaged := rewritten(t, folder, func(topic string, data []byte) []byte {
			places := number.FindAllIndex(data, -1)
			switch {
			case strings.HasSuffix(topic, "/step") && random.IntN(200) == 0:
				data[20+random.IntN(len(data)-20)] = byte(random.IntN(256))
			case strings.HasSuffix(topic, "/snapshot") || strings.HasSuffix(topic, "/input") && random.IntN(50) == 0:
				if places != nil {
					data[places[random.IntN(len(places))][0]+1] = '0' + byte(random.IntN(10))
				}
			}
			return data
		})
		if playDamaged(t.Context(), open(t, damaged)) != nil {
			refused++
		}
	}
	assert.Positive(t, refused)
}

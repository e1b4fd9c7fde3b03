package recording_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
)

func TestARecordingTellsPublishersApart(t *testing.T) {
	folder, name := t.TempDir(), ""
	live := record(t, folder, 3*time.Second, recording.Options{Offline: true}, func(d *replay.Driver) {
		d.After(time.Second, func() {
			name = d.Endpoints().Topics[0].Resolved
			say := func(publisher uint64) {
				d.Apply(core.PublisherJoined{Publisher: publisher, Node: "/remote", Latched: true})
				message := d.Endpoints().Topics[0].Type.Zero()
				d.Apply(core.Sample{Publisher: publisher, Message: message, Age: time.Millisecond})
			}
			d.Apply(core.Discovery{})
			say(1)
			say(2)
			d.Apply(core.SamplesLost{})
			d.Apply(core.PublisherLeft{Publisher: 1})
			say(3)
			d.Apply(core.Discovery{Over: true})
		})
	})
	outcome, replayed := play(t, folder, "", recording.PlayOptions{})
	assert.Nil(t, outcome.Divergence)
	assert.Equal(t, live.lines, replayed.lines)

	reader, err := bag.Open(folder)
	require.NoError(t, err)
	defer func() { assert.NoError(t, reader.Close()) }()
	var named []string
	for m, err := range reader.Messages(bag.Query{Topics: []string{name}}) {
		require.NoError(t, err)
		if m.Publisher != "" {
			named = append(named, m.Publisher)
		}
	}
	assert.Equal(t, []string{"/remote", "/remote 2", "/remote"}, named)
}

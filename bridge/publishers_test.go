package bridge_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag/bagtest"
)

func TestABagKeepsEachPublishersStop(t *testing.T) {
	boolType, pressed := bagtest.Payload(t, "std_msgs/Bool", map[string]any{"data": true})
	_, released := bagtest.Payload(t, "std_msgs/Bool", nil)
	folder, described := filepath.Join(t.TempDir(), "bag"), bag.NewTopic("/stop", boolType)
	described.TransientLocal = true
	w, err := bag.Create(folder, bag.WriterOptions{})
	require.NoError(t, err)
	topic, err := w.AddTopic(described)
	require.NoError(t, err)
	for second, m := range []struct {
		publisher string
		data      []byte
	}{{"/remote", pressed}, {"/base", released}, {"/base", released}, {"/remote", released}, {"/base", released}} {
		at := bagtest.Start + int64(second)*1e9
		require.NoError(t, w.WriteFrom(bag.Origin{Publisher: m.publisher}, topic, at, m.data))
	}
	require.NoError(t, w.Close())

	mission := writeReplayMission(t,
		`  Go: {topic: stop, type: std_msgs/msg/Bool, when: "!data", sources: all}`, "<Go/>")
	assert.Contains(t, replayed(t, mission, folder, bridge.ReplayOptions{}), "3.000  Drive: goal 1 sent")
	window := bridge.ReplayOptions{From: 2500 * time.Millisecond}
	assert.Contains(t, replayed(t, mission, folder, window), "0.500  Drive: goal 1 sent")
}

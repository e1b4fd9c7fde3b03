package ros

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/msgs"
)

func statusArray(t testing.TB) *msgs.Type {
	typ, err := msgs.Builtin("").Message("action_msgs/msg/GoalStatusArray")
	require.NoError(t, err)
	return typ
}

func TestStatusListAgreesWithTheGeneralCodec(t *testing.T) {
	var goals []*ServerGoal
	fields, states := []map[string]any{}, []GoalState{}
	for i := range 7 {
		m, err := statusArray(t).New(map[string]any{"status_list": fields})
		require.NoError(t, err)
		assert.Equal(t, m.Encode(), encodeStatusList(goals))
		for _, payload := range [][]byte{m.Encode(), m.EncodeBigEndian()} {
			decoded, err := decodeStatusList(payload)
			require.NoError(t, err)
			assert.Equal(t, states, decoded)
		}

		g := &ServerGoal{ID: uuid.NewMD5(uuid.Nil, []byte{byte(i)}), status: GoalStatus(i), accepted: time.Unix(int64(1e9+i), 123456789)}
		goals, states = append(goals, g), append(states, GoalState{g.ID, g.status})
		fields = append(fields, map[string]any{"status": i, "goal_info": map[string]any{"goal_id": goalIDField(g.ID), "stamp": g.accepted}})
	}
}

func FuzzStatusList(f *testing.F) {
	payload := encodeStatusList([]*ServerGoal{{ID: uuid.Max, status: GoalAborted}, {ID: uuid.NameSpaceURL}, {status: GoalExecuting}})
	for size := range len(payload) + 1 {
		f.Add(payload[:size])
	}
	typ := statusArray(f)
	f.Fuzz(func(t *testing.T, payload []byte) {
		list, err := decodeStatusList(payload)
		m, generalErr := typ.Decode(payload)
		if generalErr != nil {
			return
		}
		require.NoError(t, err)
		require.Len(t, list, m.Len("status_list"))
		for i, entry := range m.Messages("status_list") {
			assert.Equal(t, GoalState{goalIDOf(entry.Message("goal_info")), GoalStatus(entry.Int("status"))}, list[i])
		}
	})
}

func TestUnansweredCallsAreBounded(t *testing.T) {
	n, err := NewMemoryGraph().Open(testConfig())
	require.NoError(t, err)
	c, err := n.CancelClient("go", ActionHandler{})
	require.NoError(t, err)
	for range maxCalls + 10 {
		require.NoError(t, c.Cancel(uuid.Max))
	}
	assert.Len(t, c.cancels.pending, maxCalls)
	c.Forget(uuid.Max)
	assert.Empty(t, c.cancels.pending)
}

func testConfig() (c Config) {
	c.Name = "test"
	return c
}

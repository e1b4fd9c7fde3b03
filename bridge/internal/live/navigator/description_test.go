package navigator_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/msgs"
)

func TestAToolCanAskForTheStatusType(t *testing.T) {
	status, err := msgs.Builtin("jazzy").Message("espalier/msg/MissionStatus")
	require.NoError(t, err)
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		begin(r, "", "")
		ask := func(hash string) *msgs.Message {
			return r.Call("get_type_description", "type_description_interfaces/srv/GetTypeDescription",
				fields{"type_name": status.Name, "type_hash": hash})
		}
		assert.Equal(r, len(status.Fields), ask(status.Hash()).Len("type_description.type_description.fields"))
		assert.False(r, ask("RIHS01_0").Bool("successful"))
	})
}

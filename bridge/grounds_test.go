package bridge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge"
)

func TestTheTimelineGivesTheValuesThatAGuardRead(t *testing.T) {
	for when, want := range map[string]string{
		"data > limit":                    "data was 0.5, and must be > limit (2)",
		"data > limits[room]":             "data was 0.5, and must be > limits[room] (0.75)",
		"double(data) > 3":                "double(data) was 1, and must be > 3",
		"is_far(data, limit)":             "is_far(data, limit) was false, and must be true (data was 0.5, limit was 2)",
		"data > now()":                    "data was 0.5, and must be > now() (1000000001)",
		"data > 0 && has(limits, 'hall')": "has(limits, 'hall') was false, and must be true (limits was {lab: 0.75})",
	} {
		folder := t.TempDir()
		for name, text := range map[string]string{
			"logic.star": "def double(x):\n    return 2 * x\n\ndef is_far(x, limit):\n    return x > limit\n",
			"tree.xml": `<root BTCPP_format="4"><BehaviorTree ID="M"><Sequence><ForceSuccess><Ok/></ForceSuccess>
				<Script code="limit = 9"/></Sequence></BehaviorTree></root>`,
			"mission.yaml": "version: 1\ntree: tree.xml\nfunctions: logic.star\nblackboard: {limit: 2, room: lab, limits: {lab: 0.75}}\n" +
				`conditions: {Ok: {topic: in, type: std_msgs/msg/Float64, when: "` + when + `"}}`,
			"s.yaml": "version: 1\nmission: mission.yaml\nevents: [{at: 1s, topic: in, message: {data: 0.5}}]\n",
		} {
			require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
		}
		var timeline strings.Builder
		report, err := bridge.RunScenarios(t.Context(), []string{filepath.Join(folder, "s.yaml")}, bridge.ScenarioOptions{Timeline: &timeline})
		require.NoError(t, err)
		require.NoError(t, report.Results[0].Err, when)
		assert.Contains(t, timeline.String(), "Ok is false: "+want+"\n")
	}
}

package scenario_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
)

func TestEventsWaitForTheirOwnNameOfOneLeaf(t *testing.T) {
	const mission = `version: 1
tree: t.xml
blackboard: {door: a}
conditions:
  IsOpen: {topic: open, type: std_msgs/msg/Bool, when: data, qos: latched}
publishers:
  Knock: {topic: "{door}/knock", type: std_msgs/msg/Empty}
`
	const tree = `<Repeat num_cycles="2"><Sequence>
  <Knock/><Script code="door = 'b'"/><Sleep msec="1000"/></Sequence></Repeat>`
	s, err := loadMission(mission, `<Sequence>`+tree+`<IsOpen/></Sequence>`, `
events:
  - {at: {publish: b/knock}, topic: open, message: {data: true}}
  - {at: {publish: a/knock}, topic: open, message: {data: false}}
expect: [{result: SUCCESS}]`)
	require.NoError(t, err)
	result, err := s.Run(t.Context(), scenario.RunOptions{})
	require.NoError(t, err)
	assert.Empty(t, result.Failures)
}

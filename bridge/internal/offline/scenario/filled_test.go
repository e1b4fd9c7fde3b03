package scenario_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
)

const laserMission = `version: 1
tree: t.xml
conditions:
  Sees:
    topic: scan
    type: sensor_msgs/msg/LaserScan
    when: len(ranges) == 180 && ranges[90] == 0.5 && min(ranges[:90]) == 5 && min(ranges[91:]) == 5
publishers:
  Echo: {topic: echo, type: sensor_msgs/msg/LaserScan, message: {ranges: {length: 3, fill: .inf, 0: 1}}}
  Turn: {topic: imu, type: sensor_msgs/msg/Imu}
`

func TestAnArrayCanBeWrittenByItsLengthAndFill(t *testing.T) {
	s, err := loadMission(laserMission, `<Sequence><Sees/><Echo/></Sequence>`, `
events: [{topic: scan, message: {ranges: {90: 0.5, fill: 5, length: 180}}}]
expect:
  - {publish: Echo, with: {ranges: [1, .inf, .inf]}}
  - {publish: Echo, with: {ranges: {length: 3, fill: .inf, 0: 1}}}
  - {never: {publish: Echo, with: {ranges: {length: 3, fill: .inf}}}}
  - result: SUCCESS`)
	require.NoError(t, err)
	timeline := ""
	result, err := s.Run(t.Context(), scenario.RunOptions{Line: func(line string) { timeline += line }})
	require.NoError(t, err)
	assert.Empty(t, result.Failures)
	assert.Contains(t, timeline, "scan says {ranges: {90: 0.5, fill: 5, length: 180}}")
}

func TestAWrongFillIsRefusedAtLoad(t *testing.T) {
	for pattern, want := range map[string]string{
		"Echo, with: {ranges: {length: 3}}":                          "as in {length: 180, fill: 5, 90: 0.5}",
		"Echo, with: {ranges: {length: 10001, fill: 1}}":             "from 0 to 10000",
		"Echo, with: {ranges: {length: 3, fill: 1, 3: 2}}":           `"3" is no index in a list of 3`,
		"Echo, with: {ranges: {length: 3, fill: 1, -1: 2}}":          `"-1" is no index`,
		"Echo, with: {ranges: {length: 3, fill: 1, last: 2}}":        `"last" is no index`,
		"Echo, with: {ranges: {length: 3, fill: 0,5}}":               "with a decimal point",
		"Echo, with: {ranges: {length: 3, fill: far}}":               "far",
		"Echo, with: {ranges: {length: 3, fill: [1]}}":               "fill must be a single value",
		"Echo, with: {ranges: {length: 3, fill: '{far}'}}":           "cannot read a key",
		"Turn, with: {orientation_covariance: {length: 8, fill: 0}}": "cannot hold 8 items",
	} {
		_, err := loadMission(laserMission, `<Sequence><Echo/><Turn/></Sequence>`, "expect: [{publish: "+pattern+"}]")
		require.ErrorContains(t, err, want, pattern)
	}
}

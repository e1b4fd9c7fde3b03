package core_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

const beamFunctions = `
def loop(ranges, limit):
    for r in ranges:
        if r < limit:
            return False
    return True

def count(ranges, limit):
    return len([r for r in ranges if math.isfinite(r) and r < limit]) < 3

def corridor(ranges, first, step, length, width):
    for i, r in enumerate(ranges):
        if math.isfinite(r) and r < length and abs(r * math.sin(first + i * step)) < width / 2:
            return False
    return True
`

// BenchmarkGuardOver1000Beams times a sample and the tick that it causes. The floor is the script's own min.
func BenchmarkGuardOver1000Beams(b *testing.B) {
	for _, guard := range [][2]string{
		{"floor", "min(ranges) > 0.5"}, {"loop", "loop(ranges, 0.5)"}, {"count", "count(ranges, 0.5)"},
		{"corridor", "corridor(ranges, angle_min, angle_increment, 1.5, 0.6)"},
	} {
		b.Run(guard[0], func(b *testing.B) {
			loaded, err := load("functions: f.star\nconditions: {IsClear: {topic: scan, type: sensor_msgs/msg/LaserScan, when: '"+
				guard[1]+"'}}", "<KeepRunningUntilFailure><IsClear/></KeepRunningUntilFailure>", "f.star", beamFunctions)
			require.NoError(b, err)
			tree, err := loaded.Tree("")
			require.NoError(b, err)
			// The robot is between two walls, each 1 m away.
			ranges := make([]float32, 1000)
			for i := range ranges {
				ranges[i] = float32(min(10, 1/math.Abs(math.Sin(-1.5+0.003*float64(i)))))
			}
			scan, err := tree.Topics[0].Type.New(map[string]any{"ranges": ranges, "angle_min": -1.5, "angle_increment": 0.003})
			require.NoError(b, err)
			now := core.Clock{ROS: epoch}
			c := core.New(loaded.Setup(), now)
			require.NoError(b, c.Apply(now, core.Start{Tree: tree.Tree}))
			b.ReportAllocs()
			for b.Loop() {
				now.Steady, now.ROS = now.Steady+25*time.Millisecond, now.ROS+25*time.Millisecond
				// A new message each time, since a guard need not judge the same one twice.
				sample := *scan
				if err := c.Apply(now, core.Sample{Message: &sample}); err != nil {
					b.Fatal(err)
				}
				c.Step(now)
			}
			require.Equal(b, core.Running, c.View().Phase())
			require.Equal(b, core.True, c.View().Snapshot().Inputs.Conditions[0].Shown)
		})
	}
}

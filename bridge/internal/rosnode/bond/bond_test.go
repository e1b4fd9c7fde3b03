package bond

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rostest"
)

func TestEachActivationBeatsAtTenHertzAndSaysGoodbye(t *testing.T) {
	rostest.Run(t, func(p rostest.Pair) {
		b, err := New(p.Node)
		require.NoError(p, err)
		beats := p.Collect("/r1/bond", "bond/Status")
		b.Stop()
		b.Start()
		b.Start()
		p.Spin(950 * time.Millisecond)
		b.Stop()
		p.Spin(time.Second)
		require.Len(p, *beats, 11)
		first := (*beats)[0]
		for i, beat := range *beats {
			assert.Equal(p, i < 10, beat.Bool("active"))
			assert.Equal(p, "espalier", beat.Text("id"))
			assert.Equal(p, first.Text("instance_id"), beat.Text("instance_id"))
		}
		assert.Equal(p, 4.0, first.Float("heartbeat_timeout"))

		b.Start()
		p.Spin(10 * time.Millisecond)
		assert.NotEqual(p, first.Text("instance_id"), (*beats)[11].Text("instance_id"))
	})
}

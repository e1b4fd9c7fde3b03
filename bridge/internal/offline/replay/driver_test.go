package replay_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

func door(t *testing.T) (*replay.Driver, core.Start) {
	loaded, err := plan.Load("../../../../config/missions/door.yaml", plan.Options{})
	require.NoError(t, err)
	tree, err := loaded.Tree("")
	require.NoError(t, err)
	return replay.NewDriver(loaded.Setup(), replay.Epoch), core.Start{Tree: tree.Tree}
}

// closingDoor is a world of its own: its door closes one second after any goal.
type closingDoor struct {
	replay.Mocks
	cancelledAt []time.Duration
}

func setDoor(d *replay.Driver, truth core.Truth) {
	d.Apply(core.ForceCondition{Name: "IsDoorOpen", Truth: truth})
}

func (w *closingDoor) Start(d *replay.Driver) {
	w.Mocks.Start(d)
	setDoor(d, core.True)
}

func (w *closingDoor) Do(d *replay.Driver, effect core.Effect) {
	switch effect.Kind {
	case core.SendGoal:
		d.After(time.Second, func() { setDoor(d, core.False) })
	case core.CancelGoal:
		w.cancelledAt = append(w.cancelledAt, d.Now.Steady)
	}
	w.Mocks.Do(d, effect)
}

func TestGoCodeCanBeTheWorld(t *testing.T) {
	d, start := door(t)
	world := &closingDoor{}
	require.NoError(t, d.Run(t.Context(), start, world, time.Hour))
	assert.Equal(t, []time.Duration{time.Second}, world.cancelledAt)
	assert.Equal(t, core.Failed, d.Phase())
	assert.Equal(t, 61*time.Second, d.Now.Steady, "two more attempts each wait 30 s for the door")
}

func TestARunEndsWithItsContext(t *testing.T) {
	d, start := door(t)
	ctx, cancel := context.WithCancel(t.Context())
	d.After(time.Second, cancel)
	assert.ErrorIs(t, d.Run(ctx, start, &replay.Mocks{}, time.Hour), context.Canceled)
	assert.Less(t, d.Now.Steady, 10*time.Second)
}

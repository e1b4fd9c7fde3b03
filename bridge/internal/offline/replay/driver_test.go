package replay_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
)

func door(t *testing.T) *replay.Driver {
	plan, err := core.Load("../../../../config/missions/door.yaml", core.Options{})
	require.NoError(t, err)
	return replay.NewDriver(plan, replay.Epoch)
}

// impatient is a world of its own: its door closes one second after any goal.
type impatient struct {
	replay.Mocks
	cancelledAt []time.Duration
}

func setDoor(d *replay.Driver, truth core.Truth) {
	d.Apply(core.Event{Kind: core.ForceCondition, Text: "IsDoorOpen", Truth: truth, Flag: true})
}

func (w *impatient) Start(d *replay.Driver) {
	w.Mocks.Start(d)
	setDoor(d, core.True)
}

func (w *impatient) Do(d *replay.Driver, effect core.Effect) {
	switch effect.Kind {
	case core.SendGoal:
		d.After(time.Second, func() { setDoor(d, core.False) })
	case core.CancelGoal:
		w.cancelledAt = append(w.cancelledAt, d.Now.Steady)
	}
	w.Mocks.Do(d, effect)
}

func TestGoCodeCanBeTheWorld(t *testing.T) {
	d, world := door(t), &impatient{}
	require.NoError(t, d.Run(t.Context(), core.Event{Kind: core.Start}, world, time.Hour))
	assert.Equal(t, []time.Duration{time.Second}, world.cancelledAt)
	assert.Equal(t, core.Failed, d.Core.Phase)
	assert.Equal(t, 61*time.Second, d.Now.Steady, "two more attempts each wait 30 s for the door")
}

func TestARunEndsWithItsContext(t *testing.T) {
	d := door(t)
	ctx, cancel := context.WithCancel(t.Context())
	d.After(time.Second, cancel)
	assert.ErrorIs(t, d.Run(ctx, core.Event{Kind: core.Start}, &replay.Mocks{}, time.Hour), context.Canceled)
	assert.Less(t, d.Now.Steady, 10*time.Second)
}

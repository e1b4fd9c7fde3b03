package state

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

func obeyAll(g *Guardian, s *Supervisor) {
	for _, order := range s.Orders() {
		g.Obey(order)
	}
}

func TestFeedbackReachesTheGuardianAndTheJournal(t *testing.T) {
	var s Supervisor
	g, id := NewGuardian(DefaultTiming(time.Second)), uuid.UUID{1}
	s.Register(journal.Entry{ID: id, Action: "/wait", Silence: &journal.Silence{}}, true, 0)
	obeyAll(g, &s)
	s.Started(id)
	obeyAll(g, &s)
	g.OrdersEnded()
	running := journal.Entry{ID: id, Action: "/wait"}
	assert.Equal(t, []Takeover{{Entry: running, Cause: Death}}, g.Step(0, Reading{}).Taken)
	assert.Equal(t, []journal.Entry{running}, s.Entries())
}

func TestANewGuardianIsNotToldAnOldAge(t *testing.T) {
	var s Supervisor
	s.Register(journal.Entry{ID: uuid.UUID{1}, Action: "/drive"}, true, time.Second)
	assert.Equal(t, time.Second, s.Orders()[0].Age)
	s.GuardianLost()
	assert.Equal(t, Never, s.Orders()[0].Age)
}

func TestAWriteOffClearsTheWayOfEarlierRunsGoalsOnly(t *testing.T) {
	var s Supervisor
	g := NewGuardian(DefaultTiming(time.Second))
	g.ServerReady("/wait", true)
	old, next := journal.Entry{ID: uuid.UUID{1}, Action: "/wait"}, journal.Entry{ID: uuid.UUID{2}, Action: "/wait"}
	s.Inherit([]journal.Entry{old})
	s.Register(next, true, 0)
	obeyAll(g, &s)
	require.Empty(t, g.Step(0, Reading{}).Reports)

	assert.Equal(t, []journal.Entry{old}, s.WriteOff())
	obeyAll(g, &s)
	assert.Equal(t, []Message{{Verb: Watching, Entry: journal.Entry{ID: next.ID}}}, g.Step(0, Reading{}).Reports)
	assert.Equal(t, []journal.Entry{next}, s.Entries())
}

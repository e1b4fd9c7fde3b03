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
	require.Equal(t, []Message{{Verb: Unstopped, Entry: old}}, g.Step(0, Reading{}).Reports)

	assert.Equal(t, []journal.Entry{old}, s.WriteOff())
	obeyAll(g, &s)
	assert.Equal(t, []Message{{Verb: Watching, Entry: journal.Entry{ID: next.ID}}}, g.Step(0, Reading{}).Reports)
	assert.Equal(t, []journal.Entry{next}, s.Entries())
}

func TestAnEntryIsReleasedOnceByTheJournalAndThePresentGuardian(t *testing.T) {
	var s Supervisor
	watching := Message{Verb: Watching, Entry: goalEntry}
	s.Register(goalEntry, true, 0)
	require.Equal(t, AwaitsJournal, s.Report(watching))
	s.GuardianLost()
	progress, news := s.Journaled(goalEntry.ID)
	require.Equal(t, Pending, progress)
	require.True(t, news)
	require.Equal(t, Released, s.Report(watching))
	require.Equal(t, Pending, s.Report(watching))
	_, news = s.Journaled(goalEntry.ID)
	require.False(t, news)
}

func TestEachGuardianGetsEachOrderOnce(t *testing.T) {
	var s Supervisor
	s.SetUp(addLock)
	s.Register(goalEntry, true, 0)
	s.Register(otherGoal, true, 0)
	s.Forget(otherGoal.ID)
	require.Len(t, s.Orders(), 2)
	s.Started(goalEntry.ID)
	require.Len(t, s.Orders(), 1)
	require.Empty(t, s.Orders())
	s.GuardianLost()
	orders, stays := s.LastOrders()
	require.Len(t, orders, 2)
	require.True(t, stays)
}

func TestAnOldStreamIsNotWrittenOffButLeavesOnceStopped(t *testing.T) {
	var s Supervisor
	s.Inherit([]journal.Entry{streamEntry})
	require.Empty(t, s.WriteOff())
	for range 2 {
		s.Report(Message{Verb: Stopped, Entry: streamEntry})
	}
	require.Empty(t, s.Entries())
	s.Started(streamEntry.ID)
	s.Journaled(streamEntry.ID)
	s.Forget(streamEntry.ID)
	require.Equal(t, Pending, s.Report(Message{Verb: Watching, Entry: streamEntry}))
	require.Empty(t, s.Orders())
}

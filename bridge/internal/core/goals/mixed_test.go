package goals_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// mixedLeaves share two servers, two topics and two resources, of which the first has a lock.
var mixedLeaves = []binding{
	{}, {action: 1}, {relays: true}, {stream: true}, {stream: true, action: 1},
	{resource: 1}, {resource: 1, stream: true},
	{resource: goals.NoResource}, {resource: goals.NoResource, stream: true},
}

// mixed is one seeded run of goals, streams and a lock.
type mixed struct {
	*system
	random *rand.Rand
	// owners are the leaves that this run uses.
	owners []int
	// loss is the chance in 20 that a message is lost.
	loss int
}

func runMixed(seed uint64, seen map[string]int) (violation string) {
	random := rand.New(rand.NewPCG(seed, 2))
	set := setting{
		library: pick(random, rclcpp, rclpy, nav2), feedback: pick(random, never, always, sometimes),
		guarded: random.IntN(2) == 0, queue: pick(random, 0, 2), locked: true, drivenAbsent: random.IntN(8) == 0,
	}
	m := mixed{system: newSystem(set, mixedLeaves), random: random, loss: pick(random, 0, 1, 4)}
	m.seen = seen
	// Every run has a stream, and a goal on the same resource.
	m.owners = []int{pick(random, 0, 0, 2), pick(random, 3, 4), random.IntN(len(mixedLeaves)), pick(random, 0, 1, 2)}
	for range 100 {
		m.happen()
	}
	m.settle()
	return m.world.violation
}

func (m mixed) happen() {
	w := &m.world
	switch chance := m.random.IntN(100); {
	case chance < 45:
		m.carry()
	case chance < 58:
		m.work()
	case chance < 70:
		m.wait(w.now + pick[time.Duration](m.random, 1, 10, 25, 25, 50, 100, 300, 500, 1000)*time.Millisecond)
		m.step(m.random.IntN(2) == 0)
	case chance < 88:
		m.tick()
	case chance < 96:
		m.drive()
	case chance < 99:
		m.step(true)
	default:
		m.disrupt()
	}
}

func (m mixed) tick() {
	for range 1 + m.random.IntN(2) {
		owner := pick(m.random, m.owners...)
		switch l, chance := m.world.leaves[owner], m.random.IntN(6); {
		case !l.running:
			m.start(owner)
		case chance < 2 && m.tracker.Poll(goals.Owner(owner)).Running:
			m.start(owner)
		case chance == 2 && l.stream:
			m.finish(owner)
		default:
			m.halt(owner)
		}
	}
	// A tick whose guards are out of date admits nothing.
	m.step(m.random.IntN(8) > 0)
}

// carry delivers, repeats or loses some messages.
func (m mixed) carry() {
	w := &m.world
	for n := 1 + m.random.IntN(3); n > 0 && len(w.flight) > 0; n-- {
		i := pick(m.random, 0, m.random.IntN(len(w.flight)))
		next := w.flight[i]
		if m.random.IntN(20) > 0 {
			w.flight = slices.Delete(w.flight, i, i+1)
		}
		unreachable := next.aboutChild() && w.drivenCutOff ||
			!next.aboutChild() && w.servers[w.goals[next.goal].action].cutOff
		switch {
		case next.kind != registered && (unreachable || m.random.IntN(20) < m.loss):
		case next.isAnswer():
			m.deliver(next)
		default:
			w.serve(next, pick(m.random, willingly, pick(m.random, w.manners(next)...)))
		}
	}
}

// work has a server move one of its goals on.
func (m mixed) work() {
	w := &m.world
	var active []goals.ID
	for id, g := range w.goals {
		if g.active() && !g.parked {
			active = append(active, goals.ID(id))
		}
	}
	if active == nil {
		return
	}
	switch id := pick(m.random, active...); {
	case w.mayRelay(id) && m.random.IntN(2) == 0:
		w.relay(id)
	case w.feedback != never && m.random.IntN(2) == 0:
		m.deliver(message{kind: feedback, goal: id})
	default:
		w.progress(id, pick(m.random, w.goals[id].nextStatuses()...))
	}
}

func (m mixed) drive() {
	switch w, chance := &m.world, m.random.IntN(12); {
	case w.drivenAbsent:
	case w.drivenCutOff:
		m.connectDriven(true)
	case chance == 0:
		w.children = append(w.children, child{active: true})
	case chance < 4 && len(w.children) > 0:
		w.children[m.random.IntN(len(w.children))].active = false
	case w.listIsStale():
		m.deliverList()
	}
}

func (m mixed) disrupt() {
	switch w, action := &m.world, m.random.IntN(2); m.random.IntN(5) {
	case 0:
		m.apply(w.restart(action))
	case 1:
		m.apply(w.connect(action, w.servers[action].cutOff))
	case 2:
		w.restartDriven()
	case 3:
		if !w.drivenAbsent {
			m.connectDriven(false)
		}
	default:
		// A pause.
		m.tracker.Interrupt()
		for owner := range w.leaves {
			m.halted(owner)
			m.tracker.Halt(goals.Owner(owner))
		}
	}
	m.step(false)
}

func runMixedSchedules(t *testing.T, count uint64) {
	seen := map[string]int{}
	for seed := range count {
		require.Empty(t, runMixed(seed, seen), "seed %d", seed)
	}
	t.Logf("%d schedules: %v", count, seen)
	for _, reached := range []goals.Reason{
		"stream stopped", "driven", "resurfaced", goals.WrittenOff, goals.Parked, goals.Superseded,
		goals.AcceptTimeout, goals.Busy, goals.StopTimeout, goals.Unguarded, goals.ServerLost,
	} {
		require.Positive(t, seen[string(reached)], "no schedule reached %s", reached)
	}
}

func TestRandomSchedulesWithStreamsAndLocks(t *testing.T) { runMixedSchedules(t, 5000) }

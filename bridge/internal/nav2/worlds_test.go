package nav2_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/internal/sim/model"
	"github.com/espalier-bt/espalier/msgs"
)

func TestSeededWorlds(t *testing.T) { checkWorlds(t, 6) }

func TestJudgeSeesEachKindOfBreach(t *testing.T) {
	for spoilt, breach := range map[[3]string]string{
		{"nav2", "ReactiveSequence", "Sequence"}:                    "outlived the tick",
		{"nav2", "sources: all", "sources: newest"}:                 "outlived the tick",
		{"patrol", "resource: base", "resource: none"}:              "got the base",
		{"delivery", `<Action ID="Notify"/>`, `<Notify/><Notify/>`}: "2 notifications",
		{"creep", "ReactiveSequence", "Sequence"}:                   "goal 1 of Creep",
	} {
		seen := false
		for seed := uint64(0); seed < 20 && !seen; seed++ {
			_, judge := tryWorld(t, spoilt[0], seed, spoilt[1], spoilt[2])
			seen = strings.Contains(strings.Join(judge.breaches, "\n"), breach)
		}
		assert.True(t, seen, spoilt)
	}
}

// checkWorlds runs each mission in some worlds, as shipped and with its guards in a plain Sequence.
func checkWorlds(t *testing.T, worlds uint64) {
	for _, name := range []string{"patrol", "delivery", "nav2", "creep"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var cancels, losses, succeeded, caught uint64
			for seed := range worlds {
				tr, judge := tryWorld(t, name, seed)
				assert.Empty(t, judge.breaches, "seed %d", seed)
				assert.NotContains(t, []core.Phase{core.Faulted, core.Stopped}, tr.phase, "seed %d: %s", seed, tr.reason)
				cancels, losses = cancels+judge.cancels, losses+judge.losses
				if tr.phase == core.Succeeded {
					succeeded++
				}
				if _, judge = tryWorld(t, name, seed, "ReactiveSequence", "Sequence"); len(judge.breaches) > 0 {
					caught++
				}
			}
			t.Logf("%d worlds: %d succeeded, %d goals cancelled for a guard, samples lost %d times; "+
				"with a plain Sequence the check failed in %d", worlds, succeeded, cancels, losses, caught)
			assert.NotZero(t, losses, "no burst or freeze overflows a queue")
			assert.GreaterOrEqual(t, 2*cancels, worlds, "the worlds are too easy")
			assert.GreaterOrEqual(t, 2*succeeded, worlds, "the worlds are too hard")
			assert.GreaterOrEqual(t, 2*caught, worlds, "the check is too weak")
		})
	}
}

func tryWorld(t *testing.T, name string, seed uint64, edits ...string) (*trip, *judge) {
	tr, j := shipped(t, name, edits...), &judge{guards: guardsOf(name), goals: map[goals.ID]*liveGoal{}}
	random := rand.New(rand.NewPCG(seed, 0))
	scramble(&tr.world, random)
	tr.remote = randomRemote(random)
	freezer := randomFreezer(random)
	j.remote, tr.taps = tr.remote, []host.Tap{j, freezer}
	if edits != nil {
		// A spoilt tree can hold for ever.
		tr.limit = 20 * time.Second
	}
	tr.run(t)
	for _, r := range tr.records {
		// These worlds have no guardian, so in a freeze the base's own timeouts stop it.
		at := time.Duration(r.Time * float64(time.Second))
		if name == "creep" && r.Type == model.RecordBaseStop && r.Text != model.StopByCommand && !freezer.frozenAt(at) {
			j.breach("the base did not get a stop, and was stopped by %s at %v", r.Text, at)
		}
	}
	want := 0
	if name == "delivery" && tr.phase == core.Succeeded {
		want = 1
	}
	if tr.summary.Notifications != want {
		j.breach("%d notifications, not %d", tr.summary.Notifications, want)
	}
	return tr, j
}

// scramble replaces a world's events by random ones. All that goes wrong is put right again, some of it within one step.
func scramble(world *model.World, random *rand.Rand) {
	within := func(limit time.Duration) time.Duration { return time.Duration(random.Int64N(int64(limit))) }
	world.Events, world.Obstacles = nil, nil
	episode := func(begin, end model.Change, obstacle string) {
		name := fmt.Sprint("episode", len(world.Events))
		lasts := within([]time.Duration{30 * ms, 500 * ms, 3 * time.Second}[random.IntN(3)])
		world.Events = append(world.Events,
			model.Event{Name: name, Delay: within(12 * time.Second), Do: begin, Obstacle: obstacle},
			model.Event{After: name, Delay: lasts, Do: end, Obstacle: obstacle})
	}
	for range 1 + random.IntN(4) {
		episode(model.PressStop, model.ReleaseStop, "")
	}
	for i := range random.IntN(4) {
		name := fmt.Sprint("obstacle", i)
		world.Obstacles = append(world.Obstacles, model.Obstacle{
			Name: name, At: model.Point{4 * random.Float64(), 2*random.Float64() - 0.4}, Radius: 0.2, Absent: true, Unmapped: random.IntN(2) == 0,
		})
		episode(model.AddObstacle, model.RemoveObstacle, name)
	}
	for range random.IntN(3) {
		world.Events = append(world.Events, model.Event{Delay: within(15 * time.Second), Do: model.SetBattery, Charge: new(0.15 + 0.15*random.Float64())})
	}
	if door := world.Door; door != nil {
		door.Closed, door.RefusesRequests, door.OpensAfter = random.IntN(2) == 0, random.IntN(3), within(3*time.Second)
		for range random.IntN(4) {
			episode(model.CloseDoor, model.OpenDoor, "")
		}
	}
}

// guard restates one of a mission's guards over raw samples, so that the check trusts nothing of the core.
type guard struct {
	topic  string
	fails  func(*msgs.Message) bool
	leaves []string
	// failing has the publishers whose last sample fails. tripped is set by one that begins to, until the next tick.
	failing map[uint64]bool
	tripped bool
}

// guardsOf gives the emergency stop first.
func guardsOf(name string) []*guard {
	stop := func(leaves ...string) *guard {
		return &guard{topic: "/emergency_stop", leaves: leaves, fails: func(m *msgs.Message) bool { return m.Bool("data") }}
	}
	wayBlocked := func(leaves ...string) *guard {
		return &guard{topic: "/scan", leaves: leaves, fails: func(m *msgs.Message) bool {
			ranges, _ := m.Get("ranges")
			return float64(slices.Min(ranges.([]float32)[75:106])) <= 0.8
		}}
	}
	return map[string][]*guard{
		"patrol": {
			stop("GoTo", "Dock", "Undock"),
			{topic: "/battery_state", leaves: []string{"GoTo"}, fails: func(m *msgs.Message) bool { return m.Float("percentage") <= 0.25 }},
			wayBlocked("GoTo"),
		},
		"delivery": {
			stop("DriveToDoor", "PassDoor", "DriveToDesk", "BackUp"),
			{topic: "/door/open", leaves: []string{"PassDoor"}, fails: func(m *msgs.Message) bool { return !m.Bool("data") }},
		},
		"creep": {stop("Creep"), wayBlocked("Creep")},
		"nav2":  {stop("FollowPath", "BackUp", "Spin")},
	}[name]
}

type liveGoal struct {
	leaf             string
	moves, cancelled bool
}

// judge follows the goals and streams on the wire, from their sending until they have ended.
type judge struct {
	core            core.View
	guards          []*guard
	goals           map[goals.ID]*liveGoal
	cancels, losses uint64
	breaches        []string
	// The remote is also judged by what was done to it, so that no sample can be lost unnoticed.
	remote   remote
	lastTick time.Duration
}

func (j *judge) breach(format string, args ...any) {
	j.breaches = append(j.breaches, fmt.Sprintf("%v: ", j.core.World())+fmt.Sprintf(format, args...))
}

func (j *judge) Started(c core.View) {
	j.core = c
	for _, g := range j.guards {
		g.failing = map[uint64]bool{}
	}
}

func (j *judge) Applied(_ core.Clock, event core.Event) {
	switch e := event.(type) {
	case core.GoalResponse:
		if !e.Accepted {
			delete(j.goals, e.Goal)
		}
	case core.GoalStatus:
		if e.Status.Final() {
			delete(j.goals, e.Goal)
		}
	case core.GoalResult:
		if e.Status.Final() {
			delete(j.goals, e.Goal)
		}
	case core.Sample:
		for _, g := range j.guards {
			if j.core.Endpoints().Topics[e.Topic].Resolved == g.topic {
				if g.fails(e.Message) {
					g.tripped = g.tripped || !g.failing[e.Publisher]
					g.failing[e.Publisher] = true
				} else {
					delete(g.failing, e.Publisher)
				}
			}
		}
	case core.PublisherLeft:
		if stop := j.guards[0]; j.core.Endpoints().Topics[e.Topic].Resolved == stop.topic {
			delete(stop.failing, e.Publisher)
		}
	case core.SamplesLost:
		j.losses++
	}
}

func (j *judge) Stepped(now core.Clock, out *core.Output) {
	if out.Ticked {
		stop := j.guards[0]
		stop.tripped, j.lastTick = stop.tripped || j.remote.forbids(j.lastTick, now.Steady), now.Steady
	}
	for _, e := range out.Effects {
		switch goal := j.goals[e.Goal]; {
		case e.Kind == core.SendGoal:
			server := j.core.Endpoints().Actions[e.Endpoint].Name
			j.send(e, server != model.ComputePathToPose && server != model.Wait)
		case e.Kind == core.StopStream && goal == nil:
			j.breach("a stop of stream %d came after the next had begun", e.Goal)
		case e.Kind == core.StartStream:
			// A stream whose last stop left earlier in this step is forgotten only at its end.
			for _, later := range out.Effects {
				if later.Kind == core.ForgetStream {
					delete(j.goals, later.Goal)
				}
			}
			j.send(e, true)
		case e.Kind == core.PublishStream && (goal == nil || goal.cancelled):
			j.breach("stream %d went on after its stop", e.Goal)
		case e.Kind == core.ForgetStream:
			delete(j.goals, e.Goal)
		case (e.Kind == core.CancelGoal || e.Kind == core.StopStream) && goal != nil && !goal.cancelled:
			if goal.cancelled = true; j.forbidden(goal) {
				j.cancels++
			}
		}
	}
	if !out.Ticked {
		return
	}
	for id, goal := range j.goals {
		if !goal.cancelled && j.forbidden(goal) {
			j.breach("goal %d of %s outlived the tick that saw its guard fail", id, goal.leaf)
		}
	}
	for _, g := range j.guards {
		g.tripped = false
	}
}

func (j *judge) forbidden(goal *liveGoal) bool {
	return slices.ContainsFunc(j.guards, func(g *guard) bool {
		return (len(g.failing) > 0 || g.tripped) && slices.Contains(g.leaves, goal.leaf)
	})
}

func (j *judge) send(e core.Effect, moves bool) {
	goal := &liveGoal{leaf: j.core.Tree().Nodes[e.Node].Name, moves: moves}
	for id, other := range j.goals {
		// Only a leaf's own replacement may overlap a goal, and never one that is braking.
		if goal.moves && other.moves && (other.leaf != goal.leaf || other.cancelled) {
			j.breach("%s got the base while goal %d of %s had it", goal.leaf, id, other.leaf)
		}
	}
	j.goals[e.Goal] = goal
}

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
	for breach, spoilt := range map[string][3]string{
		"outlived the tick": {"nav2", "ReactiveSequence", "Sequence"},
		"goal 1 of Creep":   {"creep", "ReactiveSequence", "Sequence"},
		"got the base":      {"patrol", "resource: base", "resource: none"},
		"2 notifications":   {"delivery", `<Action ID="Notify"/>`, `<Notify/><Notify/>`},
	} {
		seen := false
		for seed := uint64(0); seed < 20 && !seen; seed++ {
			_, judge := tryWorld(t, spoilt[0], seed, spoilt[1], spoilt[2])
			seen = strings.Contains(strings.Join(judge.breaches, "\n"), breach)
		}
		assert.True(t, seen, breach)
	}
}

// checkWorlds runs each mission in some worlds, as shipped and with its guards in a plain Sequence.
func checkWorlds(t *testing.T, worlds uint64) {
	for _, name := range []string{"patrol", "delivery", "nav2", "creep"} {
		t.Run(name, func(t *testing.T) {
			var cancels, succeeded, caught uint64
			for seed := range worlds {
				tr, judge := tryWorld(t, name, seed)
				assert.Empty(t, judge.breaches, "seed %d", seed)
				assert.NotContains(t, []core.Phase{core.Faulted, core.Stopped}, tr.phase, "seed %d: %s", seed, tr.reason)
				if cancels += judge.cancels; tr.phase == core.Succeeded {
					succeeded++
				}
				if _, judge = tryWorld(t, name, seed, "ReactiveSequence", "Sequence"); len(judge.breaches) > 0 {
					caught++
				}
			}
			t.Logf("%d worlds: %d succeeded, %d goals cancelled for a guard; with a plain Sequence the check failed in %d", worlds, succeeded, cancels, caught)
			assert.GreaterOrEqual(t, 2*cancels, worlds, "the worlds are too easy")
			assert.GreaterOrEqual(t, 2*succeeded, worlds, "the worlds are too hard")
			assert.GreaterOrEqual(t, 2*caught, worlds, "the check is too weak")
		})
	}
}

func tryWorld(t *testing.T, name string, seed uint64, edits ...string) (*trip, *judge) {
	tr, j := shipped(t, name, edits...), &judge{guards: guardsOf(name), goals: map[goals.ID]*liveGoal{}}
	scramble(&tr.world, rand.New(rand.NewPCG(seed, 0)))
	if tr.taps = []host.Tap{j}; edits != nil {
		// A spoilt tree can hold for ever.
		tr.limit = 20 * time.Second
	}
	tr.run(t)
	notByCommand := func(cause string) bool { return cause != model.StopByCommand }
	if stops := tr.baseStops(); name == "creep" && slices.ContainsFunc(stops, notByCommand) {
		j.breach("the base did not get a stop, and was stopped by %v", stops)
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
	// failing follows the last sample. tripped is set by a sample that begins a failure, until the next tick.
	failing, tripped bool
}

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
	core     core.View
	guards   []*guard
	goals    map[goals.ID]*liveGoal
	cancels  uint64
	breaches []string
}

func (j *judge) breach(format string, args ...any) {
	j.breaches = append(j.breaches, fmt.Sprintf("%v: ", j.core.World())+fmt.Sprintf(format, args...))
}

func (j *judge) Started(c core.View) { j.core = c }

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
				failing := g.fails(e.Message)
				g.failing, g.tripped = failing, g.tripped || failing && !g.failing
			}
		}
	}
}

func (j *judge) Stepped(_ core.Clock, out *core.Output) {
	for _, e := range out.Effects {
		switch goal := j.goals[e.Goal]; {
		case e.Kind == core.SendGoal:
			server := j.core.Endpoints().Actions[e.Endpoint].Name
			j.send(e, server != model.ComputePathToPose && server != model.Wait)
		case e.Kind == core.StartStream:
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
	return slices.ContainsFunc(j.guards, func(g *guard) bool { return (g.failing || g.tripped) && slices.Contains(g.leaves, goal.leaf) })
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

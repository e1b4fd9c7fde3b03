package campaign

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/offline/verify/randomrun"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
)

// checkRest makes each tick that a live driver might sleep through, and counts them. Each must repeat the one before.
func checkRest(t *testing.T, name string, p *plan.Plan, request map[string]executive.Value, seed uint64) (spared int) {
	tree, err := p.Tree("")
	require.NoError(t, err, name)
	var story, visits []string
	setup := p.Setup()
	setup.TickPeriod = 10 * time.Millisecond
	run, err := randomrun.New(setup, tree.Tree, &randomrun.Messages{}, seed, randomrun.Options{
		Rests: true, Pauses: true, Blackboard: request, Log: func(line string) { story = append(story, line) },
	})
	require.NoError(t, err, name)
	run.Observe(executive.Observer{Visited: func(node executive.NodeID, result executive.Status) {
		visits = append(visits, fmt.Sprint(node, result))
	}})
	for i := 0; i < 2*ticks && run.Phase().Live(); i++ {
		lastVisits, entries := visits, run.Machine().Blackboard()
		visits = nil
		if i%6 == 0 {
			run.Tick()
		} else if run.Idle() {
			spared++
			var what string
			switch {
			case len(run.Notices) > 0 || len(run.Effects) > 0:
				what = "has notices or effects"
			case strings.Join(visits, " ") != strings.Join(lastVisits, " "):
				what = "goes another way"
			case fmt.Sprint(entries) != fmt.Sprint(run.Machine().Blackboard()):
				what = "changes an entry"
			case !run.Resting() || run.Phase() != core.Running:
				what = "ends the rest"
			}
			require.Empty(t, what, "a spared tick, with seed %d of %s\n%s", seed, name, strings.Join(story, "\n"))
		}
	}
	return spared
}

func checkRestOfRandomMissions(t *testing.T, first, count uint64) {
	spared := 0
	for seed := first; seed < first+count; seed++ {
		m := grow(seed)
		p, err := plan.Load("mission.yaml", reading(m.files()))
		require.NoError(t, err)
		for run := range uint64(4) {
			spared += checkRest(t, fmt.Sprint(m), p, requestOf(rand.New(rand.NewPCG(run, 3)), m.inputs), run)
		}
	}
	t.Logf("%d ticks were spared", spared)
	require.Greater(t, spared, int(count))
}

func checkRestOfShippedMissions(t *testing.T, runs uint64) {
	paths, err := filepath.Glob("../../../../../config/missions/*.yaml")
	require.NoError(t, err)
	spared := 0
	for _, path := range paths {
		p, err := plan.Load(path, plan.Options{})
		require.NoError(t, err)
		for seed := range runs {
			spared += checkRest(t, path, p, nil, seed)
		}
	}
	t.Logf("%d ticks were spared", spared)
	require.Greater(t, spared, int(runs))
}

func TestATickThatIsSparedWouldChangeNothing(t *testing.T) {
	checkRestOfRandomMissions(t, 0, 100)
	checkRestOfShippedMissions(t, 5)
}

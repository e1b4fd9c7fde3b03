package recording_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/transports/faulty"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/internal/sim"
	"github.com/espalier-bt/espalier/internal/sim/model"
)

// troubles counts the notices of some runs.
type troubles struct {
	effects
	seen map[core.NoticeKind]int
}

func (t *troubles) Stepped(clock core.Clock, out *core.Output) {
	t.effects.Stepped(clock, out)
	for _, notice := range out.Notices {
		t.seen[notice.Kind]++
	}
}

// runLive hosts the door mission against the simulated robot, on a network that fails by chance.
func runLive(t *testing.T, seed uint64, folder string, tap host.Tap) {
	random, network := rand.New(rand.NewPCG(seed, 0)), faulty.New(seed)
	network.SetChances(faulty.Chances{Drop: random.Float64() / 4, Duplicate: 0.1, MaxDelay: time.Duration(random.IntN(200)) * time.Millisecond, Reorder: 0.3})
	join := func(name string) (*faulty.Node, *ros.Node) {
		port := network.Open(name)
		node, err := ros.NewNode(port, ros.Config{Config: transport.Config{Name: name, Namespace: "/"}})
		require.NoError(t, err)
		return port, node
	}
	world, err := model.Load("../../../../config/worlds/door.yaml")
	require.NoError(t, err)
	ctx, stop := context.WithTimeout(t.Context(), 6*time.Second)
	var robots sync.WaitGroup
	defer robots.Wait()
	defer stop()
	robotPort, robotNode := join("robot")
	// A robot that is killed ends with an error, as it should.
	robots.Go(func() { _, _ = sim.Run(ctx, robotNode, world, sim.Options{Step: 50 * time.Millisecond}) })
	mishap := []func(){func() {}, robotPort.Freeze, func() { robotPort.Kill(time.Second) }}[seed%3]
	time.AfterFunc(time.Duration(random.IntN(5000))*time.Millisecond, mishap)

	_, node := join("espalier")
	loaded, err := plan.Load("../../../../config/missions/door.yaml", plan.Options{Resolve: node.Config().Resolve})
	require.NoError(t, err)
	recorder, err := recording.Create(folder, loaded, recording.Options{Node: node.Config()})
	require.NoError(t, err)
	h, err := host.New(node, loaded.Setup(), host.Options{Taps: []host.Tap{recorder, tap}})
	require.NoError(t, err)
	require.NoError(t, h.Apply(core.Start{Tree: tree(t, loaded, "")}))
	_ = h.Run(ctx) // The mission may well fail in such a world.
	require.NoError(t, h.Close())
	require.NoError(t, recorder.Close())
}

func checkLiveRuns(t *testing.T, runs uint64) map[core.NoticeKind]int {
	seen := map[core.NoticeKind]int{}
	for seed := range runs {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			folder, live := t.TempDir(), &troubles{seen: seen}
			synctest.Test(t, func(t *testing.T) { runLive(t, seed, folder, live) })
			outcome, again := play(t, folder, "", recording.PlayOptions{})
			assert.Nil(t, outcome.Divergence)
			assert.Equal(t, live.lines, again.lines)
		})
	}
	return seen
}

func TestLiveRunsWithFaultsReplayToTheSameEffects(t *testing.T) {
	seen := checkLiveRuns(t, 12)
	assert.Positive(t, seen[core.GoalHalted])
	assert.Positive(t, seen[core.LeafFailed])
}

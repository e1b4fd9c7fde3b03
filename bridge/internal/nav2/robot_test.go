package nav2_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/internal/sim"
	"github.com/espalier-bt/espalier/internal/sim/model"
)

// trip is a mission on the live driver against the simulated robot, over the memory graph in virtual time.
type trip struct {
	plan   *plan.Plan
	world  model.World
	distro string
	// limit stops a mission that is still running. The default is three minutes.
	limit time.Duration
	taps  []host.Tap
	// leavesAGoal allows a goal that has not stopped at the end.
	leavesAGoal bool
	// before, if set, is given the host and its node before the mission starts.
	before func(*host.Host, *ros.Node)
	remote remote

	phase   core.Phase
	reason  string
	records []model.Record
	summary model.Summary
	end     model.State
}

func (tr *trip) run(t *testing.T) *trip {
	synctest.Test(t, func(t *testing.T) {
		graph := ros.NewMemoryGraph()
		open := func(name string) *ros.Node {
			node, err := graph.Open(ros.Config{Config: transport.Config{Name: name, Distro: tr.distro}, Types: tr.plan.Mission.Types})
			require.NoError(t, err)
			t.Cleanup(func() { assert.NoError(t, node.Close()) })
			return node
		}
		robotNode, node := open(sim.NodeName), open("espalier")
		robotCtx, stopRobot := context.WithCancel(t.Context())
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			var err error
			tr.summary, err = sim.Run(robotCtx, robotNode, tr.world, sim.Options{Record: tr.record})
			assert.NoError(t, err)
		}()
		defer func() { stopRobot(); <-stopped }()
		if tr.remote != nil {
			remoteNode, ended := open("remote"), make(chan struct{})
			tr.remote.operate(t, remoteNode)
			go func() {
				defer close(ended)
				for robotCtx.Err() == nil {
					assert.NoError(t, remoteNode.Spin(time.Second))
				}
			}()
			defer func() { stopRobot(); <-ended }()
		}

		h, err := host.New(node, tr.plan.Setup(), host.Options{Taps: tr.taps})
		require.NoError(t, err)
		tree, err := tr.plan.Tree("")
		require.NoError(t, err)
		require.NoError(t, h.Apply(core.Start{Tree: tree.Tree}))
		if tr.before != nil {
			tr.before(h, node)
		}
		if tr.limit == 0 {
			tr.limit = 3 * time.Minute
		}
		ctx, cancel := context.WithTimeout(t.Context(), tr.limit)
		defer cancel()
		_ = h.Run(ctx) // The phase tells the same.
		tr.phase, tr.reason = h.View().Phase(), h.View().Reason()
		if !tr.leavesAGoal {
			assert.NoError(t, h.Unconfirmed())
		}
		// The last message may still be on its way.
		synctest.Wait()
		assert.NoError(t, h.Close())
	})
	return tr
}

func (tr *trip) record(r model.Record) {
	if tr.records = append(tr.records, r); r.State != nil {
		tr.end = *r.State
	}
}

// requests lists the goals and calls that the robot got, but for those of the servers named.
func (tr *trip) requests(except ...string) (names []string) {
	for _, r := range tr.records {
		if (r.Type == model.RecordGoalStart || r.Type == model.RecordCall) && !slices.Contains(except, r.Name) {
			names = append(names, r.Name)
		}
	}
	return names
}

func (tr *trip) count(kind model.RecordType, name string) (n int) {
	for _, r := range tr.records {
		if r.Type == kind && r.Name == name {
			n++
		}
	}
	return n
}

func (tr *trip) arrived(t *testing.T, x, y float64) {
	t.Helper()
	require.Equal(t, core.Succeeded, tr.phase, "%s after %v", tr.reason, tr.requests())
	assert.InDelta(t, x, tr.end.Pose.X, 0.1)
	assert.InDelta(t, y, tr.end.Pose.Y, 0.1)
	assert.Zero(t, tr.summary.Collisions)
}

func parseWorld(t *testing.T, text string) model.World {
	world, err := model.Parse("world.yaml", []byte("version: 1\n"+text))
	require.NoError(t, err)
	return world
}

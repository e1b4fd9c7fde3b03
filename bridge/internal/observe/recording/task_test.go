package recording_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/leaf"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
	"github.com/espalier-bt/espalier/msgs"
)

func TestATaskReplaysFromItsRecordedResultsAndIsNotRun(t *testing.T) {
	options := plan.Options{Nodes: nodes.NewRegistry(), Resolve: node().Resolve}
	require.NoError(t, leaf.RegisterService(options.Nodes, executive.Spec{ID: "Look"}, func(b *executive.Builder) (leaf.ServiceOptions, leaf.Steps) {
		trigger := leaf.ServiceType(b, "std_srvs/srv/Trigger")
		return leaf.ServiceOptions{
			Name: "look up", Type: trigger,
			Task: func(context.Context, *msgs.Message) (*msgs.Message, error) {
				t.Error("the task ran")
				return nil, errors.ErrUnsupported
			},
		}, leaf.Steps{Message: func(*executive.Context) *msgs.Message { return trigger.Request.Zero() }}
	}))
	files, folder := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(files, fstest.MapFS{
		"m.yaml": {Data: []byte("version: 1\ntree: t.xml")},
		"t.xml":  {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Main"><Fallback><Look/><Look/></Fallback></BehaviorTree></root>`)},
	}))
	loaded, err := plan.Load(filepath.Join(files, "m.yaml"), options)
	require.NoError(t, err)
	recorder, err := recording.Create(folder, loaded, recording.Options{Node: node(), Offline: true})
	require.NoError(t, err)
	c, now := core.New(loaded.Setup(), core.Clock{}), core.Clock{}
	recorder.Started(c.View())
	for _, event := range []core.Event{
		core.Start{Tree: tree(t, loaded, "")}, core.ServiceReady{Ready: true}, core.ServiceReply{Call: 1, Problem: "no disk"},
		core.ServiceReply{Call: 2, Response: loaded.Services[0].Type.Response.Zero()},
	} {
		now.Steady += time.Second
		require.NoError(t, c.Apply(now, event))
		recorder.Applied(now, event)
		recorder.Stepped(now, c.Step(now))
	}
	require.NoError(t, recorder.Close())

	r := open(t, folder)
	loaded, err = r.Plan("", options)
	require.NoError(t, err)
	outcome, err := r.Play(t.Context(), loaded, recording.PlayOptions{})
	require.NoError(t, err)
	assert.Nil(t, outcome.Divergence)
	assert.Equal(t, core.Succeeded, outcome.Core.Phase())
}

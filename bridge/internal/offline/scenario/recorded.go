package scenario

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/executive"
)

// followRecording makes the servers that the scenario does not mock behave as they did in its recording.
func (r *reader) followRecording(ctx context.Context, recorded *recording.Recording, selection replay.Selection) error {
	servers, err := replay.RecordedServers(ctx, recorded, r.options.Options, selection.From)
	if err != nil {
		return err
	}
	given := r.start.Blackboard
	r.start.Blackboard = map[string]executive.Value{}
	maps.Copy(r.start.Blackboard, servers.Blackboard)
	maps.Copy(r.start.Blackboard, given)
	r.writes = servers.Writes

	mocked := slices.Concat(
		inherit(r, r.goalMocks, servers.Goals, core.ActionLeaf, replay.DefaultGoalMock()),
		inherit(r, r.callMocks, servers.Calls, core.ServiceLeaf, replay.CallMock{ReplyAfter: replay.DefaultDelay}))
	r.serverChanges = slices.DeleteFunc(servers.Changes, func(c replay.ServerChange) bool { return slices.Contains(mocked, c.Name) })
	return nil
}

// inherit gives each leaf with no mock its recorded ones, and then the default. It lists the servers that have mocks.
func inherit[M any](r *reader, mocks, recorded map[string][]M, kind core.LeafKind, fallback M) (mocked []string) {
	written := maps.Clone(mocks)
	for _, node := range r.Tree.LeavesOf(kind) {
		info, server := &r.Tree.Nodes[node], r.Tree.EndpointOf(r.leafAs(node, kind))
		if cmp.Or(len(written[info.Name]), len(written[info.ID]), len(written[server]), len(written[replay.AnyLeaf])) > 0 {
			mocked = append(mocked, server)
		} else {
			mocks[info.Name] = append(slices.Clip(recorded[info.Name]), fallback)
		}
	}
	return mocked
}

// scheduleRecorded books what the recording says happened, beside its samples.
func (r *run) scheduleRecorded() {
	for _, write := range r.writes {
		r.driver.After(write.At, func() { r.driver.Apply(write.SetEntries) })
	}
	for _, change := range r.serverChanges {
		r.driver.After(change.At, func() {
			for i, action := range r.driver.Endpoints().Actions {
				if action.Resolved == change.Name {
					r.mocks.SetActionServer(i, change.Up)
				}
			}
			for i, service := range r.driver.Endpoints().Services {
				if service.Resolved == change.Name {
					r.mocks.SetServiceServer(i, change.Up)
				}
			}
		})
	}
}

package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

// mockID is the ID of the leaf that stands for a tree. No binding would have it.
const mockID = "(mock)"

// subtreeMock is how one run of a subtree goes.
type subtreeMock struct {
	result  executive.Status
	after   time.Duration
	entries map[string]executive.Value
}

func readSubtreeMock(n yamlfile.Node) subtreeMock {
	keys := n.Mapping("succeed_after", "fail_after", "blackboard")
	ending, after := subject(n, "a mock", "succeed_after", "fail_after")
	mock := subtreeMock{result: executive.Success, after: readDelay(after, replay.DefaultGoalTime)}
	mock.entries = entries(keys.Get("blackboard").Entries())
	if ending == "fail_after" {
		mock.result = executive.Failure
	}
	return mock
}

// mockSubtrees gives the options with which a mission has a mock in place of each of these trees.
func mockSubtrees(options plan.Options, list []yamlfile.Entry) plan.Options {
	mocks := map[string][]subtreeMock{}
	for _, entry := range list {
		for _, item := range oneOrMore(entry.Value) {
			mocks[entry.Name] = append(mocks[entry.Name], readSubtreeMock(item))
		}
		if mocks[entry.Name] == nil {
			mocks[entry.Name] = []subtreeMock{readSubtreeMock(yamlfile.Node{})}
		}
	}
	if options.Nodes == nil {
		options.Nodes = nodes.NewRegistry()
	}
	options.Nodes = options.Nodes.Clone()
	spec := executive.Spec{ID: mockID, Kind: executive.Action, Traits: executive.Traits{Effect: executive.Pure}}
	// The spec is valid, and its ID is free.
	_ = executive.Register(options.Nodes, spec, func(b *executive.Builder) executive.Behavior[int64] {
		tree, _ := b.Attribute("tree")
		b.Attribute("writes")
		return buildMock(b, mocks[tree])
	})
	options.Mock = func(doc *executive.Document) *executive.Document {
		trees := doc.Trees()
		for _, entry := range list {
			if slices.Contains(withMock(doc, entry, nil).Roots(), entry.Name) {
				entry.Key.Errorf(choices(entry.Name, trees), "no SubTree of the mission calls %q", entry.Name)
			}
		}
		for _, entry := range list {
			doc = withMock(doc, entry, mocks[entry.Name])
		}
		return doc
	}
	return options
}

func withMock(doc *executive.Document, entry yamlfile.Entry, mocks []subtreeMock) *executive.Document {
	// The plan knows a key by its being named in an attribute.
	var keys []string
	for _, mock := range mocks {
		keys = append(keys, slices.Sorted(maps.Keys(mock.entries))...)
	}
	return doc.WithLeaf(entry.Name, entry.Key.Position(), mockID,
		executive.Attribute{Name: "name", Value: "the mock of " + entry.Name},
		executive.Attribute{Name: "tree", Value: entry.Name},
		executive.Attribute{Name: "writes", Value: strings.Join(keys, " ")})
}

// The state counts the runs that have begun.
func buildMock(b *executive.Builder, mocks []subtreeMock) executive.Behavior[int64] {
	timer, keys := b.Timer(), map[string]executive.Key{}
	for _, mock := range mocks {
		for _, name := range slices.Sorted(maps.Keys(mock.entries)) {
			keys[name] = b.Entry(name)
		}
	}
	tick := func(c *executive.Context, runs *int64) executive.Status {
		begins := c.Status() != executive.Running
		if begins {
			*runs = min(*runs+1, int64(len(mocks)))
		}
		mock := mocks[*runs-1]
		if begins && mock.after != replay.Never {
			timer.Start(c, mock.after)
		}
		if mock.after == replay.Never || !timer.Expired(c) {
			return executive.Running
		}
		timer.Stop(c)
		for _, name := range slices.Sorted(maps.Keys(mock.entries)) {
			keys[name].Set(c, mock.entries[name])
		}
		return mock.result
	}
	return executive.Behavior[int64]{Tick: tick, Halt: func(c *executive.Context, _ *int64) { timer.Stop(c) }}
}

// fits reads an item. It is false for an included one that is about a mocked subtree, and so is left out.
func (r *reader) fits(n yamlfile.Node, read func(*reader)) bool {
	if !r.MocksSubtrees || !r.isIncluded(n.Position()) {
		read(r)
		return true
	}
	if n.Try(func() { read(r) }) {
		return true
	}
	if r.unmocked != nil {
		// A real mistake is one with the whole tree too.
		r.unmocked.eventPlaces = r.eventPlaces
		read(r.unmocked)
	}
	return false
}

// sayMock puts a mocked subtree in the timeline, since it has no goal that would.
func (r *run) sayMock(node executive.NodeID, turn string) {
	if info := &r.Tree.Nodes[node]; info.ID == mockID {
		r.say(fmt.Sprintf("%s: %s", info.Name, turn))
	}
}

package scenario

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/executive"
)

// readMocks reads one mock, or a list of them, for each leaf.
func readMocks[M any](
	r *reader, list []yamlfile.Entry, kind core.LeafKind, read func(*reader, yamlfile.Node, []executive.NodeID) M,
) map[string][]M {
	mocks := map[string][]M{}
	for _, entry := range list {
		var key string
		var found []M
		fits := r.fits(entry.Key, func(r *reader) {
			var leaves []executive.NodeID
			key, leaves = r.mockedLeaves(entry, kind)
			for _, item := range oneOrMore(entry.Value) {
				found = append(found, read(r, item, leaves))
			}
		})
		if fits {
			mocks[key] = append(mocks[key], found...)
		}
	}
	return mocks
}

// mockedLeaves gives the key under which replay.Mocks looks for these mocks, and the leaves that they serve.
func (r *reader) mockedLeaves(entry yamlfile.Entry, kind core.LeafKind) (key string, leaves []executive.NodeID) {
	if entry.Name == replay.AnyLeaf {
		return entry.Name, r.Tree.LeavesOf(kind)
	}
	leaves = r.leaves(entry.Key, kind)
	if !slices.ContainsFunc(leaves, func(node executive.NodeID) bool { return r.Tree.IsNamed(node, entry.Name) }) {
		return replay.FullName(entry.Name), leaves
	}
	return entry.Name, leaves
}

func (r *reader) readGoalMock(n yamlfile.Node, leaves []executive.NodeID) replay.GoalMock {
	// These are in the order of replay.Ending.
	endings := []string{"succeed_after", "abort_after", "preempt_after", "forget_after", "die_after"}
	keys := n.Mapping(append([]string{"accept_after", "reject_after", "feedback", "result", "cancel", "refuse_first", "stop_after"}, endings...)...)
	mock := replay.DefaultGoalMock()
	answer, answerAfter := subject(n, "a mock", "accept_after", "reject_after")
	mock.Reject, mock.AnswerAfter = answer == "reject_after", readDelay(answerAfter, mock.AnswerAfter)
	if ending, after := subject(n, "a mock", endings...); ending != "" {
		mock.Ending, mock.EndAfter = replay.Ending(slices.Index(endings, ending)), readDelay(after, 0)
	}
	mock.Result = readMessage(keys.Get("result"), r.typeOf(keys.Get("result"), leaves, answered, core.ActionLeaf))
	for _, item := range keys.Get("feedback").List() {
		feedback := item.Mapping("after", "message")
		message := feedback.Require("message", "{distance_remaining: 1.5}")
		mock.Feedback = append(mock.Feedback, replay.Feedback{
			After:   feedback.Get("after").Offset(0),
			Message: readMessage(message, r.typeOf(message, leaves, fedBack, core.ActionLeaf)),
		})
	}
	modes := []string{"accept", "refuse", "ignore"}
	mock.Cancel = replay.CancelMode(slices.Index(modes, keys.Get("cancel").Choice("accept", modes...)))
	mock.Refusals = keys.Get("refuse_first").Int(0, 0, math.MaxInt32)
	mock.StopAfter = readDelay(keys.Get("stop_after"), mock.StopAfter)
	return mock
}

func (r *reader) readCallMock(n yamlfile.Node, leaves []executive.NodeID) replay.CallMock {
	keys := n.Mapping("reply_after", "die_after", "response", "error")
	response := keys.Get("response")
	kind, after := subject(n, "a mock", "reply_after", "die_after")
	return replay.CallMock{
		ReplyAfter: readDelay(after, replay.DefaultDelay), Die: kind == "die_after", Problem: keys.Get("error").Text(),
		Response: readMessage(response, r.typeOf(response, leaves, answered, core.ServiceLeaf)),
	}
}

// readDelay reads a duration, or never.
func readDelay(n yamlfile.Node, fallback time.Duration) time.Duration {
	if strings.EqualFold(n.Text(), "never") {
		return replay.Never
	}
	return n.Offset(fallback)
}

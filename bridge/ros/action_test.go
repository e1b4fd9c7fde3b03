package ros_test

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

type cancelReply struct {
	code   ros.CancelCode
	listed bool
}

// action is a server and a client, and all that each has heard.
type action struct {
	*world
	typ       *msgs.Action
	server    *ros.ActionServer
	client    *ros.ActionClient
	goals     map[ros.GoalID]*ros.ServerGoal
	accepted  map[ros.GoalID]bool
	statuses  map[ros.GoalID]ros.GoalStatus
	results   map[ros.GoalID]ros.GoalStatus
	feedback  map[ros.GoalID]float64
	cancels   []cancelReply
	servers   [][16]byte
	unwanted  ros.GoalID
	lastReply *msgs.Message
}

func newAction(w *world, options ros.ActionServerOptions) *action {
	a := &action{
		world: w, typ: must(msgs.Builtin(os.Getenv("ROS_DISTRO")).Action("nav2_msgs/action/NavigateToPose")),
		goals: map[ros.GoalID]*ros.ServerGoal{}, accepted: map[ros.GoalID]bool{}, feedback: map[ros.GoalID]float64{},
		statuses: map[ros.GoalID]ros.GoalStatus{}, results: map[ros.GoalID]ros.GoalStatus{},
	}
	options.Goal = func(g *ros.ServerGoal) { a.goals[g.ID] = g }
	a.server = must(w.node("server").ActionServer("go", a.typ, options))
	a.client = must(w.node("client").ActionClient("go", a.typ, ros.ActionHandler{
		Servers:  func(ids [][16]byte) { a.servers = ids },
		Response: func(id ros.GoalID, accepted bool) { a.accepted[id] = accepted },
		CancelReply: func(_ ros.GoalID, code ros.CancelCode, listed bool) {
			a.cancels = append(a.cancels, cancelReply{code, listed})
		},
		Result:       func(id ros.GoalID, s ros.GoalStatus, m *msgs.Message) { a.results[id], a.lastReply = s, m },
		Feedback:     func(id ros.GoalID, m *msgs.Message) { a.feedback[id] = m.Float("distance_remaining") },
		WantFeedback: func(id ros.GoalID) bool { return id != a.unwanted },
		Status: func(goals []ros.GoalState) {
			for _, g := range goals {
				a.statuses[g.ID] = g.Status
			}
		},
	}))
	w.until("the server", a.client.Ready)
	return a
}

func (a *action) send() *ros.ServerGoal {
	id := uuid.New()
	require.NoError(a.t, a.client.SendGoal(id, message(a.typ.Goal, "behavior_tree", "tree.xml")))
	a.until("the goal", func() bool { return a.goals[id] != nil })
	return a.goals[id]
}

func (a *action) start() *ros.ServerGoal {
	g := a.send()
	require.NoError(a.t, g.Accept())
	a.until("acceptance", func() bool { return a.accepted[g.ID] && a.statuses[g.ID] == ros.GoalExecuting })
	return g
}

func (a *action) cancel(id ros.GoalID) cancelReply {
	a.cancels = nil
	require.NoError(a.t, a.client.Cancel(id))
	a.until("the cancel reply", func() bool { return len(a.cancels) > 0 })
	return a.cancels[0]
}

func (a *action) result(id ros.GoalID) ros.GoalStatus {
	delete(a.results, id)
	require.NoError(a.t, a.client.AskResult(id))
	a.until("the result", func() bool { _, ok := a.results[id]; return ok })
	return a.results[id]
}

func TestGoalRunsToItsResult(t *testing.T) {
	onBothGraphs(t, func(t *testing.T, w *world) {
		a := newAction(w, ros.ActionServerOptions{})
		g, other := a.start(), a.start()
		assert.Equal(t, "tree.xml", g.Goal.Text("behavior_tree"))
		require.NoError(t, a.client.AskResult(g.ID))

		a.unwanted = other.ID
		w.until("feedback", func() bool {
			require.NoError(t, other.Feedback(message(a.typ.Feedback, "distance_remaining", 9)))
			require.NoError(t, g.Feedback(message(a.typ.Feedback, "distance_remaining", 2.5)))
			return len(a.feedback) > 0
		})
		assert.Equal(t, map[ros.GoalID]float64{g.ID: 2.5}, a.feedback)
		assert.Empty(t, a.results)

		require.Error(t, g.Finish(ros.GoalCanceled, nil), "nobody has cancelled it")
		result := a.typ.Result.Zero()
		if a.typ.Result.Index("error_code") >= 0 { // not on Humble, where librcl needs Humble's definition
			result = message(a.typ.Result, "error_code", 7)
		}
		require.NoError(t, g.Finish(ros.GoalSucceeded, result))
		w.until("the end", func() bool { return a.results[g.ID] == ros.GoalSucceeded && a.statuses[g.ID] == ros.GoalSucceeded })
		assert.Equal(t, result.String(), a.lastReply.String())
		assert.Equal(t, []*ros.ServerGoal{other}, a.server.Active())
		require.Error(t, g.Finish(ros.GoalAborted, nil))
	})
}

func TestCancelIsAnsweredAsByRclcpp(t *testing.T) {
	onBothGraphs(t, func(t *testing.T, w *world) {
		allow := false
		a := newAction(w, ros.ActionServerOptions{
			Cancel:    func(_ *ros.ServerGoal, decide func(bool)) { w.nodes[0].After(0, func() { decide(allow) }) },
			Canceling: func(*ros.ServerGoal) {},
		})
		other, g := a.start(), a.send()
		assert.Equal(t, cancelReply{ros.CancelUnknownGoal, false}, a.cancel(g.ID), "before acceptance")
		assert.Equal(t, ros.GoalUnknown, a.result(g.ID))
		require.NoError(t, g.Accept())
		assert.Equal(t, cancelReply{ros.CancelRejected, false}, a.cancel(g.ID))
		allow = true
		assert.Equal(t, cancelReply{ros.CancelOK, true}, a.cancel(g.ID))
		assert.Equal(t, cancelReply{ros.CancelTerminated, false}, a.cancel(g.ID), "while canceling")
		require.NoError(t, g.Finish(ros.GoalCanceled, nil))
		assert.Equal(t, ros.GoalCanceled, a.result(g.ID))
		require.Error(t, a.client.Cancel(ros.GoalID{}))
		assert.Equal(t, ros.GoalExecuting, other.Status())
	})
}

func TestCancelClientNeedsNoType(t *testing.T) {
	onBothGraphs(t, func(t *testing.T, w *world) {
		a := newAction(w, ros.ActionServerOptions{})
		g := a.start()
		var seen []ros.GoalState
		guardian := must(w.node("guardian").CancelClient(a.client.CancelName(), ros.ActionHandler{
			Status: func(goals []ros.GoalState) { seen = goals },
		}))
		w.until("the latched status", func() bool { return guardian.Ready() && len(seen) == 1 })
		require.NoError(t, guardian.Cancel(g.ID))
		w.until("the end", func() bool { return seen[0] == ros.GoalState{ID: g.ID, Status: ros.GoalCanceled} })
		assert.Empty(t, a.cancels, "another client's reply")
	})
}

func TestSecondServerUnderOneNameIsNoticed(t *testing.T) {
	onBothGraphs(t, func(t *testing.T, w *world) {
		a := newAction(w, ros.ActionServerOptions{})
		w.until("one server", func() bool { return len(a.servers) == 1 })
		old := a.servers[0]
		second := must(w.node("again").ActionServer("go", a.typ, ros.ActionServerOptions{Goal: func(*ros.ServerGoal) {}}))
		w.until("two servers", func() bool { return len(a.servers) == 2 })
		require.NoError(t, a.server.Close())
		w.until("the new one alone", func() bool { return len(a.servers) == 1 })
		assert.NotEqual(t, old, a.servers[0])
		require.NoError(t, second.Close())
		w.until("none", func() bool { return len(a.servers) == 0 && !a.client.Ready() })
	})
}

func TestCancelByStampOrOfAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAction(inMemory(t), ros.ActionServerOptions{})
		first := a.start()
		between := time.Now()
		time.Sleep(time.Second)
		second, third := a.start(), a.start()

		cancel := must(msgs.Builtin("").Service("action_msgs/srv/CancelGoal"))
		client := must(a.nodes[1].Client("go/_action/cancel_goal", cancel, ros.ClientHandler{}))
		must(client.Call(message(cancel.Request, "goal_info", map[string]any{"stamp": between, "goal_id": map[string]any{"uuid": third.ID}})))
		a.until("the earlier and the named goal", func() bool { return first.Status().Ended() && third.Status().Ended() })
		assert.Equal(t, ros.GoalExecuting, second.Status())
		must(client.Call(cancel.Request.Zero()))
		a.until("all goals", func() bool { return second.Status() == ros.GoalCanceled })
	})
}

func TestResultsExpireAndRepeatedIDsAreRejected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAction(inMemory(t), ros.ActionServerOptions{})
		g := a.start()
		require.NoError(t, a.client.SendGoal(g.ID, g.Goal))
		a.until("the rejection", func() bool { return !a.accepted[g.ID] })
		require.NoError(t, g.Finish(ros.GoalAborted, nil))
		assert.Equal(t, ros.GoalAborted, a.result(g.ID))
		require.NoError(t, a.nodes[0].Spin(0))
		require.NoError(t, a.nodes[0].Spin(time.Minute))
		assert.Equal(t, ros.GoalUnknown, a.result(g.ID))
	})
}

func TestForgottenGoalGetsNoReply(t *testing.T) {
	a := newAction(inMemory(t), ros.ActionServerOptions{})
	forgotten, rejected := a.send(), a.send()
	a.client.Forget(forgotten.ID)
	require.NoError(t, forgotten.Accept())
	require.NoError(t, rejected.Reject())
	a.until("a reply", func() bool { return len(a.accepted) > 0 })
	assert.Equal(t, map[ros.GoalID]bool{rejected.ID: false}, a.accepted)
}

func TestActionIsRemappedByNameOrByParts(t *testing.T) {
	var byParts []ros.Remap
	for _, part := range []string{"send_goal", "cancel_goal", "get_result", "feedback", "status"} {
		byParts = append(byParts, ros.Remap{From: "drive/_action/" + part, To: "/go/_action/" + part})
	}
	a := newAction(inMemory(t), ros.ActionServerOptions{})
	for _, remaps := range [][]ros.Remap{{{From: "drive", To: "go"}}, byParts} {
		client := must(a.node("remapped", remaps...).ActionClient("drive", a.typ, ros.ActionHandler{}))
		a.until("the server", client.Ready)
		assert.Equal(t, "/go", client.CancelName())
	}
}

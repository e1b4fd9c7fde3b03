package core_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

const (
	guard = `
conditions:
  Guard: {topic: guard, type: std_msgs/msg/Bool, when: data, max_age: 1500ms}
`
	drives = `
blackboard: {x: 6}
actions:
  Drive: &drive
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    goal: {pose: {header: {stamp: now}, pose: {position: {x: "{x}"}}}}
    feedback: {distance_remaining: "{left}"}
    result: {error_code: "{code}"}
  Other: {<<: *drive, action: /navigate_to_pose}
`
	guardedDrive = `<ReactiveSequence><Guard/><Drive/></ReactiveSequence>`
)

func TestDoorMissionSendsEachGoalOnceAndCancelsWhenTheGuardFails(t *testing.T) {
	r := start(t, guard+drives, `<ReactiveSequence><Guard/><Sequence><Drive x="2.5"/><Other/></Sequence></ReactiveSequence>`)
	r.say(true)
	r.expect(0, "goal 1 Drive")
	goal := r.last(core.SendGoal).Message
	assert.Equal(t, 2.5, goal.Float("pose.pose.position.x"))
	assert.Equal(t, 1.0, goal.Float("pose.pose.orientation.w"))
	assert.EqualValues(t, epoch/time.Second, goal.Int("pose.header.stamp.sec"))
	r.accept(1)
	r.expect(105 * time.Millisecond)
	r.finish(1, goals.StatusSucceeded)
	r.expect(0, "goal 2 Other")
	assert.Equal(t, 6.0, r.last(core.SendGoal).Message.Float("pose.pose.position.x"))
	r.accept(2)
	r.expect(time.Second)
	r.say(false)
	r.expect(0, "cancel 2")
	assert.Equal(t, core.Failed, r.Phase())
	assert.Contains(t, r.lines, "Other halted, as Guard is false: cancelling goal 2")
}

func TestAnOldGoalsResultAndFeedbackNeverReachTheNext(t *testing.T) {
	r := start(t, guard+drives, `<KeepRunningUntilFailure><ForceSuccess>`+guardedDrive+`</ForceSuccess></KeepRunningUntilFailure>`)
	r.say(true)
	r.expect(0, "goal 1 Drive")
	r.accept(1)
	r.say(false)
	r.expect(0, "cancel 1")
	r.say(true)
	r.expect(0)
	r.apply(core.GoalStatus{GoalRef: core.GoalRef{Goal: 1}, Status: goals.StatusCanceled})
	r.expect(0, "goal 2 Drive")
	r.accept(2)
	feedback, err := r.Endpoints().Actions[0].Type.Feedback.New(map[string]any{"distance_remaining": 3})
	require.NoError(t, err)
	r.apply(core.GoalFeedback{GoalRef: core.GoalRef{Goal: 1}, Feedback: feedback})
	r.finish(1, goals.StatusCanceled)
	r.expect(time.Second)
	assert.Equal(t, []string{"Drive"}, r.RunningLeaves())
	assert.True(t, r.Machine().Get("left").IsNone())
	assert.True(t, r.Machine().Get("code").IsNone())

	r.apply(core.GoalFeedback{GoalRef: core.GoalRef{Goal: 2}, Feedback: feedback})
	r.expect(100 * time.Millisecond)
	assert.Equal(t, executive.Float(3), r.Machine().Get("left"))
}

func permutations(n int) (all [][]int) {
	if n == 0 {
		return [][]int{nil}
	}
	for _, rest := range permutations(n - 1) {
		for at := range n {
			all = append(all, append(append(append([]int{}, rest[:at]...), n-1), rest[at:]...))
		}
	}
	return all
}

func TestAnInstantGoalCompletesOnceInEveryOrder(t *testing.T) {
	for _, order := range permutations(5) {
		r := start(t, drives, `<Sequence><Script code="n:=0"/><Drive _post="n+=1"/></Sequence>`)
		r.expect(0, "goal 1 Drive")
		result, err := r.Endpoints().Actions[0].Type.Result.New(map[string]any{"error_code": 7})
		require.NoError(t, err)
		events := []core.Event{
			core.GoalResponse{GoalRef: core.GoalRef{Goal: 1}, Accepted: true},
			core.GoalFeedback{GoalRef: core.GoalRef{Goal: 1}, Feedback: r.Endpoints().Actions[0].Type.Feedback.Zero()},
			core.GoalStatus{GoalRef: core.GoalRef{Goal: 1}, Status: goals.StatusExecuting},
			core.GoalStatus{GoalRef: core.GoalRef{Goal: 1}, Status: goals.StatusSucceeded},
			core.GoalResult{GoalRef: core.GoalRef{Goal: 1}, Status: goals.StatusSucceeded, Result: result},
		}
		for _, i := range order {
			r.apply(events[i])
			r.expect(time.Millisecond)
		}
		require.Equal(t, core.Succeeded, r.Phase(), order)
		require.Equal(t, "1", r.Machine().Get("n").String(), order)
		require.Equal(t, executive.Int(7), r.Machine().Get("code"), order)
		require.Empty(t, r.Snapshot().Tracker.Goals, order)
	}
}

func TestALeafWaitsForItsServerUpToServerTimeout(t *testing.T) {
	r := startAlone(t, drives, `<Drive/>`)
	r.expect(5 * time.Second)
	r.apply(core.ActionReady{Ready: true})
	r.expect(0, "goal 1 Drive")

	r = startAlone(t, drives, `<Drive/>`)
	r.expect(10*time.Second - 1)
	assert.Equal(t, core.Running, r.Phase())
	r.expect(1)
	assert.Equal(t, core.Failed, r.Phase())
	assert.Equal(t, executive.String("no_server"), r.Machine().Get("failure_reason"))
}

func TestOnlySucceededIsSuccessAndScriptsCanReadWhy(t *testing.T) {
	for reason, answer := range map[string]func(*rig){
		"rejected":       func(r *rig) { r.apply(core.GoalResponse{GoalRef: core.GoalRef{Goal: 1}}) },
		"aborted":        func(r *rig) { r.finish(1, goals.StatusAborted) },
		"canceled":       func(r *rig) { r.finish(1, goals.StatusCanceled) },
		"unknown":        func(r *rig) { r.accept(1); r.finish(1, goals.StatusUnknown) },
		"server_lost":    func(r *rig) { r.accept(1); r.apply(core.ActionReady{}) },
		"accept_timeout": func(*rig) {},
		"result_lost":    func(r *rig) { r.apply(core.GoalStatus{GoalRef: core.GoalRef{Goal: 1}, Status: goals.StatusSucceeded}) },
	} {
		r := start(t, drives, `<Drive failure_reason="{why}" _onFailure="seen := why"/>`)
		r.expect(0, "goal 1 Drive")
		answer(r)
		r.run(3 * time.Second)
		assert.Equal(t, core.Failed, r.Phase(), reason)
		assert.Equal(t, executive.String(reason), r.Machine().Get("seen"))
	}
}

func TestTwoSpellingsOfOneActionShareItsResource(t *testing.T) {
	r := start(t, drives, `<Parallel><Drive/><Other/></Parallel>`)
	r.expect(0, "goal 1 Drive", "cancel 1")
	assert.Equal(t, executive.String("busy"), r.Machine().Get("failure_reason"))
}

func TestAGoalHaltedInItsOwnTickIsNeverSent(t *testing.T) {
	r := start(t, drives, `<Parallel success_count="1"><Drive/><AlwaysSuccess/></Parallel>`)
	r.expect(time.Second)
	assert.Equal(t, core.Succeeded, r.Phase())
}

func TestAFaultCancelsEveryGoal(t *testing.T) {
	r := start(t, drives, `<Parallel><Drive/><Sequence><Sleep msec="50"/><Script code="a := missing + 1"/></Sequence></Parallel>`)
	r.expect(50*time.Millisecond, "goal 1 Drive", "cancel 1")
	assert.Equal(t, core.Faulted, r.Phase())
	assert.Contains(t, r.Reason(), "missing")
}

func TestReplaceSendsANewGoalWithNoCancelAndAHaltCancelsBoth(t *testing.T) {
	r := start(t, `
blackboard: {to: {x: 1, y: 2, yaw: 3.141592653589793}}
actions:
  Follow: {action: go, type: nav2_msgs/action/NavigateToPose, goal: {pose: "{to}"}, replace: true}`, `<Follow/>`)
	r.expect(0, "goal 1 Follow")
	pose := r.last(core.SendGoal).Message.Message("pose")
	assert.Equal(t, "map", pose.Text("header.frame_id"))
	assert.Equal(t, 2.0, pose.Float("pose.position.y"))
	assert.InDelta(t, math.Sin(math.Pi/2), pose.Float("pose.orientation.z"), 1e-12)
	r.accept(1)
	r.expect(time.Second)
	r.apply(core.SetEntries{Blackboard: map[string]executive.Value{"to": executive.NewRecord(map[string]executive.Value{"x": executive.Int(4)})}})
	r.expect(0, "goal 2 Follow")
	r.apply(core.Stop{})
	r.expect(0, "cancel 1", "cancel 2")
}

func TestANewActionTypeNeedsOnlyItsFile(t *testing.T) {
	const bindings = `interfaces: [types]
actions:
  Grip: {action: grip, type: arm/action/Grip, goal: {force: "{force}", tool: "{tool}"}, success_when: held}`
	definition := []string{"types/arm/action/Grip.action", "float32 force\nstring tool\n---\nbool held\n---\n"}
	r := start(t, bindings, `<Grip force="1.5" tool="007"/>`, definition...)
	r.expect(0, "goal 1 Grip")
	assert.Equal(t, map[string]any{"force": 1.5, "tool": "007"}, r.last(core.SendGoal).Message.Map())
	r.finish(1, goals.StatusSucceeded)
	r.run(0)
	assert.Equal(t, executive.String("unsuccessful"), r.Machine().Get("failure_reason"))

	_, err := load(`interfaces: [types]
actions:
  Grip: {action: grip, type: arm/action/Grip, goal: {froce: 1}}`, `<Grip/>`, definition...)
	assert.EqualError(t, err, `m.yaml:5:54: arm/action/Grip_Goal has no field "froce" (did you mean "force"?)`)
}

func TestPauseCancelsFreezesTimeAndResumesAtTheSameLeaf(t *testing.T) {
	r := start(t, drives, `<Timeout msec="1000"><Sequence><Drive/><Other/></Sequence></Timeout>`)
	r.expect(0, "goal 1 Drive")
	r.finish(1, goals.StatusSucceeded)
	r.expect(400*time.Millisecond, "goal 2 Other")
	r.apply(core.Pause{})
	r.expect(0, "cancel 2")
	r.finish(2, goals.StatusCanceled)
	r.expect(time.Hour)
	r.apply(core.Resume{})
	r.expect(600*time.Millisecond-1, "goal 3 Other")
	r.expect(1, "cancel 3")
}

func TestServiceAndPublisherLeaves(t *testing.T) {
	const bindings = `
services:
  Ask: {service: ask, type: std_srvs/srv/SetBool, request: {data: true}, response: {message: "{said}"}, success_when: success, reply_timeout: 1s}
publishers:
  Tell: {topic: tell, type: std_msgs/msg/String, message: {data: "{said}"}}`
	r := start(t, bindings, `<Sequence><Ask/><Tell/></Sequence>`)
	r.expect(500*time.Millisecond, "call Ask")
	assert.True(t, r.last(core.CallService).Message.Bool("data"))
	response, err := r.Endpoints().Services[0].Type.Response.New(map[string]any{"success": true, "message": "open"})
	require.NoError(t, err)
	r.apply(core.ServiceReply{Call: 99, Response: response})
	r.expect(0)
	r.apply(core.ServiceReply{Call: 1, Response: response})
	r.expect(0, "publish Tell")
	assert.Equal(t, "open", r.last(core.Publish).Message.Text("data"))

	r = start(t, bindings, `<Ask/>`)
	r.expect(time.Second, "call Ask")
	assert.Equal(t, executive.String("no_reply"), r.Machine().Get("failure_reason"))
}

func TestInvariantsAreWatched(t *testing.T) {
	for invariant, tree := range map[string]string{
		"{while: Drive, holds: Guard}":     `<Sequence><Guard/><Other/><Drive/></Sequence>`,
		"{leaf: Other, only_after: Drive}": `<Sequence><Guard/><Other/><Drive/></Sequence>`,
		"{at_most_once: Other}":            `<Sequence><Guard/><Other/><Other/></Sequence>`,
	} {
		r := start(t, guard+drives+"invariants: ["+invariant+"]", tree)
		r.say(true)
		r.run(0)
		r.finish(1, goals.StatusSucceeded)
		r.say(false)
		r.run(time.Second)
		assert.Contains(t, r.lines, "invariant broken: "+r.plan.Mission.Invariants[0].String())
	}
}

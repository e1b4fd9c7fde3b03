//go:build cgo && linux

package guarantees_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

// rooms are those of the lift mission.
var rooms = map[string]struct {
	floor int64
	place string
}{"pharmacy": {0, "6,0"}, "ward_a": {2, "8,3"}, "ward_b": {2, "8,-3"}, "lab": {3, "5,2"}}

const lobby, cabin, locker = "2,0", "0,0", "the locker"

// unexplained counts the repeats that no kill accounts for. On a busy machine a guard gets too old, and halts a leaf.
const unexplained = "goals that came again after their guard was too old"

// building is the lift mission's world, and judges what the robot does there. Use it only on the node's goroutine.
type building struct {
	*harness.World
	random *rand.Rand
	// happened gets a value for each thing that the robot does, if there is room.
	happened   chan struct{}
	jobs, lift *ros.Publisher
	liftAt     int64

	// The robot is on its way from one floor to a room. It has begun next of the steps, and may have finished them.
	room, lastRoom string
	from           int64
	steps          []string
	next           int
	finished       bool
	leftFloor      bool
	// interrupted is set if the last step has had the power cut since it began.
	interrupted bool
	// still is set while nothing may move.
	still bool
	count map[string]int
}

func newBuilding(w *harness.World, seed uint64) *building {
	b := &building{
		World: w, random: rand.New(rand.NewPCG(seed, 1)), happened: make(chan struct{}, 1), count: map[string]int{},
	}
	w.Topic("emergency_stop", ros.LatchedQoS()).Once(false)
	w.Do(func() error {
		n, types := w.Node, w.Node.Config().Types
		text, number := must(types.Message("std_msgs/msg/String")), must(types.Message("std_msgs/msg/Int32"))
		b.jobs = must(n.Publisher("jobs", text, ros.LatchedQoS()))
		b.lift = must(n.Publisher("lift/open_at", number, ros.DefaultQoS()))
		n.Every(100*time.Millisecond, b.showLift)
		must(n.Subscribe("lift/call", number, ros.SubscribeOptions{Message: b.callLift}))
		for _, topic := range []string{"jobs/done", "jobs/failed"} {
			must(n.Subscribe(topic, text, ros.SubscribeOptions{Message: func(m *msgs.Message) { b.report(topic, m) }}))
		}
		base := ros.ActionServerOptions{Goal: b.drive, Canceling: b.stop}
		must(n.ActionServer("navigate_to_pose", navigateType(w), base))
		must(n.Server("locker/open", must(types.Service("std_srvs/srv/Trigger")), b.openLocker))
		b.nextJob()
		return nil
	})
	return b
}

func (b *building) check(holds bool, format string, args ...any) {
	if !holds {
		b.T.Errorf("%s; on the way to %s, %d of %q have begun", fmt.Sprintf(format, args...), b.room, b.next, b.steps)
	}
}

func (b *building) note(what string) {
	b.check(!b.still, "%s came before the mission was resumed", what)
	b.count[what]++
	select {
	case b.happened <- struct{}{}:
	default:
	}
}

func (b *building) publish(publisher *ros.Publisher, typeName string, data any) {
	t := must(b.Node.Config().Types.Message(typeName))
	assert.NoError(b.T, publisher.Publish(must(t.New(map[string]any{"data": data}))))
}

func (b *building) showLift() { b.publish(b.lift, "std_msgs/msg/Int32", b.liftAt) }

func (b *building) later(do func()) {
	b.Node.After(time.Duration(b.random.IntN(30_000))*time.Microsecond, do)
}

func (b *building) nextJob() {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(rooms)), func(room string) bool {
		return room == b.room || room == b.lastRoom
	})
	b.from, b.lastRoom, b.room = rooms[b.room].floor, b.room, others[b.random.IntN(len(others))]
	b.steps, b.next, b.leftFloor = []string{rooms[b.room].place, locker}, 0, false
	if b.from != rooms[b.room].floor {
		b.steps = slices.Insert(b.steps, 0, lobby, cabin, lobby)
	}
	b.publish(b.jobs, "std_msgs/msg/String", b.room)
}

// begin allows the next step once the last has finished, and no step again but the last goal.
func (b *building) begin(step string) {
	switch {
	case b.next < len(b.steps) && step == b.steps[b.next]:
		b.check(b.next == 0 || b.finished, "%s began before the step ahead of it had finished", step)
		b.next++
	case b.next > 0 && step == b.steps[b.next-1]:
		b.check(step != locker, "the locker opened twice")
		if b.interrupted {
			b.count["goals in doubt that came again"]++
		} else {
			b.count[unexplained]++
		}
	default:
		b.check(false, "%s is out of turn", step)
	}
	b.finished, b.interrupted = false, false
}

func (b *building) drive(goal *ros.ServerGoal) {
	b.note("goals")
	b.begin(fmt.Sprint(goal.Goal.Float("pose.pose.position.x"), ",", goal.Goal.Float("pose.pose.position.y")))
	assert.NoError(b.T, goal.Accept())
	number := b.count["goals"]
	b.later(func() {
		if !goal.Status().Ended() {
			b.finished = b.finished || number == b.count["goals"]
			assert.NoError(b.T, goal.Finish(ros.GoalSucceeded, nil))
		}
	})
}

func (b *building) stop(goal *ros.ServerGoal) {
	assert.NoError(b.T, goal.Finish(ros.GoalCanceled, nil))
}

func (b *building) callLift(call *msgs.Message) {
	b.note("calls of the lift")
	level := call.Int("data")
	b.check(level == rooms[b.room].floor || level == b.from && !b.leftFloor, "the lift was called to floor %d", level)
	b.leftFloor = b.leftFloor || level != b.from
	number := b.count["calls of the lift"]
	b.later(func() {
		// A robot that found the doors open has called again by now, and the lift must not turn back.
		if number == b.count["calls of the lift"] {
			b.liftAt = level
			b.showLift()
		}
	})
}

func (b *building) openLocker(request ros.Request) {
	b.note("openings of the locker")
	b.begin(locker)
	response := must(b.Node.Config().Types.Service("std_srvs/srv/Trigger")).Response
	b.later(func() { assert.NoError(b.T, request.Reply(must(response.New(map[string]any{"success": true})))) })
}

func (b *building) report(topic string, report *msgs.Message) {
	b.note("reports")
	if report.Text("data") == b.lastRoom {
		b.count["reports in doubt that came again"]++
		return
	}
	atRoom, opened := b.next == len(b.steps)-1 && b.finished, b.next == len(b.steps)
	b.check(report.Text("data") == b.room, "%v is about another job", report)
	b.check(opened || topic == "jobs/failed" && atRoom, "%s came too early", topic)
	b.check(topic == "jobs/done" || b.interrupted, "a job failed with no cause")
	b.count[topic]++
	b.nextJob()
}

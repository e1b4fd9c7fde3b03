package campaign

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/offline/verify/randomrun"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// growRestartable gives some of a mission's leaves the rule that is not their default.
func growRestartable(seed uint64) mission {
	m, random := grow(seed), rand.New(rand.NewPCG(seed, 18))
	m.restarts = true
	for _, id := range []string{"A", "B", "Creep", "Track", "S", "Sum"} {
		b := m.bindings[id]
		b.keys += randomrun.OneOf(random, "", ", on_restart: repeat", ", on_restart: fail")
		m.bindings[id] = b
	}
	return m
}

func TestNoRandomRunWithRestartsBreaksAProof(t *testing.T) {
	require.Greater(t, campaignOf(t, growRestartable, 0, 30)["invariants proved"], 5)
}

// twin is a core in a world that depends only on a seed, the step and the leaf, so that two can be compared.
type twin struct {
	*core.Core
	seed     uint64
	messages *randomrun.Messages
	now      core.Clock
	calls    []core.Effect
	log      []string
	// waits is set if its resume had to wait for a guard, and blind if one was unknown then.
	waits, blind bool
}

func (w *twin) random(step, about int) *rand.Rand {
	return rand.New(rand.NewPCG(w.seed, uint64(step)<<32|uint64(uint32(about))))
}

func (w *twin) apply(event core.Event) {
	if err := w.Apply(w.now, event); err != nil {
		panic(err)
	}
}

func (w *twin) connect() {
	for i := range w.View().Endpoints().Actions {
		w.apply(core.ActionReady{Action: i, Ready: true})
	}
	for i := range w.View().Endpoints().Services {
		w.apply(core.ServiceReady{Service: i, Ready: true})
	}
}

func (w *twin) pass(d time.Duration) {
	w.now.Steady, w.now.ROS = w.now.Steady+d, w.now.ROS+d
	w.apply(core.Held{}) // which only tells the time
}

// publish gives each topic a sample that no select passes over.
func (w *twin) publish(step int) {
	for i, topic := range w.View().Endpoints().Topics {
		// Two cores may number a topic differently, if entries have named it.
		random := w.random(step, int(crc32.ChecksumIEEE([]byte(topic.Resolved))))
		sample := w.messages.Of(random, topic.Type)
		for topic.TypeName == "std_msgs/msg/Float64" && sample.Float("data") == 1 {
			sample = w.messages.Of(random, topic.Type)
		}
		if topic.Feed.Kind == core.PoseFeed {
			sample = w.pose(topic.Type, random.IntN(4))
		}
		if topic.Feed.Kind != core.StaticFeed {
			w.apply(core.Sample{Topic: i, Message: sample})
		}
	}
}

// pose has the present stamp, as TF passes over an older one.
func (w *twin) pose(t *msgs.Type, x int) *msgs.Message {
	type fields = map[string]any
	pose, err := t.New(fields{"transforms": []fields{{
		"header":         fields{"frame_id": "map", "stamp": time.Unix(0, int64(w.now.ROS))},
		"child_frame_id": "base_link", "transform": fields{"translation": fields{"x": x}},
	}}})
	if err != nil {
		panic(err)
	}
	return pose
}

func (w *twin) serve(step int) {
	for _, g := range slices.Collect(w.View().Goals) {
		if g.IsStream() || g.Phase < goals.Sent || g.Phase == goals.Ended {
			continue
		}
		ref, random := core.GoalRef{Action: g.Action, Goal: g.ID}, w.random(step, int(g.Owner))
		action := w.View().Endpoints().Actions[g.Action].Type
		w.apply(core.GoalFeedback{GoalRef: ref, Feedback: w.messages.Of(random, action.Feedback)})
		status := randomrun.OneOf(random, 0, 0, 0, goals.StatusSucceeded, goals.StatusSucceeded, goals.StatusAborted)
		if g.Claim != goals.Wanted {
			status = goals.StatusCanceled
		}
		if status != 0 {
			w.apply(core.GoalResult{GoalRef: ref, Status: status, Result: w.messages.Of(random, action.Result)})
		}
	}
	w.calls = slices.DeleteFunc(w.calls, func(call core.Effect) bool {
		random, service := w.random(step, int(call.Node)), w.View().Endpoints().Services[call.Endpoint].Type
		answers := random.IntN(3) > 0
		if answers {
			response := w.messages.Of(random, service.Response)
			w.apply(core.ServiceReply{Service: call.Endpoint, Call: call.Call, Response: response})
		}
		return answers
	})
}

// answer is the first half of a step, and tick the second.
func (w *twin) answer(step int) {
	w.pass(randomrun.OneOf[time.Duration](w.random(step, 1<<20), 20, 60, 60, 400) * time.Millisecond)
	w.publish(step / 3)
	w.serve(step)
}

func (w *twin) tick(step int) {
	out := w.Tick(w.now)
	for _, e := range out.Effects {
		if e.Kind == core.CallService {
			w.calls = append(w.calls, e)
		}
		// Each process repeats a lock on a beat of its own. Its changes are among the notices.
		if e.Kind != core.OpenLock && e.Kind != core.ShutLock {
			w.log = append(w.log, fmt.Sprint("step ", step, ": effect ", e.Kind, " of node ", e.Node, " ", e.Message))
		}
	}
	for _, n := range out.Notices {
		switch n.Kind {
		case core.InvariantBroken, core.MissionEnded, core.LockOpened, core.LockShut:
			w.log = append(w.log, fmt.Sprint("step ", step, ": ", n))
		}
	}
}

// goOn ends a pause that is long enough for every guard to settle, and runs the steps that are left.
func (w *twin) goOn(from, steps int) (inDoubt []executive.NodeID) {
	for range 7 {
		for _, n := range w.Step(w.now).Notices {
			if n.Reason == core.InDoubt {
				inDoubt = append(inDoubt, n.Node)
			}
		}
		w.pass(400 * time.Millisecond)
		w.publish(-from)
		w.serve(-from)
	}
	w.Step(w.now)
	w.apply(core.Resume{})
	w.waits = w.View().Phase() == core.Paused
	for _, reading := range w.View().Readings {
		w.blind = w.blind || reading.Truth == core.Unknown
	}
	for step := from; step < steps && w.View().Phase().Live(); step++ {
		w.tick(step)
		w.answer(step + 1)
	}
	w.log = append(w.log, fmt.Sprint(w.View().Phase(), w.View().Machine().Blackboard()))
	return inDoubt
}

// doubts lists the leaves that a restart must fail. With those, or with one that a pause would fail, the two differ.
func (w *twin) doubts() (failing []executive.NodeID, differ bool) {
	view := w.View()
	for _, topic := range view.Endpoints().Topics {
		// A restart names a guard's topic at once, and a run that is only paused waits for its first tick.
		differ = differ || topic.IsPattern && view.Snapshot().Run.Ticks == 0
	}
	for g := range view.Goals {
		node := executive.NodeID(g.Owner)
		if g.Claim != goals.Halted && g.Out() && !view.Tree().Repeats(node, core.ActionLeaf) {
			failing = append(failing, node)
		}
		for _, rule := range view.Tree().Invariants {
			isOnce := rule.Kind.Keys[0].Name == "at_most_once" && slices.Contains(rule.Parts[0].Leaves, node)
			differ = differ || isOnce && g.Claim == goals.Wanted
		}
	}
	for _, call := range w.calls {
		differ = differ || view.Awaits(call.Call)
		if view.Awaits(call.Call) && !view.Tree().Repeats(call.Node, core.ServiceLeaf) {
			failing = append(failing, call.Node)
		}
	}
	slices.Sort(failing)
	return slices.Compact(failing), differ || failing != nil
}

func (w *twin) paused(t *testing.T, setup core.Setup) *twin {
	setup.Endpoints = w.View().Endpoints()
	paused := &twin{Core: core.New(setup, w.now), seed: w.seed, messages: w.messages, now: w.now}
	require.NoError(t, paused.Restore(w.View().Snapshot()))
	paused.apply(core.Pause{})
	return paused
}

// restarted has nothing of the first core but the bytes that a disk would hold.
func (w *twin) restarted(t *testing.T, setup core.Setup, types *msgs.Registry) *twin {
	stored, err := recording.Marshal(w.View().Checkpoint(nil).Restart())
	require.NoError(t, err)
	restart, err := recording.UnmarshalRestart(stored, w.View().Tree(), types)
	require.NoError(t, err)
	now := core.Clock{ROS: w.now.ROS}
	restarted := &twin{Core: core.New(setup, now), seed: w.seed, messages: w.messages, now: now}
	restarted.connect()
	restarted.apply(restart)
	return restarted
}

func compareRestartsWithPauses(t *testing.T, first, count uint64) tally {
	const steps = 14
	sum := tally{}
	for seed := first; seed < first+count; seed++ {
		m := growRestartable(seed)
		p, err := plan.Load("mission.yaml", reading(m.files()))
		require.NoError(t, err)
		tree, _ := p.Tree("") // It was compiled at load.
		setup, now := p.Setup(), core.Clock{Steady: time.Hour, ROS: time.Hour}
		setup.ManualTicks = true
		w := &twin{Core: core.New(setup, now), seed: seed, messages: &randomrun.Messages{}, now: now}
		w.apply(core.Start{Tree: tree.Tree})
		w.connect()
		// A restart comes before the answers of each step, and after them.
		for half := 0; half < 2*steps && w.View().Phase().Live(); half++ {
			paused, restarted := w.paused(t, setup), w.restarted(t, setup, p.Mission.Types)
			failing, differ := w.doubts()
			topics := len(restarted.View().Endpoints().Topics)
			failed := restarted.goOn(half/2, steps)
			require.ElementsMatch(t, failing, failed, "seed %d, half step %d:\n%v", seed, half, m)
			sum.addIf(differ, "restarts with an effect that is failed, or a call that is repeated")
			// A restart listens to the topics that entries name now, and a pause to those that ticks have met.
			isNamed := func(leaf *core.Condition) bool { return leaf.Naming != nil }
			sameTopics := len(paused.View().Endpoints().Topics) == topics &&
				(w.View().Ticks() > 0 || !slices.ContainsFunc(tree.Conditions(), isNamed))
			sum.addIf(!differ && !sameTopics, "restarts that listen to other topics than a pause")
			paused.goOn(half/2, steps)
			// A guard is unknown for both if its expression fails on the last sample.
			waits := restarted.waits && paused.blind
			sum.addIf(!differ && sameTopics && waits, "restarts that wait for a guard that a pause lacks too")
			if !differ && sameTopics && !waits {
				require.Equal(t, paused.log, restarted.log, "seed %d, half step %d:\n%v", seed, half, m)
				sum["restarts compared with a pause"]++
				sum["later effects compared"] += len(paused.log) - 1
			}
			if half%2 == 0 {
				w.answer(half / 2)
			} else {
				w.tick(half / 2)
			}
		}
		sum["missions"]++
	}
	t.Logf("\n%v", sum)
	return sum
}

func TestARestartAtEachStepGoesOnAsAPauseDoes(t *testing.T) {
	sum := compareRestartsWithPauses(t, 0, 40)
	require.Greater(t, sum["later effects compared"], 500)
	require.Positive(t, sum["restarts with an effect that is failed, or a call that is repeated"])
}

package core_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

const waitingDrive = `<ReactiveSequence><WaitUntil><Guard/></WaitUntil><Drive/></ReactiveSequence>`

// sayAs gives a sample of the first topic its value, and applies it.
func (r *rig) sayAs(sample core.Sample, value bool) {
	var err error
	sample.Message, err = r.Endpoints().Topics[0].Type.New(map[string]any{"data": value})
	require.NoError(r.t, err)
	r.apply(sample)
}

func TestALatchedGoWaitsForALaterLatchedStop(t *testing.T) {
	for _, keys := range []string{"sources: newest", "sources: all", "on_unknown: success"} {
		for _, order := range [][]uint64{{1, 2}, {2, 1}} {
			r := start(t, guardWith(keys)+drives, waitingDrive)
			r.apply(core.Discovery{})
			for _, publisher := range order {
				r.apply(core.PublisherJoined{Publisher: publisher, Latched: true})
				r.expect(100 * time.Millisecond)
				sample := core.Sample{Publisher: publisher, Sent: time.Duration(publisher), Arrived: epoch}
				r.sayAs(sample, publisher == 1)
				r.expect(100 * time.Millisecond)
			}
			r.apply(core.Discovery{Over: true})
			r.expect(time.Minute)
			r.sayAs(core.Sample{Publisher: 2, Sent: epoch, Arrived: epoch}, true)
			r.expect(0, "goal 1 Drive")
		}
	}
}

func TestAGoFromAPublisherThatLeftDoesNotOutliveAStop(t *testing.T) {
	r := start(t, guardWith("qos: latched")+drives, waitingDrive)
	r.apply(core.PublisherJoined{Publisher: 1, Node: "/base"})
	r.apply(core.PublisherJoined{Publisher: 2, Node: "/remote"})
	r.sayAs(core.Sample{Publisher: 1}, false)
	r.expect(time.Second)
	r.sayAs(core.Sample{Publisher: 2}, true)
	r.expect(time.Millisecond, "goal 1 Drive")
	assert.Contains(t, r.lines, "the publishers of /guard disagree: Guard is true by /remote, and false by /base")
	r.apply(core.PublisherLeft{Publisher: 2})
	r.expect(0, "cancel 1")
}

func TestASampleThatWaitedTooLongStartsNothing(t *testing.T) {
	r := start(t, guardWith("max_age: 500ms")+drives, waitingDrive)
	r.sayAs(core.Sample{Age: 3 * time.Second}, true)
	r.expect(time.Second)
	r.sayAs(core.Sample{Age: 400 * time.Millisecond}, true)
	r.expect(100*time.Millisecond, "goal 1 Drive")
	r.expect(1, "cancel 1")
}

func TestAPoseAgesFromItsArrivalUnlessItIsStatic(t *testing.T) {
	link := map[string]any{"transforms": []map[string]any{{
		"header": map[string]any{"frame_id": "map"}, "child_frame_id": "base_link",
	}}}
	for name, want := range map[string][]string{"/tf": nil, "/tf_static": {"goal 1 Drive"}} {
		r := start(t, "conditions: {Guard: {pose: {}, when: x < 1}}"+drives,
			`<Sequence><Sleep msec="500"/>`+waitingDrive+`</Sequence>`)
		for i, topic := range r.Endpoints().Topics {
			if topic.Resolved == name {
				message, err := topic.Type.New(link)
				require.NoError(t, err)
				r.apply(core.Sample{Topic: i, Message: message, Age: 700 * time.Millisecond})
			}
		}
		assert.Equal(t, want, r.run(2*time.Second), name)
	}
}

func TestNoFalseIsLostInABurstOrWithLostSamples(t *testing.T) {
	for name, stop := range map[string]func(*rig){
		"false": func(r *rig) { r.say(false) },
		"lost":  func(r *rig) { r.apply(core.SamplesLost{}) },
	} {
		r := start(t, guard+drives, waitingDrive)
		r.say(true)
		r.expect(time.Millisecond, "goal 1 Drive")
		stop(r)
		for range 600 {
			r.say(true)
		}
		assert.Equal(t, []string{"cancel 1"}, r.run(0), name)
	}
}

func TestAnUnknownThatEndedUnreadDoesNotCountTowardsGivingUp(t *testing.T) {
	r := start(t, guardWith("max_age: 500ms, on_unknown: failure, give_up_after: 10s"),
		`<Repeat num_cycles="2"><Fallback><Guard/><Sleep msec="20000"/></Fallback></Repeat>`)
	r.run(21 * time.Second)
	r.say(true)
	r.run(time.Minute)
	assert.Equal(t, core.Succeeded, r.Phase(), r.Reason())
}

func TestATickWithEveryKeyAndSeveralPartsDoesNotAllocate(t *testing.T) {
	bindings := "actions: {Drive: {action: drive, type: nav2_msgs/action/Wait}}\n" + `
conditions:
  Guard: {topic: range, type: sensor_msgs/msg/Range, when: range > 1, select: max_range > 0, sources: all,
          max_age: 1h, max_stamp_age: 1h, hold_for: 10ms, give_up_after: 1h}
  Silent: {topic: other, type: std_msgs/msg/Bool, when: data}`
	for _, parts := range []string{`<Guard/><Guard/>`, `<Guard/><Silent/>`} {
		r := start(t, bindings, `<ReactiveSequence><Sequence>`+parts+`</Sequence><Drive/></ReactiveSequence>`)
		message, err := r.Endpoints().Topics[0].Type.New(map[string]any{
			"range": 2, "max_range": 9, "header": map[string]any{"stamp": map[string]any{"sec": int(epoch.Seconds())}},
		})
		require.NoError(t, err)
		r.apply(core.Sample{Publisher: 1, Message: message})
		r.apply(core.Sample{Publisher: 2, Message: message})
		r.run(time.Second / 10)
		r.accept(1)
		r.run(3 * time.Second)
		require.True(t, slices.Contains(r.lines, "Guard is true: range was 2, which is > 1"), r.lines)
		assert.Zero(t, testing.AllocsPerRun(100, func() { r.core.Tick(r.now) }), parts)
	}
}

func TestASampleThatWasTakenBackWhileSelectLookedElsewhereDoesNotReturn(t *testing.T) {
	const bindings = `blackboard: {part: arm}
actions: {Drive: {action: drive, type: nav2_msgs/action/Wait}}
conditions:
  Guard: {topic: status, type: diagnostic_msgs/msg/DiagnosticStatus, select: name == part, when: level < 2, sources: `
	for sources, reporter := range map[string]uint64{"newest": 2, "all": 1} {
		r := start(t, bindings+sources+"}", waitingDrive)
		report := func(publisher uint64, level int) {
			message, err := r.Endpoints().Topics[0].Type.New(map[string]any{"name": "arm", "level": level})
			require.NoError(t, err)
			r.apply(core.Sample{Publisher: publisher, Message: message})
		}
		watch := func(part string) {
			r.apply(core.SetEntries{Blackboard: map[string]executive.Value{"part": executive.String(part)}})
		}
		report(1, 0)
		watch("leg")
		r.expect(time.Second)
		report(reporter, 2)
		watch("arm")
		r.expect(time.Second)
		report(reporter, 0)
		r.expect(0, "goal 1 Drive")
	}
}

func TestTheLogSaysThatAPublisherLeftAndNotThatItNeverSpoke(t *testing.T) {
	for _, sources := range []string{"sources: newest", "sources: all"} {
		for others, want := range []string{"no publisher is left", "the publisher of the last sample has left"} {
			r := start(t, guardWith(sources)+drives, waitingDrive)
			r.sayAs(core.Sample{Publisher: 1}, true)
			if others > 0 {
				r.apply(core.PublisherJoined{Publisher: 2})
			}
			r.expect(0, "goal 1 Drive")
			r.apply(core.PublisherLeft{Publisher: 1})
			r.expect(0, "cancel 1")
			assert.Contains(t, strings.Join(r.lines, "\n"), "Guard is unknown: "+want, sources)
		}
	}
}

func TestNothingRestartsAfterAFreezeUntilTheBacklogHasCome(t *testing.T) {
	const say = "\npublishers: {Say: {topic: say, type: std_msgs/msg/Empty}}"
	for _, c := range []struct {
		keys, guard string
		permits     bool
	}{
		{"sources: all", "<Guard/>", true},
		{"on_unknown: failure", "<Guard/>", true},
		{"sources: newest", "<Inverter><Guard/></Inverter>", false},
	} {
		for _, stopped := range []bool{false, true} {
			r := start(t, guardWith(c.keys)+drives+say,
				"<ReactiveSequence><WaitUntil>"+c.guard+"</WaitUntil><Sequence><Say/><Drive/></Sequence></ReactiveSequence>")
			r.say(c.permits)
			r.expect(time.Second/10, "goal 1 Drive", "publish Say")
			r.accept(1)
			r.apply(core.SamplesLost{})
			r.apply(core.Discovery{})
			r.expect(time.Millisecond, "cancel 1")
			r.finish(1, goals.StatusCanceled)
			r.expect(200 * time.Millisecond)
			r.say(c.permits != stopped)
			r.apply(core.Discovery{Over: true})
			if stopped {
				r.expect(time.Second)
			} else {
				r.expect(time.Second/10, "goal 2 Drive", "publish Say")
			}
		}
	}
}

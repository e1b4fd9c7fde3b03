package core_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

const everyEffect = `
conditions:
  A: {topic: a, type: std_msgs/msg/Bool, when: data}
  B: {topic: b, type: std_msgs/msg/Bool, when: data}
  C: {topic: c, type: std_msgs/msg/Bool, when: data}
actions:
  Drive: {action: drive, type: nav2_msgs/action/Wait}
services:
  Unlock: {service: unlock, type: std_srvs/srv/Trigger}
publishers:
  Start: {topic: belt, type: std_msgs/msg/Bool, message: {data: true}}
  Stop: {topic: belt, type: std_msgs/msg/Bool, message: {data: false}}
`

// set gives a condition of everyEffect one sample for each truth.
func (r *rig) set(name string, truths ...core.Truth) {
	for topic, endpoint := range r.Endpoints().Topics {
		for _, truth := range truths {
			if endpoint.Name != strings.ToLower(name) {
				break
			} else if truth == core.Unknown {
				r.apply(core.Sample{Topic: topic, Problem: "garbled"})
			} else {
				r.publish(topic, map[string]any{"data": truth == core.True})
			}
		}
	}
}

func TestABriefTrueStartsNoEffect(t *testing.T) {
	for leaf, sent := range map[string]string{
		"Drive": "goal 2 Drive", "Unlock": "call Unlock", "Start": "publish Start",
	} {
		r := start(t, everyEffect, `<ReactiveSequence><WaitUntil><A/></WaitUntil><`+leaf+`/></ReactiveSequence>`)
		r.expect(time.Second)
		r.set("A", core.True, core.False)
		r.expect(time.Second)
		r.set("A", core.True)
		r.expect(0, sent)
	}
}

func TestTheMessagesOfAHaltLeaveAfterABriefFalse(t *testing.T) {
	for _, tree := range []string{
		`<ReactiveFallback><ReactiveSequence><A/><Drive/></ReactiveSequence><Stop/></ReactiveFallback>`,
		`<Fallback><ReactiveSequence><A/><Drive/></ReactiveSequence><Stop/></Fallback>`,
		`<ReactiveSequence><Fallback><A/><ForceFailure><Stop/></ForceFailure></Fallback><Drive/></ReactiveSequence>`,
		`<ReactiveFallback><Sequence><Inverter><A/></Inverter><Stop/></Sequence><Drive/></ReactiveFallback>`,
		`<ReactiveFallback><ReactiveSequence><Sequence><A/><A/></Sequence><Drive/></ReactiveSequence>
			<Stop/></ReactiveFallback>`,
		`<WhileDoElse><A/><Drive/><Stop/></WhileDoElse>`,
	} {
		r := start(t, everyEffect, tree)
		r.set("A", core.True)
		r.expect(time.Second/10, "goal 1 Drive")
		r.accept(1)
		r.set("A", core.False, core.True)
		assert.Equal(t, []string{"cancel 1", "publish Stop"}, r.run(0), tree)
	}
}

func TestTheEndOfAWaitSendsAStopAndNoStart(t *testing.T) {
	r := start(t, everyEffect,
		`<ReactiveFallback><ReactiveSequence><A/><B/></ReactiveSequence><Stop/></ReactiveFallback>`)
	r.set("A", core.True)
	r.expect(time.Second)
	r.set("A", core.False, core.True)
	r.expect(0, "publish Stop")

	r = start(t, everyEffect,
		`<ReactiveSequence><ReactiveFallback><A/><B/></ReactiveFallback><Start/></ReactiveSequence>`)
	r.set("A", core.False)
	r.expect(time.Second)
	r.set("A", core.True, core.False)
	r.expect(time.Second)
}

func TestAPartThatFailsWhileAnotherIsAwaitedStartsNoEffect(t *testing.T) {
	for _, leaf := range []string{"<Drive/>", "<Unlock/>", "<Start/>"} {
		r := start(t, everyEffect, `<ReactiveSequence><Sequence><A/><B/></Sequence>`+leaf+`</ReactiveSequence>`)
		r.set("A", core.True)
		r.expect(time.Second)
		r.set("A", core.False)
		r.expect(time.Second)
		r.set("B", core.True)
		r.expect(time.Second)
		assert.Equal(t, core.Failed, r.Phase(), leaf)
	}
}

func TestAGuardThatHasWaitedAndStillHoldsSendsItsMessageOnce(t *testing.T) {
	r := start(t, everyEffect,
		`<ReactiveSequence><Sequence><A/><B/></Sequence><Sequence><Start/><Drive/></Sequence></ReactiveSequence>`)
	r.set("A", core.True)
	r.expect(time.Second)
	r.set("B", core.True)
	r.expect(time.Second/10, "publish Start", "goal 1 Drive")
}

// formula is a guard, with its value when all of its parts are read at once.
type formula struct {
	xml   string
	value func(world map[string]core.Truth) core.Truth
}

func randomFormula(random *rand.Rand, depth int) formula {
	kind := random.IntN(7)
	if depth == 0 || kind == 0 {
		name := string(rune('A' + random.IntN(3)))
		return formula{"<" + name + "/>", func(world map[string]core.Truth) core.Truth { return world[name] }}
	}
	id := []string{1: "Inverter", "WaitUntil", "Sequence", "ReactiveSequence", "Fallback", "ReactiveFallback"}[kind]
	first, second := randomFormula(random, depth-1), formula{}
	if kind > 2 {
		second = randomFormula(random, depth-1)
	}
	xml := fmt.Sprintf("<%s>%s%s</%[1]s>", id, first.xml, second.xml)
	return formula{xml, func(world map[string]core.Truth) core.Truth {
		switch value := first.value(world); {
		case value == core.Unknown, id == "WaitUntil" && value == core.False:
			return core.Unknown
		case id == "Inverter":
			return core.True + core.False - value
		case value == core.True && strings.HasSuffix(id, "Sequence"),
			value == core.False && strings.HasSuffix(id, "Fallback"):
			return second.value(world)
		default:
			return value
		}
	}}
}

func TestNoEffectStartsUnlessItsWholeGuardHoldsNow(t *testing.T) {
	started := 0
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 1))
		guard, leaf := randomFormula(random, 3), []string{"<Drive/>", "<Unlock/>", "<Start/>"}[seed%3]
		tree := `<KeepRunningUntilFailure><ForceSuccess><ReactiveSequence>` + guard.xml + `<Sequence>` + leaf +
			`<Sleep msec="50"/></Sequence></ReactiveSequence></ForceSuccess></KeepRunningUntilFailure>`
		r, world := start(t, everyEffect, tree), map[string]core.Truth{}
		var story []string
		for range 60 {
			for range random.IntN(4) {
				name, truth := string(rune('A'+random.IntN(3))), core.Truth(random.IntN(3))
				r.set(name, truth)
				world[name], story = truth, append(story, fmt.Sprint(name, "=", truth))
			}
			sent := r.run(time.Duration(10+random.IntN(30)) * time.Millisecond)
			story = append(story, fmt.Sprint(sent))
			if slices.ContainsFunc(sent, func(effect string) bool { return !strings.HasPrefix(effect, "cancel") }) {
				started++
				require.Equal(t, core.True, guard.value(world), "seed %d: %s\n%v", seed, guard.xml, story)
			}
			for _, g := range r.Snapshot().Tracker.Goals {
				r.accept(g.ID)
				r.finish(g.ID, goals.StatusSucceeded)
			}
		}
	}
	assert.Greater(t, started, 2000)
}

const onALimit = `
blackboard: {limit: 0}
conditions:
  Above: {topic: level, type: std_msgs/msg/Int32, when: data > limit}
actions:
  Drive: {action: drive, type: nav2_msgs/action/Wait}
streams:
  Creep: {topic: cmd_vel, type: geometry_msgs/msg/Twist}
services:
  Unlock: {service: unlock, type: std_srvs/srv/Trigger}
publishers:
  Start: {topic: belt, type: std_msgs/msg/Bool, message: {data: true}}
`

func TestOnlyGoalsAndStreamsWaitForAGuardThatTheTickHasMadeFalse(t *testing.T) {
	const raise = `<Script code="limit = 9"/>`
	guarded := func(rest string) string {
		return `<ReactiveSequence><Above/><Sequence>` + rest + `</Sequence></ReactiveSequence>`
	}
	for _, c := range []struct {
		tree  string
		want  []core.EffectKind
		ticks uint64
	}{
		{guarded(raise + `<Drive/>`), nil, 2},
		{guarded(raise + `<Creep/>`), nil, 2},
		{guarded(`<Parallel><Drive/>` + raise + `</Parallel>`), nil, 2},
		{guarded(raise + `<Start/><Parallel><Unlock/><Drive/></Parallel>`),
			[]core.EffectKind{core.CallService, core.Publish}, 2},
		// The guard still holds, is not read again, or holds again whenever it is read.
		{guarded(`<Script code="limit = 1"/><Drive/>`), []core.EffectKind{core.SendGoal}, 1},
		{`<Sequence><Above/>` + raise + `<Drive/></Sequence>`, []core.EffectKind{core.SendGoal}, 1},
		{`<ReactiveSequence><Script code="limit = 0"/><Above/>` + raise + `<Drive/></ReactiveSequence>`,
			[]core.EffectKind{core.SendGoal}, 2},
	} {
		r := start(t, onALimit, c.tree)
		r.publish(0, map[string]any{"data": 5})
		r.run(5 * time.Millisecond)
		var started []core.EffectKind
		for _, e := range r.effects {
			if e.Kind.Acts() {
				started = append(started, e.Kind)
			}
		}
		assert.Equal(t, c.want, started, c.tree)
		assert.Equal(t, c.ticks, r.Ticks(), c.tree)
		assert.Zero(t, testing.AllocsPerRun(10, func() { r.core.Tick(r.now) }), c.tree)
	}
}

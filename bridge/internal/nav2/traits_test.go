package nav2_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	bt "github.com/espalier-bt/espalier/executive"
)

// The built-in nodes are tested here too, since a mission's registry has both sets.

// attributesOf gives those with which a node is tried, a typical set first. Each loop has three rounds in that one.
func attributesOf(spec bt.Spec) []string {
	const path = `path="{path}"`
	sets := map[string][]string{
		"Parallel":             {``, `failure_count="2"`, `failure_count="0"`, `success_count="1"`, `success_count="{n}"`},
		"ParallelAll":          {``, `max_failures="{n}"`},
		"Repeat":               {spec.Example, `num_cycles="-1"`, `num_cycles="0"`, `num_cycles="{n}"`},
		"RetryUntilSuccessful": {spec.Example, `num_attempts="-1"`, `num_attempts="0"`, `num_attempts="{n}"`},
		"ForEach":              {`items="a;b;c"`, `items=""`},
		"LoopInt":              {spec.Example, spec.Example + ` if_empty="SKIPPED"`, spec.Example + ` if_empty="{status}"`},
		"Precondition":         {`if="n > 1"`, `if="n > 1" else="RUNNING"`, `if="n > 1" else="{status}"`},
		"RunOnce":              {``, `then_skip="false"`},
		"ScriptCondition":      {`code="n > 1"`},
		"SetBlackboard":        {spec.Example, `value="{missing}" output_key="other"`},
		"Sleep":                {spec.Example, `msec="0"`},
		"Delay":                {spec.Example, `delay_msec="0"`},
		"Timeout":              {`msec="500"`, `msec="{n}"`},

		"PathExpiringTimer":    {path + ` seconds="0.2"`},
		"PathLongerOnApproach": {path + ` prox_len="9" length_factor="1"`},
		"ControllerSelector":   {``, `default_controller="a"`},
		"RoundRobin":           {`wrap_around="true"`, `wrap_around="false"`},
		"PersistentSequence":   {`current_child_idx="{n}"`},
	}[spec.ID]
	switch {
	case strings.HasPrefix(spec.ID, "Switch"):
		return []string{`variable="{n}" case_1="1" case_2="2"`}
	case strings.HasPrefix(spec.ID, "BlackboardCheck"):
		return []string{`value_A="{n}" value_B="1"`, `value_A="{n}" value_B="1" return_on_mismatch="{status}"`}
	case sets == nil:
		return []string{spec.Example}
	}
	return sets
}

func childrenOf(spec bt.Spec) int {
	if cases, err := strconv.Atoi(strings.TrimPrefix(spec.ID, "Switch")); err == nil {
		return cases + 1
	}
	if spec.ID == "RecoveryNode" {
		return 2
	}
	return map[bt.NodeKind]int{bt.Decorator: 1, bt.Control: 3}[spec.Kind]
}

// observe runs a node in many short missions, over random children, under a parent that halts it at random.
func observe(t *testing.T, spec bt.Spec, attributes string) *observation {
	const missions, ticks = 12, 60
	o := &observation{Rand: rand.New(rand.NewPCG(1, 2)), seen: map[string]bool{}}
	tree := fmt.Sprintf("<Parent><%s %s>%s</%[1]s></Parent>", spec.ID, attributes, strings.Repeat("<Child/>", childrenOf(spec)))
	for mission := range missions {
		r := &rig{t: t, distro: distroWith(spec.ID), register: o.register}
		r.start("blackboard: {goals: [{x: 1, y: 0}, {x: 2, y: 0}], goal: {x: 1, y: 0}}", tree)
		o.node = r.Tree().Nodes[1]
		o.beginMission()
		// A machine with no host makes a node that reaches for the world fault.
		alone := r.Tree().Program.NewMachine(nil)
		for range ticks {
			o.changeWorld(r, mission%2 == 0)
			machine, entries := r.Machine(), o.newEntries()
			if spec.Traits.Effect == bt.Pure {
				machine = alone
				for key, value := range entries {
					require.NoError(t, alone.Set(key, value))
				}
				_, err := alone.Tick(r.now.Steady)
				require.NoError(t, err)
			} else {
				r.apply(core.SetEntries{Blackboard: entries})
				o.serve(r, r.core.Tick(r.now))
				require.Equal(t, core.Running, r.Phase(), r.Reason())
			}
			_, timed := machine.NextDeadline()
			target := machine.Get("target")
			o.note(hasTimer, timed)
			o.note(removesTarget, target.IsNone())
			o.note(writesTarget, !target.IsNone() && !target.Equal(bt.String("old")))
		}
	}
	return o
}

func (o *observation) newEntries() map[string]bt.Value {
	entries := map[string]bt.Value{
		"n": bt.Int(o.Int64N(4)), "code": bt.Int(100 * o.Int64N(3)), "status": bt.String(o.anyResult().String()), "target": bt.String("old"),
	}
	if o.IntN(4) == 0 {
		entries["goal"] = bt.NewRecord(map[string]bt.Value{"x": bt.Float(o.Float64()), "y": bt.Float(0)})
	}
	return entries
}

func (o *observation) changeWorld(r *rig, withPoses bool) {
	r.wait(time.Duration(o.IntN(400)) * time.Millisecond)
	if o.IntN(3) == 0 {
		r.setPath([][]float64{{}, {0, 0, 1, 0}, {0, 0, 0, 3, 1, 0}}[o.IntN(3)]...)
	}
	for _, topic := range r.Endpoints().Topics {
		switch {
		case topic.Resolved == "/tf" && withPoses && o.IntN(3) == 0:
			r.moveTo(3*o.Float64(), 0)
		case strings.HasSuffix(topic.Resolved, "_selector") && o.IntN(20) == 0:
			r.publish(topic.Resolved, fields{"data": "b"})
		case topic.Feed.Kind == core.RequestFeed && o.IntN(6) == 0, topic.Resolved == "/odom" && o.IntN(3) == 0:
			r.publish(topic.Resolved, nil)
		}
	}
}

// serve answers most goals and calls, and leaves the rest to time out.
func (o *observation) serve(r *rig, out *core.Output) {
	for _, effect := range slices.Clone(out.Effects) {
		o.note(acts, true)
		r.last[effect.Kind] = effect
		switch {
		case o.IntN(5) == 0:
		case effect.Kind == core.SendGoal:
			r.respond(true)
			r.finish([]goals.Status{goals.StatusSucceeded, goals.StatusAborted}[o.IntN(2)], nil)
		case effect.Kind == core.CallService:
			response := fields{"is_valid": o.IntN(2) == 0, "success": o.IntN(4) > 0}
			of := r.Endpoints().Services[effect.Endpoint].Type.Response
			maps.DeleteFunc(response, func(name string, _ any) bool { return of.Index(name) < 0 })
			r.reply(response)
		}
	}
}

func TestEachNodeKeepsToItsTraits(t *testing.T) {
	require.Greater(t, len(allIDs()), 120)
	for _, id := range allIDs() {
		spec, _ := registryOf(distroWith(id)).Lookup(id)
		assert.NotZero(t, spec.Traits.Effect, "%s declares no effect", id)
		for i, attributes := range attributesOf(spec) {
			t.Run(id+" "+attributes, func(t *testing.T) {
				o := observe(t, spec, attributes)
				assert.Empty(t, o.breaches(o.node.Traits, i == 0))
			})
		}
	}
}

func TestWrongTraitsAreFoundOut(t *testing.T) {
	registry := plan.Bare(plan.Options{}).Registry()
	for _, c := range []struct {
		id    string
		spoil func(*bt.Traits)
	}{
		{"Parallel", func(t *bt.Traits) { t.Concurrent = false }},
		{"PipelineSequence", func(t *bt.Traits) { t.Concurrent = false }},
		{"WhileDoElse", func(t *bt.Traits) { t.Reactive = false }},
		{"Sequence", func(t *bt.Traits) { t.Reactive = true }},
		{"Sequence", func(t *bt.Traits) { t.Remembers = true }},
		{"SequenceWithMemory", func(t *bt.Traits) { t.Remembers = false }},
		{"RunOnce", func(t *bt.Traits) { t.Remembers = false }},
		{"AsyncFallback", func(t *bt.Traits) { t.Pauses = false }},
		{"ForEach", func(t *bt.Traits) { t.Pauses = true }},
		{"Fallback", func(t *bt.Traits) { t.Order = bt.UntilFailure }},
		{"RoundRobin", func(t *bt.Traits) { t.Order = bt.UntilSuccess }},
		{"Parallel", func(t *bt.Traits) { t.Order = bt.UntilAllEnd }},
		{"RecoveryNode", func(t *bt.Traits) { t.Order = bt.ByFirstChild }},
		{"IfThenElse", func(t *bt.Traits) { t.Order = bt.ByPorts }},
		{"WaitUntil", func(t *bt.Traits) { t.OnSkipped = 0 }},
		{"RetryUntilSuccessful", func(t *bt.Traits) { t.OnFailure = bt.OneOf(bt.Failure) }},
		{"DistanceController", func(t *bt.Traits) { t.Returns = bt.OneOf(bt.Running) }},
		{"PathLongerOnApproach", func(t *bt.Traits) { t.Returns = 0 }},
		{"PathLongerOnApproach", func(t *bt.Traits) { t.OnFailure = bt.OneOf(bt.Success) }},
		{"GoalUpdated", func(t *bt.Traits) { t.Returns = bt.OneOf(bt.Failure) }},
		{"RemovePassedGoals", func(t *bt.Traits) { t.Returns = bt.OneOf(bt.Success, bt.Failure) }},
		{"ControllerSelector", func(t *bt.Traits) { t.Returns = bt.OneOf(bt.Success) }},
		{"IsPathValid", func(t *bt.Traits) { t.Effect = bt.Senses }},
		{"TruncatePath", func(t *bt.Traits) { t.Takes = bt.Brief }},
		{"SetBlackboard", func(t *bt.Traits) { t.Writes = "" }},
		{"Precondition", func(t *bt.Traits) { t.Timed = true }},
	} {
		spec, _ := registry.Lookup(c.id)
		o := observe(t, spec, attributesOf(spec)[0])
		wrong := o.node.Traits
		c.spoil(&wrong)
		assert.NotEmpty(t, o.breaches(wrong, true), "%s: %+v", c.id, wrong)
	}
}

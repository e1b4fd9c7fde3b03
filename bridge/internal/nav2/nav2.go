// Package nav2 holds the nodes of Nav2's stock behavior trees, under Nav2's
// IDs, ports and defaults. docs/nav2.md lists where they differ.
package nav2

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	bt "github.com/espalier-bt/espalier/executive"
)

// library builds the nodes of one plan.
type library struct {
	settings mission.Nav2
	registry *bt.Registry
}

// linker reaches what package leaf does not offer: TF, odometry, and the goals of other leaves.
func linker(b *bt.Builder) *core.Linker {
	found, _ := core.LinkerOf(b) // Only a plan registers these nodes, and it always compiles with a linker.
	return found
}

// guarding tells whether a reactive parent is ticking the node ahead of a later one that is running.
func guarding(c *bt.Context) bool { return core.ViewOf(c).Guarding(c.Node()) }

// Register adds each node whose ID is still free, so that a user's own node or binding wins.
func Register(registry *bt.Registry, settings mission.Nav2) {
	l := library{settings, registry}
	for _, register := range []func(){
		l.registerActions, l.registerCancelControl, l.registerServices, l.registerSelectors, l.registerGoalUpdater,
		l.registerControls, l.registerPacers, l.registerGoalConditions, l.registerErrorConditions,
		l.registerPathNodes, l.registerRemovePassedGoals,
	} {
		register()
	}
}

func add[S any](l library, id string, kind bt.NodeKind, traits bt.Traits, doc string, build func(*bt.Builder) bt.Behavior[S]) {
	addWith(l, bt.Register[S], bt.Spec{ID: id, Kind: kind, Doc: doc, Traits: traits}, build)
}

// addWith panics on an error, which only a mistake in this package can cause.
func addWith[B any](l library, register func(*bt.Registry, bt.Spec, B) error, spec bt.Spec, build B) {
	if _, taken := l.registry.Lookup(spec.ID); taken {
		return
	}
	if err := register(l.registry, spec, build); err != nil {
		panic(err)
	}
}

// The sets of which the nodes' traits are made.
const (
	running bt.StatusSet = 1 << bt.Running
	success bt.StatusSet = 1 << bt.Success
	failure bt.StatusSet = 1 << bt.Failure
)

// sensor gives the traits of a leaf that depends on the robot or on its goal.
func sensor(returns bt.StatusSet) bt.Traits { return bt.Traits{Effect: bt.Senses, Returns: returns} }

// gate gives the traits of a decorator that passes on its child's result, or returns one of its own in place of ticking it.
func gate(effect bt.Effect, own bt.StatusSet) bt.Traits {
	return bt.Traits{Effect: effect, Returns: own, OnSuccess: success, OnFailure: failure}
}

type stateless = bt.Behavior[bt.NoState]

// fresh tells whether a node starts anew. One that its parent left at SUCCESS or FAILURE does not.
func fresh(c *bt.Context) bool { return c.Status() == bt.Idle }

func verdict(holds bool) bt.Status {
	if holds {
		return bt.Success
	}
	return bt.Failure
}

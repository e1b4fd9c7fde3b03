// Package nav2 holds the nodes of Nav2's behavior trees, under the IDs, ports
// and defaults of one distribution. docs/nav2.md lists where they differ.
package nav2

import (
	"fmt"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/internal/distros"
)

// distroSet holds the distributions that have a node or a port. The zero set stands for all.
type distroSet uint32

const (
	sinceJazzy   = ^distroSet(1<<distros.Jazzy - 1)
	sinceKilted  = ^distroSet(1<<distros.Kilted - 1)
	sinceLyrical = ^distroSet(1<<distros.Lyrical - 1)
	onlyKilted   = distroSet(1 << distros.Kilted)
)

func (s distroSet) has(d distros.Distro) bool { return s == 0 || s&(1<<d) != 0 }

// library builds the nodes of one plan.
type library struct {
	settings mission.Nav2
	registry *bt.Registry
	// within limits the nodes that are added, and elsewhere gets a hint for each that is left out.
	within    distroSet
	elsewhere map[string]string
}

// Register adds each node whose ID is still free, so that a user's own node or binding wins.
// It gives a hint for each node that only other distributions have.
func Register(registry *bt.Registry, settings mission.Nav2) (hints map[string]string) {
	l := library{settings: settings, registry: registry, elsewhere: map[string]string{}}
	for _, register := range []func(){
		l.registerActions, l.registerCancels, l.registerServices, l.registerSelectors, l.registerGoalUpdater,
		l.registerControls, l.registerPauseResume, l.registerPacers, l.registerGoalConditions, l.registerErrorConditions,
		l.registerPathNodes, l.registerProgressNodes, l.registerWaypointNodes, l.registerPoseNodes, l.registerSensors,
	} {
		register()
	}
	return l.elsewhere
}

// only gives a library whose nodes exist in some distributions.
func (l library) only(set distroSet) library {
	l.within = set
	return l
}

func (l library) is(set distroSet) bool { return set.has(l.settings.Distro) }

// hasPort tells whether this distribution has a port, and refuses a node that sets one that it lacks.
func (l library) hasPort(b *bt.Builder, set distroSet, port string) bool {
	if l.is(set) {
		return true
	}
	b.OmitEmpty(port)
	if _, given := b.Attribute(port); given {
		b.Errorf(l.hint(set), "%s has no port %q", b.ID(), port)
	}
	return false
}

func (l library) hint(set distroSet) string {
	first := distros.Humble
	for !set.has(first) {
		first++
	}
	return fmt.Sprintf("Nav2 has it in %s, and not in %s: give --ros-distro %s if that is the robot's",
		first.Title(), l.settings.Distro.Title(), first)
}

func add[S any](l library, spec bt.Spec, build func(*bt.Builder) bt.Behavior[S]) {
	addWith(l, bt.Register[S], spec, build)
}

// addWith panics on an error, which only a mistake in this package can cause.
func addWith[B any](l library, register func(*bt.Registry, bt.Spec, B) error, spec bt.Spec, build B) {
	if _, taken := l.registry.Lookup(spec.ID); taken {
		return
	}
	if !l.is(l.within) {
		l.elsewhere[spec.ID] = l.hint(l.within)
		return
	}
	if err := register(l.registry, spec, build); err != nil {
		panic(err)
	}
}

// linker reaches what package leaf does not offer: TF, odometry, requests, and the goals of other leaves.
func linker(b *bt.Builder) *core.Linker {
	found, _ := core.LinkerOf(b) // Only a plan registers these nodes, and it always compiles with a linker.
	return found
}

// guarding tells whether a reactive parent is ticking the node ahead of a later one that is running.
func guarding(c *bt.Context) bool { return core.ViewOf(c).Guarding(c.Node()) }

// The sets of which the nodes' traits are made.
const (
	running bt.StatusSet = 1 << bt.Running
	success bt.StatusSet = 1 << bt.Success
	failure bt.StatusSet = 1 << bt.Failure
)

// sensor gives the traits of a leaf that depends on the robot, or looks inside messages.
func sensor(returns bt.StatusSet) bt.Traits { return bt.Traits{Effect: bt.Senses, Returns: returns} }

// gate gives the traits of a decorator that passes on its child's result, or returns its own in place of ticking it.
func gate(effect bt.Effect, own bt.StatusSet) bt.Traits {
	return bt.Traits{Effect: effect, Returns: own, OnSuccess: success, OnFailure: failure}
}

type stateless = bt.Behavior[bt.NoState]

// ticking makes a behavior of a tick that keeps no state.
func ticking(tick func(*bt.Context) bt.Status) stateless {
	return stateless{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status { return tick(c) }}
}

// fresh tells whether a node starts anew. One that its parent left at SUCCESS or FAILURE does not.
func fresh(c *bt.Context) bool { return c.Status() == bt.Idle }

// restarts is fresh for a condition with a memory. A reactive parent resets one on every tick, which in Nav2
// hides all that it waits for.
func restarts(c *bt.Context) bool { return fresh(c) && !guarding(c) }

func verdict(holds bool) bt.Status {
	if holds {
		return bt.Success
	}
	return bt.Failure
}

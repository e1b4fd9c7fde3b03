// Package nodes holds the built-in nodes of BehaviorTree.CPP 4.10. They use
// only the public API of package executive, so each is also an example.
package nodes

import (
	bt "github.com/espalier-bt/espalier/executive"
)

// NewRegistry returns a registry with every built-in node.
func NewRegistry() *bt.Registry {
	r := &bt.Registry{}
	for _, register := range []func(*bt.Registry){
		registerSequences, registerReactive, registerParallel, registerParallelAll,
		registerIfThenElse, registerWhileDoElse, registerTryCatch, registerSwitches,

		registerResultMaps, registerKeepRunning, registerWaitUntil, registerRepeats, registerRunOnce, registerPrecondition,
		registerTimeout, registerDelay, registerLoops, registerForEach, registerEntryUpdated, registerBlackboardChecks,

		registerConstants, registerScripts, registerSetBlackboard, registerUnsetBlackboard, registerSleep,
	} {
		register(r)
	}
	return r
}

// The sets of which the nodes' traits are made.
const (
	running bt.StatusSet = 1 << bt.Running
	success bt.StatusSet = 1 << bt.Success
	failure bt.StatusSet = 1 << bt.Failure
	skipped bt.StatusSet = 1 << bt.Skipped
)

// add registers a node as pure, which each built-in one is.
// It panics on an error, which only a mistake in this package can cause.
func add[S any](r *bt.Registry, spec bt.Spec, build func(*bt.Builder) bt.Behavior[S]) {
	spec.Traits.Effect = bt.Pure
	if err := bt.Register(r, spec, build); err != nil {
		panic(err)
	}
}

// fixed is the build function of a node with no ports.
func fixed[S any](behavior bt.Behavior[S]) func(*bt.Builder) bt.Behavior[S] {
	return func(*bt.Builder) bt.Behavior[S] { return behavior }
}

// forget is the Halt of a node that starts afresh.
func forget[S any](_ *bt.Context, state *S) {
	var zero S
	*state = zero
}

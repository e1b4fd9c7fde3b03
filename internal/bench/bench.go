// Package bench times trees in the CPU time of one thread, which other programs disturb least.
package bench

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/executive"
)

// Time gives the CPU time that work takes.
func Time(work func() error) (time.Duration, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var start, end unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &start); err != nil {
		return 0, err
	}
	if err := work(); err != nil {
		return 0, err
	}
	err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &end)
	return time.Duration(end.Nano() - start.Nano()), err
}

// Load gives a machine for a tree file or a mission, and the time that reading and compiling it took.
// A leaf that cannot run here stands in as a condition that holds or an action that runs,
// which is the state that a mission is mostly in.
func Load(path, tree string, load bridge.LoadOptions) (machine *executive.Machine, took time.Duration, err error) {
	options := executive.CompileOptions{
		Tree: tree, UnknownHint: `declare a leaf in TreeNodesModel, or write it as <Action ID="...">`,
	}
	took, err = Time(func() error {
		sandbox, err := bridge.OpenSandbox(path, load)
		if err != nil {
			return err
		}
		for _, leaf := range sandbox.Missing {
			StandIn(sandbox.Nodes, leaf)
		}
		for _, model := range sandbox.Document.Declared() {
			StandIn(sandbox.Nodes, executive.Spec{ID: model.ID, Kind: model.Kind})
		}
		machine, err = sandbox.NewMachine(options)
		return err
	})
	return machine, took, err
}

// StandIn registers such a leaf, unless its ID is taken.
func StandIn(registry *executive.Registry, leaf executive.Spec) {
	result, returns := executive.Running, leaf.Traits.Returns
	switch {
	case leaf.Kind != executive.Action && leaf.Kind != executive.Condition:
		return
	case leaf.Kind == executive.Condition, leaf.Traits.Takes == executive.Brief, returns != 0 && !returns.Has(result):
		result = executive.Success
	}
	// An ID that is taken keeps its node, and one that is invalid is reported by Compile.
	_ = executive.Register(registry, executive.Spec{ID: leaf.ID, Kind: leaf.Kind},
		func(b *executive.Builder) executive.Behavior[executive.NoState] {
			b.Attributes()
			return executive.Behavior[executive.NoState]{
				Tick: func(*executive.Context, *executive.NoState) executive.Status { return result },
			}
		})
}

// Ticks gives the time of n ticks, with tree time standing still.
func Ticks(machine *executive.Machine, n int) (time.Duration, error) {
	return Time(func() error {
		for range n {
			if _, err := machine.Tick(0); err != nil {
				return err
			}
		}
		return nil
	})
}

// BatchSize warms the machine up, and finds how many ticks take at least length.
func BatchSize(machine *executive.Machine, length time.Duration) (int, error) {
	for n := 1; ; n *= 2 {
		if took, err := Ticks(machine, n); err != nil || took >= length {
			return n, err
		}
	}
}

// Visits ticks once, and gives the result and the number of nodes ticked.
func Visits(machine *executive.Machine) (result executive.Status, visits int, err error) {
	machine.Observe(&executive.Observer{Visited: func(executive.NodeID, executive.Status) { visits++ }})
	defer machine.Observe(nil)
	result, err = machine.Tick(0)
	return result, visits, err
}

// Package bench times trees in the CPU time of one thread, which other programs disturb least.
package bench

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"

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

// Load gives a machine for a tree file, and the time that reading and compiling
// it took. Leaves that the file declares and the registry lacks stand in as a condition that holds or
// an action that runs, which is the state that a mission is mostly in.
func Load(path, tree string, registry *executive.Registry) (machine *executive.Machine, took time.Duration, err error) {
	registry = registry.Clone()
	options := executive.CompileOptions{
		Tree: tree, UnknownHint: `declare a leaf in TreeNodesModel, or write it as <Action ID="...">`,
	}
	took, err = Time(func() error {
		doc, err := executive.Load(path, executive.LoadOptions{})
		if err != nil {
			return err
		}
		registerLeaves(registry, doc)
		program, err := executive.Compile(doc, registry, options)
		if err == nil {
			machine = program.NewMachine(nil)
		}
		return err
	})
	return machine, took, err
}

func registerLeaves(registry *executive.Registry, doc *executive.Document) {
	results := map[executive.NodeKind]executive.Status{
		executive.Action: executive.Running, executive.Condition: executive.Success,
	}
	for _, model := range doc.Declared() {
		if result, isLeaf := results[model.Kind]; isLeaf {
			// An ID that is taken keeps its node, and one that is invalid is reported by Compile.
			_ = executive.Register(registry, executive.Spec{ID: model.ID, Kind: model.Kind},
				func(b *executive.Builder) executive.Behavior[executive.NoState] {
					b.Attributes()
					return executive.Behavior[executive.NoState]{
						Tick: func(*executive.Context, *executive.NoState) executive.Status { return result },
					}
				})
		}
	}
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

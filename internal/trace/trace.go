// Package trace ticks a tree whose leaves follow a script.
package trace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

// Event is a tick or a halt of a scripted leaf.
type Event struct {
	Leaf string
	// What is a status, or HALTED.
	What string
}

func (e Event) String() string { return e.Leaf + " " + e.What }

// Tick is what one tick did.
type Tick struct {
	Number int
	Time   time.Duration
	Status executive.Status
	Events []Event
	// Blackboard is the main tree's, after the tick and before any halt.
	Blackboard map[string]executive.Value
	// Halted is set if the script halts the tree after this tick.
	Halted     bool
	HaltEvents []Event
}

// Trace is a tree bound to a script. It runs once.
type Trace struct {
	script  *Script
	machine *executive.Machine
	// named holds the name and the ID of each scripted leaf.
	named map[string]bool
	// ticks counts those of each scripted leaf, and events holds what they did in this tick.
	ticks  map[string]int
	events []Event
}

var builtIn = sync.OnceValue(nodes.NewRegistry)

// New compiles a tree, which is the main one if its ID is empty. A leaf that is not built in is scripted
// if the script names it, if it needs a robot, or if the document declares it and the sandbox lacks it.
func New(sandbox *bridge.Sandbox, tree string, script *Script) (*Trace, error) {
	t := &Trace{script: script, named: map[string]bool{}, ticks: map[string]int{}}
	leaves := slices.Clone(sandbox.Missing)
	for _, model := range sandbox.Document.Declared() {
		leaves = append(leaves, executive.Spec{ID: model.ID, Kind: model.Kind})
	}
	for _, key := range slices.Sorted(maps.Keys(script.leaves)) {
		kind := executive.Action
		if _, isBuiltIn := builtIn().Lookup(key); !isBuiltIn {
			if own, found := sandbox.Nodes.Lookup(key); found && isLeaf(own.Kind) {
				kind = own.Kind
				sandbox.Nodes.Remove(key)
			}
		}
		leaves = append(leaves, executive.Spec{ID: key, Kind: kind})
	}
	for _, leaf := range leaves {
		if isLeaf(leaf.Kind) {
			// An ID that is taken keeps its node, and a key that is no valid ID is only a name.
			_ = executive.Register(sandbox.Nodes, executive.Spec{ID: leaf.ID, Kind: leaf.Kind}, t.buildLeaf)
		}
	}
	var err error
	t.machine, err = sandbox.NewMachine(executive.CompileOptions{
		Tree: tree, Blackboard: script.blackboard,
		UnknownHint: fmt.Sprintf(`if it is a leaf, list it under "leaves" in %s`, script.file),
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

func isLeaf(kind executive.NodeKind) bool {
	return kind == executive.Action || kind == executive.Condition
}

func (t *Trace) buildLeaf(b *executive.Builder) executive.Behavior[executive.NoState] {
	b.Attributes()
	key := b.Name()
	t.named[key], t.named[b.ID()] = true, true
	statuses := t.script.leaves[key]
	if statuses == nil {
		statuses = t.script.leaves[b.ID()]
	}
	if statuses == nil {
		b.Errorf(fmt.Sprintf(`add %q: ["SUCCESS"] under "leaves" in %s`, key, t.script.file),
			"the script has no statuses for the leaf %q", key)
	}
	return executive.Behavior[executive.NoState]{
		Tick: func(_ *executive.Context, _ *executive.NoState) executive.Status {
			status := statuses[min(t.ticks[key], len(statuses)-1)]
			t.ticks[key]++
			t.events = append(t.events, Event{key, status.String()})
			return status
		},
		Halt: func(_ *executive.Context, _ *executive.NoState) {
			t.events = append(t.events, Event{key, "HALTED"})
		},
	}
}

// Warnings lists what loading the tree had to say, and the script's leaves that the tree lacks.
func (t *Trace) Warnings() executive.Diagnostics {
	const mostUnused = 20
	var unused executive.Diagnostics
	names := slices.Sorted(maps.Keys(t.named))
	for _, key := range slices.Sorted(maps.Keys(t.script.leaves)) {
		if !t.named[key] && len(unused) < mostUnused {
			unused = append(unused, executive.Diagnostic{
				File: t.script.file, Line: lineOf(t.script.text, key), Warning: true,
				Message: fmt.Sprintf("the statuses for %q are not used", key),
				Hint:    cmp.Or(executive.Suggest(key, names), "no leaf has that name or ID, or it is built in"),
			})
		}
	}
	return append(t.machine.Program().Warnings(), unused...)
}

// Run plays the script and hands over each tick. It stops at a fault, at an error from emit, or when ctx ends.
func (t *Trace) Run(ctx context.Context, emit func(Tick) error) error {
	machine := t.machine
	for number := 1; number <= t.script.ticks; number++ {
		if ctx.Err() != nil {
			return fmt.Errorf("interrupted before tick %d", number)
		}
		tick := Tick{Number: number, Halted: t.script.haltAfter[number]}
		tick.Time = time.Duration(number-1) * time.Duration(t.script.periodMS*float64(time.Millisecond))
		var err error
		if tick.Status, err = machine.Tick(tick.Time); err != nil {
			return fmt.Errorf("tick %d: %w", number, err)
		}
		tick.Events, t.events = t.events, nil
		tick.Blackboard = t.blackboard()
		if tick.Halted {
			if err := machine.Halt(); err != nil {
				return fmt.Errorf("the halt after tick %d: %w", number, err)
			}
			tick.HaltEvents, t.events = t.events, nil
		}
		if err := emit(tick); err != nil {
			return err
		}
	}
	return nil
}

// blackboard gives the main tree's entries.
func (t *Trace) blackboard() map[string]executive.Value {
	entries := map[string]executive.Value{}
	for _, entry := range t.machine.Blackboard() {
		if entry.SubTree == executive.NoNode {
			entries[entry.Key] = entry.Value
		}
	}
	return entries
}

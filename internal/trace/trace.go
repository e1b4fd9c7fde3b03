// Package trace ticks a tree whose leaves follow a script.
package trace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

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

// Trace is a tree bound to a script.
type Trace struct {
	script  *Script
	program *executive.Program
	// named holds the name and the ID of each scripted leaf.
	named map[string]bool
}

// run is the state of the scripted leaves, which they reach as the host.
type run struct {
	ticks  map[string]int
	events []Event
}

// New compiles a tree, which is the main one if its ID is empty. A leaf that is not built in
// is scripted if the script names it, or if the document declares it and the registry lacks it.
func New(doc *executive.Document, tree string, script *Script, registry *executive.Registry) (*Trace, error) {
	t := &Trace{script: script, named: map[string]bool{}}
	registry = registry.Clone()
	builtIn := nodes.NewRegistry()
	models := doc.Declared()
	for _, key := range slices.Sorted(maps.Keys(script.leaves)) {
		kind := executive.Action
		if _, isBuiltIn := builtIn.Lookup(key); !isBuiltIn {
			if own, found := registry.Lookup(key); found && isLeaf(own.Kind) {
				kind = own.Kind
				registry.Remove(key)
			}
		}
		models = append(models, executive.Model{ID: key, Kind: kind})
	}
	for _, model := range models {
		if isLeaf(model.Kind) {
			// An ID that is taken keeps its node, and a key that is no valid ID is only a name.
			_ = executive.Register(registry, executive.Spec{ID: model.ID, Kind: model.Kind}, t.buildLeaf)
		}
	}
	var err error
	t.program, err = executive.Compile(doc, registry, executive.CompileOptions{
		Tree: tree, Blackboard: script.blackboard,
		UnknownHint: fmt.Sprintf(`if it is a leaf, list it under "leaves" in %s; `+
			`Nav2's controls and decorators run under espalier test`, script.file),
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
		Tick: func(c *executive.Context, _ *executive.NoState) executive.Status {
			p := c.Host().(*run)
			status := statuses[min(p.ticks[key], len(statuses)-1)]
			p.ticks[key]++
			p.events = append(p.events, Event{key, status.String()})
			return status
		},
		Halt: func(c *executive.Context, _ *executive.NoState) {
			p := c.Host().(*run)
			p.events = append(p.events, Event{key, "HALTED"})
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
	return append(t.program.Warnings(), unused...)
}

// Run plays the script and hands over each tick. It stops at a fault, at an error from emit, or when ctx ends.
func (t *Trace) Run(ctx context.Context, emit func(Tick) error) error {
	p := &run{ticks: map[string]int{}}
	machine := t.program.NewMachine(p)
	for number := 1; number <= t.script.ticks; number++ {
		if ctx.Err() != nil {
			return fmt.Errorf("interrupted before tick %d", number)
		}
		tick := Tick{Number: number, Halted: t.script.haltAfter[number], Blackboard: map[string]executive.Value{}}
		tick.Time = time.Duration(number-1) * time.Duration(t.script.periodMS*float64(time.Millisecond))
		var err error
		if tick.Status, err = machine.Tick(tick.Time); err != nil {
			return fmt.Errorf("tick %d: %w", number, err)
		}
		tick.Events, p.events = p.events, nil
		for _, entry := range machine.Blackboard() {
			if entry.SubTree == executive.NoNode {
				tick.Blackboard[entry.Key] = entry.Value
			}
		}
		if tick.Halted {
			if err := machine.Halt(); err != nil {
				return fmt.Errorf("the halt after tick %d: %w", number, err)
			}
			tick.HaltEvents, p.events = p.events, nil
		}
		if err := emit(tick); err != nil {
			return err
		}
	}
	return nil
}

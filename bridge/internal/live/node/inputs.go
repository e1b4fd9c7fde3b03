package node

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/executive"
)

// inputs are the blackboard.* parameters of the loaded mission's inputs, which also reach a running tree.
type inputs struct {
	node *Node
	// untouched holds those that only show the mission's own value.
	untouched map[string]bool
	withdraw  []func()
}

// declare gives a parameter to each input, or to each field of one that is a record.
func (in *inputs) declare(m *mission.Mission) {
	in.untouched = map[string]bool{}
	given := in.node.Params.Names()
	for _, input := range m.Inputs {
		fields := map[string]executive.Value{}
		flatten(fields, entriesPrefix+input.Value, m.Blackboard[input.Value])
		for _, name := range given {
			if _, known := fields[name]; !known && strings.HasPrefix(name, entriesPrefix+input.Value+".") {
				fields[name] = executive.Value{}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			own := fields[name]
			shown, fits := asParameter(own)
			if input.IsFlag {
				shown = !own.Equal(executive.Bool(false))
			}
			if !fits {
				continue
			}
			in.untouched[name] = !slices.Contains(given, name)
			in.withdraw = append(in.withdraw, in.node.Params.Declare(params.Declaration{
				Name: name, Default: shown, Dynamic: !input.IsFlag,
				Description: "an input of the mission, also while it runs",
				Check:       func(value any) error { return in.check(name, own, values.Of(value)) },
				OnSet:       func(value any) { in.set(name, values.Of(value)) },
			}))
		}
	}
}

// close leaves the parameters as they were before the mission loaded.
func (in *inputs) close() {
	for _, withdraw := range in.withdraw {
		withdraw()
	}
	in.untouched, in.withdraw = nil, nil
}

func flatten(into map[string]executive.Value, name string, v executive.Value) {
	record, isRecord := v.Record()
	if !isRecord {
		into[name] = v
		return
	}
	for _, field := range record.Names() {
		inner, _ := record.Field(field)
		flatten(into, name+"."+field, inner)
	}
}

// asParameter gives nil for no value. It reports false for a list that no parameter can hold, such as one of records.
func asParameter(v executive.Value) (_ any, fits bool) {
	switch v.Kind() {
	case executive.KindInt:
		return v.Int()
	case executive.KindUint, executive.KindFloat:
		return v.Float()
	case executive.KindString:
		return v.Text()
	case executive.KindList:
		list, _ := v.List()
		if texts, all := listAs(list, executive.Value.Text); all {
			return texts, true
		}
		return listAs(list, executive.Value.Float)
	}
	return nil, true
}

func listAs[T any](list executive.List, read func(executive.Value) (T, bool)) (items []T, all bool) {
	items = make([]T, list.Len())
	for i := range items {
		if items[i], all = read(list.Index(i)); !all {
			return nil, false
		}
	}
	return items, true
}

func pathOf(name string) []string { return strings.Split(strings.TrimPrefix(name, entriesPrefix), ".") }

// running gives the blackboard of the live tree, or nil.
func (in *inputs) running() core.MachineView {
	if host := in.node.Host; host != nil && host.View().Phase().Live() {
		return host.View().Machine()
	}
	return nil
}

// check refuses a value of another kind than the mission's own or, if it has none, than the running tree's.
func (in *inputs) check(name string, own, value executive.Value) error {
	if machine := in.running(); own.IsNone() && machine != nil {
		key, held := pathOf(name)[0], map[string]executive.Value{}
		flatten(held, entriesPrefix+key, machine.Get(key))
		own = held[name]
	}
	if !own.IsNone() && own.Kind() != value.Kind() && (!own.IsNumber() || !value.IsNumber()) {
		return fmt.Errorf("it takes a value like %.200v, and %.200v is of another kind", own, value)
	}
	return nil
}

func (in *inputs) set(name string, value executive.Value) {
	n, machine, path := in.node, in.running(), pathOf(name)
	in.untouched[name] = false
	if machine == nil {
		return
	}
	entries := Blackboard{path[0]: withField(machine.Get(path[0]), path[1:], value)}
	if err := n.Host.Apply(core.SetEntries{Blackboard: entries}); err != nil {
		n.Log.Error(fmt.Sprintf("the running tree did not take %s: %v", name, err))
		return
	}
	text := fmt.Sprintf("%s is now %.200v", name, value)
	if len(n.Host.View().Tree().Invariants) > 0 {
		n.Log.Warn(text + "; the invariants are still watched, but no proof covers a run whose inputs change")
	} else {
		n.Log.Info(text)
	}
}

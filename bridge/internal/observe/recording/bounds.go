package recording

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// bounds checks what a file says before the core sees it, since the core trusts its indexes.
type bounds struct {
	core.Endpoints
	// tree is nil before the first Start.
	tree *core.Tree
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the recording does not fit its own mission, and may be damaged: "+format, args...)
}

// allows tells an index by its stored name, and a choice by its type.
func (b bounds) allows(name string, v reflect.Value) bool {
	below := func(limit int) bool { return v.Int() >= 0 && v.Int() < int64(limit) }
	switch value := v.Interface().(type) {
	case core.Truth:
		return value <= core.True
	case core.Phase:
		return value <= core.Faulted
	case executive.NodeID:
		return b.tree != nil && below(len(b.tree.Nodes)) || name == "in_doubt"
	case int:
		switch name {
		case "topic":
			return below(len(b.Topics))
		case "action":
			return below(len(b.Actions))
		case "service":
			return below(len(b.Services))
		case "driven":
			return below(len(b.Driven))
		case "resource":
			return below(len(b.Resources)) || value == goals.NoResource
		}
	}
	return true
}

// within gives the bounds for the fields of a struct. A stream has its publisher in place of an action.
func (b bounds) within(v any) (bounds, error) {
	switch v := v.(type) {
	case goals.Outcome:
		b.Actions = make([]core.Endpoint[msgs.Action], max(len(b.Actions), len(b.Publishers)))
	case goals.LockRule:
		if v.Period <= 0 {
			return b, damaged("a lock has no period")
		}
	case goals.Goal:
		if v.IsStream() {
			b.Actions = make([]core.Endpoint[msgs.Action], len(b.Publishers))
		}
		hasStream := b.tree != nil && b.tree.Leaves[executive.NodeID(v.Owner)].Stream != nil
		if v.IsStream() && v.Claim == goals.Wanted && !hasStream {
			return b, damaged("node %d has no stream", v.Owner)
		}
	}
	return b, nil
}

// check looks at every number in an event or a snapshot.
func (b bounds) check(name string, v reflect.Value) (err error) {
	switch {
	case v.Kind() == reflect.Struct:
		if b, err = b.within(v.Interface()); err != nil {
			return err
		}
		for name, field := range storedFields(v) {
			if err := b.check(name, field); err != nil {
				return err
			}
		}
	case v.Kind() == reflect.Array, v.Kind() == reflect.Slice && v.Type() != reflect.TypeFor[[]byte]():
		for i := 0; i < v.Len() && err == nil; i++ {
			err = b.check(name, v.Index(i))
		}
	case (v.CanInt() || v.CanUint()) && !b.allows(name, v):
		return damaged("there is no %s %d", name, v.Interface())
	}
	return err
}

func (b bounds) checkEvent(event core.Event) error {
	if restart, isRestart := event.(core.Restart); isRestart {
		// The core checks the rest of it.
		if restart.Tree == nil {
			return damaged("a restart names no tree")
		}
		return nil
	}
	if err := b.check("", reflect.ValueOf(event)); err != nil {
		return err
	}
	switch e := event.(type) {
	case core.Start:
		if e.Tree == nil {
			return damaged("a start names no tree")
		}
	case core.Sample:
		if e.Message != nil && e.Message.Type().Name != b.Topics[e.Topic].TypeName {
			return damaged("a sample on %s is a %s", b.Topics[e.Topic].Resolved, e.Message.Type().Name)
		}
	}
	return nil
}

// checkStep checks the senders of goals and calls only if the tree is the recorded one.
func (b bounds) checkStep(s *step, withSenders bool) error {
	if s.phase > core.Faulted || len(s.nodes) != len(s.to) || len(s.nodes) > 0 && slices.Min(s.nodes) < 0 {
		return damaged("a step has no such phase or nodes")
	}
	for _, e := range s.effects {
		kind, exists := effectKinds[e.Kind]
		if exists {
			_, exists = kind.endpoint(b.Endpoints, e.Endpoint)
		}
		sends := withSenders && (e.Kind == core.SendGoal || e.Kind == core.CallService)
		if !exists || sends && !b.allows("node", reflect.ValueOf(e.Node)) {
			return damaged("there is no effect %d of node %d on endpoint %d", e.Kind, e.Node, e.Endpoint)
		}
	}
	return nil
}

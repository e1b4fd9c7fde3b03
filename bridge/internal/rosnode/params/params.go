// Package params holds a node's ROS parameters, and serves them.
//
// A Set is made before the node, because parameters decide how the node is built. Once it is
// served, use it only on the node's spin goroutine.
package params

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rosargs"
	"github.com/espalier-bt/espalier/internal/spelling"
)

// Declaration describes one parameter.
type Declaration struct {
	Name        string
	Description string
	// Default also fixes the type: bool, int64, float64, string, []byte, or a slice of the first four.
	Default any
	// Dynamic takes a value of any type. With it, Declare takes a Default of nil for a parameter that is not set.
	Dynamic bool
	// ReadOnly allows a value at start-up, and refuses later changes.
	ReadOnly bool
	// Check, if set, refuses a value of the right type, at start-up too. It must change nothing,
	// since another parameter in the same request may yet be refused.
	Check func(value any) error
	// OnSet, if set, runs after each change but not at start-up.
	OnSet func(value any)
}

// Set is the parameters of one node.
type Set struct {
	declared map[string]Declaration
	values   map[string]any
	unknown  []Unknown
	announce func(list string, names []string)
}

// Unknown is an override that names no parameter.
type Unknown struct {
	Name string
	// Message gives the place, the cause and a hint.
	Message string
	// Wildcard says that it was set for many nodes at once, and so may be meant for another.
	Wildcard bool
}

// New declares parameters and applies the overrides. The error lists every override that is refused.
func New(declarations []Declaration, overrides map[string]rosargs.Param) (*Set, error) {
	s := &Set{declared: map[string]Declaration{}, values: map[string]any{}, announce: func(string, []string) {}}
	var problems []error
	for _, d := range declarations {
		if _, twice := s.declared[d.Name]; twice || typeOf(d.Default) == notSet {
			problems = append(problems,
				fmt.Errorf("parameter %q is declared twice, or with a default of type %T", d.Name, d.Default))
			continue
		}
		s.declared[d.Name], s.values[d.Name] = d, d.Default
	}
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		override := overrides[name]
		d, known := s.declared[name]
		if !known {
			s.unknown = append(s.unknown, Unknown{name, override.Source + ": " + s.undeclared(name).Error(), override.Wildcard})
		} else if value, err := d.accept(override.Value); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w (%s)", override.Source, err, d.Description))
		} else {
			s.values[name] = value
		}
	}
	return s, errors.Join(problems...)
}

// Unknown lists the overrides that name no parameter, by name. ROS ignores these in silence.
func (s *Set) Unknown() []Unknown { return s.unknown }

// Get returns a parameter's value. It panics unless the name is declared with type T.
func Get[T any](s *Set, name string) T { return s.values[name].(T) }

// Names lists the parameters, sorted.
func (s *Set) Names() []string { return slices.Sorted(maps.Keys(s.declared)) }

// Update changes all of the parameters, or else none of them.
func (s *Set) Update(changes map[string]any) error {
	names := slices.Sorted(maps.Keys(changes))
	accepted := map[string]any{}
	for _, name := range names {
		d, known := s.declared[name]
		if !known {
			return s.undeclared(name)
		}
		if d.ReadOnly {
			return fmt.Errorf("parameter %q is read-only (set it at start-up with --ros-args -p %s:=VALUE)", name, name)
		}
		var err error
		if accepted[name], err = d.accept(changes[name]); err != nil {
			return err
		}
	}
	maps.Copy(s.values, accepted)
	s.announce(changedParameters, names)
	for _, name := range names {
		if onSet := s.declared[name].OnSet; onSet != nil {
			onSet(accepted[name])
		}
	}
	return nil
}

func (d Declaration) accept(value any) (any, error) {
	like := d.Default
	if d.Dynamic && value != nil {
		like = value
	}
	value, err := convert(value, like)
	if err != nil {
		return nil, fmt.Errorf("parameter %q %w", d.Name, err)
	}
	if d.Check != nil {
		if err := d.Check(value); err != nil {
			return nil, fmt.Errorf("parameter %q: %w", d.Name, err)
		}
	}
	return value, nil
}

func (s *Set) undeclared(name string) error {
	hint := cmp.Or(spelling.Hint(name, s.Names()), "the parameters are "+strings.Join(s.Names(), ", "))
	return fmt.Errorf("unknown parameter %q (%s)", name, hint)
}

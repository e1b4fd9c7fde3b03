package executive

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// NodeKind fixes how many children a node has.
type NodeKind uint8

// Actions and conditions have no children, a decorator has one, and a control
// one or more. SubTree is the engine's own, and cannot be registered.
const (
	Action NodeKind = iota + 1
	Condition
	Control
	Decorator
	SubTree
)

// String gives the kind's XML tag.
func (k NodeKind) String() string {
	if k > SubTree {
		k = 0
	}
	return [...]string{"", "Action", "Condition", "Control", "Decorator", "SubTree"}[k]
}

// kindOfTag gives 0 for the tag of a node in compact form.
func kindOfTag(tag string) NodeKind {
	for k := Action; k <= SubTree; k++ {
		if k.String() == tag {
			return k
		}
	}
	return 0
}

// Spec describes a type of node.
type Spec struct {
	// ID is the node's name in XML.
	ID   string
	Kind NodeKind
	// Doc is the contract of the node, and Example the attributes of a typical use. Both are for the manual.
	Doc, Example string
	Traits       Traits
	// Extension marks a node that a library adds to those of BehaviorTree.CPP.
	// A node that is registered later under its ID takes its place.
	Extension bool
}

// Behavior is what one node of a tree does. Its functions may capture what the
// build function made, but all that changes belongs in the state S, a Slot or a
// Timer: machines share the Behavior, and a snapshot does not see into it.
type Behavior[S any] struct {
	// Tick returns Running, Success, Failure or Skipped. After any but Running no
	// child is left running, and after Success or Failure each child is Idle.
	Tick func(c *Context, state *S) Status
	// Halt, if set, is called once when a running node is stopped, and must not
	// wait. The engine then resets the children. The state is left as it is.
	// A control or decorator also gets the call when it is reset after Skipped.
	Halt func(c *Context, state *S)
	// Expire, if set, is called before the first tick at or after the deadline
	// of one of the node's timers, earliest deadline first.
	Expire func(c *Context, state *S)
}

// NoState is the state of a node that needs none.
type NoState = struct{}

// behavior is a Behavior with the type of its state erased, so that a visit costs one call.
type behavior struct {
	tick         func(*Context, unsafe.Pointer) Status
	halt, expire func(*Context, unsafe.Pointer)
}

// followedBy calls end after each run.
func (own behavior) followedBy(end func(*Context, Status)) behavior {
	if own.tick == nil {
		return own
	}
	tick := func(c *Context, state unsafe.Pointer) Status {
		result := own.tick(c, state)
		if result != Running {
			end(c, result)
		}
		return result
	}
	halt := func(c *Context, state unsafe.Pointer) {
		defer end(c, Idle)
		if own.halt != nil {
			own.halt(c, state)
		}
	}
	return behavior{tick, halt, own.expire}
}

type definition struct {
	Spec
	size, align uintptr
	build       func(*Builder) behavior
	standIn     bool
}

func define[S any](spec Spec, build func(*Builder) Behavior[S]) *definition {
	var state S
	return &definition{Spec: spec, size: unsafe.Sizeof(state), align: unsafe.Alignof(state), build: func(b *Builder) behavior {
		typed := build(b)
		// The two structs differ only in the type that a pointer argument points to.
		return *(*behavior)(unsafe.Pointer(&typed))
	}}
}

// Registry holds the types of node that trees may use. The zero Registry is
// empty; nodes.NewRegistry gives one with the built-in nodes.
type Registry struct {
	definitions map[string]*definition
}

// Clone returns a registry that can grow without changing r.
func (r *Registry) Clone() *Registry { return &Registry{maps.Clone(r.definitions)} }

// Lookup finds a type of node by its ID.
func (r *Registry) Lookup(id string) (Spec, bool) {
	if d, ok := r.definitions[id]; ok {
		return d.Spec, true
	}
	return Spec{}, false
}

// Remove takes a type of node out, if it is there, so that another can be registered under its ID.
func (r *Registry) Remove(id string) { delete(r.definitions, id) }

// IDs lists the registered IDs in order.
func (r *Registry) IDs() []string { return slices.Sorted(maps.Keys(r.definitions)) }

// Register adds a type of node. Compile calls build once for each such node in
// the tree, in document order, and nothing else calls it. So build may have
// side effects, and may choose its ports by what it finds.
//
// Each node has an S of its own, at first zero. It must be plain data: numbers,
// booleans, and arrays and structs of them, with no padding.
func Register[S any](r *Registry, spec Spec, build func(b *Builder) Behavior[S]) error {
	var problem string
	switch {
	case spec.ID == "" || strings.ContainsAny(spec.ID, " \t\r\n<>&\"'"):
		problem = "give it an ID without spaces, quotes, <, > or &"
	case kindOfTag(spec.ID) != 0:
		problem = "XML trees reserve that word, so choose another ID"
	case r.definitions[spec.ID] != nil && !r.definitions[spec.ID].Extension:
		problem = "a node with that ID exists, so choose another"
	case spec.Kind < Action || spec.Kind > Decorator:
		problem = "set its Kind to Action, Condition, Control or Decorator"
	case build == nil:
		problem = "give it a build function"
	default:
		problem = checkPlain(reflect.TypeFor[S](), "state")
	}
	if problem != "" {
		return fmt.Errorf("cannot register the node %q: %s", spec.ID, problem)
	}
	if r.definitions == nil {
		r.definitions = map[string]*definition{}
	}
	r.definitions[spec.ID] = define(spec, build)
	return nil
}

// checkPlain says why values of t cannot be copied and compared as bytes, if they cannot.
func checkPlain(t reflect.Type, path string) string {
	switch kind := t.Kind(); {
	case kind >= reflect.Bool && kind <= reflect.Float64:
		return ""
	case kind == reflect.Array:
		return checkPlain(t.Elem(), path+"[]")
	case kind != reflect.Struct:
		return fmt.Sprintf("%s is a %v, which is not plain data: keep it in a Builder.Slot, or capture it if it never changes", path, t)
	}
	var size uintptr
	for field := range t.Fields() {
		if problem := checkPlain(field.Type, path+"."+field.Name); problem != "" {
			return problem
		}
		size += field.Type.Size()
	}
	if gap := t.Size() - size; gap > 0 {
		return fmt.Sprintf("%s has %d bytes of padding: put its largest fields first and end it with a field _ [n]byte", path, gap)
	}
	return ""
}

package executive

// Traits say how a node behaves, for the tools that reason about a tree: the
// checks at load, lint, the verifier and the view. The engine does not read
// them, and nothing checks that they are true. A node that declares none is
// assumed to be able to do anything.
type Traits struct {
	Effect Effect
	// Takes is set if the node is RUNNING when it starts, as a rule.
	Takes Span
	// Returns is what a leaf may return, where the empty set stands for any. For a
	// decorator it is what that may return in place of ticking its child.
	Returns StatusSet

	// Order is how a control chooses among its children.
	Order Order
	// Reactive is set if it ticks earlier children again while a later one runs.
	Reactive bool
	// Concurrent is set if it goes on ticking other children while one is RUNNING.
	Concurrent bool

	// OnSuccess and OnFailure are what a decorator may do when its child ends so.
	// Running means that it runs the child again. Declare both, or neither.
	// OnSkipped is needed only if Skipped does not pass through. Running always does.
	OnSuccess, OnFailure, OnSkipped StatusSet

	// Pauses is set if it returns RUNNING before it goes on from a child that started and ended in one tick.
	Pauses bool
	// Remembers is set if a halt does not make it repeat what has succeeded.
	Remembers bool

	// Timed is set if all that it reads is the length of its timer, which may be zero.
	Timed bool
	// Writes and Removes name a port whose value is the key of an entry that it writes, or removes.
	Writes, Removes string
}

// Effect says what a node has to do with the world outside its tree. The zero Effect is unknown.
type Effect uint8

const (
	// Pure uses only its entries, state, timers and children. The verifier runs such a node's own code.
	Pure Effect = iota + 1
	// Senses also depends on the world, and changes nothing there.
	Senses
	// Acts changes the world, as by a goal, a call or a message.
	Acts
)

// Span says for how long a node is RUNNING.
type Span uint8

const (
	// Brief is too short to need a guard, as a service call is.
	Brief Span = iota + 1
	// Long needs one, as a motion does.
	Long
)

// Order says how a control chooses among its children. The zero Order is none of these.
type Order uint8

const (
	// UntilFailure takes them in order, fails as soon as one does, and else succeeds at the end.
	UntilFailure Order = iota + 1
	// UntilSuccess takes them in order, succeeds as soon as one does, and else fails at the end.
	UntilSuccess
	// UntilAllEnd runs each to its end, whatever the others return.
	UntilAllEnd
	// ByFirstChild runs the second after the first one's SUCCESS, and the third after its FAILURE.
	ByFirstChild
	// ByPorts halts all but the one that its ports choose in this tick, and returns that one's result.
	ByPorts
)

// StatusSet is a set of results. Sets combine with | and &.
type StatusSet uint8

// OneOf makes a set.
func OneOf(results ...Status) (set StatusSet) {
	for _, result := range results {
		set |= 1 << result
	}
	return set
}

// Has reports whether the set holds a result.
func (s StatusSet) Has(result Status) bool { return s&(1<<result) != 0 }

// After gives what a decorator may do when its child returns a result: anything, if it does not say.
func (t Traits) After(child Status) StatusSet {
	switch {
	case t.OnSuccess == 0 || t.OnFailure == 0:
		return OneOf(Running, Success, Failure, Skipped)
	case child == Success:
		return t.OnSuccess
	case child == Failure:
		return t.OnFailure
	case child == Skipped && t.OnSkipped != 0:
		return t.OnSkipped
	}
	return OneOf(child)
}

// Traits gives this node's traits, at first those of its Spec, for the build function to refine.
func (b *Builder) Traits() *Traits { return &b.node.traits }

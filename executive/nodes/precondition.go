package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerPrecondition(r *bt.Registry) {
	add(r, bt.Spec{ID: "Precondition", Kind: bt.Decorator, Example: `if="battery > 20"`,
		Traits: bt.Traits{Returns: failure, OnSuccess: success, OnFailure: failure},
		Doc: "Starts its child only if a script is true. It is not checked while the child runs: for that, use " +
			"`_while` or a ReactiveSequence.",
	}, buildPrecondition)
}

func buildPrecondition(b *bt.Builder) bt.Behavior[bt.NoState] {
	condition := conditionScript(b, "if")
	otherwise := bt.In(b, "else", bt.Failure, "the result while the script is false")
	b.Traits().Returns = resultsOf(otherwise)
	return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
		if c.ChildStatus(0) == bt.Running || condition.Truth(c) {
			return c.TickChild(0)
		}
		return otherwise.Get(c)
	}}
}

// resultsOf gives the results that a port may hold.
func resultsOf(port bt.InPort[bt.Status]) bt.StatusSet {
	if result, known := port.Literal(); known {
		return bt.OneOf(result)
	}
	return running | success | failure | skipped
}

package nav2

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const actionPrefix = "nav2_msgs/action/"

func (l library) registerActions() {
	for _, spec := range actionSpecs() {
		traits := bt.Traits{Effect: bt.Acts, Takes: bt.Long, Returns: running | success | failure}
		if spec.plans {
			traits.Takes = bt.Brief
		}
		addWith(l, leaf.RegisterAction, bt.Spec{ID: spec.id, Doc: spec.doc, Traits: traits},
			func(b *bt.Builder) (leaf.ActionOptions, leaf.Steps) { return l.buildAction(b, spec) })
	}
}

// actionLeaf holds the steps of a leaf that sends a goal.
type actionLeaf struct {
	actionSpec
	messages *msgs.Action
	readers  []func(*bt.Context) bt.Value
	// sent holds the inputs of the running goal, for a leaf that follows them.
	sent bt.Slot

	isRecovery func(*bt.Context) bool
	recoveries recoveryCounter
	code       bt.OutPort[int]
	path       bt.OutPort[bt.Value]
}

func (l library) buildAction(b *bt.Builder, spec actionSpec) (leaf.ActionOptions, leaf.Steps) {
	n := &actionLeaf{actionSpec: spec, messages: leaf.ActionType(b, actionPrefix+spec.kind)}
	if n.messages == nil {
		return leaf.ActionOptions{}, leaf.Steps{}
	}
	for _, in := range spec.inputs {
		n.readers = append(n.readers, n.declare(b, in))
	}
	n.isRecovery = func(*bt.Context) bool { return spec.recovers }
	if spec.mayRecover {
		n.isRecovery = new(bt.In(b, "is_recovery", true, "whether it counts in number_recoveries")).Get
	}
	if spec.plans {
		n.path = bt.Out[bt.Value](b, "path", "the path, which is empty after a failure")
	}
	if spec.unknownCode != 0 {
		n.code = bt.Out[int](b, "error_code_id", "the result's error code")
	}
	timeouts := l.settings.Timeouts
	options := leaf.ActionOptions{
		Name: namePort(b, "server_name", spec.server, "the action"), Type: n.messages,
		ServerTimeout: timeouts.Server, AcceptTimeout: timeouts.Accept, CancelTimeout: timeouts.Cancel,
	}
	if spec.moves {
		options.Resource = l.settings.Resource
	}
	steps := leaf.Steps{
		Message: n.goal, Timeout: timeoutPort(b, timeouts.Accept), Done: n.done,
		Halted: func(c *bt.Context) { n.conclude(c, 0, nil) },
	}
	if spec.follows {
		steps.Changed = func(c *bt.Context) bool { return !values.Same(n.read(c), n.sent.Get(c)) }
	}
	n.sent, n.recoveries = b.Slot(), countRecoveries(b)
	return options, steps
}

// declare gives a port's reader, which returns nothing to leave the field at its default.
func (n *actionLeaf) declare(b *bt.Builder, in input) func(*bt.Context) bt.Value {
	switch in.kind {
	case numberInput:
		port := bt.In(b, in.port, in.fallback, in.doc)
		return func(c *bt.Context) bt.Value { return bt.Float(port.Get(c)) }
	case textInput:
		port := bt.In(b, in.port, "", in.doc)
		return func(c *bt.Context) bt.Value {
			text, _ := port.Lookup(c)
			return bt.String(text)
		}
	}
	var port bt.InPort[bt.Value]
	if in.kind == optional {
		port = bt.In(b, in.port, bt.Value{}, in.doc)
	} else {
		port = bt.Required[bt.Value](b, in.port, in.doc)
	}
	if field, err := n.messages.Goal.Field(in.field); err == nil {
		checkLiteral(b, in.port, port, field)
	}
	if in.kind == required {
		return port.Get
	}
	return func(c *bt.Context) bt.Value {
		v, _ := port.Lookup(c)
		return v
	}
}

// read keeps the path being followed while its entry is empty, as it is after a failed plan.
func (n *actionLeaf) read(c *bt.Context) bt.Value {
	inputs := make([]bt.Value, len(n.readers))
	for i, read := range n.readers {
		inputs[i] = read(c)
		if sent, running := n.sent.Get(c).List(); running && n.inputs[i].kind == pathInput && isEmptyPath(inputs[i]) {
			inputs[i] = sent.Index(i)
		}
	}
	return bt.NewList(inputs...)
}

func isEmptyPath(v bt.Value) bool {
	path, isMessage := values.Message(v)
	return v.IsNone() || isMessage && path.Len("poses") == 0
}

func (n *actionLeaf) goal(c *bt.Context) *msgs.Message {
	if c.Status() != bt.Running && n.isRecovery(c) {
		n.recoveries.add(c)
	}
	inputs := n.read(c)
	if n.follows {
		n.sent.Set(c, inputs)
	}
	list, _ := inputs.List()
	fields := map[string]bt.Value{}
	for i, in := range n.inputs {
		if v := list.Index(i); !v.IsNone() && n.messages.Goal.Index(in.field) >= 0 {
			fields[in.field] = v
		}
	}
	if n.adjust != nil {
		n.adjust(fields)
	}
	goal := leaf.Build(c, n.messages.Goal, bt.NewRecord(fields))
	// A path is passed on as the planner gave it, and the controller checks it.
	if n.messages.Goal.Index("path") < 0 {
		if err := values.CheckPoses(goal); err != nil {
			c.Fault(err)
		}
	}
	return goal
}

func (n *actionLeaf) done(c *bt.Context, end leaf.Progress) {
	if end.Reason == "" {
		n.conclude(c, 0, end.Answer)
	} else {
		n.conclude(c, n.errorCode(end), nil)
	}
}

// pastRecovery are the failures that no recovery helps: somebody wanted the robot to stop, or a server does not answer.
var pastRecovery = []goals.Reason{goals.Canceled, goals.AcceptTimeout, goals.NoServer, goals.StopTimeout, goals.Unguarded}

func (n *actionLeaf) errorCode(end leaf.Progress) int {
	switch {
	case slices.Contains(pastRecovery, goals.Reason(end.Reason)):
		return 0
	case end.Answer != nil && end.Answer.Int("error_code") != 0:
		return int(end.Answer.Int("error_code"))
	}
	return n.unknownCode
}

func (n *actionLeaf) conclude(c *bt.Context, code int, result *msgs.Message) {
	n.sent.Set(c, bt.Value{})
	n.code.Set(c, code)
	if !n.plans {
		return
	}
	if result == nil {
		result = n.messages.Result.Zero()
	}
	n.path.Set(c, values.Of(result.Message("path")))
}

func (l library) registerCancelControl() {
	const doc = "Cancels our own goals at the controller server, and succeeds at once."
	add(l, "CancelControl", bt.Action, bt.Traits{Effect: bt.Acts, Returns: success}, doc, func(b *bt.Builder) stateless {
		messages := leaf.ActionType(b, actionPrefix+"FollowPath")
		if messages == nil {
			return stateless{}
		}
		cancel := linker(b).Canceller(b, namePort(b, "server_name", "follow_path", "the action"), messages)
		// The tracker repeats a cancel until the goal has ended, so there is nothing to time out.
		timeoutPort(b, l.settings.Timeouts.Accept)
		return stateless{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			cancel(c)
			return bt.Success
		}}
	})
}

// recoveryCounter counts in the main tree's number_recoveries, if that has been
// given a value. A count that nobody reads would give a tree endless states to verify.
type recoveryCounter struct{ key bt.Key }

func countRecoveries(b *bt.Builder) recoveryCounter {
	return recoveryCounter{b.Entry("@number_recoveries")}
}

func (r recoveryCounter) add(c *bt.Context) {
	if count, counted := r.key.Get(c).Int(); counted {
		r.key.Set(c, bt.Int(count+1))
	}
}

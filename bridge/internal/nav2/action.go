package nav2

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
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
		add(l, spec.id, bt.Action, traits, spec.doc, func(b *bt.Builder) stateless { return l.buildAction(b, spec) })
	}
}

// actionLeaf is RUNNING until its goal ends. Only SUCCEEDED is SUCCESS, and a halt cancels.
type actionLeaf struct {
	actionSpec
	library
	messages *msgs.Action
	request  goals.Request
	timeout  func(*bt.Context) time.Duration
	readers  []func(*bt.Context) bt.Value
	// sent holds the inputs of the running goal, for a leaf that follows them.
	sent bt.Slot

	isRecovery func(*bt.Context) bool
	recoveries recoveryCounter
	code       bt.OutPort[int]
	path       bt.OutPort[bt.Value]
	reason     bt.Key
}

func (l library) buildAction(b *bt.Builder, spec actionSpec) stateless {
	n := &actionLeaf{actionSpec: spec, library: l, messages: lookUp(b, l.Types().Action, actionPrefix+spec.kind)}
	if n.messages == nil {
		return stateless{}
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
	resource := ""
	if spec.moves {
		resource = l.Settings().Resource
	}
	n.request = l.ActionLeaf(b, namePort(b, "server_name", spec.server, "the action"), n.messages, resource, spec.follows)
	n.timeout = timeoutPort(b, n.request.Timeouts.Accept)
	n.sent, n.recoveries, n.reason = b.Slot(), countRecoveries(b), l.FailureReason(b)
	return stateless{Tick: n.tick, Halt: n.halt}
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

func (n *actionLeaf) tick(c *bt.Context, _ *bt.NoState) bt.Status {
	progress := n.Host(c).Goals().Poll(n.request.Owner)
	if progress.Done {
		return n.finish(c, progress.Outcome)
	}
	if c.Status() != bt.Running && n.isRecovery(c) {
		n.recoveries.add(c)
	}
	// A running leaf also has no goal after a pause.
	if !progress.Running || n.follows {
		if inputs := n.read(c); !progress.Running || !values.Same(inputs, n.sent.Get(c)) {
			n.send(c, inputs)
		}
	}
	return bt.Running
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

func (n *actionLeaf) send(c *bt.Context, inputs bt.Value) {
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
	request := n.request
	request.Message, request.Timeouts.Accept = n.build(c, n.messages.Goal, bt.NewRecord(fields)), n.timeout(c)
	// A path is the planner's word, and the controller's to judge.
	if n.messages.Goal.Index("path") < 0 {
		if err := values.CheckPoses(request.Message); err != nil {
			c.Fault(err)
		}
	}
	n.Host(c).Goals().Start(request)
}

func (n *actionLeaf) finish(c *bt.Context, outcome goals.Outcome) bt.Status {
	if outcome.Reason == "" {
		n.conclude(c, 0, outcome.Result)
		n.Host(c).LeafSucceeded(c.Node())
		return bt.Success
	}
	n.conclude(c, n.errorCode(outcome), nil)
	n.reason.Set(c, bt.String(string(outcome.Reason)))
	return bt.Failure
}

// errorCode makes every failure one that a recovery may help, except a cancel: somebody wanted the robot to stop.
func (n *actionLeaf) errorCode(outcome goals.Outcome) int {
	switch {
	case outcome.Reason == goals.Canceled:
		return 0
	case outcome.Result != nil && outcome.Result.Int("error_code") != 0:
		return int(outcome.Result.Int("error_code"))
	}
	return n.unknownCode
}

func (n *actionLeaf) halt(c *bt.Context, _ *bt.NoState) {
	n.Host(c).HaltGoals(c.Node())
	n.conclude(c, 0, nil)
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
		messages := lookUp(b, l.Types().Action, actionPrefix+"FollowPath")
		if messages == nil {
			return stateless{}
		}
		server := l.Server(b, namePort(b, "server_name", "follow_path", "the action"), messages)
		// The tracker repeats a cancel until the goal has ended, so there is nothing to time out.
		timeoutPort(b, l.Settings().Timeouts.Accept)
		return stateless{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			l.Host(c).CancelGoals(server)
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

package nav2

import (
	"cmp"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const actionPrefix = "nav2_msgs/action/"

func actionSpecs() []actionSpec { return slices.Concat(plannerSpecs(), motionSpecs(), taskSpecs()) }

func (l library) registerActions() {
	for _, action := range actionSpecs() {
		spec := bt.Spec{
			ID: action.id, Kind: bt.Action, Doc: action.doc, Example: action.example,
			Traits: bt.Traits{Effect: bt.Acts, Takes: bt.Long, Returns: running | success | failure},
		}
		if action.brief {
			spec.Traits.Takes = bt.Brief
		}
		if action.mayAbort {
			add(l.only(action.in), spec, func(b *bt.Builder) stateless { return l.buildAbortable(b, action) })
			continue
		}
		addWith(l.only(action.in), leaf.RegisterAction, spec, func(b *bt.Builder) (leaf.ActionOptions, leaf.Steps) {
			n := l.newActionLeaf(b, action)
			return n.options, n.steps
		})
	}
}

// actionLeaf holds the steps of a leaf that sends a goal.
type actionLeaf struct {
	actionSpec
	options leaf.ActionOptions
	steps   leaf.Steps
	form    *form
	// sent holds the inputs of the running goal, for a leaf that follows them.
	sent bt.Slot

	isRecovery func(*bt.Context) bool
	recoveries recoveryCounter
	code       bt.OutPort[int]
	message    bt.OutPort[string]
	// ports holds one for each of the spec's outputs.
	ports []bt.OutPort[bt.Value]
}

// newActionLeaf leaves the options' Type nil if the action is unknown.
func (l library) newActionLeaf(b *bt.Builder, spec actionSpec) *actionLeaf {
	n, messages := &actionLeaf{actionSpec: spec}, leaf.ActionType(b, actionPrefix+spec.id)
	if messages == nil {
		return n
	}
	n.form = l.newForm(b, messages.Goal, spec.inputs, spec.adjust)
	n.isRecovery = func(*bt.Context) bool { return spec.recovery == alwaysRecovery }
	if spec.recovery == recoveryByDefault || spec.recovery == noRecoveryByDefault {
		const doc = "whether it counts in number_recoveries"
		n.isRecovery = new(bt.In(b, "is_recovery", spec.recovery == recoveryByDefault, doc)).Get
	}
	n.outputs = nil
	for _, o := range spec.outputs {
		if l.hasPort(b, o.in, o.port) {
			n.outputs, n.ports = append(n.outputs, o), append(n.ports, bt.Out[bt.Value](b, o.port, o.doc))
		}
	}
	if l.hasPort(b, spec.codeIn, "error_code_id") {
		n.code = bt.Out[int](b, "error_code_id", "the result's error code")
	}
	if l.hasPort(b, sinceKilted, "error_msg") {
		n.message = bt.Out[string](b, "error_msg", "the result's error message")
	}
	timeouts := l.settings.Timeouts
	n.options = leaf.ActionOptions{
		Name: namePort(b, "server_name", spec.server, "the action"), Type: messages,
		ServerTimeout: timeouts.Server, AcceptTimeout: timeouts.Accept, CancelTimeout: timeouts.Cancel,
	}
	if spec.moves {
		n.options.Resource = l.settings.Resource
	}
	n.steps = leaf.Steps{Message: n.goal, Timeout: timeoutPort(b, timeouts.Accept), Done: n.done, Halted: n.halted}
	if spec.follows {
		n.steps.Changed = n.changed
	}
	if slices.ContainsFunc(n.outputs, func(o output) bool { return o.kind == onFeedback }) {
		n.steps.Feedback = func(c *bt.Context, feedback *msgs.Message) { n.write(c, onFeedback, feedback) }
	}
	n.sent, n.recoveries = b.Slot(), countRecoveries(b)
	return n
}

// buildAbortable has a tick of its own, since a leaf of steps succeeds only if its goal does.
func (l library) buildAbortable(b *bt.Builder, spec actionSpec) stateless {
	n := l.newActionLeaf(b, spec)
	if n.options.Type != nil {
		n.options.AcceptTimeout = literalTimeout(b, n.options.AcceptTimeout)
	}
	action, reason := leaf.NewAction(b, n.options), b.Entry(core.ReasonKey)
	behavior := ticking(func(c *bt.Context) bt.Status {
		progress := action.Poll(c)
		if !progress.Done {
			if !progress.Running {
				action.Send(c, n.goal(c))
			}
			return bt.Running
		}
		n.done(c, progress)
		if progress.Reason == "" || progress.Reason == string(goals.Aborted) && !n.isRecovery(c) {
			return bt.Success
		}
		reason.Set(c, bt.String(progress.Reason))
		return bt.Failure
	})
	behavior.Halt = func(c *bt.Context, _ *bt.NoState) { n.halted(c) }
	return behavior
}

// read keeps the path being followed while its entry is empty, as it is after a failed plan.
func (n *actionLeaf) read(c *bt.Context) []bt.Value {
	inputs := n.form.read(c)
	if sent, running := n.sent.Get(c).List(); running {
		for i, in := range n.form.inputs {
			if in.kind == pathInput && i < sent.Len() && isEmptyPath(inputs[i]) {
				inputs[i] = sent.Index(i)
			}
		}
	}
	return inputs
}

func isEmptyPath(v bt.Value) bool {
	path, isMessage := values.Message(v)
	return v.IsNone() || isMessage && path.Len("poses") == 0
}

func (n *actionLeaf) changed(c *bt.Context) bool {
	inputs := n.read(c)
	if values.Same(bt.NewList(inputs...), n.sent.Get(c)) {
		return false
	}
	sent, known := n.sent.Get(c).List()
	if n.adjust == nil || !known {
		return true
	}
	before := make([]bt.Value, sent.Len())
	for i := range before {
		before[i] = sent.Index(i)
	}
	return !n.form.build(c, inputs).Equal(n.form.build(c, before))
}

func (n *actionLeaf) goal(c *bt.Context) *msgs.Message {
	if c.Status() != bt.Running && n.isRecovery(c) {
		n.recoveries.add(c)
	}
	inputs := n.read(c)
	if n.follows {
		n.sent.Set(c, bt.NewList(inputs...))
	}
	return n.form.build(c, inputs)
}

func (n *actionLeaf) done(c *bt.Context, end leaf.Progress) {
	if end.Answer != nil {
		n.write(c, onResult, end.Answer)
	}
	n.write(c, onFeedback, n.options.Type.Feedback.Zero())
	if end.Reason != "" {
		code, message := n.describe(end)
		n.conclude(c, code, message, nil)
		return
	}
	n.conclude(c, 0, "", end.Answer)
}

func (n *actionLeaf) halted(c *bt.Context) { n.conclude(c, 0, "", nil) }

// pastRecovery are the failures that no recovery helps: somebody wanted the robot to stop, or a server does not answer.
var pastRecovery = []goals.Reason{
	goals.Canceled, goals.AcceptTimeout, goals.NoServer, goals.StopTimeout, goals.Unguarded,
}

func (n *actionLeaf) describe(end leaf.Progress) (code int, message string) {
	if slices.Contains(pastRecovery, goals.Reason(end.Reason)) {
		return 0, ""
	}
	if end.Answer != nil {
		code, message = int(end.Answer.Int("error_code")), end.Answer.Text("error_msg")
	}
	return cmp.Or(code, n.unknownCode), cmp.Or(message, n.id+" failed: "+end.Reason)
}

// conclude takes the result of a goal that succeeded, or else nil.
func (n *actionLeaf) conclude(c *bt.Context, code int, message string, result *msgs.Message) {
	n.sent.Set(c, bt.Value{})
	n.code.Set(c, code)
	n.message.Set(c, message)
	if result != nil {
		n.write(c, onSuccess, result)
	} else {
		result = n.options.Type.Result.Zero()
	}
	n.write(c, orEmpty, result)
}

// write passes over a field that the installed definition lacks.
func (n *actionLeaf) write(c *bt.Context, kind outputKind, from *msgs.Message) {
	for i, o := range n.outputs {
		if o.kind != kind || from.Type().Index(o.field) < 0 {
			continue
		}
		v := leaf.Field(c, from, o.field)
		if o.inSeconds {
			v = bt.Float(from.Float(o.field+".sec") + from.Float(o.field+".nanosec")/1e9)
		}
		n.ports[i].Set(c, v)
	}
}

func (l library) registerCancels() {
	for _, action := range actionSpecs() {
		if action.cancelID == "" {
			continue
		}
		add(l.only(action.in), bt.Spec{
			ID: action.cancelID, Kind: bt.Action, Traits: bt.Traits{Effect: bt.Acts, Returns: success},
			Doc: "Cancels our own goals at " + action.server + ", and succeeds at once.",
		}, func(b *bt.Builder) stateless { return l.buildCancel(b, action) })
	}
}

func (l library) buildCancel(b *bt.Builder, action actionSpec) stateless {
	messages := leaf.ActionType(b, actionPrefix+action.id)
	if messages == nil {
		return stateless{}
	}
	cancel := linker(b).Canceller(b, namePort(b, "server_name", action.server, "the action"), messages)
	// The tracker repeats a cancel until the goal has ended, so there is nothing to time out.
	timeoutPort(b, l.settings.Timeouts.Accept)
	return ticking(func(c *bt.Context) bt.Status {
		cancel(c)
		return bt.Success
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

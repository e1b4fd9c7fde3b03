package verify

import (
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// modelKind says whose code a node runs in the search.
type modelKind uint8

const (
	// ownCode is a node that depends on nothing but the machine's state.
	ownCode modelKind = iota
	// bound is a leaf of the mission file. It runs itself, with the world's choices made just before.
	bound
	// The rest have stand-ins: a Nav2 node that looks at messages, a user's
	// node, one that read an arbitrary value, and a loop of very many rounds.
	navigation
	goNode
	arbitraryInput
	longLoop
)

// model is what the search knows of a node.
type model struct {
	kind modelKind
	// reason is the entry where a leaf says why it failed, and turn the last tick in which it had news.
	reason executive.Key
	turn   int
	// visits counts a publisher's ticks within that one.
	visits int
	// feedback is set for an action that copies some, and replaces if it can replace its goal.
	feedback *msgs.Message
	replaces bool
	// unwritten are the outputs that an empty message does not fill, such as an item of a list.
	unwritten []executive.Key
}

// tickFunc is a node's tick.
type tickFunc = func(*executive.Context) executive.Status

// chooseModels gives each node its model.
func (w *world) chooseModels() {
	bindings := map[string]model{}
	m, unwritten := w.Plan.Mission, map[string][]string{}
	check := func(binding mission.Binding, outputs []mission.Output, t *msgs.Type) {
		for _, output := range outputs {
			if _, found := values.At(t.Zero(), output.Path); !found {
				unwritten[binding.ID.Value] = append(unwritten[binding.ID.Value], output.Key.Value)
			}
		}
	}
	for _, condition := range m.Conditions {
		check(condition.Binding, condition.Store, condition.Type)
	}
	for _, action := range m.Actions {
		r := model{kind: bound, replaces: action.Replace}
		if len(action.Feedback) > 0 {
			r.feedback = action.Type.Feedback.Zero()
		}
		bindings[action.ID.Value] = r
		check(action.Binding, action.Feedback, action.Type.Feedback)
		check(action.Binding, action.Result, action.Type.Result)
	}
	for _, service := range m.Services {
		bindings[service.ID.Value] = model{kind: bound}
		check(service.Binding, service.Response, service.Type.Response)
	}
	for _, publisher := range m.Publishers {
		bindings[publisher.ID.Value] = model{kind: bound}
	}
	w.models = make([]model, len(w.Tree.Nodes))
	w.replace(0, w.probe.TickOwn, nil)
	for i := range w.Tree.Nodes {
		node, r := &w.Tree.Nodes[i], &w.models[i]
		binding, isBound := bindings[node.ID]
		switch leaf := w.conditions[node.Node]; {
		case leaf != nil:
			r.kind = bound
			w.replace(node.Node, func(c *executive.Context) executive.Status { return w.tickCondition(c, leaf) }, nil)
		case node.Kind == executive.SubTree:
			r.kind = ownCode
		case isBound:
			*r = binding
			w.replace(node.Node, w.tickBound, nil)
		case node.Traits.Effect == executive.Pure:
			w.probe.Keep(node.Node)
			if w.isLongLoop(node) {
				w.standIn(node.Node, longLoop, w.standInFor(node))
			}
		case w.Plan.IsRegistered(node.ID):
			w.standIn(node.Node, goNode, w.standInFor(node))
		case node.Traits.Effect == executive.Acts:
			w.modelNavigation(node)
		default:
			w.standIn(node.Node, navigation, w.standInFor(node))
		}
		if kind := w.Tree.Leaves[node.Node].Kind; (kind == core.ActionLeaf || kind == core.ServiceLeaf) && node.Kind == executive.Action {
			r.reason = w.key(node, core.ReasonKey)
		}
		for _, name := range unwritten[node.ID] {
			r.unwritten = append(r.unwritten, w.key(node, name))
		}
		w.timersOrdered = w.timersOrdered || attribute(node, "_onHalted") != ""
	}
}

// key finds the entry that a bound leaf writes under a name.
func (w *world) key(node *executive.NodeInfo, name string) (key executive.Key) {
	if remapped := attribute(node, name); remapped != "" && remapped != "{=}" {
		name = remapped[1 : len(remapped)-1]
	}
	// Naming an entry faults only past the limit on new keys, and the leaf has named this one.
	_ = w.Machine.With(node.Node, func(c *executive.Context) { key = c.Entry(name) })
	return key
}

func (w *world) replace(node executive.NodeID, tick tickFunc, halt func(*executive.Context)) {
	if node != 0 {
		w.probe.Replace(node, tick, halt)
		return
	}
	w.probe.Replace(node, func(c *executive.Context) executive.Status {
		result := tick(c)
		if result == executive.Running {
			w.beforeEffects()
		}
		return result
	}, halt)
}

// standIn puts a tick in place of a node's own code, which then never runs.
func (w *world) standIn(node executive.NodeID, kind modelKind, tick tickFunc) {
	w.models[node].kind = kind
	w.replace(node, tick, func(c *executive.Context) {
		w.writeArbitrary(c)
		w.HaltGoals(node)
		w.HaltCall(node)
	})
}

func attribute(node *executive.NodeInfo, name string) string {
	if i := slices.IndexFunc(node.Attributes, func(a executive.Attribute) bool { return a.Name == name }); i >= 0 {
		return strings.TrimSpace(node.Attributes[i].Value)
	}
	return ""
}

// isLongLoop finds a loop that counts too far to be followed.
func (w *world) isLongLoop(node *executive.NodeInfo) bool {
	return loops(node) && slices.ContainsFunc(node.Ports, func(port executive.Port) bool {
		rounds, _ := strconv.Atoi(attribute(node, port.Name))
		return port.Type == executive.TypeInt && rounds > w.limit
	})
}

// coarsened tells whether a higher limit would make the search more exact.
func (w *world) coarsened() bool {
	return len(w.widened) > 0 || slices.ContainsFunc(w.models, func(r model) bool { return r.kind == longLoop })
}

package verify

import (
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/frames"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// modelKind says whose code a node runs in the search.
// It is zero for one that depends on nothing but the machine's state.
type modelKind uint8

const (
	// bound is a leaf of the mission file. It runs itself, with the world's choices made just before.
	bound modelKind = iota + 1
	// The rest have stand-ins: a Nav2 node that looks at messages, a user's
	// node, one that read an arbitrary value, and a loop of very many rounds.
	navigation
	goNode
	arbitraryInput
	longLoop
	// transforms is a node that asks TF.
	transforms
)

// model is what the search knows of a node.
type model struct {
	kind modelKind
	// reason is the entry where a leaf says why it failed, and turn the last tick in which it had news.
	reason executive.Key
	turn   int
	// visits counts a publisher's messages within that one.
	visits int
	// feedback is set for an action that copies some.
	feedback *msgs.Message
	// inputs are the entries of a bound leaf's message.
	inputs []executive.Key
	// unwritten are the outputs that an empty message does not fill, such as an item of a list.
	unwritten []executive.Key
	// outputs are the rest.
	outputs []output
	// renew makes a bound stream's message.
	renew func(*executive.Context)
	// followsArbitrary is set once a leaf that replaces its goal has made one of an arbitrary value.
	followsArbitrary bool
	// hasOwnTick is set for a leaf that may do anything with its handles.
	hasOwnTick bool
}

// tickFunc is a node's tick.
type tickFunc = func(*executive.Context) executive.Status

// chooseModels gives each node its model.
func (w *world) chooseModels() {
	w.models = make([]model, len(w.Tree.Nodes))
	w.replace(0, w.probe.TickOwn, nil)
	for i := range w.Tree.Nodes {
		node := &w.Tree.Nodes[i]
		binding, isBound := w.leaves.bindings[node.ID]
		leaf, hasHandles := w.Tree.Leaves[node.Node]
		switch {
		case w.isHidden(node.Node):
			w.standIns.hide(node)
			continue
		case w.standIns.standsForConcurrent(node):
			w.replace(node.Node, w.standIns.anyConcurrent(node), func(*executive.Context) {})
		case node.Kind == executive.SubTree:
		case isBound:
			w.leaves.modelBound(node, binding)
		case hasHandles:
			w.leaves.modelLeaf(node, leaf)
		case w.Tree.Cancellers[node.Node]:
			w.replace(node.Node, w.leaves.tickCanceller, nil)
		case node.Traits.Effect == executive.Pure:
			w.probe.Keep(node.Node)
			if w.isLongLoop(node) {
				w.standIns.standIn(node, longLoop)
			}
		default:
			w.standIns.standIn(node, w.authorOf(node))
		}
		w.timersOrdered = w.timersOrdered || attribute(node, "_onHalted") != ""
	}
}

// authorOf tells a user's node from one of Nav2's, for the words of the assumptions.
func (w *world) authorOf(node *executive.NodeInfo) modelKind {
	if w.goNodes != nil {
		if _, found := w.goNodes.Lookup(node.ID); found {
			return goNode
		}
	}
	if frames.Holds(w.Plan.Registry(), node.ID) {
		return transforms
	}
	return navigation
}

// key finds the entry that a bound leaf writes under a name.
func (w *world) key(node *executive.NodeInfo, name string) (key executive.Key) {
	if remapped := attribute(node, name); remapped != "" && remapped != "{=}" {
		name = remapped[1 : len(remapped)-1]
	}
	w.with(node.Node, func(c *executive.Context) { key = c.Entry(name) })
	return key
}

func (w *world) replace(node executive.NodeID, tick tickFunc, halt func(*executive.Context)) {
	if unlabelled := tick; w.sampled {
		tick = func(c *executive.Context) executive.Status {
			w.about(node, NodeReturns)
			return unlabelled(c)
		}
	}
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

func attribute(node *executive.NodeInfo, name string) string {
	if i := slices.IndexFunc(node.Attributes, func(a executive.Attribute) bool { return a.Name == name }); i >= 0 {
		return strings.TrimSpace(node.Attributes[i].Value)
	}
	return ""
}

func isKey(text string) bool { return strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") }

// isLongLoop finds a loop that counts too far to be followed.
func (w *world) isLongLoop(node *executive.NodeInfo) bool {
	return loops(node) && slices.ContainsFunc(node.Ports, func(port executive.Port) bool {
		rounds, _ := strconv.Atoi(attribute(node, port.Name))
		if key := attribute(node, port.Name); w.slice != nil && isKey(key) && port.Direction == executive.Input {
			// The whole tree follows a list item by item, so that its runs can be replayed.
			list, isList := w.Tree.Program.Locate(node.Node, key[1:len(key)-1]).Value.List()
			return isList && list.Len() > w.limit
		}
		return port.Type == executive.TypeInt && rounds > w.limit
	})
}

// coarsened tells whether a higher limit would make the search more exact.
func (w *world) coarsened() bool {
	return len(w.widened) > 0 || slices.ContainsFunc(w.models, func(r model) bool { return r.kind == longLoop })
}

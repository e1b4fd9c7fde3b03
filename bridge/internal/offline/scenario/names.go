package scenario

import (
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// leaves finds the leaves of some kinds that have a name, an ID or an endpoint, or reports that there are none.
func (r *reader) leaves(n yamlfile.Node, kinds ...core.LeafKind) []executive.NodeID {
	name := n.Text()
	if r.byName == nil {
		r.indexLeaves()
	}
	found := slices.Concat(r.byName[name], r.byEndpoint[replay.FullName(name)], r.mayName(name))
	slices.Sort(found)
	found = slices.DeleteFunc(slices.Compact(found), func(node executive.NodeID) bool { return !r.Tree.Leaves[node].Is(kinds...) })
	if len(found) == 0 && name != "" {
		var names []string
		for _, node := range r.Tree.LeavesOf(kinds...) {
			names = append(names, r.Tree.Nodes[node].Name, r.Tree.Nodes[node].ID)
		}
		var words []string
		for _, kind := range kinds {
			words = append(words, kind.String())
		}
		what := strings.Join(words, " or ")
		n.Errorf(choices(name, names), "the tree has no %s %q", what, name)
	}
	return found
}

// indexLeaves keeps a long scenario on a large tree from taking their product.
func (r *reader) indexLeaves() {
	r.byName, r.byEndpoint = map[string][]executive.NodeID{}, map[string][]executive.NodeID{}
	for node, leaf := range r.Tree.Leaves {
		for _, name := range slices.Compact([]string{r.Tree.Nodes[node].ID, r.Tree.Nodes[node].Name}) {
			r.byName[name] = append(r.byName[name], node)
		}
		for handle := range leaf.Handles {
			if endpoint := r.Tree.EndpointOf(handle); handle.Kind != core.ConditionLeaf {
				r.byEndpoint[endpoint] = append(r.byEndpoint[endpoint], node)
			}
		}
	}
}

// leafAs gives the first of these handles that a node has.
func (r *reader) leafAs(node executive.NodeID, kinds ...core.LeafKind) core.Leaf {
	for _, kind := range kinds {
		if leaf, has := r.Tree.Leaves[node].As(kind); has {
			return leaf
		}
	}
	return core.Leaf{}
}

// nodes finds any nodes by name or ID.
func (r *reader) nodes(n yamlfile.Node) (found []executive.NodeID) {
	name := n.Text()
	var names []string
	for _, node := range r.Tree.Nodes {
		names = append(names, node.Name)
		if r.Tree.IsNamed(node.Node, name) {
			found = append(found, node.Node)
		}
	}
	if found == nil && name != "" {
		n.Errorf(choices(name, names), "the tree has no node %q", name)
	}
	return found
}

// topics finds the mission's subscriptions to a topic, and their type. typeName may be empty.
func (r *reader) topics(n yamlfile.Node, typeName string) (found []int, t *msgs.Type) {
	name := n.Text()
	r.subscribeNamed(n, typeName)
	var names []string
	for i, topic := range r.Plan.Topics {
		if topic.IsPattern || typeName != "" && topic.TypeName != typeName {
			continue
		}
		names = append(names, topic.Name)
		if topic.Resolved == replay.FullName(name) || topic.Name == name {
			if t == nil || t.Name == topic.TypeName {
				found, t = append(found, i), topic.Type
			}
		}
	}
	if found == nil && name != "" {
		n.Errorf(choices(name, names), "the mission reads no topic %q", name)
	}
	return found, t
}

func choices(word string, candidates []string) string {
	const mostListed = 20
	slices.Sort(candidates)
	if candidates = slices.Compact(candidates); len(candidates) > mostListed {
		return executive.Suggest(word, candidates)
	}
	return yamlfile.Choices(word, candidates)
}

// part is one of the messages that a leaf exchanges.
type part uint8

const (
	// sent is the goal, the request or the published message.
	sent part = iota
	// answered is the result or the response.
	answered
	fedBack
)

// typeOf gives the type of a message of some leaves, which n is to hold. It is nil after a problem.
func (r *reader) typeOf(n yamlfile.Node, leaves []executive.NodeID, p part, kinds ...core.LeafKind) (t *msgs.Type) {
	for _, node := range leaves {
		var types [3]*msgs.Type
		switch leaf := r.leafAs(node, kinds...); leaf.Kind {
		case core.ActionLeaf:
			action := r.Plan.Actions[leaf.Endpoint].Type
			types = [3]*msgs.Type{action.Goal, action.Result, action.Feedback}
		case core.ServiceLeaf:
			service := r.Plan.Services[leaf.Endpoint].Type
			types = [3]*msgs.Type{service.Request, service.Response}
		case core.PublisherLeaf, core.StreamLeaf:
			types[sent] = r.Plan.Publishers[leaf.Endpoint].Type
		}
		if t != nil && t.Name != types[p].Name {
			if n.Present() {
				n.Errorf("name one leaf", "these fields cannot suit both %s and %s", t.Name, types[p].Name)
			}
			return nil
		}
		t = types[p]
	}
	return t
}

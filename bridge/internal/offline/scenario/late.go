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

// mayName lists the leaves whose entries could give them this action, service or published topic.
// Only a name with a slash counts, so that a misspelt leaf is still reported.
func (r *reader) mayName(name string) (found []executive.NodeID) {
	if !strings.Contains(name, "/") {
		return nil
	}
	full, all := replay.FullName(name), r.Tree.Endpoints
	for node, leaf := range r.Tree.Leaves {
		for handle := range leaf.Handles {
			switch i := handle.Endpoint; handle.Kind {
			case core.ActionLeaf:
				found = appendIf(found, node, all.Actions[i].Fits(full))
			case core.ServiceLeaf:
				found = appendIf(found, node, all.Services[i].Fits(full))
			case core.PublisherLeaf, core.StreamLeaf:
				found = appendIf(found, node, all.Publishers[i].Fits(full))
			}
		}
	}
	return found
}

func appendIf(list []executive.NodeID, node executive.NodeID, wanted bool) []executive.NodeID {
	if wanted {
		return append(list, node)
	}
	return list
}

// endpointIn gives the full name that n holds, if the leaves that it stands for may use others too.
func (r *reader) endpointIn(n yamlfile.Node) string {
	if name := n.Text(); len(r.byName[name]) == 0 && len(r.mayName(name)) > 0 {
		return replay.FullName(name)
	}
	return ""
}

// subscribeNamed has the mission read a topic from the start, if its entries could name that.
func (r *reader) subscribeNamed(n yamlfile.Node, typeName string) {
	name, full := n.Text(), replay.FullName(n.Text())
	isIt := func(e core.Endpoint[msgs.Type]) bool { return e.Resolved == full || e.Name == name }
	if i := slices.IndexFunc(r.Plan.Topics, isIt); i >= 0 && typeName == "" {
		typeName, full = r.Plan.Topics[i].TypeName, r.Plan.Topics[i].Resolved
	}
	var types []string
	for _, pattern := range r.Plan.Topics {
		fits := pattern.Fits(full) && (typeName == "" || typeName == pattern.TypeName)
		if fits && name != "" && !slices.Contains(types, pattern.TypeName) {
			types = append(types, pattern.TypeName)
		}
	}
	if len(types) > 1 {
		n.Errorf("give the topic's first event a type", "%s could be a %s", name, strings.Join(types, " or a "))
	}
	if len(types) > 0 {
		r.Plan = r.Plan.With(r.Plan.WithTopic(full, types[0]))
	}
}

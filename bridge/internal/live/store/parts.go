package store

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// parts has a hash for each thing that gives a stored state its meaning, by a name for people.
// They leave out paths, the comments and layout of XML and YAML, and the bindings that the tree does not use.
type parts map[string]string

const functionsPart = "the functions file"

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:8])
}

func (p parts) add(name string, content []byte) { p[name] = hashOf(content) }

// upgrade rehashes the functions file, if it is unchanged since an earlier store hashed its bytes in place of its text.
// The two differ for UTF-16, and for a CR with no LF.
func (p parts) upgrade(m *mission.Mission) {
	saved := bytes.ReplaceAll(bytes.TrimPrefix(m.Functions.Source, []byte("\uFEFF")), []byte("\r"), nil)
	if p[functionsPart] == hashOf(saved) {
		p.add(functionsPart, []byte(m.Functions.Text))
	}
}

func partsOf(m *mission.Mission, tree *core.Tree) (parts, error) {
	p, used := parts{}, map[string]bool{}
	var shape []byte
	for _, node := range tree.Nodes {
		attributes := slices.SortedFunc(slices.Values(node.Attributes), func(a, b executive.Attribute) int {
			return strings.Compare(a.Name, b.Name)
		})
		shape, used[node.ID] = fmt.Appendf(shape, "%q %d %q\n", node.ID, len(node.Children), attributes), true
	}
	p.add("the tree "+tree.Program.Tree(), shape)
	if m.Functions.Source != nil {
		p.add(functionsPart, []byte(m.Functions.Text))
	}
	for name, value := range m.Parts {
		section, id, _ := strings.Cut(name, ".")
		if mission.BindsLeaves(section) && !used[id] {
			continue
		}
		content, err := recording.Marshal(value)
		if err != nil {
			return nil, err
		}
		p.add(name, content)
	}
	for _, leaf := range tree.Leaves {
		p.addTypes(&tree.Endpoints, leaf)
	}
	return p, nil
}

func (p parts) addTypes(e *core.Endpoints, leaf core.Leaf) {
	add := func(name string, types ...*msgs.Type) {
		var hashes []byte
		for _, t := range types {
			hashes = fmt.Append(hashes, t.Hash())
		}
		p.add("the type "+name, hashes)
	}
	for handle := range leaf.Handles {
		switch handle.Kind {
		case core.ConditionLeaf:
			add(e.Topics[handle.Endpoint].TypeName, e.Topics[handle.Endpoint].Type)
		case core.ActionLeaf:
			t := e.Actions[handle.Endpoint].Type
			add(t.Name, t.Goal, t.Result, t.Feedback)
		case core.ServiceLeaf:
			t := e.Services[handle.Endpoint].Type
			add(t.Name, t.Request, t.Response)
		case core.StreamLeaf, core.PublisherLeaf:
			add(e.Publishers[handle.Endpoint].TypeName, e.Publishers[handle.Endpoint].Type)
		}
	}
}

// differences tells how the parts that are there now differ from the stored ones.
func (p parts) differences(stored parts) (list []string) {
	all := maps.Clone(p)
	maps.Copy(all, stored)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch {
		case p[name] == stored[name]:
		case stored[name] == "":
			list = append(list, name+" is new")
		case p[name] == "":
			list = append(list, fmt.Sprintf("%.80q is gone", name))
		default:
			list = append(list, name+" has changed")
		}
	}
	return list
}

package executive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/value"
	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

func subtreeDefinition() *definition {
	traits := Traits{Effect: Pure, OnSuccess: OneOf(Success), OnFailure: OneOf(Failure)}
	return define(Spec{ID: "SubTree", Kind: SubTree, Traits: traits}, func(b *Builder) Behavior[NoState] {
		b.anyAttribute = true
		return Behavior[NoState]{Tick: func(c *Context, _ *NoState) Status { return c.TickChild(0) }}
	})
}

// overhead is the fixed cost of an attribute or a default, beside its text.
const overhead = 16

// treeSize is a tree with its subtrees expanded. The counts stop just past their limits.
type treeSize struct {
	nodes, bytes, depth int
	measuring           bool
}

// fits measures the tree before anything is built, so that a huge expansion is refused at once.
func (c *compiler) fits(tree *xmltree.Element) bool {
	const hint = "look for subtrees that each call others several times"
	switch size := c.measureTree(tree, 0); {
	case size.depth > maxDepth:
		c.errorf(tree, "shorten the chain of subtrees", "with its subtrees, the tree is more than %d levels deep", maxDepth)
	case size.nodes > maxNodes:
		c.errorf(tree, hint, "with its subtrees, the tree has more than %d nodes", maxNodes)
	case size.bytes > maxExpandedBytes:
		c.errorf(tree, hint, "with its subtrees, the tree has more than %d MiB of attributes", maxExpandedBytes>>20)
	default:
		c.program.nodes = make([]node, 0, size.nodes)
		return true
	}
	return false
}

func (c *compiler) measureTree(tree *xmltree.Element, depth int) treeSize {
	id := tree.Get("ID")
	size, known := c.sizes[id]
	if !known {
		c.sizes[id] = treeSize{measuring: true}
		c.calling = append(c.calling, id)
		size = c.measure(tree.Children, depth)
		c.calling = c.calling[:len(c.calling)-1]
		for _, port := range c.doc.models[id].Ports {
			size.bytes += overhead + len(port.Name) + len(port.Default)
		}
		c.sizes[id] = size
	}
	return size
}

func (c *compiler) measure(siblings []*xmltree.Element, depth int) (total treeSize) {
	if depth > maxDepth {
		return treeSize{}
	}
	for _, e := range siblings {
		var size treeSize
		e = c.resolve(e)
		if e.Name != "SubTree" {
			size = c.measure(e.Children, depth+1)
		} else if tree := c.doc.trees[e.Get("ID")]; tree != nil {
			size = c.measureTree(tree, depth+1)
			if size.measuring {
				c.reportCycle(e)
			}
		}
		for _, a := range e.Attributes {
			size.bytes += overhead + len(a.Name) + len(a.Value)
		}
		total.nodes = min(total.nodes+size.nodes+1, maxNodes+1)
		total.bytes = min(total.bytes+size.bytes, maxExpandedBytes+1)
		total.depth = max(total.depth, size.depth+1)
	}
	return total
}

func (c *compiler) reportCycle(call *xmltree.Element) {
	if c.recursive == nil {
		c.recursive = map[*xmltree.Element]bool{}
	}
	c.recursive[call] = true
	if id := call.Get("ID"); !c.full() {
		cycle := strings.Join(c.calling[slices.Index(c.calling, id):], " -> ")
		c.errorf(call, "to loop, use Repeat or KeepRunningUntilFailure", "the tree %q calls itself: %s -> %s", id, cycle, id)
	}
}

// expand compiles a SubTree's tree in a scope of its own.
func (c *compiler) expand(e *xmltree.Element, owner NodeID, parent, place int32) {
	id := e.Get("ID")
	tree := c.doc.trees[id]
	switch {
	case id == "":
		c.errorf(e, `write <SubTree ID="Name"/>`, "<SubTree> has no ID")
	case tree == nil:
		c.errorf(e, cmp.Or(Suggest(id, c.doc.treeIDs), "define it, or <include> the file that does"),
			"there is no tree %q", id)
	case !c.recursive[e]:
		scope := c.openScope(e, owner, parent)
		// Once the load has failed, one look at each tree finds its errors.
		if c.errors == 0 || !c.expanded[tree] {
			c.expanded[tree] = true
			c.tree(tree, owner, scope, place)
		}
	}
}

func (c *compiler) openScope(e *xmltree.Element, owner NodeID, parent int32) int32 {
	p := c.program
	index := int32(len(p.scopes))
	p.scopes = append(p.scopes, scope{owner: owner, parent: parent})
	s := &p.scopes[index]
	connect := func(a xmltree.Attribute) {
		key, remapped := xmltree.KeyIn(a.Name, a.Value)
		if !remapped {
			first := value.Infer(a.Value)
			entry := p.addEntry(address{index, a.Name}, initialEntry(first))
			if p.reading == value.Strict && value.IsMistypedNumber(first) {
				c.literals[entry] = subtreeLiteral{a, e.File}
			}
			if p.reading == value.Strict && (first.IsNumber() || a.Value == "") {
				p.spellings[entry] = a.Value
			}
			return
		}
		if s.remaps == nil {
			s.remaps = map[string]string{}
		}
		s.remaps[a.Name] = key
	}
	for _, a := range e.Attributes {
		if a.Name == "_autoremap" && a.Value != "" {
			on, err := TypeBool.Convert(String(a.Value))
			if err != nil {
				c.errorf(e, "", "_autoremap: %v", err)
			}
			s.autoremap, _ = value.Truth(on)
		} else if xmltree.IsPortName(a.Name) {
			connect(a)
		}
	}
	if model := c.doc.models[e.Get("ID")]; model.Kind == SubTree && !s.autoremap {
		for _, port := range model.Ports {
			switch {
			case e.Find(port.Name) != nil:
			case port.Default != "":
				connect(xmltree.Attribute{Name: port.Name, Value: port.Default, Position: e.Position})
			case port.Direction&Input != 0 && !e.Format3:
				c.errorf(e, "add "+port.Name+`="{key}", or give the port a default in TreeNodesModel`,
					"the subtree %q needs its port %q", model.ID, port.Name)
			}
		}
	}
	return index
}

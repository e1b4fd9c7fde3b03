package lint

import (
	"fmt"
	"slices"
	"strings"

	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/internal/script"
	"github.com/espalier-bt/espalier/executive/internal/xmltree"
	"github.com/espalier-bt/espalier/internal/spelling"
)

// mostHints bounds the search for what a key is a misspelling of, on either side.
const mostHints = 200

// entry is where a key leads.
type entry struct {
	subTree bt.NodeID
	key     string
}

func (t *tree) entry(n *node, key string) entry {
	home := t.program.Locate(n.Node, key)
	return entry{home.SubTree, home.Key}
}

// read is a node's use of an entry, under the name that it has there.
type read struct {
	entry
	by   *node
	name string
	// updates is set for a script's = or +=, which needs the entry to exist.
	updates bool
}

// entryUses is all that the nodes do with the blackboard.
type entryUses struct {
	*tree
	reads   []read
	isRead  map[entry]bool
	written map[entry]bool
	// created marks the entries that a port names, or that something other than such an update writes.
	created map[entry]bool
	// external marks the entries that the host writes, or a leaf through a port, and that so can change at any time.
	external map[entry]bool
	// writes lists the written entries in the order of the tree.
	writes []entry
	// dynamic is set if some key is only known during a tick.
	dynamic bool
	scripts map[string]*script.Script
	// mentioned marks the entries whose bare name a stand-in is given. It may well write them.
	mentioned map[entry]bool
	// hasStandIns is set if some leaf's code is unknown.
	hasStandIns bool
	texts       numericTexts
}

// checkKeys reports entries that are read and never written. It also finds the
// script conditions that ask about the world, which the other rules then take for guards.
func (t *tree) checkKeys() {
	b := &entryUses{
		tree: t, isRead: map[entry]bool{}, written: map[entry]bool{}, created: map[entry]bool{}, external: map[entry]bool{},
		scripts: map[string]*script.Script{}, mentioned: map[entry]bool{}, texts: numericTexts{only: map[entry]bool{}},
	}
	for _, key := range t.Supplied {
		b.update(entry{bt.NoNode, key})
		b.external[entry{bt.NoNode, key}] = true
	}
	for i := range t.nodes {
		b.scan(&t.nodes[i])
	}
	b.checkTexts()
	hints := 0
	for _, r := range b.reads {
		unset := !b.written[r.entry] && t.program.Locate(r.by.Node, r.name).Value.IsNone()
		if r.updates {
			unset = !b.created[r.entry] && !t.program.Declares(r.by.Node, r.name)
		}
		if r.by.Kind == bt.Condition && r.by.Effect == Local && r.by.hasScript("") && (unset || b.external[r.entry]) {
			r.by.Effect = Declared
		}
		if !unset || b.dynamic || b.mentioned[r.entry] {
			continue
		}
		meant := ""
		hints++
		if hints <= mostHints {
			meant = b.nearest(r.entry)
		}
		b.reportUnset(r, meant)
	}
}

func (b *entryUses) reportUnset(r read, meant string) {
	inMain := r.subTree == bt.NoNode
	// A host may supply the main tree's entries, and enums, which are written in capitals.
	if !b.ClosedBlackboard && meant == "" && (inMain || r.name == strings.ToUpper(r.name)) {
		return
	}
	f := b.report(unwrittenKey, r.by)
	if f == nil {
		return
	}
	f.Message = fmt.Sprintf("%s reads {%s}, which nothing writes: it will find no value", r.by.Name, r.name)
	if r.updates {
		f.Message = fmt.Sprintf("%s assigns to {%s}, which nothing creates: that is a fault, since only := makes an entry",
			r.by.Name, r.name)
	}
	switch {
	case meant != "":
		f.Fix = fmt.Sprintf("did you mean {%s}?", meant)
	case inMain && r.updates:
		f.Fix = "give it a first value, or create it with := in an earlier node"
	case inMain:
		f.Fix = "give it a first value, or write it in an earlier node"
	default:
		call := &b.nodes[r.subTree]
		f.Fix = fmt.Sprintf(`a subtree has its own blackboard: add %s="{%[1]s}" to the call of %s at %s:%d`, r.key, call.ID,
			call.File, call.Line)
		f.Related = append(f.Related, call.Position)
	}
	f.Cause = fmt.Sprint(f.File, " lacks ", r.key)
	if !inMain {
		f.Cause += " in " + b.nodes[r.subTree].ID
	}
	switch {
	case b.ClosedBlackboard:
	case inMain:
		f.restsOn("the host may set it")
	case b.hasStandIns && !b.written[b.entry(&b.nodes[r.subTree], r.key)]:
		f.restsOn("a node may write it with no port")
	}
}

// nearest gives an entry beside e that is spelt almost like it, and that is written but never read.
func (b *entryUses) nearest(e entry) string {
	for _, other := range b.writes[:min(len(b.writes), mostHints)] {
		if other != e && other.subTree == e.subTree && !b.isRead[other] &&
			spelling.Within(e.key, other.key, min(len(e.key)/3, 2)) {
			return other.key
		}
	}
	return ""
}

func (b *entryUses) scan(n *node) {
	b.hasStandIns = b.hasStandIns || n.StandIn
	for _, key := range n.Writes {
		b.write(n, key)
	}
	for _, a := range n.Attributes {
		key, isKey := xmltree.KeyIn(a.Name, a.Value)
		isCode := n.hasScript(a.Name)
		namesEntry := a.Name == n.Traits.Writes
		switch {
		case isKey && (isCode || namesEntry):
			b.dynamic = true
		case namesEntry:
			b.writeNamed(n, a.Value)
		case isCode || slices.Contains([]string{"_failureIf", "_successIf", "_skipIf", "_while", "_onSuccess", "_onFailure",
			"_post", "_onHalted"}, a.Name):
			b.scanScript(n, a.Value)
		case isKey && xmltree.IsPortName(a.Name) && n.StandIn && len(n.Ports) == 0:
			// With no model, it may be an input or an output.
			b.isRead[b.entry(n, key)] = true
			b.write(n, key)
		case !isKey && xmltree.IsPortName(a.Name) && n.StandIn:
			b.mentioned[b.entry(n, a.Value)] = true
		}
	}
	for _, port := range n.Ports {
		text, given := n.attribute(port.Name)
		if !given {
			text = port.Default
		}
		switch key, isKey := xmltree.KeyIn(port.Name, text); {
		case !isKey:
		case port.Direction == bt.Input || slices.Contains(n.Inputs, port.Name):
			b.read(n, key)
			b.created[b.entry(n, key)] = true
		default:
			b.write(n, key)
			b.external[b.entry(n, key)] = true
		}
	}
}

// hasScript tells whether a port holds code, or for an empty name whether any does.
func (n *node) hasScript(port string) bool {
	return slices.ContainsFunc(n.Ports, func(p bt.Port) bool { return p.Script && (port == "" || p.Name == port) })
}

func (b *entryUses) scanScript(n *node, source string) {
	code, known := b.scripts[source]
	if !known {
		// The tree has compiled, so its scripts parse.
		code, _ = script.Outline(source)
		b.scripts[source] = code
	}
	b.texts.scripts = append(b.texts.scripts, nodeScript{n, code})
	assigned, created := make([]bool, len(code.Names)), make([]bool, len(code.Names))
	for _, index := range code.Assigned {
		assigned[index] = true
	}
	for _, index := range code.Created {
		created[index] = true
	}
	for index, name := range code.Names {
		switch {
		case created[index]:
			b.write(n, name)
		case assigned[index]:
			e := b.entry(n, name)
			b.reads = append(b.reads, read{entry: e, by: n, name: name, updates: true})
			b.update(e)
		default:
			b.read(n, name)
		}
	}
}

func (b *entryUses) read(n *node, key string) {
	e := b.entry(n, key)
	b.reads, b.isRead[e] = append(b.reads, read{entry: e, by: n, name: key}), true
}

func (b *entryUses) write(n *node, key string) {
	e := b.entry(n, key)
	b.created[e] = true
	b.update(e)
}

func (b *entryUses) update(e entry) {
	delete(b.texts.only, e)
	if !b.written[e] {
		b.writes, b.written[e] = append(b.writes, e), true
	}
}

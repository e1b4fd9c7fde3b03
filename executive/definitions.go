package executive

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// definitionOf reports an unknown node and stands in for it, so that the rest is still checked.
func (c *compiler) definitionOf(e *xmltree.Element) *definition {
	id, tagged := e.Name, kindOfTag(e.Name)
	switch {
	case tagged == SubTree:
		return c.subtree
	case tagged != 0:
		id = e.Get("ID")
		if id == "" {
			c.errorf(e, `write <`+e.Name+` ID="Name">`, "<%s> has no ID", e.Name)
			return standIn(Model{ID: e.Name, Kind: tagged}, false)
		}
	case e.Find("ID") != nil && !e.Format3:
		c.errorf(e, `use name="..." to name a node`, "<%s> cannot have an ID", e.Name)
	}
	if d := c.registry.definitions[id]; d != nil && !c.isRedeclared(d.Spec) {
		if c.options.StandIns != AllStandIns || !d.Extension || resembles(e, d.Spec) {
			return d
		}
		note := diagnose(e.File, e.Position, true, "declare it in a TreeNodesModel",
			"%s is not used as the built-in node is, and is taken for one of your own", id)
		note.Note = true
		c.add(note)
		return standIn(Model{ID: id, Kind: kindByChildren(e)}, false)
	}
	if c.options.StandIns != NoStandIns {
		if model, ok := c.doc.declared()[id]; ok && model.Kind != SubTree {
			_, hasModel := c.doc.models[id]
			return standIn(model, hasModel)
		}
	}
	if c.options.StandIns != AllStandIns || format3Hint(id) != "" || c.miscased(id) {
		c.errorf(e, c.unknownHint(id), "unknown node %q", id)
	} else if c.doc.trees[id] != nil && !c.doc.wrappers[id] {
		c.warnf(e, c.unknownHint(id), "%q is taken for a leaf, but a tree has that ID", id)
	}
	return standIn(Model{ID: id, Kind: kindByChildren(e)}, false)
}

func kindByChildren(e *xmltree.Element) NodeKind {
	return [...]NodeKind{Action, Decorator, Control}[min(len(e.Children), 2)]
}

// resembles is false if an element is a leaf and the node is none, or if it has ports and none of a typical use.
func resembles(e *xmltree.Element, spec Spec) bool {
	if (len(e.Children) == 0) != (spec.Kind == Action || spec.Kind == Condition) {
		return false
	}
	hasPorts := false
	for _, a := range e.Attributes {
		if strings.Contains(" "+spec.Example, " "+a.Name+"=") {
			return true
		}
		hasPorts = hasPorts || xmltree.IsPortName(a.Name)
	}
	return !hasPorts
}

// isRedeclared reports whether the document means a node of its own by an extension's ID:
// one of another kind, or with ports where the extension is typically used without.
func (c *compiler) isRedeclared(spec Spec) bool {
	if !spec.Extension || c.options.StandIns == NoStandIns {
		return false
	}
	model, declared := c.doc.declared()[spec.ID]
	return declared && model.Kind != SubTree && (model.Kind != spec.Kind || len(model.Ports) > 0 && spec.Example == "")
}

// miscased reports whether id differs from a registered one only in its capitals.
func (c *compiler) miscased(id string) bool {
	for registered := range c.registry.definitions {
		if strings.EqualFold(id, registered) {
			return true
		}
	}
	return false
}

func (c *compiler) unknownHint(id string) string {
	if c.doc.trees[id] != nil && !c.doc.wrappers[id] {
		return `to call that tree, write <SubTree ID="` + id + `"/>`
	}
	if c.hints[id] == "" {
		if c.hints == nil {
			c.hints = map[string]string{}
		}
		c.hints[id] = cmp.Or(format3Hint(id), Suggest(id, c.registry.IDs()), c.options.UnknownHint,
			"it is neither built in nor registered")
	}
	return c.hints[id]
}

func standIn(model Model, checkPorts bool) *definition {
	d := define(Spec{ID: model.ID, Kind: model.Kind}, func(b *Builder) Behavior[NoState] {
		for _, port := range model.Ports {
			if port.Direction&Output != 0 {
				b.asOutput(port.Name)
			}
			b.declare(port)
		}
		if checkPorts {
			b.checkModel(model)
		}
		b.Attributes()
		return Behavior[NoState]{Tick: func(c *Context, _ *NoState) Status {
			return c.Fault(errors.New("the node is declared but not implemented"))
		}}
	})
	d.standIn = true
	return d
}

// checkModel only warns, and once for each port, since a model is for editors and is often out of date.
func (b *Builder) checkModel(model Model) {
	for _, a := range b.node.element.Attributes {
		port := [2]string{model.ID, a.Name}
		if !xmltree.IsPortName(a.Name) || a.Value == "" || slices.Contains(b.asked, a.Name) ||
			b.compiler.unmodelled[port] {
			continue
		}
		b.compiler.unmodelled[port] = true
		hint := cmp.Or(Suggest(a.Name, b.asked), "add it to the model, or remove the attribute")
		b.reportAt(&a, true, hint, "%s has no port %q in its model at %s:%d", model.ID, a.Name, model.File, model.Line)
	}
}

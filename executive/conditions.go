package executive

import (
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// conditions holds a node's pre- and post-conditions, each nil where it has none.
type conditions struct {
	failureIf, successIf, skipIf, while  *Script
	onSuccess, onFailure, post, onHalted *Script
}

func (k *conditions) hasPre() bool {
	return k != nil && (k.failureIf != nil || k.successIf != nil || k.skipIf != nil || k.while != nil)
}

func (k *conditions) hasPost() bool {
	return k != nil && (k.onSuccess != nil || k.onFailure != nil || k.post != nil || k.onHalted != nil)
}

// engineAttributes starts with the fields of conditions, in their order.
func engineAttributes() []string {
	return []string{"_failureIf", "_successIf", "_skipIf", "_while", "_onSuccess", "_onFailure", "_post",
		"_onHalted", "_autoremap"}
}

// condition takes an attribute that starts with _. Those of editors are passed over.
func (b *Builder) condition(a *xmltree.Attribute) {
	names := engineAttributes()
	index := slices.Index(names, a.Name)
	if index < 0 && a.Name != "_uid" && a.Name != "_description" && a.Name != "_fullpath" {
		if hint := Suggest(a.Name, names); hint != "" {
			b.reportAt(a, true, hint, "the attribute %q is ignored", a.Name)
		}
	}
	if index < 0 || a.Name == "_autoremap" {
		return
	}
	code := b.compileScript(a, index <= slices.Index(names, "_while"))
	if code.Blank() {
		b.reportAt(a, false, "remove the attribute", "%q of %s is empty", a.Name, b.ID())
	}
	if b.node.conditions == nil {
		b.node.conditions = &conditions{}
	}
	k := b.node.conditions
	*[...]**Script{&k.failureIf, &k.successIf, &k.skipIf, &k.while, &k.onSuccess, &k.onFailure, &k.post,
		&k.onHalted}[index] = code
}

// before gives the result that a pre-condition forces, or Idle.
func (k *conditions) before(c *Context) Status {
	if c.status.shown() == Idle {
		switch {
		case k.failureIf != nil && k.failureIf.Truth(c):
			return Failure
		case k.successIf != nil && k.successIf.Truth(c):
			return Success
		case k.skipIf != nil && k.skipIf.Truth(c):
			return Skipped
		}
	}
	if k.while != nil && !c.status.Finished() && !k.while.Truth(c) {
		c.reset()
		return Skipped
	}
	return Idle
}

func (k *conditions) after(c *Context, result Status) {
	if result == Success && k.onSuccess != nil {
		k.onSuccess.Run(c)
	}
	if result == Failure && k.onFailure != nil {
		k.onFailure.Run(c)
	}
	if k.post != nil {
		k.post.Run(c)
	}
}

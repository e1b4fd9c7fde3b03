package core

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-bt/espalier/executive"
)

// keyInName matches a {key}. Those in substitutions are ROS's own.
var (
	keyInName     = regexp.MustCompile(`\{[^{}/\s]+\}`)
	substitutions = []string{"{node}", "{ns}", "{namespace}"}
)

// SplitName gives the keys in the name of a topic, a service, an action or a frame, and the texts around them.
func SplitName(name string) (texts, keys []string) {
	done := 0
	for _, at := range keyInName.FindAllStringIndex(name, -1) {
		if !slices.Contains(substitutions, name[at[0]:at[1]]) {
			texts, keys, done = append(texts, name[done:at[0]]), append(keys, name[at[0]+1:at[1]-1]), at[1]
		}
	}
	return append(texts, name[done:]), keys
}

// Naming is a name that a leaf reads from the blackboard while it runs.
type Naming struct {
	// Pattern is the name with each entry as a {key}.
	Pattern string
	Keys    []executive.Key
	// IsResource is set if the name is also that of the leaf's resource.
	IsResource bool
	// publishes is set if it names a topic that the leaf publishes.
	publishes bool
	texts     []string
	// first is the name as the entries start, or empty.
	first string
}

// name puts a leaf's literal attributes into a name. If entries are left in it, it also gives a Naming.
func (l *Linker) name(b *executive.Builder, written string) (string, *Naming) {
	texts, names := SplitName(written)
	n, hasFirst := &Naming{Pattern: texts[0], first: texts[0], texts: texts[:1:1]}, true
	for i, name := range names {
		key := b.Key(name)
		text, isLiteral := key.Literal()
		if isLiteral {
			text = strings.TrimSpace(text)
			n.Pattern += text + texts[i+1]
			n.texts[len(n.texts)-1] += text + texts[i+1]
		} else {
			n.Pattern += "{" + key.Name() + "}" + texts[i+1]
			n.Keys, n.texts = append(n.Keys, key), append(n.texts, texts[i+1])
			text = partOfName(b.FirstValue(key))
			hasFirst = hasFirst && text != ""
		}
		n.first += text + texts[i+1]
	}
	if len(n.Keys) == 0 {
		return n.Pattern, nil
	}
	if !hasFirst {
		n.first = ""
	}
	return n.Pattern, n
}

// partOfName gives nothing for a value that is neither text nor a whole number.
func partOfName(v executive.Value) string {
	if n, isWhole := v.Int(); isWhole {
		return strconv.FormatInt(n, 10)
	}
	text, _ := v.Text()
	return strings.TrimSpace(text)
}

// Read gives the name as the entries are now.
func (n *Naming) Read(c *executive.Context) (string, error) {
	name := n.texts[0]
	for i, key := range n.Keys {
		switch v := key.Get(c); {
		case v.IsNone():
			return "", fmt.Errorf("{%s} has no value, so there is no name", key.Name())
		case partOfName(v) == "":
			return "", fmt.Errorf("{%s} holds %.80s, which cannot be part of a name", key.Name(), v)
		default:
			name += partOfName(v) + n.texts[i+1]
		}
	}
	return name, nil
}

// linkNamed is link for an endpoint whose name may have keys. If it has entries, the result is a pattern of
// the leaf's own. The name that those start with is linked too, so that it is discovered before it is needed.
func linkNamed[T any](l *Linker, b *executive.Builder, list *[]Endpoint[T], endpoint Endpoint[T]) (int, *Naming) {
	name, naming := l.name(b, endpoint.Name)
	if endpoint.Name = name; naming == nil {
		l.checkName(b, name)
		return link(l, list, endpoint), nil
	}
	l.checkName(b, strings.Join(naming.texts, "x"))
	if _, err := l.Resolve(naming.first); err == nil && naming.first != "" {
		first := endpoint
		first.Name = naming.first
		link(l, list, first)
	}
	endpoint.IsPattern, endpoint.Resolved = true, name
	endpoint.Name = fmt.Sprintf("%s of node %d", name, b.Node())
	return link(l, list, endpoint), naming
}

// resourceOf numbers the resource of a leaf that moves. The default is the full name of its endpoint.
func resourceOf[T any](l *Linker, b *executive.Builder, written string, own Endpoint[T], naming *Naming) int {
	name, late := l.name(b, written)
	if late != nil {
		b.Errorf("give it as a literal attribute", "the resource of %s cannot come from an entry", b.ID())
	}
	if naming == nil || name != "" {
		return l.resource(name, own.Resolved)
	}
	naming.IsResource = true
	if first, err := l.Resolve(naming.first); err == nil && naming.first != "" {
		l.resource("", first)
	}
	return l.resource("", own.Name)
}

// Naming is that of the leaf's first handle, or nil if its name is known at load.
func (l Leaf) Naming() *Naming {
	switch l.Kind {
	case ConditionLeaf:
		return l.Condition.Naming
	case ActionLeaf:
		return l.Action.naming
	case StreamLeaf:
		return l.Stream.naming
	case ServiceLeaf:
		return l.Service.naming
	case PublisherLeaf:
		return l.Publisher.naming
	}
	return nil
}

// Fits tells whether a pattern could stand for a full name, unless that has been remapped.
func (e Endpoint[T]) Fits(resolved string) bool {
	return e.IsPattern && fitsPattern(e.Resolved, resolved)
}

func fitsPattern(pattern, resolved string) bool {
	texts := keyInName.Split(strings.TrimPrefix(pattern, "~"), -1)
	for i := range texts {
		texts[i] = regexp.QuoteMeta(texts[i])
	}
	fits, _ := regexp.MatchString(`(^|/)`+strings.TrimPrefix(strings.Join(texts, ".*"), "/")+`$`, resolved)
	return fits
}

// Named gives the endpoint that a pattern stands for under one name.
func (e Endpoint[T]) Named(name, resolved string) Endpoint[T] {
	e.Name, e.Resolved, e.IsPattern = name, resolved, false
	return e
}

package rosargs

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Remap renames a topic or service. Both names are as written, not yet expanded.
type Remap struct {
	From, To string
	// Scheme is "rostopic" or "rosservice" if the rule is for one kind alone.
	Scheme string
}

type remapRule struct {
	node string // empty for every node
	Remap
}

const token = `[A-Za-z_][A-Za-z0-9_]*`

var (
	nodeNamePattern  = regexp.MustCompile(`^` + token + `$`)
	namespacePattern = regexp.MustCompile(`^(/|(/` + token + `)+)$`)
	graphNamePattern = regexp.MustCompile(`^(~/|/)?` + token + `(/` + token + `)*$`)
	remapFromPattern = regexp.MustCompile(`^(?:(` + token + `):)??(?:(rostopic|rosservice)://)?([^:]*)$`)
)

const tokenRule = "letters, digits and _, with no digit first"

func (p *parser) readRemap(value string) error {
	left, to, ok := strings.Cut(value, ":=")
	if !ok {
		return errors.New(`there is no ":="`)
	}
	parts := remapFromPattern.FindStringSubmatch(left)
	if parts == nil {
		return fmt.Errorf("%q is not a name with an optional node prefix", left)
	}
	rule := remapRule{node: parts[1], Remap: Remap{Scheme: parts[2], From: parts[3], To: to}}
	var err error
	switch rule.From {
	case "__node", "__name":
		rule.From = "__node"
		if !nodeNamePattern.MatchString(to) {
			err = fmt.Errorf("a node name has only %s", tokenRule)
		}
	case "__ns":
		err = checkNamespace(to)
	default:
		if err = checkGraphName(rule.From); err == nil {
			err = checkGraphName(to)
		}
	}
	if err == nil {
		p.rules = append(p.rules, rule)
	}
	return err
}

func checkNamespace(name string) error {
	switch {
	case !strings.HasPrefix(name, "/"):
		return fmt.Errorf("it must be absolute, as in %q", "/"+name)
	case !namespacePattern.MatchString(name):
		return fmt.Errorf("each part between slashes has only %s", tokenRule)
	}
	return nil
}

func checkGraphName(name string) error {
	switch {
	case strings.ContainsAny(name, `*\`):
		return errors.New("ROS does not support wildcards or back-references in remappings")
	case !graphNamePattern.MatchString(name):
		return fmt.Errorf("%q is not a ROS name: each part between slashes has only %s", name, tokenRule)
	}
	return nil
}

// resolveNames renames the node first, so the other rules' prefixes refer to its new name.
func (p *parser) resolveNames() {
	for _, rule := range p.rules {
		if rule.From == "__node" && rule.appliesTo(p.args.Name) {
			p.args.Name = rule.To
			break
		}
	}
	moved := false
	for _, rule := range p.rules {
		switch {
		case rule.From == "__node" || !rule.appliesTo(p.args.Name):
		case rule.From != "__ns":
			p.args.Remaps = append(p.args.Remaps, rule.Remap)
		case !moved:
			p.args.Namespace, moved = rule.To, true
		}
	}
}

func (r remapRule) appliesTo(node string) bool {
	return r.node == "" || r.node == node
}

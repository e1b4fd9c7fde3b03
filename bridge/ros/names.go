package ros

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// maxNameLength is rmw's limit, which leaves room for the prefixes of DDS.
const maxNameLength = 247

func (n *Node) resolve(name string) (string, error) {
	full, err := n.config.expand(name)
	return remap(n.remaps, full, full), err
}

// Resolve returns the full name that a topic, service or action name has on
// the graph. x is in the node's namespace and ~/x under the node; {node}, {ns}
// and {namespace} are substituted; then the remaps apply.
func (c Config) Resolve(name string) (string, error) {
	n, err := NewNode(nil, c)
	if err != nil {
		return "", err
	}
	return n.resolve(name)
}

func remap(remaps []Remap, full, otherwise string) string {
	for _, r := range remaps {
		if r.From == full {
			return r.To
		}
	}
	return otherwise
}

// actionNames are the full names of an action and its five parts.
type actionNames struct {
	action, sendGoal, cancelGoal, getResult, feedback, status string
}

// resolveAction takes a remap of the action's name, as Jazzy does, and of each part, as Humble needs.
func (n *Node) resolveAction(name string) (actionNames, error) {
	full, err := n.config.expand(name)
	action := remap(n.remaps, full, full)
	part := func(part string) string {
		return remap(n.remaps, full+"/_action/"+part, action+"/_action/"+part)
	}
	return actionNames{action, part("send_goal"), part("cancel_goal"), part("get_result"),
		part("feedback"), part("status")}, err
}

// expandRemaps also checks the node's own name and namespace, on which the remaps depend.
func (c Config) expandRemaps() ([]Remap, error) {
	var errs []error
	if err := checkToken(c.Name); err != nil {
		errs = append(errs, fmt.Errorf("node name %q %w", c.Name, err))
	}
	if err := checkFullName(c.Namespace); err != nil && c.Namespace != "/" {
		errs = append(errs, fmt.Errorf("namespace %q %w", c.Namespace, err))
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	var remaps []Remap
	for _, r := range c.Remaps {
		from, fromErr := c.expand(r.From)
		to, toErr := c.expand(r.To)
		if err := cmp.Or(fromErr, toErr); err != nil {
			errs = append(errs, fmt.Errorf("remap %s:=%s: %w", r.From, r.To, err))
		}
		remaps = append(remaps, Remap{from, to})
	}
	return remaps, errors.Join(errs...)
}

func (c Config) expand(name string) (string, error) {
	namespace := strings.TrimSuffix(c.Namespace, "/")
	full := strings.NewReplacer("{node}", c.Name, "{ns}", namespace, "{namespace}", namespace).Replace(name)
	if full == "~" || strings.HasPrefix(full, "~/") {
		full = c.Name + full[1:]
	}
	if !strings.HasPrefix(full, "/") {
		full = join(c.Namespace, full)
	}
	if err := checkFullName(full); err != nil {
		return "", fmt.Errorf("name %q %w", name, err)
	}
	return full, nil
}

func join(namespace, name string) string { return strings.TrimSuffix(namespace, "/") + "/" + name }

func checkFullName(name string) error {
	if len(name) > maxNameLength {
		return fmt.Errorf("is longer than %d characters", maxNameLength)
	}
	tokens, ok := strings.CutPrefix(name, "/")
	if !ok {
		return errors.New("must start with a slash")
	}
	for token := range strings.SplitSeq(tokens, "/") {
		if token == "" {
			return errors.New("must not be empty, end in a slash or have two slashes in a row")
		}
		if err := checkToken(token); err != nil {
			return err
		}
	}
	return nil
}

func checkToken(token string) error {
	if token == "" {
		return errors.New("is empty")
	}
	for i, r := range token {
		digit := '0' <= r && r <= '9'
		letter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '_'
		if digit && i == 0 {
			return fmt.Errorf("has the part %q, which starts with a digit", token)
		}
		if !digit && !letter {
			return fmt.Errorf("has the character %q: use letters, digits and underscores", r)
		}
	}
	return nil
}

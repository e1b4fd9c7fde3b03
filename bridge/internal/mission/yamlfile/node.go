package yamlfile

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/espalier-bt/espalier/executive"
)

// maxDuration keeps sums of durations far from overflow.
const maxDuration = 10 * 365 * 24 * time.Hour

var spaceInNumber = regexp.MustCompile(`[\d.] +[\d.]`)

// Node is a value in a file, or the absence of one. Its readers report a wrong
// value to the file and return a harmless one, so that reading can go on. For
// an absent value they return the fallback and report nothing.
type Node struct {
	file *File
	yaml *yaml.Node
	// name is what messages call the value.
	name string
}

func (f *File) node(n *yaml.Node, name string) Node {
	for n.Alias != nil {
		n = n.Alias
	}
	return Node{file: f, yaml: n, name: name}
}

// Present tells whether the value is in the file.
func (n Node) Present() bool { return n.yaml != nil }

// IsNull tells whether the value is absent or left empty.
func (n Node) IsNull() bool { return n.yaml == nil || n.yaml.Tag == "!!null" }

// IsMapping tells whether the value has keys.
func (n Node) IsMapping() bool { return n.Present() && n.yaml.Kind == yaml.MappingNode }

// IsBool tells whether the value is true or false, which Value gives as a number.
func (n Node) IsBool() bool { return n.Present() && n.yaml.Tag == "!!bool" }

// IsList tells whether the value is a list.
func (n Node) IsList() bool { return n.Present() && n.yaml.Kind == yaml.SequenceNode }

// Position says where the value is written.
func (n Node) Position() executive.Position {
	if !n.Present() {
		return executive.Position{}
	}
	return executive.Position{File: n.file.Path, Line: n.yaml.Line, Column: n.yaml.Column}
}

// Errorf reports a problem at a value that is present.
func (n Node) Errorf(hint, format string, args ...any) {
	n.file.problems = append(n.file.problems, Problem(n.Position(), hint, format, args...))
}

// Try calls read, and tells whether that found no problem in the node's file. Any that it found are forgotten.
func (n Node) Try(read func()) bool {
	before := len(n.file.problems)
	read()
	fine := len(n.file.problems) == before
	n.file.problems = n.file.problems[:before]
	return fine
}

// Scalar gives the text of a single value, whatever YAML would take it for.
func (n Node) Scalar() (string, bool) {
	switch {
	case !n.Present():
	case n.yaml.Kind != yaml.ScalarNode:
		n.Errorf("put the text in quotes", "%s must be a single value, not a list or a mapping", n.name)
	case !strings.HasPrefix(n.yaml.Tag, "!!"):
		n.Errorf("put the whole text in quotes", "YAML reads %s as a tag, not as part of %s", n.yaml.Tag, n.name)
	case n.IsNull():
		n.Errorf("give it a value, or remove it", "%s has no value", n.name)
	default:
		return n.yaml.Value, true
	}
	return "", false
}

// Text is Scalar without outer spaces, and refuses an empty text.
func (n Node) Text() string {
	text, ok := n.Scalar()
	text = strings.TrimSpace(text)
	if ok && text == "" {
		n.Errorf("give it a value, or remove it", "%s is empty", n.name)
	}
	return text
}

// Choice reads one of some words.
func (n Node) Choice(fallback string, words ...string) string {
	text := n.Text()
	if word := strings.ToLower(text); slices.Contains(words, word) {
		return word
	}
	if text != "" {
		n.Errorf(Choices(text, words), "%s cannot be %q", n.name, text)
	}
	return fallback
}

// Bool reads true or false.
func (n Node) Bool(fallback bool) bool {
	return n.Choice(strconv.FormatBool(fallback), "true", "false") == "true"
}

// Number reads a number within bounds.
func (n Node) Number(fallback, least, most float64) float64 {
	text := n.Text()
	if text == "" {
		return fallback
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) || x < least || x > most {
		n.Errorf("write digits and a decimal point, with no unit", "%s must be a number from %v to %v, not %q",
			n.name, least, most, text)
		return fallback
	}
	return x
}

// Int reads a whole number within bounds.
func (n Node) Int(fallback, least, most int) int {
	x := n.Number(float64(fallback), float64(least), float64(most))
	if x != math.Trunc(x) {
		n.Errorf("drop the fraction", "%s must be a whole number", n.name)
	}
	return int(x)
}

// Offset reads a duration that may be zero.
func (n Node) Offset(fallback time.Duration) time.Duration { return n.duration(fallback, 0) }

// Duration reads a duration above zero. A bare number is refused: ROS means
// seconds by it, and BehaviorTree.CPP milliseconds.
func (n Node) Duration(fallback time.Duration) time.Duration { return n.duration(fallback, 1) }

func (n Node) duration(fallback, least time.Duration) time.Duration {
	text := n.Text()
	if text == "" {
		return fallback
	}
	d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	switch {
	case err != nil || spaceInNumber.MatchString(text):
		n.Errorf("write a number and a unit, as in 500ms, 1.5s or 2m", "%s is not a duration: %q", n.name, text)
	case d < least || d > maxDuration:
		n.Errorf("use a time above zero and under ten years", "%s cannot be %s", n.name, text)
	default:
		return d
	}
	return fallback
}

// List reads the items of a list. An empty value is an empty list.
func (n Node) List() []Node {
	if !n.IsList() {
		if !n.IsNull() {
			n.Errorf("write [a, b], or start each item's line with '- '", "%s must be a list", n.name)
		}
		return nil
	}
	items := make([]Node, len(n.yaml.Content))
	for i, item := range n.yaml.Content {
		items[i] = n.file.node(item, "an item of "+n.name)
	}
	return items
}

// Value reads anything, typed as YAML types it.
func (n Node) Value() executive.Value {
	switch {
	case n.IsNull():
		return executive.Value{}
	case n.IsList():
		var items []executive.Value
		for _, item := range n.List() {
			items = append(items, item.Value())
		}
		return executive.NewList(items...)
	case n.IsMapping():
		fields := map[string]executive.Value{}
		for _, entry := range n.Entries() {
			fields[entry.Name] = entry.Value.Value()
		}
		return executive.NewRecord(fields)
	}
	text, _ := n.Scalar()
	// A leading zero is padding, as it is in a tree. The parser would take it for octal.
	if whole, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64); err == nil &&
		(n.yaml.Tag == "!!int" || n.yaml.Tag == "!!float" && n.yaml.Style == 0) {
		return executive.Int(whole)
	}
	var typed any
	if err := n.yaml.Decode(&typed); err != nil {
		n.Errorf("remove the tag", "%s: %v", n.name, err)
	}
	switch v := typed.(type) {
	case bool:
		return executive.Bool(v)
	case int:
		return executive.Int(int64(v))
	case uint64:
		return executive.Uint(v)
	case float64:
		return executive.Float(v)
	}
	return executive.String(text)
}

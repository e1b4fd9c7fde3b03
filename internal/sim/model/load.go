package model

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/internal/files"
)

const (
	maxFileBytes = 1 << 20
	maxListItems = 1000
)

// Load reads a world file. The error lists every problem, one per line.
func Load(path string) (World, error) {
	data, err := files.ReadLimited(path, maxFileBytes)
	if err != nil {
		return World{}, fmt.Errorf("%w (expected a world file, such as config/worlds/door.yaml)", err)
	}
	return Parse(path, data)
}

// Parse is Load for a file that is already in memory. The name is for messages.
func Parse(name string, data []byte) (World, error) {
	if len(data) > maxFileBytes {
		return World{}, fmt.Errorf("%s: the file is over the limit of %d MiB for a world", name, maxFileBytes>>20)
	}
	l := loader{lines: map[string]int{"": 1}, failed: map[string]bool{}}
	world := DefaultWorld()
	world.Version = 0
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for seen := false; ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			// The parser has the line only as text.
			cause, hasLine := strings.CutPrefix(err.Error(), "yaml: line ")
			if !hasLine {
				cause = strings.TrimPrefix(cause, "yaml:")
			}
			return World{}, fmt.Errorf("%s:%s (a world is UTF-8 YAML, indented with spaces)", name, cause)
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			if seen {
				return World{}, fmt.Errorf("%s:%d: a second YAML document (a file holds one world; remove the ---)",
					name, root.Line)
			}
			l.decode(root, reflect.ValueOf(&world).Elem(), "")
			seen = true
		}
	}
	l.validate(world)
	slices.SortStableFunc(l.problems, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var errs []error
	for _, p := range l.problems {
		errs = append(errs, fmt.Errorf("%s:%d: %s", name, p.line, p.text))
	}
	return world, errors.Join(errs...)
}

type problem struct {
	line int
	text string
}

// loader knows each value by its path, such as events[1].delay.
type loader struct {
	lines    map[string]int
	failed   map[string]bool
	problems []problem
}

// fail reports the first problem with a value, at its line or else at its parent's.
func (l *loader) fail(path, format string, args ...any) {
	if l.failed[path] {
		return
	}
	l.failed[path] = true
	at := path
	for l.lines[at] == 0 {
		at = at[:max(0, strings.LastIndexAny(at, ".["))]
	}
	l.problems = append(l.problems, problem{l.lines[at], cmp.Or(path, "world") + ": " + fmt.Sprintf(format, args...)})
}

func (l *loader) decode(n *yaml.Node, into reflect.Value, path string) {
	if l.lines[path] == 0 {
		l.lines[path] = n.Line
	}
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	switch kind := into.Kind(); {
	case n.Tag == "!!null" && kind == reflect.Slice:
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		l.decode(n, into.Elem(), path)
	case kind == reflect.Struct && n.Kind == yaml.MappingNode:
		l.decodeFields(n, into, path)
	case kind == reflect.Slice && n.Kind == yaml.SequenceNode && len(n.Content) <= maxListItems,
		kind == reflect.Array && n.Kind == yaml.SequenceNode && len(n.Content) == into.Len():
		if kind == reflect.Slice {
			into.Set(reflect.MakeSlice(into.Type(), len(n.Content), len(n.Content)))
		}
		for i, item := range n.Content {
			l.decode(item, into.Index(i), fmt.Sprintf("%s[%d]", path, i))
		}
	case n.Kind != yaml.ScalarNode, n.Tag == "!!null", kind == reflect.Int && n.Tag != "!!int",
		n.Decode(into.Addr().Interface()) != nil,
		kind == reflect.Float64 && (math.IsNaN(into.Float()) || math.IsInf(into.Float(), 0)):
		l.fail(path, "expected %s", describe(into.Type()))
	}
}

func (l *loader) decodeFields(n *yaml.Node, into reflect.Value, path string) {
	var keys []string
	for field := range into.Type().Fields() {
		keys = append(keys, field.Tag.Get("yaml"))
	}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0].Value
		child := strings.TrimPrefix(path+"."+key, ".")
		earlier := l.lines[child]
		l.lines[child] = pair[0].Line
		switch i := slices.Index(keys, key); {
		case i < 0:
			l.fail(child, "unknown key (%s)", suggest(key, keys))
		case earlier != 0:
			l.fail(child, "already given on line %d (keep one)", earlier)
		default:
			l.decode(pair[1], into.Field(i), child)
		}
	}
}

func describe(t reflect.Type) string {
	if t == reflect.TypeFor[time.Duration]() {
		return "a time with its unit, such as 2s or 500ms"
	}
	return map[reflect.Kind]string{
		reflect.Struct:  "key: value pairs",
		reflect.Slice:   fmt.Sprintf("a list of at most %d items", maxListItems),
		reflect.Array:   "a point, such as [4, -1]",
		reflect.Float64: "a number, such as 0.5",
		reflect.Int:     "a whole number",
		reflect.Bool:    "true or false",
		reflect.String:  "a name",
	}[t.Kind()]
}

func suggest(word string, known []string) string {
	return cmp.Or(executive.Suggest(word, known),
		"expected one of: "+cmp.Or(strings.Join(known, ", "), "none is declared"))
}

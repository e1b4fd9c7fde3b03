package rosargs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/espalier-bt/espalier/bridge/internal/yamltext"
)

const (
	maxNesting = 64
	paramsKey  = "ros__parameters"
)

// Param is a value given on the command line or in a parameter file.
type Param struct {
	// Value is a bool, int64, float64 or string, or a slice of one. An empty list has no
	// element type, and is a []string.
	Value any
	// Source is where it was set, for messages: FILE:LINE, or the -p argument.
	Source string
	// Wildcard says that it came from a file's section for many nodes, so it may be meant for another.
	Wildcard bool
}

// section holds the parameters for one node name or pattern, merged over all sources.
type section struct {
	nodes  string
	params map[string]Param
}

var (
	paramRulePattern   = regexp.MustCompile(`^(?:(` + token + `):)?([A-Za-z0-9_./-]+)$`)
	nodePatternPattern = regexp.MustCompile(`^(/(` + token + `|\*|\*\*))+$`)
)

func (p *parser) section(nodes string) map[string]Param {
	i := slices.IndexFunc(p.sections, func(s section) bool { return s.nodes == nodes })
	if i < 0 {
		i = len(p.sections)
		p.sections = append(p.sections, section{nodes, map[string]Param{}})
	}
	return p.sections[i].params
}

// resolveParams applies the sections in order of first mention, so a later node name wins
// over an earlier one, however specific either is.
func (p *parser) resolveParams() {
	p.args.Params = map[string]Param{}
	fullName := strings.TrimSuffix(p.args.Namespace, "/") + "/" + p.args.Name
	for _, s := range p.sections {
		if matches(s.nodes, fullName) {
			maps.Copy(p.args.Params, s.params)
		}
	}
	for _, file := range p.files {
		if !slices.ContainsFunc(file.nodes, func(nodes string) bool { return matches(nodes, fullName) }) {
			p.args.Warnings = append(p.args.Warnings, fmt.Sprintf(
				"%s has no section for %s, so none of it applies (name the section /**/%s to match in any namespace)",
				file.path, fullName, p.args.Name))
		}
	}
}

// fileSections holds the node names and patterns of one file.
type fileSections struct {
	path  string
	nodes []string
}

func matches(nodes, fullName string) bool {
	pattern := strings.NewReplacer("/**", `(/\w+)*`, "/*", `/\w+`).Replace(nodes)
	return regexp.MustCompile("^" + pattern + "$").MatchString(fullName)
}

func (p *parser) readParam(rule string) error {
	left, text, ok := strings.Cut(rule, ":=")
	if !ok {
		return errors.New(`there is no ":="`)
	}
	parts := paramRulePattern.FindStringSubmatch(left)
	if parts == nil {
		return fmt.Errorf("%q is not a parameter name", left)
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return fmt.Errorf("the value is not YAML, so quote it: %w", err)
	}
	if len(document.Content) == 0 {
		return errNoValue
	}
	value, err := typedValue(document.Content[0])
	if err != nil {
		return err
	}
	nodes := "/**"
	if parts[1] != "" {
		nodes = "/" + parts[1]
	}
	p.section(nodes)[parts[2]] = Param{Value: value, Source: "-p " + rule}
	return nil
}

// readParamsFile returns only a failure to read. Faults inside the file carry their own position.
func (p *parser) readParamsFile(path string) error {
	data, err := yamltext.ReadLimited(path)
	if err != nil {
		return err
	}
	if len(data) > yamltext.MaxSize {
		return fmt.Errorf("the file is over the limit of %d MiB", yamltext.MaxSize>>20)
	}
	p.readParamsYAML(path, data)
	return nil
}

func (p *parser) readParamsYAML(path string, data []byte) {
	p.files = append(p.files, fileSections{path: path})
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			if !errors.Is(err, io.EOF) {
				line, message, hint := yamltext.SyntaxProblem(err, data)
				p.problems = append(p.problems, fmt.Errorf("%s:%d: %s (%s)", path, line, message, hint))
			}
			return
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			paramsFile{p, path}.readNodes(root, "", 0)
		}
	}
}

type paramsFile struct {
	*parser
	path string
}

func (f paramsFile) fail(at *yaml.Node, format string, args ...any) {
	f.problems = append(f.problems, fmt.Errorf("%s:%d: %s", f.path, at.Line, fmt.Sprintf(format, args...)))
}

// entries visits a mapping, and reports anything else with the hint.
func (f paramsFile) entries(n *yaml.Node, depth int, hint string, visit func(key, value *yaml.Node)) {
	switch {
	case depth > maxNesting:
		f.fail(n, "nested over %d levels deep", maxNesting)
	case n.Kind == yaml.AliasNode:
		f.fail(n, "%v", errAlias)
	case n.Kind != yaml.MappingNode:
		f.fail(n, "%s", hint)
	default:
		for pair := range slices.Chunk(n.Content, 2) {
			visit(pair[0], pair[1])
		}
	}
}

// readNodes descends through namespaces and node names to each ros__parameters.
func (f paramsFile) readNodes(n *yaml.Node, nodes string, depth int) {
	const hint = "a value outside " + paramsKey + " (nest the node's name or /**, then " + paramsKey +
		" with two underscores, then the values)"
	f.entries(n, depth, hint, func(key, value *yaml.Node) {
		switch {
		case key.Value != paramsKey:
			f.readNodes(value, strings.TrimSuffix(nodes, "/")+"/"+strings.TrimPrefix(key.Value, "/"), depth+1)
		case nodes == "":
			f.fail(key, "%s has no node name above it (use /** for every node)", paramsKey)
		case !nodePatternPattern.MatchString(nodes):
			f.fail(key, "%q is not a node name (each part is *, **, or has only %s)", nodes, tokenRule)
		default:
			file := &f.files[len(f.files)-1]
			file.nodes = append(file.nodes, nodes)
			f.readValues(value, nodes, "", depth+1)
		}
	})
}

func (f paramsFile) readValues(n *yaml.Node, nodes, prefix string, depth int) {
	params := f.section(nodes)
	f.entries(n, depth, paramsKey+" holds no parameters (indent name: value lines under it)", func(key, value *yaml.Node) {
		name := prefix + key.Value
		if value.Kind == yaml.MappingNode {
			f.readValues(value, nodes, name+".", depth+1)
			return
		}
		typed, err := typedValue(value)
		if err != nil {
			f.fail(key, "%s: %v", name, err)
			return
		}
		params[name] = Param{
			Value: typed, Source: fmt.Sprintf("%s:%d", f.path, key.Line), Wildcard: strings.HasSuffix(nodes, "*"),
		}
	})
}

// Package yamlfile reads YAML files that people write by hand, and collects
// every problem with its line, its cause and a hint.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/espalier-bt/espalier/bridge/internal/yamltext"
	"github.com/espalier-bt/espalier/executive"
)

const (
	// maxNodes and maxDepth count through aliases, which can make a small file huge or endless.
	maxNodes = 1_000_000
	maxDepth = 64
)

// File is one YAML document and the problems found in it so far.
type File struct {
	Path     string
	Root     Node
	problems executive.Diagnostics
}

// Read parses a file. Its error is an executive.Diagnostics.
func Read(path string, readFile func(string) ([]byte, error)) (*File, error) {
	f := &File{Path: path}
	fail := func(line int, message, hint string) (*File, error) {
		return nil, executive.Diagnostics{{File: path, Line: line, Message: message, Hint: hint}}
	}
	text, err := readFile(path)
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	switch {
	case err != nil:
		return fail(0, fmt.Sprintf("cannot read the file: %v", err), "check the path")
	case len(text) > yamltext.MaxSize:
		return fail(0, fmt.Sprintf("the file is larger than %d MiB", yamltext.MaxSize>>20), "is it the right file?")
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return fail(1, "the file is empty", "start it with version: 1")
	} else if err != nil {
		return fail(yamltext.SyntaxProblem(err, text))
	}
	if err := decoder.Decode(&second); err == nil && second.Content[0].Tag != "!!null" {
		return fail(second.Line, "the file holds a second YAML document", "remove the --- line, or split the file")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return fail(yamltext.SyntaxProblem(err, text))
	}
	if budget := maxNodes; !withinLimits(&document, 0, &budget) {
		return fail(1, fmt.Sprintf("with its aliases expanded, the file has over %d values or %d levels", maxNodes, maxDepth),
			"does an alias refer to itself?")
	}
	restoreLoneTags(&document, text)
	f.Root = f.node(document.Content[0], "the file")
	return f, nil
}

func withinLimits(n *yaml.Node, depth int, budget *int) bool {
	*budget--
	if *budget < 0 || depth > maxDepth {
		return false
	}
	if n.Alias != nil {
		return withinLimits(n.Alias, depth+1, budget)
	}
	return !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !withinLimits(child, depth+1, budget) })
}

// Problems lists what is wrong, in the order of the file.
func (f *File) Problems() executive.Diagnostics {
	slices.SortStableFunc(f.problems, func(a, b executive.Diagnostic) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column)
	})
	return slices.Compact(slices.Clone(f.problems))
}

// Problem makes an error at a position.
func Problem(at executive.Position, hint, format string, args ...any) executive.Diagnostic {
	return executive.Diagnostic{
		File: at.File, Line: at.Line, Column: at.Column, Message: fmt.Sprintf(format, args...), Hint: hint,
	}
}

// Choices is the hint for a word that is none of the candidates.
func Choices(word string, candidates []string) string {
	if len(candidates) == 0 {
		return "there are none"
	}
	return cmp.Or(executive.Suggest(word, candidates), "choose from "+strings.Join(candidates, ", "))
}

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
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/espalier-bt/espalier/executive"
)

const (
	// MaxSize is the largest file that is read.
	MaxSize = 4 << 20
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

// ReadLimited is os.ReadFile, but gives up one byte past MaxSize.
func ReadLimited(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(f, MaxSize+1))
	return text, errors.Join(err, f.Close())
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
	case len(text) > MaxSize:
		return fail(0, fmt.Sprintf("the file is larger than %d MiB", MaxSize>>20), "is it the right file?")
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return fail(1, "the file is empty", "start it with version: 1")
	} else if err != nil {
		return fail(syntaxProblem(err, text))
	}
	if err := decoder.Decode(&second); err == nil && second.Content[0].Tag != "!!null" {
		return fail(second.Line, "the file holds a second YAML document", "remove the --- line, or split the file")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return fail(syntaxProblem(err, text))
	}
	if budget := maxNodes; !withinLimits(&document, 0, &budget) {
		return fail(1, fmt.Sprintf("with its aliases expanded, the file has over %d values or %d levels", maxNodes, maxDepth), "does an alias refer to itself?")
	}
	restoreLoneTags(&document, text)
	f.Root = f.node(document.Content[0], "the file")
	return f, nil
}

// SyntaxError explains the parser's error, for files that have rules of their own.
func SyntaxError(path string, text []byte, err error) error {
	line, message, hint := syntaxProblem(err, text)
	return executive.Diagnostic{File: path, Line: line, Message: message, Hint: hint}
}

var syntaxLine = regexp.MustCompile(`^line (\d+): `)

// syntaxProblem takes the line out of the parser's error, which has it only as text.
func syntaxProblem(err error, text []byte) (line int, message, hint string) {
	message, line = strings.TrimPrefix(err.Error(), "yaml: "), 1
	if match := syntaxLine.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = message[len(match[0]):]
	}
	// The parser names no character, and may notice it only on the next line.
	lines := strings.Split(string(text), "\n")
	for _, at := range []int{line, line - 1} {
		if at < 1 || at > len(lines) {
			continue
		}
		switch source := strings.TrimLeft(lines[at-1], " "); {
		case strings.HasPrefix(source, "\t"):
			return at, "malformed YAML: the line is indented with a tab", "indent with spaces"
		case strings.HasPrefix(source, "```"):
			return at, "malformed YAML: this is a Markdown fence", "remove the ``` lines"
		case strings.Contains(source, "\u00a0"):
			return at, "malformed YAML: the line holds a no-break space", "type its spaces again"
		}
	}
	return line, "malformed YAML: " + message, "save as UTF-8, indent with spaces, close each bracket, and quote text that starts with ! or holds ': '"
}

func withinLimits(n *yaml.Node, depth int, budget *int) bool {
	if *budget--; *budget < 0 || depth > maxDepth {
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
	return executive.Diagnostic{File: at.File, Line: at.Line, Column: at.Column, Message: fmt.Sprintf(format, args...), Hint: hint}
}

// Choices is the hint for a word that is none of the candidates.
func Choices(word string, candidates []string) string {
	if len(candidates) == 0 {
		return "there are none"
	}
	return cmp.Or(executive.Suggest(word, candidates), "choose from "+strings.Join(candidates, ", "))
}

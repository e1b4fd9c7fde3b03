package functions

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/espalier-bt/espalier/executive"
)

// dialect has no recursion, so the stack is bounded. Loops are bounded by steps.
var dialect = syntax.FileOptions{While: true, TopLevelControl: true, GlobalReassign: true}

// pythonHints are for lines that do not parse because they are Python.
var pythonHints = []struct {
	line *regexp.Regexp
	hint string
}{
	{regexp.MustCompile("^\\s*```"), "remove the Markdown fence"},
	{regexp.MustCompile(`\x{a0}`), "the line holds a no-break space: type its spaces again"},
	{regexp.MustCompile(`[“”‘’]`), "use straight quotes"},
	{regexp.MustCompile(`^\s*(import|from)\s`), "remove it: math, json and geometry are always there"},
	{regexp.MustCompile(`^\s*(try|except|finally|raise|assert)\b`), `there are no exceptions: call fail("why")`},
	{regexp.MustCompile(`^\s*class\s`), "there are no classes: use a dict"},
	{regexp.MustCompile(`^\s*(global|nonlocal)\s`), "a function remembers nothing: keep state on the blackboard"},
	{regexp.MustCompile(`^\s*def .*(->|\w\s*:\s*\w.*\))`), "leave out type annotations"},
	{regexp.MustCompile(`\bf["']`), `there are no f-strings: write "{}".format(x)`},
	{regexp.MustCompile(`\sis\s`), "write == or != in place of is"},
	{regexp.MustCompile(`[\w)\]]\s*\*\*`), "write math.pow(x, y) in place of x ** y"},
	{regexp.MustCompile(`\([^\[]*\sfor\s`), "put brackets round the loop, as in any([x > 0 for x in xs])"},
	{regexp.MustCompile(`[<>]=?[^<>]*[<>]`), "write a < b and b < c in place of a < b < c"},
}

// nameHints are for names that do not resolve.
var nameHints = map[string]string{
	"true": "write True", "false": "write False", "null": "write None",
	"isinstance": `write type(x) == "string", or the like`, "pow": "write math.pow",
	"map": "write [f(x) for x in xs]", "filter": "write [x for x in xs if f(x)]",
}

// decode gives a file's text as UTF-8, with no byte order mark and with LF at the end of each line.
func decode(path string, source []byte) (string, executive.Diagnostics) {
	refuse := func(line int, message, hint string) (string, executive.Diagnostics) {
		return "", executive.Diagnostics{{File: path, Line: line, Message: message, Hint: hint}}
	}
	if len(source) > MaxSource {
		return refuse(0, fmt.Sprintf("the file is larger than %d KiB", MaxSource>>10), "keep tables on the blackboard")
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), source)
	if err != nil || bytes.IndexByte(decoded, 0) >= 0 {
		return refuse(1, "the file is binary, UTF-32, or UTF-16 with no byte order mark", "save it as UTF-8")
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) {
			return refuse(i+1, "the text is not UTF-8", "save the file as UTF-8")
		}
	}
	return text, nil
}

func parse(path, text string) (*syntax.File, executive.Diagnostics) {
	options := dialect
	parsed, err := options.Parse(path, text, 0)
	if err == nil {
		return parsed, nil
	}
	cause, hasPlace := errors.AsType[syntax.Error](err)
	if !hasPlace {
		return nil, executive.Diagnostics{{File: path, Message: err.Error()}}
	}
	lines := strings.Split(text, "\n")
	line := lines[min(max(int(cause.Pos.Line), 1), len(lines))-1]
	return nil, executive.Diagnostics{problemAt(cause.Pos, cause.Msg, hintForLine(line))}
}

func hintForLine(line string) string {
	for _, python := range pythonHints {
		if python.line.MatchString(line) {
			return python.hint
		}
	}
	return "the language is Starlark, which is a small part of Python"
}

func unresolved(err error) (problems executive.Diagnostics) {
	list, isList := errors.AsType[resolve.ErrorList](err)
	if !isList {
		return executive.Diagnostics{{Message: err.Error()}}
	}
	for _, each := range list {
		hint := ""
		if name, isUndefined := strings.CutPrefix(each.Msg, "undefined: "); isUndefined {
			name, _, _ = strings.Cut(name, " ")
			if hint = nameHints[name]; hint != "" {
				each.Msg = "undefined: " + name
			}
		}
		problems = append(problems, problemAt(each.Pos, each.Msg, hint))
	}
	return problems
}

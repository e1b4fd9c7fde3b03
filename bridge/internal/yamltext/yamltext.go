// Package yamltext reads the text of a YAML file and explains its syntax errors, for missions and parameter files.
package yamltext

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/espalier-bt/espalier/internal/files"
)

// MaxSize is the largest file that is read.
const MaxSize = 4 << 20

// ReadLimited is os.ReadFile, but gives up one byte past MaxSize.
func ReadLimited(path string) ([]byte, error) { return files.ReadLimited(path, MaxSize) }

var syntaxLine = regexp.MustCompile(`^line (\d+): `)

// SyntaxProblem takes the line out of the parser's error, which has it only as text.
func SyntaxProblem(err error, text []byte) (line int, message, hint string) {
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
	return line, "malformed YAML: " + message,
		"save as UTF-8, indent with spaces, close each bracket, and quote text that starts with ! or holds ': '"
}

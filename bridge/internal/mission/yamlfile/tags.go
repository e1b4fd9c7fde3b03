package yamlfile

import (
	"regexp"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	// lineBreak is what the parser counts lines by.
	lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
	loneTag   = regexp.MustCompile(`^(&\S+\s+)?!(\s|$)`)
)

// restoreLoneTags gives back the tag to each value that is written after a lone "!".
// The parser drops it without a trace, and so would read `when: ! data` as its opposite.
func restoreLoneTags(document *yaml.Node, text []byte) {
	// The parser has accepted the encoding.
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	var lines [][]rune
	for _, line := range lineBreak.Split(string(text), -1) {
		lines = append(lines, []rune(line))
	}
	var walk func(n *yaml.Node)
	walk = func(n *yaml.Node) {
		for _, child := range n.Content {
			walk(child)
		}
		if n.Kind != yaml.ScalarNode || n.Value == "" || n.Line > len(lines) || n.Column > len(lines[n.Line-1]) {
			return
		}
		source := lines[n.Line-1][n.Column-1:]
		head := source[:min(len(source), len(n.Anchor)+64)]
		if (head[0] == '!' || head[0] == '&') && loneTag.MatchString(string(head)) {
			n.Tag = "!"
		}
	}
	walk(document)
}

package xmltree

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
var declaration = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']*)["']`)

// decode gives the text that a byte order mark or the XML declaration describes, with LF line ends.
func decode(data []byte) (string, *Error) {
	declared := encoding.Nop
	if match := declaration.FindSubmatch(data[:min(len(data), 256)]); match != nil {
		named, name := charset.Lookup(string(match[1]))
		if named == nil {
			return "", &Error{Position{1, 1}, fmt.Sprintf("the encoding %q is unknown", match[1]), "save the file as UTF-8"}
		}
		if !strings.HasPrefix(name, "utf-") {
			declared = named
		}
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(declared.NewDecoder()), data)
	if err != nil {
		return "", &Error{Position{1, 1}, "cannot decode the file: " + err.Error(), "save the file as UTF-8"}
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	if bytes.IndexByte(data, 0) >= 0 {
		return "", &Error{Position{1, 1},
			"the file holds zero bytes: it is binary, UTF-32, or UTF-16 with no byte order mark", "save the file as UTF-8"}
	}
	if !utf8.ValidString(text) {
		at := cursor{text: text, Position: Position{1, 1}}
		return "", &Error{at.seek(strings.IndexRune(text, utf8.RuneError)), "the text is not UTF-8",
			`save the file as UTF-8, or name its encoding: <?xml version="1.0" encoding="ISO-8859-1"?>`}
	}
	return text, nil
}

// cursor turns rising offsets into positions, in time linear in the text.
type cursor struct {
	Position
	text   string
	offset int
}

func (c *cursor) seek(offset int) Position {
	for ; c.offset < offset; c.offset++ {
		if b := c.text[c.offset]; b == '\n' {
			c.Line++
			c.Column = 1
		} else if utf8.RuneStart(b) {
			c.Column++
		}
	}
	return c.Position
}

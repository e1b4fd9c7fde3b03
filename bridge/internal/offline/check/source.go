package check

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/espalier-bt/espalier/executive"
)

const (
	// largestSource is the largest file that any loader accepts.
	largestSource  = 16 << 20
	longestExcerpt = 160
)

// text gives a file with LF line ends. One that cannot be read is empty: its loader says why.
func (c *checker) text(path string) string {
	read := c.options.ReadFile
	if read == nil {
		read = readStart
	}
	data, _ := read(path)
	data, _, _ = transform.Bytes(unicode.BOMOverride(declaredEncoding(data).NewDecoder()), data)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
}

var declaration = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']*)["']`)

// declaredEncoding reads an XML declaration as the loader does: one that can be read as ASCII is not in UTF-16.
func declaredEncoding(data []byte) encoding.Encoding {
	if match := declaration.FindSubmatch(data[:min(len(data), 256)]); match != nil {
		if named, name := charset.Lookup(string(match[1])); named != nil && !strings.HasPrefix(name, "utf-") {
			return named
		}
	}
	return encoding.Nop
}

func readStart(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, largestSource))
	return data, errors.Join(err, file.Close())
}

func (c *checker) lines(path string) []string {
	if _, known := c.sources[path]; !known {
		c.sources[path] = strings.Split(c.text(path), "\n")
	}
	return c.sources[path]
}

// excerpt gives the line at a position. Of a long line it gives the part from about the column on.
func (c *checker) excerpt(at executive.Position) string {
	if at.Line < 1 || at.Line > len(c.lines(at.File)) {
		return ""
	}
	line, ending := c.lines(at.File)[at.Line-1], ""
	if at.Column > longestExcerpt/2 && len(line) > max(at.Column, longestExcerpt) {
		line = line[at.Column-1:]
	}
	if len(line) > longestExcerpt {
		line, ending = line[:longestExcerpt], "..."
	}
	return strings.Join(strings.Fields(strings.ToValidUTF8(line, "")), " ") + ending
}

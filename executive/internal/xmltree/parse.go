package xmltree

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

type parser struct {
	cursor   cursor
	text     string
	next     int
	name     string
	file     File
	open     []*Element
	elements int
	// attached counts the comments whose next tag has been met.
	attached int
	// spare is handed out one element at a time, to save allocations.
	spare []Element
}

// Parse reads a file's bytes. The name is kept in each element.
func Parse(name string, data []byte) (*File, *Error) {
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	p := &parser{text: text, name: name, cursor: cursor{text: text, Position: Position{1, 1}}}
	for p.skipText(); p.next < len(text); p.skipText() {
		if err := p.markup(); err != nil {
			return nil, err
		}
	}
	if len(p.open) > 0 {
		last := p.open[len(p.open)-1]
		return nil, &Error{last.Position, "<" + last.Name + "> is never closed",
			"add </" + last.Name + ">, or end the tag with />"}
	}
	if p.file.Root == nil {
		return nil, &Error{Position{1, 1}, "the file holds no XML", `a tree file starts with <root BTCPP_format="4">`}
	}
	return &p.file, nil
}

func (p *parser) errorf(hint, format string, args ...any) *Error {
	return &Error{p.cursor.seek(p.next), fmt.Sprintf(format, args...), hint}
}

func (p *parser) accept(prefix string) bool {
	found := strings.HasPrefix(p.text[p.next:], prefix)
	if found {
		p.next += len(prefix)
	}
	return found
}

func (p *parser) skipText() {
	text, _, _ := strings.Cut(p.text[p.next:], "<")
	p.next += len(text)
	if depth := len(p.open); depth > 0 && p.open[depth-1].Text == "" {
		p.open[depth-1].Text = unescape(strings.TrimSpace(text))
	}
}

func (p *parser) skipSpace() {
	for p.next < len(p.text) && p.text[p.next] <= ' ' {
		p.next++
	}
}

func (p *parser) until(end, what string) (string, *Error) {
	text, _, found := strings.Cut(p.text[p.next:], end)
	if !found {
		return "", p.errorf("end it with "+end, "%s is never closed", what)
	}
	p.next += len(text) + len(end)
	return text, nil
}

func (p *parser) word() string {
	start := p.next
	for ; p.next < len(p.text); p.next++ {
		c := p.text[p.next]
		letter := c|0x20-'a' < 26 || c == '_' || c == ':' || c >= utf8.RuneSelf
		if !letter && (p.next == start || c-'0' > 9 && c != '-' && c != '.') {
			break
		}
	}
	return p.text[start:p.next]
}

func (p *parser) markup() (err *Error) {
	at := p.cursor.seek(p.next)
	switch {
	case p.accept("</"):
		p.attachComments(Position{})
		return p.endTag(at)
	case p.accept("<!--"):
		if len(p.file.Comments) == MaxElements {
			return p.errorf("", "the file has more than %d comments", MaxElements)
		}
		var text string
		if text, err = p.until("-->", "the comment"); err == nil {
			p.file.Comments = append(p.file.Comments, Comment{Position: at, Text: strings.TrimSpace(text)})
		}
	case p.accept("<![CDATA["):
		_, err = p.until("]]>", "the CDATA section")
	case p.accept("<?"):
		_, err = p.until("?>", "the declaration")
	case p.accept("<!"):
		_, err = p.until(">", "the declaration")
	default:
		p.next++
		p.attachComments(at)
		return p.startTag(at)
	}
	return err
}

func (p *parser) attachComments(next Position) {
	for ; p.attached < len(p.file.Comments); p.attached++ {
		p.file.Comments[p.attached].Next = next
	}
}

func (p *parser) endTag(at Position) *Error {
	name := p.word()
	p.skipSpace()
	if !p.accept(">") {
		return p.errorf("", "expected > to end </%s", name)
	}
	if len(p.open) == 0 {
		return &Error{at, "</" + name + "> closes nothing", "remove it"}
	}
	if last := p.open[len(p.open)-1]; last.Name != name {
		return &Error{at, fmt.Sprintf("</%s> does not match <%s> on line %d", name, last.Name, last.Line),
			"close that with </" + last.Name + ">, or end its tag with />"}
	}
	p.open = p.open[:len(p.open)-1]
	return nil
}

func (p *parser) startTag(at Position) *Error {
	if len(p.spare) == 0 {
		p.spare = make([]Element, min(p.elements+8, 512))
	}
	e := &p.spare[0]
	p.spare = p.spare[1:]
	p.elements++
	e.Position, e.File, e.Name = at, p.name, p.word()
	switch {
	case e.Name == "":
		return p.errorf("write &lt; for a < in text", "expected a tag's name after <")
	case p.elements > MaxElements:
		return p.errorf("", "the file has more than %d elements", MaxElements)
	case len(p.open) >= MaxDepth:
		return p.errorf("move a part into a SubTree", "elements are nested more than %d deep", MaxDepth)
	case len(p.open) > 0:
		parent := p.open[len(p.open)-1]
		parent.Children = append(parent.Children, e)
	case p.file.Root == nil:
		p.file.Root = e
	default:
		return &Error{at, "<" + e.Name + "> comes after the end of <" + p.file.Root.Name + ">", "a file has one top element"}
	}
	for p.skipSpace(); !p.accept("/>"); p.skipSpace() {
		if p.accept(">") {
			p.open = append(p.open, e)
			break
		}
		if err := p.attribute(e); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) attribute(e *Element) *Error {
	at := p.cursor.seek(p.next)
	name := p.word()
	switch {
	case name == "":
		return p.errorf("look for a missing > or quote before this", "expected an attribute, > or /> in <%s>", e.Name)
	case e.Find(name) != nil:
		return &Error{at, fmt.Sprintf("<%s> has the attribute %q twice", e.Name, name), "remove one"}
	case len(e.Attributes) >= MaxAttributes:
		return p.errorf("", "<%s> has more than %d attributes", e.Name, MaxAttributes)
	}
	p.skipSpace()
	assigned := p.accept("=")
	p.skipSpace()
	if quoted := assigned && (p.accept(`"`) || p.accept("'")); !quoted {
		return &Error{at, fmt.Sprintf("the attribute %q has no quoted value", name),
			"write " + name + `="..." with straight quotes`}
	}
	text, err := p.until(p.text[p.next-1:p.next], "the attribute's value")
	e.Attributes = append(e.Attributes, Attribute{at, name, unescape(text)})
	return err
}

// unescape replaces XML's entities, and leaves any other & as it is.
func unescape(text string) string {
	const longestEntity = len("#x0010FFFF;")
	before, rest, found := strings.Cut(text, "&")
	if !found {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for ; found; before, rest, found = strings.Cut(rest, "&") {
		out.WriteString(before)
		name, _, closed := strings.Cut(rest[:min(len(rest), longestEntity)], ";")
		if r := entity(name); closed && r != 0 {
			out.WriteRune(r)
			rest = rest[len(name)+1:]
		} else {
			out.WriteByte('&')
		}
	}
	out.WriteString(before)
	return out.String()
}

func entity(name string) rune {
	switch name {
	case "lt":
		return '<'
	case "gt":
		return '>'
	case "amp":
		return '&'
	case "quot":
		return '"'
	case "apos":
		return '\''
	}
	digits, numeric := strings.CutPrefix(name, "#")
	if !numeric {
		return 0
	}
	base := 10
	if hex, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(digits, base, 21)
	if err != nil {
		return 0
	}
	return rune(code)
}

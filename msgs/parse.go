package msgs

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// source is the text of a definition, and where it came from.
type source struct {
	file   string
	offset int // lines of the file that come before text
	text   string
}

// definition is a message type whose nested types are still names.
type definition struct {
	file      string
	members   []member
	constants []Constant
	text      strings.Builder
	declared  map[string]bool
	faulty    bool // some line of the file was refused
}

type member struct {
	Field
	nested string
	line   int
}

var fieldType = regexp.MustCompile(`^([\w/]+)(?:<=(\d+))?(\[(<=)?(\d*)\])?$`)

// parse reads the sections of a definition in a package, which "---" divides.
func parse(pkg string, src source) (sections []*definition, faults []error) {
	var current *definition
	begin := func() {
		current = &definition{file: src.file, declared: map[string]bool{}}
		sections = append(sections, current)
	}
	begin()
	number := src.offset
	for line := range strings.Lines(src.text) {
		number++
		// As in rosidl, a comment starts even inside quotes.
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		// Lyrical's annotation changes nothing on the wire.
		if word, rest := cutWord(line); word == "@optional" {
			line = rest
		}
		switch line {
		case "":
		case "---":
			begin()
		default:
			if fault := current.declare(pkg, line, number); fault != nil && len(faults) < maxErrors {
				fault.File, fault.Line = src.file, number
				faults = append(faults, fault)
			}
		}
	}
	return sections, faults
}

func cutWord(text string) (word, rest string) {
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

// declare adds one line: TYPE name [default], or TYPE NAME=value.
func (d *definition) declare(pkg, line string, number int) *Error {
	written, rest := cutWord(line)
	if rest == "" {
		return &Error{Cause: fmt.Sprintf("%.80q declares nothing", line), Hint: "write TYPE name, or TYPE NAME=value"}
	}
	m, fault := parseType(pkg, written)
	if fault != nil {
		return fault
	}
	name, literal, isConstant := strings.Cut(rest, "=")
	if !isConstant {
		name, literal = cutWord(rest)
	}
	m.Name, m.line, literal = strings.TrimSpace(name), number, strings.TrimSpace(literal)
	switch {
	case !identifier.MatchString(m.Name) || len(m.Name) > maxNameLength:
		return &Error{Cause: fmt.Sprintf("%.80q is not a name", m.Name),
			Hint: "use letters, digits and underscores; brackets go on the type"}
	case d.declared[m.Name]:
		return &Error{Cause: fmt.Sprintf("%q is declared twice", m.Name), Hint: "rename or remove one"}
	case isConstant && (m.Kind == KindMessage || m.Shape != Scalar):
		return &Error{Cause: fmt.Sprintf("constant %s cannot have type %s", m.Name, written),
			Hint: "a constant is one bool, number or string"}
	case literal != "" && m.Kind == KindMessage:
		return &Error{
			Cause: fmt.Sprintf("%s is a %s, and cannot have a default", m.Name, written),
			Hint:  didYouMean(written, primitiveNames(), "only primitives and their arrays can"),
		}
	}
	d.declared[m.Name] = true
	if isConstant || literal != "" {
		value, err := m.Convert(parseLiteral(&m.Field, literal))
		if err != nil {
			return firstError(err)
		}
		m.Default = value
	}
	if isConstant {
		d.constants = append(d.constants, Constant{Name: m.Name, Kind: m.Kind, Value: m.Default})
		fmt.Fprintf(&d.text, "%s %s=%s\n", written, m.Name, literal)
		return nil
	}
	if m.nested != "" {
		_, brackets := cutBrackets(written)
		written = shortName(m.nested) + brackets
	}
	d.members = append(d.members, m)
	fmt.Fprintln(&d.text, strings.TrimSpace(written+" "+m.Name+" "+literal))
	return nil
}

func cutBrackets(written string) (base, brackets string) {
	if i := strings.IndexByte(written, '['); i >= 0 {
		return written[:i], written[i:]
	}
	return written, ""
}

func parseType(pkg, written string) (member, *Error) {
	var m member
	parts := fieldType.FindStringSubmatch(written)
	malformed := &Error{Cause: fmt.Sprintf("%.80q is not a type", written),
		Hint: "write T, T[N], T[<=N] or T[], with N from 1; a string may be string<=N"}
	if parts == nil {
		return m, malformed
	}
	base, stringBound, brackets, bounded, length := parts[1], parts[2], parts[3], parts[4], parts[5]
	for kind := KindBool; kind <= KindWString; kind++ {
		if kind.String() == base {
			m.Kind = kind
		}
	}
	switch {
	case bounded != "":
		m.Shape = BoundedSequence
	case length != "":
		m.Shape = Array
	case brackets != "":
		m.Shape = Sequence
	}
	m.StringBound, m.Length = parseBound(stringBound), parseBound(length)
	if stringBound != "" && (m.StringBound == 0 || !m.Kind.IsText()) || (bounded != "" || length != "") && m.Length == 0 {
		return m, malformed
	}
	if m.Kind != KindMessage {
		return m, nil
	}
	if !strings.Contains(base, "/") {
		base = pkg + "/" + base
	}
	var fault *Error
	m.nested, fault = fullName(base, "msg")
	return m, fault
}

// parseBound returns 0 for digits that are no usable bound.
func parseBound(digits string) int {
	bound, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		return 0
	}
	return int(bound)
}

func primitiveNames() []string {
	var names []string
	for kind := KindBool; kind <= KindWString; kind++ {
		names = append(names, kind.String())
	}
	return names
}

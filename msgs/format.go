package msgs

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
)

// Map returns the fields by name, with nested messages as maps and arrays of
// messages as []any of maps. [Type.New] takes the result.
func (m *Message) Map() map[string]any {
	values := m.values()
	for name, value := range values {
		switch nested := value.(type) {
		case *Message:
			values[name] = nested.Map()
		case []*Message:
			list := make([]any, len(nested))
			for i, element := range nested {
				list[i] = element.Map()
			}
			values[name] = list
		}
	}
	return values
}

// MarshalJSON writes the fields in their order. Bytes are lists of numbers,
// and floats that are not finite are "NaN", "Infinity" and "-Infinity".
func (m *Message) MarshalJSON() ([]byte, error) {
	p := printer{cursor: m.cursor(), asJSON: true}
	p.message(m.typ)
	return p.out, nil
}

// String returns the message on one short line, with long parts cut.
func (m *Message) String() string {
	if m == nil {
		return "<nil>"
	}
	p := printer{cursor: m.cursor()}
	p.message(m.typ)
	return string(p.out)
}

// How much of a message String shows.
const (
	shownElements = 4
	shownRunes    = 60
	shownBytes    = 240
)

type printer struct {
	cursor
	asJSON bool
	out    []byte
}

func (p *printer) separate(index int) {
	switch {
	case index == 0:
	case p.asJSON:
		p.out = append(p.out, ',')
	default:
		p.out = append(p.out, ", "...)
	}
}

// full reports that nothing more will be printed, so the cursor need not stay valid.
func (p *printer) full() bool { return !p.asJSON && len(p.out) > shownBytes }

func (p *printer) message(t *Type) {
	p.out = append(p.out, '{')
	if len(t.Fields) == 0 {
		p.take(1, 1)
	}
	for i := range t.Fields {
		p.separate(i)
		if p.full() {
			p.out = append(p.out, "..."...)
			break
		}
		f := &t.Fields[i]
		if p.asJSON {
			p.out = append(strconv.AppendQuote(p.out, f.Name), ':')
		} else {
			p.out = append(append(p.out, f.Name...), ": "...)
		}
		if f.Shape == Scalar {
			p.value(f)
		} else {
			p.list(f)
		}
	}
	p.out = append(p.out, '}')
}

func (p *printer) list(f *Field) {
	p.out = append(p.out, '[')
	count := p.count(f)
	for i := range count {
		p.separate(i)
		if p.full() || !p.asJSON && i == shownElements {
			p.out = fmt.Appendf(p.out, "... %d more", count-i)
			p.skip(f, count-i)
			break
		}
		p.value(f)
	}
	p.out = append(p.out, ']')
}

func (p *printer) value(f *Field) {
	if f.Kind == KindMessage {
		p.message(f.Type)
		return
	}
	switch value := p.element(f).(type) {
	case string:
		p.quote(value)
	case float64:
		switch name := nonFiniteName(value); {
		case !p.asJSON:
			p.out = strconv.AppendFloat(p.out, value, 'g', -1, 8*f.Kind.size())
		case name != "":
			p.quote(name)
		default:
			p.out = strconv.AppendFloat(p.out, value, 'g', -1, 64)
		}
	default:
		p.out = fmt.Append(p.out, value)
	}
}

func (p *printer) quote(text string) {
	if p.asJSON {
		quoted, _ := json.Marshal(text) // a string always marshals
		p.out = append(p.out, quoted...)
		return
	}
	if short := fmt.Sprintf("%.*s", shownRunes, text); short != text {
		text = short + "..."
	}
	p.out = strconv.AppendQuote(p.out, text)
}

func nonFiniteName(value float64) string {
	switch {
	case math.IsNaN(value):
		return "NaN"
	case math.IsInf(value, 1):
		return "Infinity"
	case math.IsInf(value, -1):
		return "-Infinity"
	}
	return ""
}

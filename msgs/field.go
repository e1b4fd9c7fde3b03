package msgs

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is the type of a field, or of each element of an array field.
type Kind uint8

// The kinds, named as in a .msg file. KindMessage is a nested message.
const (
	KindMessage Kind = iota
	KindBool
	KindByte
	KindChar
	KindInt8
	KindUint8
	KindInt16
	KindUint16
	KindInt32
	KindUint32
	KindInt64
	KindUint64
	KindFloat32
	KindFloat64
	KindString
	KindWString
)

// kinds gives each kind's name, its size on the wire (0 where that varies)
// and its number in a type description.
var kinds = [...]struct {
	name     string
	size, id int
}{
	KindMessage: {"message", 0, 1},
	KindBool:    {"bool", 1, 15},
	KindByte:    {"byte", 1, 16},
	KindChar:    {"char", 1, 3},
	KindInt8:    {"int8", 1, 2},
	KindUint8:   {"uint8", 1, 3},
	KindInt16:   {"int16", 2, 4},
	KindUint16:  {"uint16", 2, 5},
	KindInt32:   {"int32", 4, 6},
	KindUint32:  {"uint32", 4, 7},
	KindInt64:   {"int64", 8, 8},
	KindUint64:  {"uint64", 8, 9},
	KindFloat32: {"float32", 4, 10},
	KindFloat64: {"float64", 8, 11},
	KindString:  {"string", 0, 17},
	KindWString: {"wstring", 0, 18},
}

func (k Kind) String() string { return kinds[k].name }

// isSigned reports whether the kind reads as int64.
func (k Kind) isSigned() bool {
	return k == KindInt8 || k == KindInt16 || k == KindInt32 || k == KindInt64
}

// isUnsigned reports whether the kind reads as uint64.
func (k Kind) isUnsigned() bool { return k >= KindByte && k <= KindUint64 && !k.isSigned() }

// isFloat reports whether the kind reads as float64.
func (k Kind) isFloat() bool { return k == KindFloat32 || k == KindFloat64 }

// IsText reports whether the kind reads as string.
func (k Kind) IsText() bool { return k == KindString || k == KindWString }

func (k Kind) size() int { return kinds[k].size }

// Shape says how many elements a field holds.
type Shape uint8

// The shapes, written T, T[N], T[<=N] and T[] in a .msg file.
const (
	Scalar Shape = iota
	Array
	BoundedSequence
	Sequence
)

// Field is one member of a Type. It must not be changed.
type Field struct {
	Name        string
	Kind        Kind
	Shape       Shape
	Length      int   // of an Array, or the most that a BoundedSequence holds
	StringBound int   // the longest a string may be; 0 for no bound
	Type        *Type // of a KindMessage
	Default     any   // as the field reads; nil where the definition gives none

	constants []Constant // of the type that declares the field
}

// Constant is a named value in a definition.
type Constant struct {
	Name  string
	Kind  Kind
	Value any // as a field of this kind reads
}

// TypeName is the field's type as a definition writes it, such as
// "float64[36]" or "geometry_msgs/Pose[]".
func (f Field) TypeName() string {
	name := f.Kind.String()
	if f.Type != nil {
		name = shortName(f.Type.Name)
	}
	if f.StringBound > 0 {
		name += fmt.Sprintf("<=%d", f.StringBound)
	}
	switch f.Shape {
	case Array:
		name += fmt.Sprintf("[%d]", f.Length)
	case BoundedSequence:
		name += fmt.Sprintf("[<=%d]", f.Length)
	case Sequence:
		name += "[]"
	}
	return name
}

// Element describes one element of an array or sequence field.
func (f Field) Element() Field {
	f.Shape, f.Length, f.Default = Scalar, 0, nil
	return f
}

// Convert checks a value as [Type.New] does, and returns it as the field
// would read.
func (f Field) Convert(value any) (any, error) { return f.convertAt(f.Name, value) }

func (f Field) convertAt(path string, value any) (any, error) {
	b := builder{path: []step{{name: path}}}
	b.field(&f, value)
	if err := b.err(); err != nil {
		return nil, err
	}
	c := cursor{body: b.body()}
	return c.field(&f), nil
}

// Parse is Convert for text, such as an XML attribute. A string field takes
// the text as it is. Any other takes what a definition may give as a default
// ("1.5", "0x10", "true", "[1, 2]"), or the name of a constant.
func (f Field) Parse(text string) (any, error) {
	if f.Kind.IsText() && f.Shape == Scalar {
		return f.Convert(text)
	}
	return f.Convert(parseLiteral(&f, strings.TrimSpace(text)))
}

func (f *Field) constant(name string) (Constant, bool) {
	i := slices.IndexFunc(f.constants, func(c Constant) bool { return c.Name == name && !c.Kind.IsText() })
	if i < 0 {
		return Constant{}, false
	}
	return f.constants[i], true
}

// minElementSize is the fewest bytes that one element takes on the wire.
func (f *Field) minElementSize() int {
	switch {
	case f.Kind == KindMessage:
		return f.Type.minSize
	case f.Kind.IsText():
		return 4
	}
	return f.Kind.size()
}

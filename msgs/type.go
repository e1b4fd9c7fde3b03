package msgs

import (
	"fmt"
	"strings"
	"sync"
)

// Type is a message type. It must not be changed, and is safe for concurrent
// use.
type Type struct {
	Name      string // in full, as in "std_msgs/msg/Bool"
	Fields    []Field
	Constants []Constant

	index   map[string]int
	text    string // the definition, without comments
	depth   int
	minSize int
	// fixedSize holds the size on the wire for each start offset modulo 8, or
	// zeros where the size depends on the content.
	fixedSize [8]int
	// fieldSizes holds the same for each field.
	fieldSizes [][8]int32

	// mayBeNarrow is set where a sender may write wstrings as cursor.narrow reads them.
	mayBeNarrow bool
	hashOnce    sync.Once
	hash        string
}

// Service is a pair of message types.
type Service struct {
	Name              string // in full, as in "std_srvs/srv/Trigger"
	Request, Response *Type
}

// Action is the three message types of an action, and the types that carry
// them on the wire.
type Action struct {
	Name                   string // in full, as in "nav2_msgs/action/Spin"
	Goal, Result, Feedback *Type
	// SendGoal takes goal_id and goal, and answers accepted and stamp.
	SendGoal *Service
	// GetResult takes goal_id, and answers status and result.
	GetResult *Service
	// FeedbackMessage holds goal_id and feedback.
	FeedbackMessage *Type
}

func (t *Type) String() string { return t.Name }

// Index returns the position in Fields of the field with this name, or -1.
func (t *Type) Index(name string) int {
	if i, ok := t.index[name]; ok {
		return i
	}
	return -1
}

// Zero returns the message in which every field has its default.
func (t *Type) Zero() *Message {
	var b builder
	b.fields(t, nil)
	return &Message{typ: t, body: b.body()}
}

// New builds a message. Fields that are left out take their defaults.
//
// A number may be of any Go type, or the name of a constant that is declared
// beside the field. It must fit: nothing is truncated or wrapped, and only a
// fraction may be rounded to a float32. An array takes any slice or array. A
// nested message takes a map or a *Message; a builtin_interfaces Time or
// Duration also takes a time.Time or a time.Duration.
func (t *Type) New(fields map[string]any) (*Message, error) {
	var b builder
	b.fields(t, fields)
	if err := b.err(); err != nil {
		return nil, err
	}
	return &Message{typ: t, body: b.body()}, nil
}

// Decode checks a CDR payload of either byte order, header included. The
// message is a view of the payload, which must not change afterwards: nothing
// is copied, and a field is converted when it is read.
func (t *Type) Decode(cdr []byte) (*Message, error) {
	if len(cdr) < headerSize {
		return nil, &Error{Cause: fmt.Sprintf("cannot decode %s: %d bytes are too few for a CDR header", t.Name, len(cdr))}
	}
	if cdr[0] != 0 || cdr[1] > 1 {
		return nil, &Error{
			Cause: fmt.Sprintf("cannot decode %s: the payload starts with % x, which is not plain CDR", t.Name, cdr[:2]),
			Hint:  "ROS 2 messages start with 00 01 or 00 00",
		}
	}
	c := cursor{body: cdr[headerSize:], bigEndian: cdr[1] == 0}
	c.skipMessage(t)
	// Read in the usual form, a narrow payload fails or, by chance, ends early.
	if c.fault != "" || aligned(c.pos, 4) < len(c.body) {
		if m := t.decodeNarrow(cursor{body: c.body, bigEndian: c.bigEndian, narrow: true}); m != nil {
			return m, nil
		}
	}
	if c.fault != "" {
		return nil, &Error{
			Cause: fmt.Sprintf("cannot decode %s: %s", t.Name, c.fault),
			Hint:  "the sender may use another type, or another distribution's definition",
		}
	}
	return &Message{typ: t, body: c.body[:c.pos], bigEndian: c.bigEndian}, nil
}

// decodeNarrow copies a payload whose wstrings have two bytes to a unit into the usual form, or gives nil.
func (t *Type) decodeNarrow(c cursor) *Message {
	if !t.mayBeNarrow {
		return nil
	}
	check := c
	check.skipMessage(t)
	// A payload of the usual form that was cut short seldom ends where this one would.
	if check.fault != "" || aligned(check.pos, 4) < len(c.body) {
		return nil
	}
	var e encoder
	e.copyMessage(t, &c)
	return &Message{typ: t, body: e.body()}
}

// same reports whether messages of the two types are interchangeable, as
// they are when two registries read the same definitions.
func (t *Type) same(other *Type) bool {
	return t == other || t.Name == other.Name && t.Hash() == other.Hash()
}

func (t *Type) noSuchField(name string) *Error {
	names := make([]string, len(t.Fields))
	for i := range t.Fields {
		names[i] = t.Fields[i].Name
	}
	all := "it has no fields"
	if len(names) > 0 {
		all = "its fields are " + strings.Join(names, ", ")
	}
	return &Error{Cause: fmt.Sprintf("%s has no field %q", t.Name, name), Hint: didYouMean(name, names, all)}
}

// measure works out the sizes that let a decoder step over a message. It
// reports false for a type whose smallest message is over maxTypeSize.
func (t *Type) measure() bool {
	t.fieldSizes = make([][8]int32, len(t.Fields))
	fixed, size := true, int64(0)
	for i := range t.Fields {
		f := &t.Fields[i]
		counted := f.Shape == BoundedSequence || f.Shape == Sequence
		if counted {
			size += 4
		} else {
			size += int64(f.minElementSize()) * int64(max(f.Length, 1))
		}
		if size > maxTypeSize {
			return false
		}
		if f.Type != nil {
			t.depth = max(t.depth, f.Type.depth+1)
		}
		if counted || f.Kind.IsText() || f.Type != nil && f.Type.fixedSize[0] == 0 {
			fixed = false
			continue
		}
		for start := range t.fieldSizes[i] {
			t.fieldSizes[i][start] = int32(f.fixedEnd(start) - start)
		}
	}
	t.minSize = max(int(size), 1)
	if !fixed {
		return true
	}
	for start := range t.fixedSize {
		end := start
		for i := range t.Fields {
			end += int(t.fieldSizes[i][end&7])
		}
		t.fixedSize[start] = max(end-start, 1)
	}
	return true
}

// fixedEnd is where a field of fixed size ends if it starts at pos.
func (f *Field) fixedEnd(pos int) int {
	count := max(f.Length, 1)
	if f.Type == nil {
		return aligned(pos, f.Kind.size()) + count*f.Kind.size()
	}
	return f.Type.fixedEnd(pos, count)
}

// fixedEnd is where count messages of fixed size end if they start at pos.
// Padding can differ for the first only: each of them ends at the same offset
// from the alignment of its widest member.
func (t *Type) fixedEnd(pos, count int) int {
	if count == 0 {
		return pos
	}
	pos += t.fixedSize[pos&7]
	return pos + (count-1)*t.fixedSize[pos&7]
}

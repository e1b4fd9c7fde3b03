package value

import (
	"fmt"
	"math"
)

// Entry is one cell of a blackboard. It may exist and still hold nothing.
type Entry struct {
	Value  Value
	Writes uint64
	Type   Type
	Exists bool
}

// Store writes as a node or the host does. The declared type converts the
// value, but a number that it would round is kept as it is.
func (e *Entry) Store(v Value, r Reading) error {
	if text, isText := v.Text(); isText && r == Strict && e.Type.plainNumber() {
		number, ok := WholeNumber(text)
		if !ok {
			return NotNumber(text)
		}
		v = number
	}
	if e.Type.numeric() && !v.IsNone() {
		converted, err := e.Type.Convert(v)
		switch {
		case err == nil && (e.Type != TypeBool || !v.IsNumber()):
			v = converted
		case !v.IsNumber():
			return err
		}
	}
	e.Value, e.Exists = v, true
	e.Writes++
	return nil
}

// Assign writes as a script does: the value that the entry holds fixes the kind.
func (e *Entry) Assign(v Value, r Reading) error {
	held := e.Value.kind
	switch {
	case held == v.kind:
	case v.kind == KindString && e.Type != TypeAny:
		converted, err := r.Convert(e.Type, v)
		if err != nil {
			return err
		}
		v = converted
	case held == KindNone:
	case v.kind == KindString && e.Value.IsNumber():
		x, ok := r.Comparand(v)
		if !ok {
			text, _ := v.Text()
			return NotNumber(text)
		}
		v = Float(x)
	default:
		converted, ok := toKind(v, held)
		if !ok {
			return fmt.Errorf("it holds %v, so it cannot take %v", held, v)
		}
		v = converted
	}
	e.Value = v
	e.Writes++
	return nil
}

func toKind(v Value, kind Kind) (Value, bool) {
	switch kind {
	case KindInt:
		n, ok := v.Int()
		return Int(n), ok
	case KindUint:
		n, ok := v.Uint()
		return Uint(n), ok
	case KindFloat:
		x, ok := Exact(v)
		return Float(x), ok
	}
	return v, false
}

// Exact returns a number that a real holds without loss.
func Exact(v Value) (float64, bool) {
	const limit = 1 << 53
	if v.kind == KindFloat {
		return math.Float64frombits(v.bits), true
	}
	return float64(int64(v.bits)), v.kind == KindInt && v.bits+limit-1 < 2*limit-1 || v.kind == KindUint && v.bits < limit
}

package msgs

import (
	"encoding/json"
	"fmt"
	"math"
	"math/bits"
	"reflect"
)

// primitiveBits converts a Go value to the bits of a bool or number field.
func primitiveBits(f *Field, value any) (uint64, *Error) {
	if number, ok := value.(json.Number); ok {
		value = parseElement(f.Kind, number.String())
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Bool && f.Kind == KindBool:
		if v.Bool() {
			return 1, nil
		}
		return 0, nil
	case v.CanInt() && v.Int() < 0:
		return integerBits(f.Kind, true, -uint64(v.Int()), value)
	case v.CanInt():
		return integerBits(f.Kind, false, uint64(v.Int()), value)
	case v.CanUint():
		return integerBits(f.Kind, false, v.Uint(), value)
	case v.CanFloat():
		return floatBits(f.Kind, v.Float())
	case v.Kind() == reflect.String:
		return namedBits(f, v.String())
	}
	return 0, mismatch(f.Kind.String(), value, rangeHint(f.Kind))
}

// namedBits takes a constant, or a number that JSON can only spell as text.
func namedBits(f *Field, name string) (uint64, *Error) {
	if c, ok := f.constant(name); ok {
		return primitiveBits(f, c.Value)
	}
	for _, special := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		if f.Kind.isFloat() && name == nonFiniteName(special) {
			return floatBits(f.Kind, special)
		}
	}
	names := make([]string, len(f.constants))
	for i, c := range f.constants {
		names[i] = c.Name
	}
	return 0, mismatch(f.Kind.String(), name, didYouMean(name, names, rangeHint(f.Kind)))
}

func integerBits(kind Kind, negative bool, magnitude uint64, value any) (uint64, *Error) {
	if kind.isFloat() {
		precision := 53
		if kind == KindFloat32 {
			precision = 24
		}
		if bits.Len64(magnitude)-bits.TrailingZeros64(magnitude) > precision {
			return 0, mismatch(kind.String(), value, "it would lose digits")
		}
		if negative {
			return floatBits(kind, -float64(magnitude))
		}
		return floatBits(kind, float64(magnitude))
	}
	below, above := integerRange(kind)
	switch {
	case negative && magnitude <= below:
		return -magnitude, nil
	case !negative && magnitude <= above:
		return magnitude, nil
	}
	return 0, mismatch(kind.String(), value, rangeHint(kind))
}

func floatBits(kind Kind, value float64) (uint64, *Error) {
	switch {
	case kind == KindFloat64:
		return math.Float64bits(value), nil
	case kind == KindFloat32:
		narrow := float32(value)
		if math.IsInf(float64(narrow), 0) && !math.IsInf(value, 0) {
			return 0, mismatch(kind.String(), value, "its largest value is about 3.4e38")
		}
		return uint64(math.Float32bits(narrow)), nil
	case value != math.Trunc(value) || math.Abs(value) >= 1<<64:
		return 0, mismatch(kind.String(), value, rangeHint(kind))
	}
	return integerBits(kind, value < 0, uint64(math.Abs(value)), value)
}

// integerRange returns how far below and above zero a kind reaches.
func integerRange(kind Kind) (below, above uint64) {
	width := 8 * kind.size()
	switch {
	case kind == KindBool:
		return 0, 1
	case kind.isSigned():
		return 1 << (width - 1), 1<<(width-1) - 1
	}
	return 0, math.MaxUint64 >> (64 - width)
}

func rangeHint(kind Kind) string {
	switch {
	case kind == KindBool:
		return "write true or false"
	case kind.isFloat():
		return "write a number, as in 1.5"
	}
	below, above := integerRange(kind)
	return fmt.Sprintf("write a whole number from %d to %d", -int64(below), above)
}

package value

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Type is the declared type of a port or a blackboard entry.
type Type uint8

// The declared types. A duration is held as a number of seconds, and a status as its word.
const (
	TypeAny Type = iota
	TypeBool
	TypeInt
	TypeUnsigned
	TypeFloat
	TypeDuration
	TypeString
	TypeStatus
)

func (t Type) String() string {
	return [...]string{"any", "bool", "int", "unsigned", "double", "duration", "string", "status"}[t]
}

func (t Type) numeric() bool { return t >= TypeBool && t <= TypeDuration }

func (t Type) plainNumber() bool { return t >= TypeInt && t <= TypeFloat }

func (t Type) wants() string {
	return [...]string{"a value", "true or false", "a whole number", "a whole number from 0 up", "a number",
		"a duration such as 500ms", "a string", "SUCCESS, FAILURE, RUNNING or SKIPPED"}[t]
}

// Convert reads v as a port of type t does: text is parsed, a number converts
// only without loss, and a real becomes text with six decimals.
func (t Type) Convert(v Value) (Value, error) {
	if out, ok := t.convert(v); ok {
		return out, nil
	}
	return Value{}, fmt.Errorf("%v is not %s", v, t.wants())
}

func (t Type) convert(v Value) (Value, bool) {
	text, isText := v.Text()
	if isText && t.numeric() {
		v = t.parse(strings.TrimSpace(text))
	}
	switch t {
	case TypeBool:
		truth, ok := Truth(v)
		return Bool(truth), ok
	case TypeInt, TypeUnsigned:
		n, ok := v.Int()
		return Int(n), ok && (t == TypeInt || n >= 0)
	case TypeFloat:
		x, ok := v.Float()
		return Float(x), ok
	case TypeDuration:
		x, ok := v.Float()
		return Float(x), ok && math.Abs(x) < math.MaxInt64/1e9
	case TypeString:
		if v.kind == KindFloat {
			x, _ := v.Float()
			return String(strconv.FormatFloat(x, 'f', 6, 64)), true
		}
		if v.IsNumber() {
			return String(v.String()), true
		}
		return v, isText
	case TypeStatus:
		return v, text == "SUCCESS" || text == "FAILURE" || text == "RUNNING" || text == "SKIPPED"
	}
	return v, !v.IsNone()
}

// parse gives nothing for text that is not of the type.
func (t Type) parse(text string) Value {
	switch t {
	case TypeBool:
		switch text {
		case "1", "true", "True", "TRUE":
			return Int(1)
		case "0", "false", "False", "FALSE":
			return Int(0)
		}
	case TypeInt, TypeUnsigned:
		text = strings.TrimPrefix(text, "+")
		if n, err := strconv.ParseInt(text[:skipDigits(text, skipMinus(text))], 10, 64); err == nil {
			return Int(n)
		}
	case TypeFloat:
		if x, length := LeadingNumber(strings.TrimPrefix(text, "+")); length > 0 {
			return Float(x)
		}
	case TypeDuration:
		if x, length := LeadingNumber(text); length > 0 && length == len(text) {
			return Float(x)
		}
		if d, err := time.ParseDuration(text); err == nil {
			return Float(d.Seconds())
		}
	}
	return Value{}
}

// Truth reads a condition: an integer must be 0 or 1, and a real must not be negative.
func Truth(v Value) (truth, ok bool) {
	if v.kind == KindFloat {
		x := math.Float64frombits(v.bits)
		return x != 0, !(x < 0)
	}
	return v.bits == 1, v.IsNumber() && v.bits <= 1
}

// Infer reads text as an integer or a real if all of it is one, and else as a string.
func Infer(text string) Value {
	if v, ok := number(text); ok {
		return v
	}
	return String(text)
}

func number(text string) (Value, bool) {
	x, length := LeadingNumber(text)
	if length == 0 || length < len(text) {
		return Value{}, false
	}
	if skipDigits(text, skipMinus(text)) == len(text) {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return Int(n), true
		}
	}
	return Float(x), true
}

// LeadingNumber reads the real that text starts with. The length is 0 if there is none.
func LeadingNumber(text string) (x float64, length int) {
	start := skipMinus(text)
	end := skipDigits(text, start)
	digits := end - start
	if end < len(text) && text[end] == '.' {
		end = skipDigits(text, end+1)
		digits = end - start - 1
	}
	if digits > 0 {
		end = skipExponent(text, end)
	} else {
		end = skipWord(text, start)
	}
	if end == start {
		return 0, 0
	}
	x, err := strconv.ParseFloat(text[:end], 64)
	if err != nil {
		return 0, 0
	}
	return x, end
}

func skipMinus(text string) int { return len(text) - len(strings.TrimPrefix(text, "-")) }

func skipDigits(text string, i int) int {
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return i
}

func skipExponent(text string, i int) int {
	if i+1 >= len(text) || text[i]|0x20 != 'e' {
		return i
	}
	first := i + 1
	if text[first] == '+' || text[first] == '-' {
		first++
	}
	if end := skipDigits(text, first); end > first {
		return end
	}
	return i
}

func skipWord(text string, i int) int {
	for _, word := range [...]string{"infinity", "inf", "nan"} {
		if end := i + len(word); end <= len(text) && strings.EqualFold(text[i:end], word) {
			return end
		}
	}
	return i
}

package value

import (
	"fmt"
	"regexp"
	"strings"
)

// Reading says how text becomes a number.
type Reading uint8

const (
	// Lenient takes the number that text starts with, as BehaviorTree.CPP does: 0,8 is 0.
	Lenient Reading = iota
	// Strict takes only text that is wholly a number, apart from spaces around it.
	Strict
)

// NumberError is text that was refused as a number.
type NumberError struct{ Cause, Hint string }

func (e *NumberError) Error() string { return e.Cause + " (" + e.Hint + ")" }

// NotNumber says why text is no number.
func NotNumber(text string) *NumberError {
	return &NumberError{fmt.Sprintf("'%.80s' is not a number", text), NumberHint(text)}
}

// Convert is Type.Convert under this reading.
func (r Reading) Convert(t Type, v Value) (Value, error) {
	text, isText := v.Text()
	if r == Lenient || !isText || !t.plainNumber() {
		return t.Convert(v)
	}
	number, ok := WholeNumber(text)
	if !ok {
		return Value{}, NotNumber(text)
	}
	return t.Convert(number)
}

// Comparand reads v beside a number. Text may also be true or false.
func (r Reading) Comparand(v Value) (float64, bool) {
	text, isText := v.Text()
	switch {
	case !isText:
		return Exact(v)
	case text == "true":
		return 1, true
	case text == "false":
		return 0, true
	case r == Strict:
		number, _ := WholeNumber(text)
		return number.Float()
	}
	x, length := LeadingNumber(text)
	return x, length > 0
}

// WholeNumber reads text that is a number and nothing else, but for spaces around it and a plus sign.
func WholeNumber(text string) (Value, bool) {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "+-") {
		text = strings.TrimPrefix(text, "+")
	}
	return number(text)
}

var (
	startsAsNumber = regexp.MustCompile(`^\s*[-+−–]?[.,]?\d`)
	decimalComma   = regexp.MustCompile(`^[-+]?\d*,\d+$`)
	groupedDigits  = regexp.MustCompile(`^[-+]?\d{1,3}([,._'’\s\p{Zs}]\d{3})+([.,]\d+)?$`)
	withUnit       = regexp.MustCompile(`^([-+]?\d*[.,]?\d+)[\s\p{Zs}]*([\pL%°][\pL%°/²³^]*2?)$`)
)

// IsMistypedNumber tells text that starts as a number does, and is none, such as 0,8 or 5cm.
func IsMistypedNumber(v Value) bool {
	text, isText := v.Text()
	if !isText {
		return false
	}
	_, whole := WholeNumber(text)
	return !whole && startsAsNumber.MatchString(text)
}

// NumberHint says how to mend text that is no number.
func NumberHint(text string) string {
	const longest = 80
	text = strings.TrimSpace(text[:min(len(text), longest)])
	grouped, withPoint := groupedDigits.MatchString(text), strings.Replace(text, ",", ".", 1)
	switch unit := withUnit.FindStringSubmatch(text); {
	case decimalComma.MatchString(text) && grouped && strings.TrimLeft(text, "+-")[0] != '0':
		return "write " + withPoint + " with a decimal point, or " + strings.Replace(text, ",", "", 1) + " with no separator"
	case decimalComma.MatchString(text):
		return "write " + withPoint + ", with a decimal point"
	case grouped:
		return "write it with no separator between the thousands, and with a decimal point"
	case unit != nil:
		return fmt.Sprintf("write a plain number with no %q, in the unit that is expected here", unit[2])
	}
	return "write a plain number, as in -0.8 or 2.5e3"
}

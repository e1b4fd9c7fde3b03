package msgs

import (
	"strconv"
	"strings"
)

// parseLiteral reads a default or a constant. Text that is no value of the
// field's kind stays text, for the conversion to look up or to refuse.
func parseLiteral(f *Field, text string) any {
	if f.Shape == Scalar {
		return parseElement(f.Kind, text)
	}
	if !strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]") {
		return text
	}
	elements := []any{}
	for rest := strings.TrimSpace(text[1 : len(text)-1]); rest != ""; {
		var element string
		element, rest = cutElement(rest)
		elements = append(elements, parseElement(f.Kind, element))
	}
	return elements
}

// cutElement splits a list at its first comma outside quotes.
func cutElement(list string) (element, rest string) {
	closed := 0
	if quote := list[0]; quote == '"' || quote == '\'' {
		for i := 1; i < len(list) && closed == 0; i++ {
			if list[i] == quote && list[i-1] != '\\' {
				closed = i
			}
		}
	}
	element, rest, _ = strings.Cut(list[closed:], ",")
	return strings.TrimSpace(list[:closed] + element), strings.TrimSpace(rest)
}

func parseElement(kind Kind, text string) any {
	switch {
	case kind.IsText():
		return unquote(text)
	case kind == KindBool && strings.EqualFold(text, "true"):
		return true
	case kind == KindBool && strings.EqualFold(text, "false"):
		return false
	}
	if !kind.isFloat() {
		// Decimal comes first, because a leading zero does not mean octal.
		for _, base := range []int{10, 0} {
			if number, err := strconv.ParseInt(text, base, 64); err == nil {
				return number
			}
			if number, err := strconv.ParseUint(text, base, 64); err == nil {
				return number
			}
		}
	}
	// Past 2^53 a float is no longer the whole number that was written.
	if number, err := strconv.ParseFloat(text, 64); err == nil && (kind.isFloat() || max(number, -number) < 1<<53) {
		return number
	}
	return text
}

func unquote(text string) string {
	for _, quote := range []string{`"`, `'`} {
		if len(text) >= 2 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			return strings.ReplaceAll(text[1:len(text)-1], `\`+quote, quote)
		}
	}
	return text
}

package spelling

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable spells control characters as Go does, so that text from a file or a topic
// can neither steer a terminal nor start a line of its own.
func Printable(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

package xmltree

import (
	"regexp"
	"strings"
)

// mapping matches what follows the first brace of JSON, or of YAML on one line.
var mapping = regexp.MustCompile(`^\s*(["']|\w+:\s|$)`)

// KeyIn reads "{key}", or "{=}" for the port's own name. Any other text is a literal, JSON included.
func KeyIn(port, text string) (key string, ok bool) {
	text = strings.Trim(text, " ")
	switch {
	case len(text) < 3 || text[0] != '{' || text[len(text)-1] != '}':
		return "", false
	case text == "{=}":
		return port, true
	}
	key = text[1 : len(text)-1]
	if strings.ContainsAny(key, ": \n") && mapping.MatchString(key) {
		return "", false
	}
	return key, true
}

// IsPortName is false for the attributes of the engine, of editors and of other XML tools.
func IsPortName(name string) bool {
	return name != "" && name[0] != '_' && name != "name" && name != "ID" && name != "xmlns" &&
		!strings.Contains(name, ":")
}

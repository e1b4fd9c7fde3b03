package xmltree

import "strings"

// KeyIn reads "{key}", or "{=}" for the port's own name. Any other text is a literal.
func KeyIn(port, text string) (key string, ok bool) {
	text = strings.Trim(text, " ")
	switch {
	case len(text) < 3 || text[0] != '{' || text[len(text)-1] != '}':
		return "", false
	case text == "{=}":
		return port, true
	}
	return text[1 : len(text)-1], true
}

// IsPortName is false for the attributes of the engine, of editors and of other XML tools.
func IsPortName(name string) bool {
	return name != "" && name[0] != '_' && name != "name" && name != "ID" && name != "xmlns" &&
		!strings.ContainsAny(name, ".:")
}

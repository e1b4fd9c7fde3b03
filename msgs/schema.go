package msgs

import (
	"fmt"
	"maps"
	"strings"
)

const maxSchemaSize = 8 << 20

// Schema returns the definitions of the type and of all that it reaches as one
// text, in the "ros2msg" encoding that bags embed.
func (t *Type) Schema() string {
	var text strings.Builder
	text.WriteString(t.text)
	for _, nested := range t.dependencies() {
		fmt.Fprintf(&text, "%s\nMSG: %s\n%s", strings.Repeat("=", 80), shortName(nested.Name), nested.text)
	}
	return text.String()
}

// WithSchema returns a registry in which the definitions in a text come before
// all others; r itself is unchanged. The text is that of a .msg, .srv or
// .action file for name, and may go on with those that it needs, as
// [Type.Schema] writes them. Faults in a definition show when it is looked up.
func (r *Registry) WithSchema(name, text string) (*Registry, error) {
	current, fault := fullName(name, "msg")
	if fault != nil {
		return nil, fault
	}
	file := "definition of " + current
	if len(text) > maxSchemaSize {
		return nil, &Error{File: file, Cause: fmt.Sprintf("it is over %d MiB", maxSchemaSize>>20)}
	}
	derived := NewRegistry(r.options)
	derived.schemas = make(map[string]source)
	maps.Copy(derived.schemas, r.schemas)

	lines := strings.Split(plainLines(text), "\n")
	for start := 0; ; {
		end, whole := start, false
		for ; end < len(lines) && !strings.HasPrefix(lines[end], "==="); end++ {
			whole = whole || strings.TrimSpace(lines[end]) == "---"
		}
		// A bag stores a whole service under the name of its event type.
		if whole {
			current = interfaceOf(current)
		}
		// For a service's or an action's topic, rosbag2 starts with the separator, and names the first section too.
		section := strings.Join(lines[start:end], "\n")
		if start > 0 || end+1 >= len(lines) || strings.TrimSpace(section) != "" {
			derived.schemas[current] = source{file: file, offset: start, text: section}
		}
		if end+1 >= len(lines) {
			return derived, nil
		}
		current, fault = sectionName(lines[end+1])
		if fault != nil {
			fault.File, fault.Line = file, end+2
			return nil, fault
		}
		start = end + 2
	}
}

func sectionName(line string) (string, *Error) {
	label, name, _ := strings.Cut(line, ":")
	switch label {
	case "MSG", "SRV", "ACTION":
		return fullName(strings.TrimSpace(name), strings.ToLower(label))
	case "IDL":
		return "", &Error{Cause: "IDL definitions cannot be read", Hint: "supply the type as a .msg file"}
	}
	return "", &Error{Cause: fmt.Sprintf("%.80q names no type", line),
		Hint: `"MSG: PACKAGE/NAME" must follow a line of "="`}
}

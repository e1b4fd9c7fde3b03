package msgs

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/internal/distros"
)

// resolver turns definitions into types for one look-up, and reports each
// fault once. Only whole types reach the registry.
type resolver struct {
	registry    *Registry
	definitions map[string]*definition
	broken      map[string]bool // types and interfaces already reported
	stack       []string
	faults      []error
}

// reference is the place that asks for a type, and the name that it asks for.
type reference struct {
	file    string
	line    int
	written string
}

func newResolver(r *Registry) *resolver {
	return &resolver{registry: r, definitions: map[string]*definition{}, broken: map[string]bool{}}
}

func (r *resolver) report(at reference, cause, hint string) {
	r.faults = append(r.faults, &Error{File: at.file, Line: at.line, Cause: cause, Hint: hint})
}

func (r *resolver) resolve(name string, from reference) *Type {
	if t := r.registry.types[name]; t != nil || r.broken[name] || len(r.faults) >= maxErrors {
		return t
	}
	if i := slices.Index(r.stack, name); i >= 0 {
		r.report(from, name+" contains itself", strings.Join(r.stack[i:], " > ")+" > "+name)
		return nil
	}
	var t *Type
	if len(r.stack) > maxNesting {
		r.report(from, fmt.Sprintf("types are nested more than %d deep", maxNesting), "")
	} else if d := r.define(name, from); d != nil {
		r.stack = append(r.stack, name)
		t = r.link(name, d)
		r.stack = r.stack[:len(r.stack)-1]
	}
	if t == nil {
		r.broken[name] = true
		return nil
	}
	r.registry.types[name] = t
	return t
}

func (r *resolver) link(name string, d *definition) *Type {
	t := &Type{Name: name, Constants: d.constants, index: map[string]int{}, text: d.text.String()}
	t.mayBeNarrow = distros.Of(r.registry.options.Distro) >= distros.Lyrical
	whole := !d.faulty
	for i, m := range d.members {
		if m.nested != "" {
			m.Type = r.resolve(m.nested, reference{file: d.file, line: m.line, written: m.nested})
			whole = whole && m.Type != nil
		}
		m.constants, t.index[m.Name] = d.constants, i
		t.Fields = append(t.Fields, m.Field)
	}
	switch at := (reference{file: d.file}); {
	case !whole:
	case !t.measure():
		r.report(at, fmt.Sprintf("the smallest %s is over %d MiB", name, maxTypeSize>>20),
			"use a sequence in place of a huge array")
	case t.depth > maxNesting:
		r.report(at, fmt.Sprintf("types are nested more than %d deep", maxNesting), "")
	default:
		return t
	}
	return nil
}

// define finds and parses the file that defines a type.
func (r *resolver) define(name string, from reference) *definition {
	owner := interfaceOf(name)
	if _, alone := r.registry.schemas[name]; alone {
		owner = name
	}
	if r.definitions[name] == nil && !r.broken[owner] {
		src, err := r.registry.read(owner)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			r.unknown(from)
		case err != nil:
			r.report(reference{file: src.file}, "cannot read the definition: "+err.Error(), "")
		case r.load(owner, src) && r.definitions[name] == nil:
			r.unknown(from)
		}
		r.broken[owner] = r.definitions[name] == nil
	}
	return r.definitions[name]
}

func (r *resolver) unknown(from reference) {
	pkg, folder, base := splitName(interfaceOf(from.written))
	hint := fmt.Sprintf("source the workspace that holds %s, or put %s/%s/%s.%s in an interfaces folder, named as in "+
		"'interfaces: [FOLDER]'", pkg, pkg, folder, base, folder)
	if idl := r.registry.findIDL(interfaceOf(from.written)); idl != "" {
		hint = idl + " was found, but IDL cannot be read: " + hint[strings.Index(hint, "put "):]
	} else if from.file != "" {
		hint = didYouMean(base, primitiveNames(), hint)
	}
	r.report(from, fmt.Sprintf("unknown type %q", from.written), r.registry.suggest(from.written, hint))
}

// load parses an interface into the message types that it defines.
func (r *resolver) load(name string, src source) bool {
	pkg, folder, _ := splitName(name)
	suffixes, wrappers := []string{""}, map[string]string(nil)
	if interfaceOf(name) == name {
		suffixes, wrappers = partsOf(folder)
	}
	sections, faults := parse(pkg, src)
	r.faults = append(r.faults, faults...)
	if len(sections) != len(suffixes) {
		r.report(reference{file: src.file}, fmt.Sprintf(`%s has %d "---" lines`, name, len(sections)-1),
			"a message has none, a service one and an action two")
		return false
	}
	for i, suffix := range suffixes {
		sections[i].faulty = len(faults) > 0
		r.definitions[name+suffix] = sections[i]
	}
	for suffix, text := range wrappers {
		generated, _ := parse(pkg, source{file: src.file, text: strings.ReplaceAll(text, "@", name)})
		r.definitions[name+suffix] = generated[0]
	}
	return true
}

// partsOf gives the names of the sections of an interface, and the types that
// rosidl generates around them, in which @ is the interface's name.
func partsOf(folder string) (suffixes []string, wrappers map[string]string) {
	const goalID = "unique_identifier_msgs/UUID goal_id\n"
	switch folder {
	case "srv":
		return []string{"_Request", "_Response"}, map[string]string{
			"_Event": "service_msgs/ServiceEventInfo info\n@_Request[<=1] request\n@_Response[<=1] response",
		}
	case "action":
		return []string{"_Goal", "_Result", "_Feedback"}, map[string]string{
			"_SendGoal_Request":   goalID + "@_Goal goal",
			"_SendGoal_Response":  "bool accepted\nbuiltin_interfaces/Time stamp",
			"_GetResult_Request":  goalID,
			"_GetResult_Response": "int8 status\n@_Result result",
			"_FeedbackMessage":    goalID + "@_Feedback feedback",
		}
	}
	return []string{""}, nil
}

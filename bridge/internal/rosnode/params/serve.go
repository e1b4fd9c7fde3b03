package params

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/byname"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

type fields = byname.Fields

// Serve offers the six parameter services, and announces the values and each change on
// /parameter_events, until the node closes. The stamps come from now, or the wall clock if it is nil.
func (s *Set) Serve(node *ros.Node, now func() time.Time) error {
	if now == nil {
		now = time.Now
	}
	events, err := byname.Advertise(node, "/parameter_events", "rcl_interfaces/msg/ParameterEvent",
		ros.QoS{Reliable: true, Depth: 1000})
	if err != nil {
		return err
	}
	s.announce = func(list string, names []string) {
		parameters := make([]fields, len(names))
		for i, name := range names {
			parameters[i] = fields{"name": name, "value": toFields(s.values[name])}
		}
		events.Publish(fields{"stamp": now(), "node": node.FullName(), list: parameters})
	}
	s.announce(newParameters, s.Names())

	serve := func(name, typeName string, answer func(*msgs.Message) fields) error {
		return byname.Serve(node, "~/"+name, "rcl_interfaces/srv/"+typeName, answer)
	}
	return errors.Join(
		serve("list_parameters", "ListParameters", s.list),
		serve("get_parameters", "GetParameters", s.get),
		serve("get_parameter_types", "GetParameterTypes", s.types),
		serve("describe_parameters", "DescribeParameters", s.describe),
		serve("set_parameters", "SetParameters", s.setEach),
		serve("set_parameters_atomically", "SetParametersAtomically", s.setAll),
	)
}

func texts(request *msgs.Message, path string) []string {
	value, _ := request.Get(path)
	list, _ := value.([]string)
	return list
}

// list gives the names at most depth levels below one of the prefixes. Depth 0 is any depth.
func (s *Set) list(request *msgs.Message) fields {
	prefixes, depth := texts(request, "prefixes"), request.Uint("depth")
	shallow := func(rest string) bool { return depth == 0 || uint64(strings.Count(rest, ".")) < depth }
	var names, parents []string
	for _, name := range s.Names() {
		under := func(prefix string) bool {
			rest, ok := strings.CutPrefix(name, prefix+".")
			return name == prefix || ok && shallow(rest)
		}
		if len(prefixes) == 0 && shallow(name) || slices.ContainsFunc(prefixes, under) {
			names = append(names, name)
			if dot := strings.LastIndex(name, "."); dot >= 0 && !slices.Contains(parents, name[:dot]) {
				parents = append(parents, name[:dot])
			}
		}
	}
	return fields{"result": fields{"names": names, "prefixes": parents}}
}

// get, types and describe answer for every name, with "not set" for one that is not declared.
func (s *Set) get(request *msgs.Message) fields {
	var values []fields
	for _, name := range texts(request, "names") {
		values = append(values, toFields(s.values[name]))
	}
	return fields{"values": values}
}

func (s *Set) types(request *msgs.Message) fields {
	var types []byte
	for _, name := range texts(request, "names") {
		types = append(types, byte(typeOf(s.values[name])))
	}
	return fields{"types": types}
}

func (s *Set) describe(request *msgs.Message) fields {
	var descriptors []fields
	for _, name := range texts(request, "names") {
		d := s.declared[name]
		descriptors = append(descriptors, fields{
			"name": name, "type": uint8(typeOf(d.Default)), "description": d.Description, "read_only": d.ReadOnly,
			"dynamic_typing": d.Dynamic,
		})
	}
	return fields{"descriptors": descriptors}
}

func (s *Set) setEach(request *msgs.Message) fields {
	var results []fields
	for _, parameter := range request.Messages("parameters") {
		results = append(results, s.set(parameter))
	}
	return fields{"results": results}
}

func (s *Set) setAll(request *msgs.Message) fields {
	return fields{"result": s.set(request.Messages("parameters")...)}
}

func (s *Set) set(parameters ...*msgs.Message) fields {
	changes := map[string]any{}
	for _, parameter := range parameters {
		changes[parameter.Text("name")] = fromMessage(parameter.Message("value"))
	}
	if err := s.Update(changes); err != nil {
		return fields{"reason": err.Error()}
	}
	return fields{"successful": true}
}

package stubs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/internal/spelling"
)

// missingTree is the ID of the leaf that stands for a tree which the document lacks.
const missingTree = "(missing)"

// section is a part of a mission. The first whose kind and port a node has takes it.
type section struct {
	key  string
	kind executive.NodeKind
	// port, if set, is the one by which BehaviorTree.ROS2 and Nav2 give such a leaf its name.
	port    string
	nameKey string
	lines   []string
}

var (
	conditionLines = []string{
		"type: std_msgs/msg/Bool # TODO", "when: data # TODO", "max_age: 1s # TODO, or qos: latched",
	}
	actionLines    = []string{"type: nav2_msgs/action/Wait # TODO", "goal: {} # TODO"}
	serviceLines   = []string{"type: std_srvs/srv/Trigger # TODO", "request: {} # TODO", "success_when: success # TODO"}
	publisherLines = []string{"type: std_msgs/msg/Bool # TODO", "message: {} # TODO"}

	sections = []section{
		{"conditions", executive.Condition, "topic_name", "topic", conditionLines},
		{"services", executive.Condition, "service_name", "service", serviceLines},
		{"conditions", executive.Condition, "", "topic", conditionLines},
		{"actions", executive.Action, "action_name", "action", actionLines},
		{"services", executive.Action, "service_name", "service", serviceLines},
		{"publishers", executive.Action, "topic_name", "topic", publisherLines},
		{"actions", executive.Action, "server_name", "action", actionLines},
		{"actions", executive.Action, "", "action", actionLines},
		{"decorators", executive.Decorator, "", "", []string{`when: "false" # TODO`}},
	}
)

// Mission gives the text of a mission for a tree file, which it names as asNamed.
func Mission(path, asNamed string, options plan.Options) (string, error) {
	doc, err := executive.Load(path, options.ForTrees())
	if err != nil {
		return "", err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "# yaml-language-server: $schema=schemas/mission.schema.json\n"+
		"# Each TODO is a guess. A leaf may move to another section, or become a function.\n"+
		"version: %d\ntree: %s\n", mission.Version, quoted(asNamed))
	if _, hasMain := doc.MainTree(); !hasMain && len(doc.Roots()) > 0 {
		fmt.Fprintf(&out, "main_tree: %s # TODO\n", quoted(doc.Roots()[0]))
	}
	for _, call := range doc.Undefined() {
		fmt.Fprintf(&out, "# TODO: the tree %q is missing. Name a file above that includes its file too.\n", call.ID)
		doc = doc.WithLeaf(call.ID, call.Position, missingTree)
	}
	list, err := findUnknown(doc, options)
	if err != nil {
		return "", err
	}
	written := map[string]*strings.Builder{}
	for _, u := range list {
		i := slices.IndexFunc(sections, u.fits)
		if i < 0 {
			fmt.Fprintf(&out, "# TODO: %q is a control, which has to be written in Go.\n", u.ID)
			continue
		}
		written[sections[i].key] = cmp.Or(written[sections[i].key], &strings.Builder{})
		u.write(written[sections[i].key], sections[i])
	}
	for _, key := range []string{"conditions", "actions", "services", "publishers", "decorators"} {
		if written[key] != nil {
			fmt.Fprintf(&out, "\n%s:\n%s", key, written[key])
		}
	}
	return out.String(), nil
}

func (u *unknown) fits(s section) bool {
	hasPort := slices.ContainsFunc(u.Ports, func(p executive.Port) bool { return p.Name == s.port })
	return u.Kind == s.kind && (s.port == "" || hasPort)
}

func (u *unknown) write(out *strings.Builder, s section) {
	fmt.Fprintf(out, "  %s:\n", quoted(u.ID))
	if s.port != "" {
		fmt.Fprintf(out, "    %s: \"{%s}\"\n", s.nameKey, s.port)
	} else if s.nameKey != "" {
		fmt.Fprintf(out, "    %s: %s # TODO\n", s.nameKey, graphName(u.ID))
	}
	for _, line := range s.lines {
		fmt.Fprintf(out, "    %s\n", line)
	}
	if s.key == "conditions" && u.concurrent {
		out.WriteString("    on_unknown: failure # TODO: other goals run beside it\n")
	}
	if len(u.Ports) > 0 {
		out.WriteString("    ports:\n")
	}
	for _, port := range u.Ports {
		line := quoted(port.Name) + ":"
		if port.Name == s.port {
			port.Default = cmp.Or(port.Default, graphName(u.ID))
		}
		if port.Default != "" && port.Direction != executive.Output {
			line += " " + quoted(port.Default)
		}
		if port.Direction&executive.Output != 0 {
			port.Doc = "TODO: an output. " + port.Doc
		}
		if port.Doc != "" {
			line += " # " + spelling.Printable(strings.Join(strings.Fields(port.Doc), " "))
		}
		fmt.Fprintf(out, "      %s\n", line)
	}
}

var (
	plain     = regexp.MustCompile(`^(\w|[./]+\w|-\d)[\w./-]*$`)
	wordStart = regexp.MustCompile(`([a-z\d])([A-Z])`)
	notInName = regexp.MustCompile(`[^a-z\d]+`)
)

func quoted(text string) string {
	if plain.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

// graphName spells an ID as ROS spells its names.
func graphName(id string) string {
	name := strings.ToLower(wordStart.ReplaceAllString(id, "${1}_$2"))
	name = strings.TrimLeft(notInName.ReplaceAllString(name, "_"), "_0123456789")
	return cmp.Or(strings.TrimRight(name, "_"), "leaf")
}

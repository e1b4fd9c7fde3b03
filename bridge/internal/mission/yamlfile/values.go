package yamlfile

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Of makes a document of Go values, for a program that has no need of its text. A value is
// a map[string]any, a []any, a string, a bool, an int or a float64. Anything else is its text.
func Of(path string, root any) *File {
	f := &File{Path: path}
	f.Root = f.node(nodeOf(root), "the file")
	return f
}

func nodeOf(value any) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str"}
	switch value := value.(type) {
	case map[string]any:
		n.Kind, n.Tag = yaml.MappingNode, "!!map"
		for _, key := range slices.Sorted(maps.Keys(value)) {
			n.Content = append(n.Content, nodeOf(key), nodeOf(value[key]))
		}
		return n
	case []any:
		n.Kind, n.Tag = yaml.SequenceNode, "!!seq"
		for _, item := range value {
			n.Content = append(n.Content, nodeOf(item))
		}
		return n
	case bool:
		n.Tag = "!!bool"
	case int:
		n.Tag = "!!int"
	case float64:
		n.Tag = "!!float"
	}
	n.Value = fmt.Sprint(value)
	return n
}

package bridge_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/espalier-bt/espalier/bridge"
)

func schemaPath(kind string) string { return "../config/schemas/" + kind + ".schema.json" }

func validate(t *testing.T, kind string, text []byte) error {
	schema, err := jsonschema.NewCompiler().Compile(schemaPath(kind))
	require.NoError(t, err)
	var document any
	require.NoError(t, yaml.Unmarshal(text, &document))
	return schema.Validate(document)
}

func TestEveryShippedFileFitsItsSchema(t *testing.T) {
	kinds := map[string]*regexp.Regexp{"mission": regexp.MustCompile(`(?m)^tree:`), "scenario": regexp.MustCompile(`(?m)^mission:`)}
	counts := map[string]int{}
	for _, folder := range []string{"../config", "../test/scenarios"} {
		require.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".yaml" {
				return err
			}
			text, err := os.ReadFile(path)
			for kind, mark := range kinds {
				if mark.Match(text) {
					counts[kind]++
					assert.NoError(t, validate(t, kind, text), path)
					assert.Error(t, validate(t, kind, append(text, "\nstray: 1"...)), path)
				}
			}
			return err
		}))
	}
	assert.Greater(t, counts["mission"], 5)
	assert.Greater(t, counts["scenario"], 10)
}

// probedMission has a leaf of each kind, for the scenarios to name.
const probedMission = `version: 1
tree: t.xml
conditions: {C: {topic: c, type: std_msgs/msg/Bool, when: data}}
actions: {A: {action: a, type: nav2_msgs/action/Wait}}
services: {S: {service: s, type: std_srvs/srv/Trigger}}
publishers: {P: {topic: p, type: std_msgs/msg/Bool}}
locks: {base: {topic: lock}}
`

// places gives, for each mapping in a schema, the ways to write it. A probe goes at the %s.
func places() map[string]map[string][]string {
	each := func(form string, subjects ...string) (forms []string) {
		for _, subject := range subjects {
			forms = append(forms, strings.Replace(form, "@", subject, 1))
		}
		return forms
	}
	patterns := []string{"goal: A", "accepted: A", "succeeded: A", "failed: A", "cancel: A", "stopped: A", "unconfirmed: A",
		"call: S", "publish: P", "condition: C", "message: c", "node: A", "event: e", "broken: A", "lock: base"}
	return map[string]map[string][]string{
		"mission": {
			"":            {"%s"},
			"condition":   {"conditions: {C: {%s}}"},
			"pose":        {"conditions: {C: {pose: {%s}}}"},
			"qosPolicies": {"conditions: {C: {qos: {%s}}}"},
			"action":      {"actions: {A: {%s}}"},
			"stream":      {"streams: {S: {%s}}"},
			"decorator":   {"decorators: {D: {%s}}"},
			"lock":        {"locks: {base: {%s}}"},
			"service":     {"services: {S: {%s}}"},
			"publisher":   {"publishers: {P: {%s}}"},
			"invariant":   {"invariants: [{%s}]"},
			"nav2":        {"nav2: {%s}"},
		},
		"scenario": {
			"":            {"%s"},
			"bag":         {"bag: {%s}"},
			"actionMock":  {"actions: {A: {%s}}"},
			"feedback":    {"actions: {A: {feedback: [{%s}]}}"},
			"subtreeMock": {"subtrees: {T: {%s}}"},
			"serviceMock": {"services: {S: {%s}}"},
			"event":       each("events: [{@%s}]", "", "topic: c, ", "condition: C, ", "goal: A, ", "reply: S, ", "server: A, ", "blackboard: {}, ", "do: stop, "),
			"pattern":     append(each("expect: [{never: {@, %s}}]", patterns...), "expect: [{never: {%s}}]"),
			"expectation": append(each("expect: [{@, %s}]", append(patterns, "result: success", "blackboard: {}", "never: 1s", "order: []")...), "expect: [{%s}]"),
		},
	}
}

// offered puts a probe in each place, and gathers what the loader offers in its stead.
func offered(t *testing.T, kind string, forms []string, probe string) []string {
	words := map[string]bool{}
	for _, form := range forms {
		files := map[string]string{"m.yaml": probedMission, "t.xml": `<root><BehaviorTree><Sequence><C/><A/><S/><P/></Sequence></BehaviorTree></root>`}
		files["probe.yaml"] = map[string]string{"mission": "tree: t.xml\n", "scenario": "mission: m.yaml\n"}[kind] + fmt.Sprintf(form, probe)
		report, err := bridge.Check([]string{"probe.yaml"}, bridge.CheckOptions{LoadOptions: bridge.LoadOptions{
			ReadFile: func(path string) ([]byte, error) { return []byte(files[path]), nil },
		}})
		require.NoError(t, err)
		for _, f := range report.Findings {
			_, list, _ := strings.Cut(f.Message, "needs one of the keys ")
			if choices, ok := strings.CutPrefix(f.Fix, "choose from "); ok && strings.Contains(f.Message, `"zzzzzzzz"`) {
				list = choices
			} else if !strings.HasPrefix(probe, "zzzzzzzz") {
				continue
			}
			for _, word := range strings.Fields(strings.ReplaceAll(list, ",", "")) {
				words[word] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(words))
}

type schemaNode struct {
	Properties, Definitions map[string]schemaNode
	Enum                    []any
	AnyOf                   []schemaNode
}

func (n schemaNode) words() (words []string) {
	for _, value := range n.Enum {
		words = append(words, strings.ToLower(fmt.Sprint(value)))
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// A loader that meets a strange key or word lists those that it takes. So must the schema.
func TestSchemaAndLoaderTakeTheSameKeysAndWords(t *testing.T) {
	for kind, forms := range places() {
		text, err := os.ReadFile(schemaPath(kind))
		require.NoError(t, err)
		var schema schemaNode
		require.NoError(t, json.Unmarshal(text, &schema))
		schema.Definitions[""] = schema
		for name, mapping := range schema.Definitions {
			if mapping.Properties == nil {
				continue
			}
			assert.Equal(t, slices.Sorted(maps.Keys(mapping.Properties)), offered(t, kind, forms[name], "zzzzzzzz: 1"), "%s: %s", kind, name)
			for key, property := range mapping.Properties {
				if property.Enum != nil {
					assert.Equal(t, property.words(), offered(t, kind, forms[name], key+": zzzzzzzz"), "%s: %s.%s", kind, name, key)
				}
			}
		}
		if qos, ok := schema.Definitions["qos"]; ok {
			assert.Equal(t, qos.AnyOf[0].words(), offered(t, kind, forms["condition"], "qos: zzzzzzzz"))
		}
	}
}

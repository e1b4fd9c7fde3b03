package verify

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/offline/verify/randomrun"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	bt "github.com/espalier-bt/espalier/executive"
)

func anyOf(options ...bt.Value) func(*comparison) bt.Value {
	return func(k *comparison) bt.Value { return randomrun.OneOf(k.Rand, options...) }
}

func texts(options ...string) (list []bt.Value) {
	for _, text := range options {
		list = append(list, bt.String(text))
	}
	return list
}

func anyMessage(name string) func(*comparison) bt.Value {
	return func(k *comparison) bt.Value {
		t, err := k.Plan.Mission.Types.Message(name)
		if err != nil {
			panic(err)
		}
		return values.Of(k.messages.Of(k.Rand, t))
	}
}

func anyPoses(k *comparison) bt.Value {
	poses := make([]bt.Value, k.IntN(4))
	for i := range poses {
		poses[i] = anyMessage("geometry_msgs/msg/PoseStamped")(k)
	}
	return bt.NewList(poses...)
}

// anyPath often leads to the same goal as the last, by a longer or a shorter way.
func anyPath(k *comparison) bt.Value {
	var poses []any
	for _, y := range randomrun.OneOf(k.Rand, nil, []float64{0, 0}, []float64{0, 9, 0}, []float64{0, 1, 2}) {
		position := map[string]any{"x": min(len(poses), 1), "y": y}
		poses = append(poses, map[string]any{"pose": map[string]any{"position": position}})
	}
	path, _ := values.Message(anyMessage("nav_msgs/msg/Path")(k))
	path, err := path.With("poses", poses)
	if err != nil {
		panic(err)
	}
	return values.Of(path)
}

// valuesOf gives those for a port that reads an entry. Its literal is what the node's example has there.
func valuesOf(port bt.Port, key, literal string) func(*comparison) bt.Value {
	switch key {
	case "path":
		return anyPath
	case "goal":
		return anyMessage("geometry_msgs/msg/PoseStamped")
	case "goals", "waypoints":
		return anyPoses
	case "route":
		return anyMessage("nav2_msgs/msg/Route")
	case "tracking":
		return anyMessage("nav2_msgs/msg/TrackingFeedback")
	case "index":
		return anyOf(bt.Int(0), bt.Int(1), bt.Int(2))
	case "code":
		return anyOf(bt.Int(0), bt.Int(100), bt.Int(200), bt.Int(300), bt.Int(700))
	}
	return anyOf(map[bt.Type][]bt.Value{
		bt.TypeAny:      texts(literal, literal, ""),
		bt.TypeBool:     {bt.Bool(false), bt.Bool(true)},
		bt.TypeInt:      {bt.Int(-1), bt.Int(0), bt.Int(1), bt.Int(2), bt.Int(3)},
		bt.TypeUnsigned: {bt.Int(0), bt.Int(1), bt.Int(100)},
		bt.TypeFloat:    {bt.Float(0.1), bt.Float(1), bt.Float(9)},
		bt.TypeDuration: {bt.Float(0.1), bt.Float(1)},
		bt.TypeString:   texts("1", "2", "map", ""),
		bt.TypeStatus:   texts("SUCCESS", "FAILURE", "RUNNING", "SKIPPED"),
	}[port.Type]...)
}

var attributePattern = regexp.MustCompile(`(\w+)="([^"]*)"`)

// with gives the specimen with more attributes, and with the entries that its ports then name.
func (s specimen) with(ports []bt.Port, changes map[string]string) specimen {
	example := map[string]string{}
	for _, match := range attributePattern.FindAllStringSubmatch(s.attributes, -1) {
		example[match[1]] = match[2]
	}
	attributes := maps.Clone(example)
	maps.Copy(attributes, changes)
	// The examples of scripts read the first two, and some of Nav2's nodes read the others without a port.
	counts := anyOf(bt.Int(0), bt.Int(30))
	s.unknown = map[string]func(*comparison) bt.Value{
		"laps": counts, "battery": counts, "goal": valuesOf(bt.Port{}, "goal", ""), "goals": anyPoses,
	}
	s.attributes, s.outputs = "", slices.Clone(s.outputs)
	for _, port := range ports {
		text, given := attributes[port.Name]
		switch key := strings.Trim(text, "{}"); {
		case port.Direction == bt.Output:
			text, given, s.outputs = "{out_"+port.Name+"}", true, append(s.outputs, "out_"+port.Name)
		case key != text:
			s.unknown[key] = valuesOf(port, key, example[port.Name])
		}
		if given {
			s.attributes += fmt.Sprintf(` %s="%s"`, port.Name, text)
		}
	}
	return s
}

// specimensOf gives a node as in its example, with unknown values in its ports, and with long counts.
func specimensOf(t *testing.T, distro string, spec bt.Spec) []specimen {
	s := specimen{id: spec.ID, attributes: spec.Example, distro: distro, outputs: []string{"target"}}
	if spec.Kind == bt.Decorator {
		s.children = 1
	}
	k, err := newComparison(s)
	for _, children := range []int{3, 2, 4, 5, 6, 7} {
		if err != nil && spec.Kind == bt.Control {
			s.children = children
			k, err = newComparison(s)
		}
	}
	require.NoError(t, err, "its example must load")
	node := k.Tree.Nodes[specimenNode]
	all, keys := []specimen{s.with(node.Ports, nil)}, map[string]string{}
	for _, port := range node.Ports {
		// The search gives up on a script or a name that it does not know. A leaf's texts are names on the graph.
		if port.Direction != bt.Input || port.Script || port.Type == bt.TypeString && s.children == 0 ||
			strings.Contains(s.attributes, port.Name+`="{`) || port.Type == bt.TypeAny && !port.Required {
			continue
		}
		keys[port.Name] = "{in_" + port.Name + "}"
		if s.children > 0 {
			all = append(all, s.with(node.Ports, map[string]string{port.Name: keys[port.Name]}))
		}
		if port.Type == bt.TypeInt && loops(&node) {
			all = append(all, s.with(node.Ports, map[string]string{port.Name: strconv.Itoa(coarseLimit + 1)}))
		}
	}
	if _, hasHandles := k.Tree.Leaves[specimenNode]; hasHandles {
		s.outputs = append(s.outputs, core.ReasonKey)
	}
	if len(keys) > 1 || s.children == 0 {
		all = append(all, s.with(node.Ports, keys))
	}
	return all
}

func registryOf(distro string) *bt.Registry {
	var options plan.Options
	options.Distro = distro
	return plan.Bare(options).Registry()
}

func TestTheModelOfEachNodeAllowsWhatItsCodeDoes(t *testing.T) { compareNodes(t, 3) }

func compareNodes(t *testing.T, realRuns int) {
	seen := map[bt.Spec]bool{}
	for _, distro := range []string{"jazzy", "humble", "kilted", "lyrical"} {
		registry := registryOf(distro)
		for _, id := range registry.IDs() {
			spec, _ := registry.Lookup(id)
			if seen[spec] {
				continue
			}
			seen[spec] = true
			t.Run(distro+"/"+id, func(t *testing.T) {
				for i, s := range specimensOf(t, distro, spec) {
					k, err := newComparison(s)
					if err != nil && i > 0 {
						// Some ports must be known at load.
						require.ErrorContains(t, err, "{key}")
						continue
					}
					require.NoError(t, err)
					compared, err := k.compare(k.Tree, realRuns)
					if i > 0 && errors.Is(err, errInconclusive) {
						continue
					}
					require.NoError(t, err, s.attributes)
					require.True(t, i > 0 || compared > realRuns, "its example faults: give valuesOf the entries that it reads")
				}
			})
		}
	}
	require.Greater(t, len(seen), 70)
}

func TestTheModelOfEachBindingAllowsWhatItsCodeDoes(t *testing.T) { compareBindings(t, 5) }

func compareBindings(t *testing.T, realRuns int) {
	const (
		condition = `conditions: {Leaf: {topic: t, type: std_msgs/msg/Float64, when: data > %s, ` +
			`store: {data: "{out}"}, %s}}`
		action = `actions: {Leaf: {action: spin, type: nav2_msgs/action/Spin, goal: {target_yaw: "{in}"}, %s}}`
		stream = `streams: {Leaf: {topic: t, type: std_msgs/msg/Float64, message: {data: "{in}"}, %s}}`
	)
	all := []string{
		fmt.Sprintf(action, ""), fmt.Sprintf(action, "replace: true"), fmt.Sprintf(action, "resource: none"),
		fmt.Sprintf(action, `feedback: {angular_distance_traveled: "{out}"}`),
		fmt.Sprintf(action, `result: {error_code: "{out}"}, success_when: error_code < 2`),
		fmt.Sprintf(stream, ""), fmt.Sprintf(stream, "duration: 100ms"),
		`services: {Leaf: {service: s, type: std_srvs/srv/Trigger, response: {message: "{out}"}, success_when: success}}`,
		`publishers: {Leaf: {topic: t, type: std_msgs/msg/Float64, message: {data: "{in}"}}}`,
	}
	for _, limit := range []string{"0", "in"} {
		for _, unknown := range []string{"running", "failure", "success"} {
			for _, keys := range []string{
				"", "hold_for: 1s", "fresh: true", "max_age: 100ms, give_up_after: 20s", "fresh: true, hold_for: 50ms",
				"sources: all", "select: data > 1",
			} {
				all = append(all, fmt.Sprintf(condition, limit, "on_unknown: "+unknown+", "+keys))
			}
		}
	}
	for _, bindings := range all {
		for _, outputs := range [][]string{{"out"}, {"out", core.ReasonKey}} {
			s := specimen{id: "Leaf", bindings: "blackboard: {in: 1.0, out: 7}\n" + bindings, outputs: outputs}
			if len(outputs) > 1 {
				s.unknown = map[string]func(*comparison) bt.Value{"in": anyOf(bt.Float(0), bt.Float(2))}
			}
			k, err := newComparison(s)
			require.NoError(t, err)
			compared, err := k.compare(k.Tree, realRuns)
			assert.True(t, err == nil && compared > realRuns, "%s, reading %v: %v", bindings, outputs, err)
		}
	}
}

func TestAModelThatAllowsTooLittleIsFoundOut(t *testing.T) {
	registry := registryOf("")
	for id, spoil := range map[string]func(*bt.Traits){
		"GoalUpdated":           func(t *bt.Traits) { t.Returns = bt.OneOf(bt.Failure) },
		"GoalUpdatedController": func(t *bt.Traits) { t.Returns = 0 },
		"PathLongerOnApproach":  func(t *bt.Traits) { t.OnFailure = bt.OneOf(bt.Success) },
		"IsPathValid":           func(t *bt.Traits) { t.Returns = bt.OneOf(bt.Success, bt.Failure) },
		"ForEach":               func(t *bt.Traits) { t.Pauses = true },
	} {
		spec, _ := registry.Lookup(id)
		k, err := newComparison(specimensOf(t, "", spec)[0])
		require.NoError(t, err)
		spoiled := *k.Tree.Tree
		spoiled.Nodes = slices.Clone(spoiled.Nodes)
		spoil(&spoiled.Nodes[specimenNode].Traits)
		_, err = k.compare(&plan.Tree{Tree: &spoiled}, 40)
		assert.ErrorContains(t, err, "the search does not allow", id)
	}
}

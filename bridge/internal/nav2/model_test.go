package nav2_test

import (
	"encoding/xml"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

var allDistros = []string{"humble", "jazzy", "kilted", "lyrical"}

func registryOf(distro string) *bt.Registry {
	return plan.Bare(plan.Options{Options: mission.Options{Distro: distro}}).Registry()
}

// allIDs lists the nodes of every distribution, and the built-in ones.
func allIDs() (ids []string) {
	for _, distro := range allDistros {
		ids = append(ids, registryOf(distro).IDs()...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// distroWith is the newest that has a node.
func distroWith(id string) string {
	if id == "IsStopped" {
		return "kilted"
	}
	return "lyrical"
}

type modelNode struct {
	XMLName xml.Name
	ID      string `xml:",attr"`
	Ports   []struct {
		XMLName xml.Name
		Name    string `xml:"name,attr"`
		Default string `xml:"default,attr"`
	} `xml:",any"`
}

func readModel(t *testing.T, distro string) []modelNode {
	text, err := os.ReadFile(strings.TrimSuffix(stockFolder(t, distro), "/trees") + "/nav2_tree_nodes.xml")
	require.NoError(t, err)
	var root struct {
		Model struct {
			Nodes []modelNode `xml:",any"`
		} `xml:"TreeNodesModel"`
	}
	require.NoError(t, xml.Unmarshal(text, &root))
	return root.Model.Nodes
}

func sameDefault(ours, theirs string) bool {
	theirs = strings.Replace(strings.Trim(theirs, `"`), "numeric_limits<double>::infinity()", "Inf", 1)
	x, oursErr := strconv.ParseFloat(ours, 64)
	y, theirsErr := strconv.ParseFloat(theirs, 64)
	return ours == theirs || oursErr == nil && theirsErr == nil && x == y
}

func TestNodesMatchEachModel(t *testing.T) {
	// Humble has the first four and leaves them out of its model. Missions have always been able to use the rest.
	unlisted := map[string][]string{
		"humble": {
			"CancelComputeAndTrackRoute", "ComputeAndTrackRoute", "ComputeRoute", "GetPoseFromPath",
			"WouldAControllerRecoveryHelp", "WouldAPlannerRecoveryHelp",
		},
		"lyrical": {"IsPathValid"},
	}
	// Here a model disagrees with Nav2's own code.
	misstated := []string{"ComputeAndTrackRoute.execution_time"}
	wrongDefault := []string{"SmoothPath.smoother_id", "FollowPath.controller_id"}
	for _, distro := range allDistros {
		registry, listed := registryOf(distro), nodes.NewRegistry().IDs()
		for _, want := range readModel(t, distro) {
			listed = append(listed, want.ID)
			spec, found := registry.Lookup(want.ID)
			require.True(t, found, "%s lacks %s", distro, want.ID)
			assert.Equal(t, want.XMLName.Local, spec.Kind.String(), want.ID)
			tree := fmt.Sprintf("<%s %s>%s</%[1]s>", spec.ID, spec.Example, strings.Repeat("<A/>", childrenOf(spec)))
			ports := startOn(t, distro, "", tree).Tree().Nodes[0].Ports
			for _, port := range want.Ports {
				name := want.ID + "." + port.Name
				i := slices.IndexFunc(ports, func(p bt.Port) bool { return p.Name == port.Name })
				if slices.Contains(misstated, name) || !assert.GreaterOrEqual(t, i, 0, "%s lacks %s", distro, name) {
					continue
				}
				direction := map[string]bt.Direction{"input_port": bt.Input, "output_port": bt.Output}[port.XMLName.Local]
				assert.Equal(t, direction, ports[i].Direction&direction, "%s: %s", distro, name)
				assert.True(t, port.Default == "" || slices.Contains(wrongDefault, name) || sameDefault(ports[i].Default, port.Default),
					"%s: %s is %q, and not %q", distro, name, ports[i].Default, port.Default)
			}
		}
		extra := slices.DeleteFunc(registry.IDs(), func(id string) bool { return slices.Contains(listed, id) })
		assert.ElementsMatch(t, unlisted[distro], extra, distro)
	}
}

func TestAnotherDistributionsNodeOrPortIsNamed(t *testing.T) {
	for _, test := range [][3]string{
		{"jazzy", `<ValidatePath path="{path}"/>`, "Nav2 has it in Lyrical, and not in Jazzy: give --ros-distro lyrical"},
		{"", `<Spin error_msg="{why}"/>`, `Spin has no port "error_msg" (Nav2 has it in Kilted, and not in Jazzy`},
		{"lyrical", `<IsStopped/>`, "Nav2 has it in Kilted, and not in Lyrical"},
		{"humble", `<UndockRobot/>`, "Nav2 has it in Jazzy, and not in Humble"},
	} {
		_, err := (&rig{t: t, distro: test[0]}).load("", test[1])
		assert.ErrorContains(t, err, test[2])
	}
}

// Groot saves each port that the user left alone as "".
func TestAnEmptyPortIsLeftOut(t *testing.T) {
	for _, id := range allIDs() {
		distro := distroWith(id)
		spec, _ := registryOf(distro).Lookup(id)
		compile := func(empty string) bt.NodeInfo {
			tree := fmt.Sprintf("<%s %s%s>%s</%[1]s>", id, spec.Example, empty, strings.Repeat("<A/>", childrenOf(spec)))
			return startOn(t, distro, "", tree).Tree().Nodes[0]
		}
		plain, empty := compile(""), ""
		for _, port := range plain.Ports {
			if !slices.ContainsFunc(plain.Attributes, func(a bt.Attribute) bool { return a.Name == port.Name }) {
				empty += " " + port.Name + `=""`
			}
		}
		// What stays is text that is empty by default too, and the topic whose absence makes FollowObject use a frame.
		for _, a := range compile(empty).Attributes {
			i := slices.IndexFunc(plain.Ports, func(p bt.Port) bool { return p.Name == a.Name })
			assert.False(t, a.Value == "" && plain.Ports[i].Default != "" && a.Name != "pose_topic", "%s of %s", a.Name, id)
		}
	}
	_, err := (&rig{t: t, distro: "jazzy"}).load("", `<Spin error_msg=""/>`)
	assert.NoError(t, err, "a port of a later distribution")
	_, err = (&rig{t: t}).load("", `<ComputePathToPose goal="" path="{path}"/>`)
	assert.ErrorContains(t, err, `needs its port "goal", which is empty`)
}

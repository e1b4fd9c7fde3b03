package check

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/observe/groot"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

// corpus holds trees from real robots. They are not ours to copy.
const corpus = "../../../../../shared/trees"

func needCorpus(t testing.TB) {
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("there is no " + corpus)
	}
	t.Setenv("AMENT_PREFIX_PATH", "")
}

// causeIn says why a file of the corpus cannot load, if it cannot.
func causeIn(path string) string {
	for part, cause := range map[string]string{
		"moveit-studio-doors":     "there is no tree",
		"project11-navigation":    "strings take single quotes",
		"application_example.xml": `unknown node "inverter"`,
		"cabot_navigate.xml":      `cannot find the package "cabot_bt"`,
	} {
		if strings.Contains(path, part) {
			return cause
		}
	}
	return ""
}

func TestTreesFromRealRobotsGetNoFalseError(t *testing.T) {
	needCorpus(t)
	report, err := Paths([]string{corpus}, plan.Options{})
	require.NoError(t, err)
	assert.Greater(t, report.Trees, 50)
	var warned []string
	for _, f := range report.Findings {
		if f.Rule == loadError.String() {
			require.NotEmpty(t, causeIn(f.File), "%s: %s", f.File, f.Message)
			assert.Contains(t, f.Message, causeIn(f.File))
		} else if f.Rule != loadWarning.String() && !f.Note {
			warned = append(warned, fmt.Sprint(filepath.Base(f.File), ":", f.Line, " ", f.Rule))
		}
	}
	assert.Equal(t, []string{"robot_inspection.xml:10 stale-guard"}, warned)
}

func TestTreesFromRealRobotsLoadOnceTheirNodesAreDeclared(t *testing.T) {
	needCorpus(t)
	found, err := newChecker(plan.Options{}).find([]string{corpus})
	require.NoError(t, err)
	require.Greater(t, len(found[treeFile]), 50)
	for _, path := range found[treeFile] {
		if err := loadDeclared(t, absolute(path)); causeIn(path) == "" {
			assert.NoError(t, err, path)
		} else {
			assert.ErrorContains(t, err, causeIn(path), path)
		}
	}
}

// loadDeclared generates a model of a file's own nodes, and compiles each of its trees with nothing else allowed.
func loadDeclared(t *testing.T, path string) error {
	doc, err := executive.Load(path, executive.LoadOptions{})
	if err != nil {
		return err
	}
	var models []executive.Model
	for _, id := range doc.Trees() {
		program, err := executive.Compile(doc, nodes.NewRegistry(), executive.CompileOptions{Tree: id, StandIns: executive.AllStandIns})
		if err != nil {
			return err
		}
		for _, node := range program.Nodes() {
			models = declare(models, node)
		}
	}
	var model strings.Builder
	require.NoError(t, groot.Write(&model, models))
	declared, err := executive.Parse("declared.xml", strings.Replace(model.String(), "</root>", `<include path="`+path+`"/></root>`, 1))
	require.NoError(t, err)
	for _, id := range declared.Trees() {
		if _, err := executive.Compile(declared, nodes.NewRegistry(), executive.CompileOptions{Tree: id, StandIns: executive.DeclaredStandIns}); err != nil {
			return err
		}
	}
	return nil
}

func declare(models []executive.Model, node executive.NodeInfo) []executive.Model {
	if !node.StandIn {
		return models
	}
	index := slices.IndexFunc(models, func(m executive.Model) bool { return m.ID == node.ID })
	if index < 0 {
		index, models = len(models), append(models, executive.Model{ID: node.ID, Kind: node.Kind})
	}
	if node.Kind == executive.Control {
		models[index].Kind = node.Kind
	}
	for _, a := range node.Attributes {
		if port := (executive.Port{Name: a.Name, Direction: executive.Input}); !slices.Contains(models[index].Ports, port) {
			models[index].Ports = append(models[index].Ports, port)
		}
	}
	return models
}

func BenchmarkTreesFromRealRobots(b *testing.B) {
	needCorpus(b)
	for b.Loop() {
		_, err := Paths([]string{corpus}, plan.Options{})
		require.NoError(b, err)
	}
}

package test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/espalier-bt/espalier/"

// common lists the small packages that any other may import. They import nothing of the project.
var common = []string{"internal/distros", "internal/files", "internal/spelling"}

// imports maps each package of the project, by its folder, to what its own files import.
func imports(t *testing.T) map[string][]string { return listPackages(t, "Imports") }

// dependencies is like imports, but goes on through the imports of those.
func dependencies(t *testing.T) map[string][]string { return listPackages(t, "Deps") }

func listPackages(t *testing.T, field string) map[string][]string {
	out, err := exec.Command("go", "list", "-f", "{{.ImportPath}} {{join ."+field+" \" \"}}", module+"...").Output()
	require.NoError(t, err)
	all := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		all[strings.TrimPrefix(words[0], module)] = words[1:]
	}
	return all
}

func TestEachLayerImportsOnlyThoseBelowIt(t *testing.T) {
	below := map[string][]string{
		"common":     nil,
		"config":     nil,
		"executive":  nil,
		"msgs":       nil,
		"bridge":     {"executive", "msgs"},
		"internal":   {"executive", "msgs", "bridge", "config"},
		"bridge/cli": {"executive", "internal"},
		"cmd":        {"bridge/cli"},
		"test":       {"executive", "msgs", "bridge", "config", "internal"},
	}
	layerOf := func(folder string) string {
		switch {
		case slices.Contains(common, folder):
			return "common"
		case folder == "bridge/cli":
			return folder
		}
		return strings.Split(folder, "/")[0]
	}
	for folder, imported := range imports(t) {
		layer := layerOf(folder)
		require.Contains(t, below, layer)
		for _, path := range imported {
			if other, ours := strings.CutPrefix(path, module); ours && layerOf(other) != layer {
				assert.Contains(t, append(below[layer], "common"), layerOf(other), "%s imports %s", folder, other)
			}
		}
	}
}

func TestGroupsOfPackagesStayApart(t *testing.T) {
	const (
		live, offline, observe = "bridge/internal/live", "bridge/internal/offline", "bridge/internal/observe"
		// Every package that knows of trees depends on the engine.
		trees = "executive"
	)
	within := func(path, folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }
	all := dependencies(t)
	for group, forbidden := range map[string][]string{
		live:                         {offline},
		offline:                      {live},
		observe:                      {live, offline},
		"bridge/internal/core":       {"bridge/internal/mission", "bridge/internal/plan", "bridge/internal/nav2", "bridge/leaf", "bridge/internal/yamltext"},
		"bridge/internal/rosbag":     {trees},
		"bridge/internal/rosnode":    {trees},
		"bridge/internal/transports": {trees},
		"bridge/ros":                 {trees},
	} {
		found := false
		for folder, paths := range all {
			if !within(folder, group) {
				continue
			}
			found = true
			for _, other := range forbidden {
				reaches := slices.ContainsFunc(paths, func(path string) bool { return within(path, module+other) })
				assert.False(t, reaches, "%s depends on %s", folder, other)
			}
		}
		assert.True(t, found, "there is no package in %s", group)
	}
}

func TestThePortAndTheROSLibraryKnowNothingOfTrees(t *testing.T) {
	all := imports(t)
	for folder, allowed := range map[string][]string{
		"bridge/transport": nil,
		"bridge/ros": {"msgs", "bridge/transport", "bridge/internal/rosnode/rosargs", "bridge/internal/rosnode/sources",
			"bridge/internal/transports/cyclone", "bridge/internal/transports/rcl", "bridge/internal/transports/memory",
			"internal/distros"},
	} {
		require.Contains(t, all, folder)
		for _, path := range all[folder] {
			if other, ours := strings.CutPrefix(path, module); ours {
				assert.Contains(t, allowed, other, "%s imports %s", folder, other)
			}
		}
	}
}

func TestTheCoreHasNoIOLockOrChance(t *testing.T) {
	impure := []string{"C", "os", "net", "sync", "sync/atomic", "context", "math/rand", "math/rand/v2", "crypto/rand",
		"go.uber.org/zap", module + "bridge/ros"}
	all := imports(t)
	for _, folder := range []string{"bridge/internal/core", "bridge/internal/core/goals", "executive/nodes", "executive/internal/script"} {
		require.Contains(t, all, folder)
		for _, path := range all[folder] {
			assert.False(t, slices.Contains(impure, path), "%s imports %s", folder, path)
		}
	}
}

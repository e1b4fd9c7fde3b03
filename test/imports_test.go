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

// imports maps each package of the project, by its folder, to what its own files import.
func imports(t *testing.T) map[string][]string {
	out, err := exec.Command("go", "list", "-f", "{{.ImportPath}} {{join .Imports \" \"}}", module+"...").Output()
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
		"config":    nil,
		"executive": nil,
		"msgs":      nil,
		"bridge":    {"executive", "msgs"},
		"internal":  {"executive", "msgs", "bridge", "config"},
		"cmd":       {"executive", "msgs", "bridge", "config", "internal"},
		"test":      {"executive", "msgs", "bridge", "config", "internal"},
	}
	layerOf := func(folder string) string { return strings.Split(folder, "/")[0] }
	for folder, imported := range imports(t) {
		layer := layerOf(folder)
		require.Contains(t, below, layer)
		for _, path := range imported {
			if other, ours := strings.CutPrefix(path, module); ours && layerOf(other) != layer {
				assert.Contains(t, below[layer], layerOf(other), "%s imports %s", folder, other)
			}
		}
	}
}

func TestThePortAndTheROSLibraryKnowNothingOfTrees(t *testing.T) {
	all := imports(t)
	for folder, allowed := range map[string][]string{
		"bridge/transport": nil,
		"bridge/ros": {"msgs", "bridge/transport", "bridge/internal/rosnode/rosargs", "bridge/internal/rosnode/sources",
			"bridge/internal/transports/cyclone", "bridge/internal/transports/rcl", "bridge/internal/transports/memory"},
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

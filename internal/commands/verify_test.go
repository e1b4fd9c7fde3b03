package commands

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVerifyCommand(t *testing.T) {
	const door, hazard = "../../config/missions/door.yaml", "../../config/missions/door-hazard.yaml"
	expect := func(code int, says string, args ...string) {
		t.Helper()
		var out strings.Builder
		assert.Equal(t, code, execute(t.Context(), args, &out, &out), args)
		assert.Contains(t, out.String(), says)
	}
	folder := t.TempDir()
	saved := filepath.Join(folder, "new", "door closes.yaml")

	expect(0, "PROVED: 2 invariants", "verify", door, "--save", saved)
	assert.NoFileExists(t, saved)
	expect(exitInconclusive, "raise --max-states", "verify", door, "--max-states", "3")
	expect(exitBadInput, "must be above 0", "verify", door, "--timeout", "0s")

	for range 2 {
		expect(exitFailed, "Saved as a scenario", "verify", hazard, "--save", saved)
	}
	expect(exitFailed, "invariant broken: ApproachDoor", "test", saved)
	expect(0, "1 passed", "test", saved, "--mission", door)

	bare := filepath.Join(folder, "bare.yaml")
	require.NoError(t, os.WriteFile(bare, []byte("version: 1\ntree: tree.xml\n"), 0o644))
	expect(exitBadInput, "tree.xml", "verify", bare)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "tree.xml"), []byte(`<root BTCPP_format="4"><BehaviorTree ID="T"><AlwaysSuccess/></BehaviorTree></root>`), 0o644))
	expect(exitBadInput, "no invariants", "verify", bare)
	expect(exitBadInput, "verify did not write it", "verify", hazard, "--save", bare)
}

func TestVerifyGivesEachVerdictAsJSON(t *testing.T) {
	var out, remarks strings.Builder
	saved := filepath.Join(t.TempDir(), "saved.yaml")
	args := []string{"verify", "--json", "--save", saved, "../../config/missions/door-hazard.yaml"}
	require.Equal(t, exitFailed, execute(t.Context(), args, &out, &remarks))
	var result struct {
		Verdict    string
		Invariants []struct {
			Invariant, Verdict string
			Line               int
			Counterexample     struct{ Scenario string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(out.String()), &result), "nothing else goes to standard output")
	assert.Equal(t, "refuted", result.Verdict)
	require.Len(t, result.Invariants, 2)
	for _, each := range result.Invariants {
		assert.Equal(t, "refuted", each.Verdict)
		assert.Positive(t, each.Line)
		assert.Contains(t, each.Counterexample.Scenario, each.Invariant)
	}
	assert.FileExists(t, saved)
}

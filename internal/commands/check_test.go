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

const hazardMission = "../../config/missions/door-hazard.yaml"

func commandLine(t *testing.T, args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = execute(t.Context(), args, &out, &errs)
	return code, out.String(), errs.String()
}

func TestCheckShowsTheHazardWithItsFix(t *testing.T) {
	code, stdout, _ := commandLine(t, "check", hazardMission)
	assert.Zero(t, code)
	assert.Regexp(t, `^\S+door-hazard.xml:5:7: warning: IsDoorOpen is not checked again once ApproachDoor has started.* \[stale-guard\]\n`, stdout)
	assert.Contains(t, stdout, `
     5 | <Condition ID="IsDoorOpen"/>
  fix: check it in a ReactiveSequence above the action
       <ReactiveSequence>
         <Condition ID="IsDoorOpen"/>
         <Sequence>
           <Action ID="ApproachDoor"/>
           <Action ID="WalkThrough"/>
         </Sequence>
       </ReactiveSequence>

0 errors, 1 warning and 0 notes in 1 mission, 1 tree file and 0 scenarios
`)
}

func TestCheckAsJSONAndItsExitCodes(t *testing.T) {
	code, stdout, _ := commandLine(t, "check", "--strict", "--json", hazardMission)
	assert.Equal(t, exitFailed, code)
	var findings []map[string]any
	require.NoError(t, json.Unmarshal([]byte(stdout), &findings))
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0]["message"], "ReactiveSequence")
	findings[0]["message"] = ""
	assert.Equal(t, map[string]any{"rule": "stale-guard", "severity": "error", "file": "../../config/trees/door-hazard.xml", "line": 5.0, "message": ""}, findings[0])

	code, stdout, _ = commandLine(t, "check", "--json", "../../config/missions/door.yaml")
	assert.Equal(t, []any{0, "[]\n"}, []any{code, stdout})
	code, _, _ = runOnTree(t, "<Sequence/>", "", "check", "tree.xml")
	assert.Equal(t, exitFailed, code)
	code, _, stderr := commandLine(t, "check", "missing.xml")
	assert.Equal(t, exitBadInput, code)
	assert.Contains(t, stderr, "missing.xml: no such file")
}

func TestEveryShippedMissionButTheHazardsIsCleanUnderStrict(t *testing.T) {
	missions, err := filepath.Glob("../../config/missions/*.yaml")
	require.NoError(t, err)
	require.Greater(t, len(missions), 5)
	for _, path := range missions {
		if code, stdout, _ := commandLine(t, "check", "--strict", path); strings.Contains(path, "hazard") {
			assert.Equal(t, exitFailed, code, path)
		} else {
			assert.Zero(t, code, path)
			assert.True(t, strings.HasPrefix(stdout, "0 errors, 0 warnings and 0 notes"), stdout)
		}
	}
}

func TestTheBackupMissionMissesARecoveryOnceItsSilenceIsGone(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("../../config")))
	replaceIn(t, filepath.Join(folder, "trees/backup.xml"), "espalier:ignore", "")
	_, stdout, _ := commandLine(t, "check", filepath.Join(folder, "missions/backup.yaml"))
	assert.Regexp(t, `(?s)FirstBackup.*\[missed-recovery\].*<ReactiveFallback>.*0 errors, 1 warning`, stdout)
}

func replaceIn(t *testing.T, path, from, to string) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Contains(t, string(text), from)
	require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(text), from, to)), 0o644))
}

package commands

import (
	"bytes"
	"encoding/xml"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const shippedScenarios = "../../test/scenarios/"

// runOffline runs a command, and gives its two streams as one.
func runOffline(t *testing.T, args ...string) (code int, output string) {
	var out bytes.Buffer
	return execute(t.Context(), args, &out, &out), out.String()
}

func TestTheHazardTreeFailsTheScenariosThatTheGuardedTreePasses(t *testing.T) {
	for _, name := range []string{"door-closes", "door-collision"} {
		scenario, records := shippedScenarios+name+".yaml", t.TempDir()
		code, output := runOffline(t, "test", scenario, "--record", records)
		assert.Equal(t, 0, code, output)
		assert.NoDirExists(t, filepath.Join(records, name))

		code, output = runOffline(t, "test", scenario, "--record", records, "--mission", "../../config/missions/door-hazard.yaml")
		assert.Equal(t, exitFailed, code)
		assert.Regexp(t, name+`\.yaml:\d+: expected a cancel of WalkThrough within 100ms`, output)
		assert.Contains(t, output, "WalkThrough never ended as")

		code, output = runOffline(t, "replay", filepath.Join(records, name))
		assert.Equal(t, exitFailed, code)
		assert.Contains(t, output, "invariant broken: WalkThrough runs only while IsDoorOpen holds")
		assert.Contains(t, output, "Repeated the recorded run tick for tick")
	}
}

func TestTheShippedScenariosPassOnEachDistribution(t *testing.T) {
	for _, distro := range []string{"humble", "jazzy"} {
		code, output := runOffline(t, "test", "--ros-distro", distro, shippedScenarios)
		assert.Zero(t, code, output)
	}
}

func TestAReplayFailsIfItsRecordingEndsWithAnUnconfirmedStop(t *testing.T) {
	dir := t.TempDir()
	mission, err := filepath.Abs("../../config/missions/door.yaml")
	require.NoError(t, err)
	scenario := filepath.Join(dir, "deaf.yaml")
	require.NoError(t, os.WriteFile(scenario, []byte("version: 1\nmission: "+mission+`
actions: {"*": {succeed_after: never, cancel: ignore}}
events: [{condition: IsDoorOpen, is: true}, {at: 1s, do: stop}]
expect: [never: {unconfirmed: ApproachDoor}]`), 0o600))
	code, output := runOffline(t, "test", scenario, "--record", filepath.Join(dir, "records"))
	require.Equal(t, exitFailed, code, output)

	code, output = runOffline(t, "replay", filepath.Join(dir, "records", "deaf"))
	assert.Equal(t, exitFailed, code)
	assert.Contains(t, output, "the recording ends before goal 1 of ApproachDoor is confirmed stopped")
}

func TestJUnitTellsFailuresFromFilesThatCannotBeUsed(t *testing.T) {
	dir := t.TempDir()
	mission, err := filepath.Abs("../../config/missions/backup.yaml")
	require.NoError(t, err)
	head := "version: 1\nmission: " + mission + "\nduration: 1s\n"
	for name, text := range map[string]string{
		"a.yaml": head + "name: <&>", "b.yml": head + "expect: [result: SUCCESS]", "c.yaml": "mission: [", "not-one.yaml": "robot: 7", ".#a.yaml": "[",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	results := filepath.Join(dir, "out", "results.xml")
	code, output := runOffline(t, "test", dir, "--junit", results)
	assert.Equal(t, exitBadInput, code)
	assert.Contains(t, output, "1 passed, 1 failed, 1 could not be run")

	text, err := os.ReadFile(results)
	require.NoError(t, err)
	var suite struct {
		Cases []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
			Error   string `xml:"error"`
		} `xml:"testcase"`
	}
	require.NoError(t, xml.Unmarshal(text, &suite))
	require.Len(t, suite.Cases, 3)
	assert.Equal(t, "<&>", suite.Cases[0].Name)
	assert.Contains(t, suite.Cases[1].Failure, "b.yml:4: expected the result SUCCESS")
	assert.Contains(t, suite.Cases[2].Error, "c.yaml:1: malformed YAML")
}

func TestReplayAndTestRefuseWhatTheyCannotUse(t *testing.T) {
	const mission, recorded = "../../config/missions/door.yaml", shippedScenarios + "bags/door-hazard"
	for says, args := range map[string][]string{
		"holds no scenario":                 {"test", t.TempDir()},
		"this is a mission, not a scenario": {"test", mission},
		"this is a scenario, not a mission": {"verify", shippedScenarios + "door-closes.yaml"},
		"a scenario names it under":         {"view", mission},
		"name the mission first":            {"replay", recorded, mission},
		"cannot read the file":              {"test", "absent.yaml"},
		"is not a remap":                    {"replay", mission, recorded, "-r", "a=b"},
		"must be above zero":                {"replay", mission, recorded, "--goal-time", "0s"},
		"is not empty":                      {"replay", recorded, "--record", "."},
		"whole number of MiB":               {"run", mission, "--record-limit", "1GB"},
		"name a mission and a bag":          {"replay"},
	} {
		code, output := runOffline(t, args...)
		assert.Equal(t, exitBadInput, code, says)
		assert.Contains(t, output, says)
	}
}

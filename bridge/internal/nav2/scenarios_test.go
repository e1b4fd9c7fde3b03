package nav2_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/bridge/scenariotest"
)

// stockScenario mocks the servers that a tree uses, and expects it to arrive.
func stockScenario(name, tree string) string {
	const path = "{header: {frame_id: map}, poses: [{x: 1, y: 0}, {x: 5, y: 0}]}"
	const route = "{header: {frame_id: map}, nodes: [{position: {x: 1}}, {position: {x: 5}}]}"
	text := "version: 1\nmission: mission.yml\nduration: 30s\n"
	section := func(key string, lines map[string]string) {
		text += key + ":\n"
		for ids, line := range lines {
			for id := range strings.FieldsSeq(ids) {
				if strings.Contains(tree, "<"+id+" ") {
					text += "  " + strings.ReplaceAll(line, "ID", id) + "\n"
					if !strings.Contains(line, "ID") {
						break
					}
				}
			}
		}
	}
	section("events", map[string]string{"DistanceController RemovePassedGoals IsGoalNearby GetCurrentPose": "- {topic: " +
		"/tf, every: 500ms, message: {transforms: [{header: {frame_id: map}, child_frame_id: base_link}]}}"})
	section("actions", map[string]string{
		"ComputePathToPose ComputePathThroughPoses SmoothPath": "ID: {succeed_after: 20ms, result: {path: " + path + "}}",
		"ComputeRoute": "ID: {succeed_after: 20ms, result: {path: " + path + ", route: " + route + "}}",
		"FollowPath":   "ID: {succeed_after: 4s}",
	})
	section("services", map[string]string{"IsPathValid ValidatePath": "ID: {response: {is_valid: true}}"})
	switch name {
	case "follow_point":
		return text + "expect: [{succeeded: FollowPath, at_least: 2}, {result: RUNNING}]"
	case "odometry_calibration":
		return text + "expect: [{succeeded: DriveOnHeading, count: 12}, {result: SUCCESS}]"
	}
	return text + "expect: [{goal: FollowPath}, {never: {cancel: FollowPath}}, {succeeded: FollowPath}, {result: SUCCESS}]"
}

func TestStockTreesRunUnderScenariosWithNothingInstalled(t *testing.T) {
	t.Setenv("AMENT_PREFIX_PATH", "")
	for _, distro := range allDistros {
		for _, name := range stockNames(t, distro) {
			file, err := filepath.Abs(filepath.Join(stockFolder(t, distro), name+".xml"))
			require.NoError(t, err)
			tree, err := os.ReadFile(file)
			require.NoError(t, err)
			folder := t.TempDir()
			mission := "version: 1\ntree: " + file + "\nblackboard: {goal: {x: 6, y: 0}, goals: [{x: 3}, {x: 6}]}"
			scenario := filepath.Join(folder, "arrives.yaml")
			require.NoError(t, os.WriteFile(filepath.Join(folder, "mission.yml"), []byte(mission), 0o600))
			require.NoError(t, os.WriteFile(scenario, []byte(stockScenario(name, string(tree))), 0o600))
			t.Run(distro+"/"+name, func(t *testing.T) {
				scenariotest.Run(t, bridge.ScenarioOptions{LoadOptions: bridge.LoadOptions{Distro: distro}}, scenario)
			})
		}
	}
}

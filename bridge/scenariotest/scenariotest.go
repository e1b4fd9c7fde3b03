// Package scenariotest runs scenario files under go test.
package scenariotest

import (
	"path/filepath"
	"testing"

	"github.com/espalier-bt/espalier/bridge"
)

// Run runs each scenario in some files and folders as a subtest. Put the nodes
// that you wrote in Go in the options.
//
//	func TestScenarios(t *testing.T) {
//		scenariotest.Run(t, bridge.ScenarioOptions{}, "testdata/scenarios")
//	}
func Run(t *testing.T, options bridge.ScenarioOptions, paths ...string) {
	t.Helper()
	files, err := bridge.FindScenarios(paths...)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			report, err := bridge.RunScenarios(t.Context(), []string{file}, options)
			if err != nil {
				t.Fatal(err)
			}
			result := report.Results[0]
			for _, warning := range result.Warnings {
				t.Log("warning:", warning)
			}
			if result.Err != nil {
				t.Error(result.Err)
			}
			for _, failure := range result.Failures {
				t.Error(failure)
			}
		})
	}
}

package scenariotest_test

import (
	"testing"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/bridge/scenariotest"
)

func TestShippedScenarios(t *testing.T) {
	scenariotest.Run(t, bridge.ScenarioOptions{}, "../../test/scenarios")
}

// The scenario there is never changed: later releases must pass it as it is.
func TestAVersion1ScenarioStillPasses(t *testing.T) {
	scenariotest.Run(t, bridge.ScenarioOptions{}, "testdata")
}

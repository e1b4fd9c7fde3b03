package main

import (
	"testing"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/bridge/scenariotest"
	"github.com/espalier-bt/espalier/executive/nodes"
)

func TestScenarios(t *testing.T) {
	registry := nodes.NewRegistry()
	if err := register(registry); err != nil {
		t.Fatal(err)
	}
	scenariotest.Run(t, bridge.ScenarioOptions{LoadOptions: bridge.LoadOptions{Nodes: registry}}, "mission")
}

//go:build soak

package state

import "testing"

func TestSoakEveryOrderOfOneEntryWithTwoKills(t *testing.T) {
	exploreAll(t, faults{kills: 2, death: true, slowDisk: true}, []leafPlan{firstGoal}, []leafPlan{firstStream})
}

func TestSoakEveryOrderAcrossARestart(t *testing.T) {
	exploreAll(t, faults{death: true, slowDisk: true}, []leafPlan{firstGoal, secondGoal},
		[]leafPlan{firstGoal, secondShared}, []leafPlan{firstStream, secondShared}, []leafPlan{firstStream, secondStream})
}

func TestSoakEveryOrderOfAGoalBesideAStream(t *testing.T) {
	exploreAll(t, faults{kills: 1}, []leafPlan{firstGoal, firstStream})
}

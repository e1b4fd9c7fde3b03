package core

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARefusalIsNotToldOfAGoalThatHasEnded(t *testing.T) {
	kept := []Notice{{Kind: CancelRefused, Goal: 2}, {Kind: GoalStopped, Goal: 1}}
	assert.Equal(t, kept, dropLateRefusals(slices.Concat([]Notice{{Kind: CancelRefused, Goal: 1}}, kept)))
}

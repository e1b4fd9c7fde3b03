package bridge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge"
)

func TestOpenViewNamesWhatItCannotShow(t *testing.T) {
	for want, options := range map[string]bridge.ViewOptions{
		"this is a mission, not a scenario":     {File: "../config/missions/door.yaml"},
		"no such file":                          {File: "missing"},
		"only a scenario takes another mission": {File: "recorded", Mission: "other.yaml"},
		"give a free PORT":                      {Address: "nonsense"},
	} {
		_, err := bridge.OpenView(t.Context(), options)
		assert.ErrorContains(t, err, want)
	}
}

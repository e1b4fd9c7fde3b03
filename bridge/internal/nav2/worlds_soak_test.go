//go:build soak

package nav2_test

import "testing"

func TestSoakSeededWorlds(t *testing.T) { checkWorlds(t, 1000) }

var simulatedDistros = allDistros

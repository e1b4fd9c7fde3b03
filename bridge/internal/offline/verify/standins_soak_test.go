//go:build soak

package verify

import "testing"

func TestSoakEachModelAllowsWhatItsCodeDoes(t *testing.T) {
	compareNodes(t, 40)
	compareBindings(t, 100)
}

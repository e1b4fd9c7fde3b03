//go:build soak

package conditions

import "testing"

func TestSoakLongerOrdersOfEventsKeepTheRules(t *testing.T) { checkEveryOrder(t, 1) }

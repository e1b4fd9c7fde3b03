//go:build cgo && soak

package test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

func TestSoakNavigationDemos(t *testing.T) {
	// The robot may report its stop before the mission reports its halt: they are two processes.
	stopped := "(Creep halted, as IsWayClear is false.*is stopped by cmd_vel|is stopped by cmd_vel.*Creep halted, as IsWayClear is false)"
	for name, story := range map[string]string{
		"patrol":   "as IsWayClear is false.*as IsStopReleased is false.*as IsBatteryOk is false.*Dock: goal.*Undock: goal",
		"creep":    "add obstacle person.*" + stopped + ".*remove obstacle person.*Creep halted, as IsStopReleased is false",
		"delivery": "RequestDoor failed.*BackUp: goal.*PassDoor halted, as IsDoorOpen is false.*was notified",
		"nav2":     "add obstacle cart.*FollowPath failed.*ClearEntireCostmap: called.*BackUp: goal",
	} {
		t.Run(name, func(t *testing.T) {
			began := time.Now()
			demo := harness.NewWorld(t).Start("demo", name)
			assert.Equal(t, 0, demo.Exit())
			assert.Less(t, time.Since(began), time.Minute)
			assert.Regexp(t, "(?s)"+story+".*collisions: 0", demo.Stdout.String())
		})
	}
}

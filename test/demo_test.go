//go:build cgo

package test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

func TestDemosTellTheirStory(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct {
		exit  int
		story []string
	}{
		"door":        {0, []string{"WalkThrough halted, as IsDoorOpen is false", "stopped at", "WalkThrough: goal", "mission ended: SUCCESS", "collisions: 0"}},
		"door-hazard": {1, []string{"invariant broken", "COLLISION with the door", "collisions: 1"}},
		"backup":      {0, []string{"resume primary", "goal 1 succeeded", "UseBackupService halted, as IsPrimaryServiceOnline is true"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			demo := harness.NewWorld(t).Start("demo", name)
			assert.Equal(t, want.exit, demo.Exit())
			for i, line := range want.story {
				want.story[i] = regexp.QuoteMeta(line)
			}
			assert.Regexp(t, "(?s)"+strings.Join(want.story, ".*"), demo.Stdout.String())
			assert.NotContains(t, demo.Stdout.String(), "\x1b")
		})
	}
}

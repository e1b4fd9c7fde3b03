package timeline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/internal/observe/timeline"
)

func TestALineCannotControlTheTerminal(t *testing.T) {
	assert.Equal(t, `    1.500  "a\x1b[2J"`, timeline.Line(1500*time.Millisecond, "a\x1b[2J"))
}

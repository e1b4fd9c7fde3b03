package commands

import (
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestVersionPrefersThePackagesToTheModules(t *testing.T) {
	module := &debug.BuildInfo{Main: debug.Module{Version: "v1.2.3"}}
	assert.Equal(t, "2.0.0", describeVersion("2.0.0", module))
	assert.Equal(t, "1.2.3", describeVersion("", module))
	assert.Equal(t, "(devel)", describeVersion("", &debug.BuildInfo{}))
	assert.Equal(t, "(devel)", describeVersion("", nil))
}

func TestVersionFlag(t *testing.T) {
	var stdout, stderr strings.Builder
	assert.Zero(t, Program{Name: "lamp", Version: "2.0.0"}.Execute(t.Context(), []string{"--version"}, &stdout, &stderr))
	assert.Equal(t, "lamp version 2.0.0\n", stdout.String())
	assert.Empty(t, stderr.String())
}

package node_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/internal/offline/check"
)

func TestARunLogsTheWarningsOfCheckAndGoesOn(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		r.Lint = check.Warnings
		r.Start(nil, writeMission(r, `<Fallback><AlwaysSuccess/><GoTo/></Fallback>`))
		require.NoError(r, r.Exit())
		assert.Regexp(r, `\.xml:\d+: unreachable: GoTo can never run`, r.Logged())
	})
}

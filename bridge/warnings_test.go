package bridge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/navigator"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/internal/offline/check"
)

const (
	treeWithWarning = `<root BTCPP_format="4"><BehaviorTree ID="A"><Fallback><AlwaysSuccess/><Wait/></Fallback></BehaviorTree></root>`
	itsWarning      = `\.xml:\d+: unreachable: Wait can never run`
)

func TestARunLogsTheWarningsOfCheckAndGoesOn(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		r.Lint = check.Warnings
		r.File("tree.xml", treeWithWarning)
		r.Start(nil, r.File("mission.yaml", "version: 1\ntree: tree.xml\n"))
		require.NoError(r, r.Exit())
		assert.Regexp(r, itsWarning, r.Logged())
	})
}

func TestANavigatorWithNoMissionLogsTheWarningsOfItsDefaultTree(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		r.Lint = check.Warnings
		r.Start(navigator.New(), "", "-p", "autostart:=true", "-p", "default_nav_to_pose_bt_xml:="+r.File("tree.xml", treeWithWarning))
		r.AwaitLog("the node is active")
		assert.Regexp(r, itsWarning, r.Logged())
	})
}

//go:build soak && cgo

package browser

import (
	"os"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

func TestSoakAStockTreeOfNav2IsLegibleOnEachScreen(t *testing.T) {
	tree := inRepository(t, "../shared/trees/nav2-jazzy/navigate_to_pose_w_replanning_and_recovery.xml")
	if _, err := os.Stat(tree); err != nil {
		t.Skip("Nav2's trees are not beside the repository")
	}
	p, w := newPage(t), harness.NewWorld(t)
	w.Write("mission.yaml", "version: 1\ntree: "+tree+"\nblackboard: {goal: {x: 6, y: 0}}\n")
	p.view(w, w.Write("s.yaml", `version: 1
mission: mission.yaml
actions:
  ComputePathToPose: {succeed_after: 20ms, result: {path: {poses: [{x: 0, y: 0}, {x: 6, y: 0}]}}}
  FollowPath: {abort_after: 1500ms}
expect:
  - result: FAILURE
`))
	p.press(input.Home, 'n')
	p.assertLegibleOnEachScreen("nav2", map[string]string{"failed": "FollowPath"})
	p.resize(1366, 657)
	p.assertEachStopLegible()
}

package nav2_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/config"
	"github.com/espalier-bt/espalier/internal/sim/model"
)

// shipped is a mission of config in its own world. The edits are pairs of old and new text.
func shipped(t *testing.T, name string, edits ...string) *trip {
	loaded, err := plan.Load("missions/"+name+".yaml", plan.Options{Options: mission.Options{ReadFile: func(path string) ([]byte, error) {
		text, err := config.Files.ReadFile(path)
		return []byte(strings.NewReplacer(edits...).Replace(string(text))), err
	}}})
	require.NoError(t, err)
	return &trip{plan: loaded, world: shippedWorld(t, name)}
}

func shippedWorld(t *testing.T, name string) model.World {
	text, err := config.Files.ReadFile("worlds/" + name + ".yaml")
	require.NoError(t, err)
	world, err := model.Parse(name, text)
	require.NoError(t, err)
	return world
}

// baseStops lists why the base was told to stop.
func (tr *trip) baseStops() (causes []string) {
	for _, r := range tr.records {
		if r.Type == model.RecordBaseStop {
			causes = append(causes, r.Text)
		}
	}
	return causes
}

func TestCreepStopsByItsOwnCommand(t *testing.T) {
	for _, stamped := range []bool{false, true} {
		tr := shipped(t, "creep")
		if stamped {
			tr = shipped(t, "creep", "msg/Twist", "msg/TwistStamped",
				`{linear: {x: "{speed}"}}`, `{twist: {linear: {x: "{speed}"}}}`)
			tr.world.CmdVel.Stamped = true
		}
		tr.run(t).arrived(t, 2.55, 0)
		assert.Equal(t, []string{model.StopByCommand, model.StopByCommand, model.StopByCommand}, tr.baseStops())
	}
}

func TestOnlyTheLockStopsAServerThatIgnoresCancels(t *testing.T) {
	tr := shipped(t, "door")
	tr.world, tr.leavesAGoal = shippedWorld(t, "door-ignored-cancel"), true
	tr.run(t)
	assert.Equal(t, []string{model.StopByGoalEnd, model.StopByLock}, tr.baseStops())
	assert.Zero(t, tr.summary.Collisions)
	assert.Equal(t, core.Failed, tr.phase)

	tr = shipped(t, "door")
	tr.world = shippedWorld(t, "door-ignored-cancel")
	tr.world.Lock, tr.limit = nil, 6*time.Second
	tr.leavesAGoal = true
	assert.NotZero(t, tr.run(t).summary.Collisions)
}

func TestShippedMissionsOpenTheirLock(t *testing.T) {
	for _, name := range []string{"door", "patrol", "delivery", "nav2"} {
		tr := shipped(t, name)
		tr.world.Lock = shippedWorld(t, "creep").Lock
		assert.Equal(t, core.Succeeded, tr.run(t).phase, name)
		assert.Zero(t, tr.summary.Collisions, name)
	}
}

func TestPatrolResumesAtEachWaypoint(t *testing.T) {
	tr := shipped(t, "patrol").run(t)
	tr.arrived(t, 0, 1.5)
	var targets []model.Point
	for _, r := range tr.records {
		if r.Type == model.RecordGoalStart && r.Name == model.NavigateToPose {
			targets = append(targets, model.Point{r.Target.X, r.Target.Y})
		}
	}
	assert.Equal(t, []model.Point{{2.5, 0}, {2.5, 0}, {2.5, 1.5}, {2.5, 1.5}, {0, 1.5}, {0, 1.5}}, targets)
	assert.Equal(t, []string{model.DockRobot, model.UndockRobot}, tr.requests(model.NavigateToPose))
	assert.Greater(t, tr.end.Battery, 0.75)
}

func TestDeliveryRecoversAndNotifiesOnce(t *testing.T) {
	const ask, drive = "door/request_open", model.NavigateToPose
	tr := shipped(t, "delivery").run(t)
	tr.arrived(t, 6, 0)
	assert.Equal(t, []string{drive, ask, model.BackUp, ask, drive, ask, drive, drive}, tr.requests())
	assert.Equal(t, 1, tr.summary.Notifications)
}

func TestNav2MissionReplansAndRecovers(t *testing.T) {
	tr := shipped(t, "nav2").run(t)
	tr.arrived(t, 6, 0)
	assert.Equal(t, []string{clearLocal, model.BackUp}, tr.requests(model.ComputePathToPose, model.FollowPath))
	assert.Zero(t, tr.count(model.RecordGoalCancel, model.FollowPath))
}

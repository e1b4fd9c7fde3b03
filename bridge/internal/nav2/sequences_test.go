package nav2_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/ros"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/internal/sim/model"
	"github.com/espalier-bt/espalier/msgs"
)

func TestRoundRobinEndsWithItsLastChildOnLyrical(t *testing.T) {
	tree := func(ports string) string {
		return `<KeepRunningUntilFailure><RoundRobin ` + ports + `><A/><B/></RoundRobin></KeepRunningUntilFailure>`
	}
	startOn(t, "lyrical", "", tree(``), "S", "S").ticks("A", "B FAILURE")
	startOn(t, "lyrical", "", tree(`wrap_around="true"`), "S", "S").ticks("A", "B", "A")
	startOn(t, "kilted", "", tree(``), "S", "S").ticks("A", "B", "A")
}

func TestNonblockingSequence(t *testing.T) {
	const tree = `<NonblockingSequence><A/><B/></NonblockingSequence>`
	startOn(t, "lyrical", "", tree, "RSS", "SRS").ticks("A B", "A B", "A B SUCCESS")
	startOn(t, "lyrical", "", tree, "RF", "R").ticks("A B", "A !B FAILURE")
}

func TestPersistentSequenceKeepsItsPlaceInAnEntry(t *testing.T) {
	r := startOn(t, "lyrical", "", `<ReactiveSequence><A/>
		<PersistentSequence current_child_idx="{i}"><B/><C/><D/></PersistentSequence></ReactiveSequence>`, "SRS", "S", "R", "S")
	r.ticks("A B C", "A !C", "A C")
	r.apply(core.SetEntries{Blackboard: map[string]bt.Value{"i": bt.Int(2)}})
	r.ticks("A !C D SUCCESS")
	assert.Equal(t, bt.Int(0), r.Machine().Get("i"))
}

func TestSingleTriggerRunsOnceUntilItIsReset(t *testing.T) {
	start(t, "", `<PipelineSequence><SingleTrigger><A/></SingleTrigger><B/></PipelineSequence>`, "RS", "R").
		ticks("A", "A B", "!B FAILURE")
	start(t, "", looping(`<SingleTrigger><A/></SingleTrigger>`), "S").ticks("A", "A")
}

func TestConditionsOnEntries(t *testing.T) {
	for tree, want := range map[string]string{
		`<AreErrorCodesPresent error_code="7" error_codes_to_check="5; 7"/>`: "SUCCESS",
		`<AreErrorCodesPresent error_code="6" error_codes_to_check="5; 7"/>`: "FAILURE",
		`<WouldASmootherRecoveryHelp error_code="503"/>`:                     "SUCCESS",
		`<WouldARouteRecoveryHelp error_code="405"/>`:                        "SUCCESS",
		`<WouldARouteRecoveryHelp error_code="402"/>`:                        "FAILURE",
		`<InitialPoseReceived/>`:                                             "SUCCESS",
		`<InitialPoseReceived initial_pose_received="{unset}"/>`:             "FAILURE",
	} {
		startOn(t, "kilted", "blackboard: {initial_pose_received: true}", tree).ticks(want)
	}
}

const pausable = `<PauseResumeController pause_service_name="pause" resume_service_name="resume">`

func TestPauseAndResumeRunTheirChildren(t *testing.T) {
	r := startOn(t, "lyrical", "", pausable+`<A/><B/><C/><D/></PauseResumeController>`, "RRS", "R", "RS", "RRS")
	request := func(name string) { r.wait(ms).publish(name, nil) }
	r.ticks("A")
	request("/pause")
	r.ticks("!A C", "C", "B")
	request("/resume")
	r.ticks("!B D")
	request("/pause")
	r.ticks("!D C", "B")
	request("/resume")
	r.ticks("!B D", "D", "A", "A SUCCESS")

	r = startOn(t, "lyrical", "", pausable+`<A/></PauseResumeController>`, "S")
	request("/pause")
	r.publish("/resume", nil)
	r.ticks("", "", "")
}

func TestPauseServiceStopsTheRobot(t *testing.T) {
	loaded, err := (&rig{t: t, distro: "lyrical"}).load("", pausable+`<DriveOnHeading dist_to_travel="3" speed="0.5"/></PauseResumeController>`)
	require.NoError(t, err)
	answered := 0
	tr := &trip{plan: loaded, distro: "lyrical", world: parseWorld(t, ""), before: func(_ *host.Host, node *ros.Node) {
		trigger, err := loaded.Mission.Types.Service("std_srvs/srv/Trigger")
		require.NoError(t, err)
		for name, delay := range map[string]time.Duration{"pause": time.Second, "resume": 3 * time.Second} {
			client, err := node.Client(name, trigger, ros.ClientHandler{Reply: func(_ int64, response *msgs.Message) {
				if response.Bool("success") {
					answered++
				}
			}})
			require.NoError(t, err)
			node.After(delay, func() {
				_, err := client.Call(trigger.Request.Zero())
				assert.NoError(t, err)
			})
		}
	}}
	assert.Equal(t, core.Succeeded, tr.run(t).phase)
	assert.Equal(t, 2, answered)
	assert.Equal(t, 1, tr.count(model.RecordGoalCancel, model.DriveOnHeading))
	assert.Equal(t, 2, tr.count(model.RecordGoalStart, model.DriveOnHeading))
}

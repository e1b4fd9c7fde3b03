package host_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/ros"
)

// ticksInASecond leaves it to the host when to wake.
func (r *rig) ticksInASecond() uint64 {
	before := r.View().Ticks()
	for end := time.Now().Add(time.Second); time.Now().Before(end); {
		require.NoError(r.t, r.Turn(time.Until(end)))
	}
	return r.View().Ticks() - before
}

func TestAnIdleMissionSleepsThroughTicksAndStillStopsAtOnce(t *testing.T) {
	run(t, `<ReactiveSequence><Guard/><Drive/></ReactiveSequence>`, func(r *rig) {
		r.say("guard", true)
		r.pass(time.Second)
		assert.InDelta(t, 20, r.ticksInASecond(), 1)
		assert.Zero(t, r.Stats().Overruns)

		r.stopAfter = time.Hour
		r.say("guard", false)
		require.NoError(t, r.Turn(0))
		require.NoError(t, r.robot.Spin(0))
		r.expect(ros.GoalCanceling)
	})
}

func TestALateWakeFromARestIsAnOverrun(t *testing.T) {
	run(t, `<Drive/>`, func(r *rig) {
		r.pass(time.Second)
		r.ticksInASecond()
		time.Sleep(5 * period)
		r.ticksInASecond()
		assert.Equal(t, 1, r.Stats().Overruns)
	})
}

func TestATreeWithAGoNodeMissesNoTick(t *testing.T) {
	run(t, `<Sequence><Drive/><Panic/></Sequence>`, func(r *rig) {
		r.pass(time.Second)
		assert.InDelta(t, 50, r.ticksInASecond(), 1)
	})
}

func TestARunThatIsRecordedMissesNoTick(t *testing.T) {
	var recorder *recording.Recorder
	recorded := func(loaded *plan.Plan) host.Options {
		// The recording is never played, so it may keep any text for the mission's files.
		read := func(string) ([]byte, error) { return nil, nil }
		recorder = must(recording.Create(t.TempDir(), loaded, recording.Options{ReadFile: read}))
		return host.Options{Taps: []host.Tap{recorder}}
	}
	runWith(t, recorded, `<Drive/>`, func(r *rig) {
		r.pass(time.Second)
		assert.InDelta(t, 50, r.ticksInASecond(), 1)
		require.NoError(t, recorder.Close())
	})
}

package host_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
)

func TestPanicInANodeCancels(t *testing.T) {
	run(t, `<Parallel><Drive/><Delay delay_msec="100"><Panic/></Delay></Parallel>`, func(r *rig) {
		stop := r.background()
		require.ErrorContains(r.t, r.Run(context.Background()), "a bug")
		stop()
		r.expect(canceled)
	})
}

func TestExitIsBoundedAndNamesWhatHasNotStopped(t *testing.T) {
	run(t, `<Sequence><Drive/><Ask/></Sequence>`, func(r *rig) {
		r.pass(period)
		r.port.Freeze()
		began := time.Now()
		require.ErrorContains(r.t, r.Finish("asked"), "Drive ("+r.goals[0].ID.String()+" on /drive)")
		require.Equal(r.t, host.ExitWait, time.Since(began))
		require.Zero(r.t, r.logged("server for /ask yet"), "no leaf will need it now")
	})
}

func TestUnconfirmedStopIsReportedOnceAndFailsTheNextLeaf(t *testing.T) {
	run(t, `<Fallback><Timeout msec="100"><Drive/></Timeout><Dock/></Fallback>`, func(r *rig) {
		r.stopAfter = time.Hour
		r.pass(30 * time.Second)
		r.expect(canceling)
		require.Equal(r.t, 1, r.logged("is unconfirmed"))
		require.Equal(r.t, 1, r.logged("Dock failed (stop_timeout)"))
		require.Equal(r.t, core.Failed, r.View().Phase())
	})
}

func TestOverrunsAreReportedAtABoundedRate(t *testing.T) {
	run(t, `<Slow/>`, func(r *rig) {
		r.pass(25 * time.Second)
		require.Greater(r.t, r.Stats().Overruns, 300)
		require.Equal(r.t, 3, r.logged("tick overrun"))
	})
}

func TestDroppedSamplesAreReportedAtABoundedRate(t *testing.T) {
	run(t, guardedDrive, func(r *rig) {
		for range 25 {
			for range 1024 + 50 {
				r.say("guard", true)
			}
			r.pass(time.Second)
		}
		require.Equal(r.t, 25*50, r.Stats().DroppedSamples)
		require.Equal(r.t, 3, r.logged("samples on /guard were dropped"))
	})
}

func TestATurnThatTicksAllocatesNothing(t *testing.T) {
	run(t, guardedDrive, func(r *rig) {
		r.say("guard", true)
		r.pass(5 * time.Second)
		r.expect(executing)
		ticks := r.View().Ticks()
		require.Zero(r.t, testing.AllocsPerRun(100, func() {
			time.Sleep(period)
			_ = r.Turn(0)
		}))
		require.GreaterOrEqual(r.t, r.View().Ticks()-ticks, uint64(100))
	})
}

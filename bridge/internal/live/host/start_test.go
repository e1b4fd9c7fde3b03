package host_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// compile compiles a tree on the endpoints that are open.
func (r *rig) compile(tree string) core.Start {
	document := must(executive.Parse("other.xml", wrap(tree)))
	return core.Start{Tree: must(r.plan.With(r.View().Endpoints()).TreeOf(document)).Tree}
}

func TestAStartThatFailsClosesWhatItOpenedAndHarmsNothing(t *testing.T) {
	for want, fail := range map[string]func(*rig) error{
		"no type support for /refused": func(r *rig) error {
			r.pass(period)
			return r.Apply(r.compile(`<Sequence><Other/><Ask/><Work/><Wait/><Refused/></Sequence>`))
		},
		"already running": func(r *rig) error { return r.Apply(r.compile(`<Sequence><Other/><Ask/><Work/><Wait/></Sequence>`)) },
	} {
		run(t, `<AlwaysSuccess/>`, func(r *rig) {
			require.ErrorContains(r.t, fail(r), want)
			r.say("other", true)
			r.pass(5 * time.Second)
			require.Zero(r.t, r.View().Endpoints().Len())
			require.Zero(r.t, r.publishers["other"].Subscribers())
			require.Zero(r.t, r.logged("server for"), "nothing waits for an endpoint that was closed")

			require.NoError(r.t, r.Apply(r.compile(guardedDrive)))
			r.pass(time.Second)
			r.say("other", true)
			r.pass(period)
			r.expect()
			r.say("guard", true)
			r.pass(period)
			r.expect(executing)
		})
	}
}

func TestACompiledTreeThatNeverStartsShiftsNoIndexes(t *testing.T) {
	run(t, `<AlwaysSuccess/>`, func(r *rig) {
		r.pass(period)
		unused := r.compile(`<Sequence><Other/><Wait/></Sequence>`)
		require.NoError(r.t, r.Apply(r.compile(`<Sequence><Guard/><Drive/></Sequence>`)))
		open := r.View().Endpoints()
		require.Len(r.t, open.Topics, 1)
		require.Len(r.t, open.Actions, 1)
		r.pass(time.Second)
		r.say("guard", true)
		r.pass(period)
		r.expect(executing)

		require.NoError(r.t, r.Apply(core.Stop{}))
		require.ErrorContains(r.t, r.Apply(unused), "compiled for other endpoints")
	})
}

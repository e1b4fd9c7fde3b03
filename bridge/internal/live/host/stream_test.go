package host_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

// hear collects what the robot gets on a topic, as words that each end in a space.
func (r *rig) hear(topic, typeName string) *string {
	heard := new(string)
	must(r.robot.Subscribe(topic, must(r.robot.Config().Types.Message(typeName)), ros.SubscribeOptions{
		Message: func(m *msgs.Message) { *heard += fmt.Sprint(m.At(0), " ") },
	}))
	return heard
}

func TestEveryEndOfAStreamSendsItsStop(t *testing.T) {
	const tree = `<ReactiveSequence><Guard/><ReactiveFallback><Inverter><Other/></Inverter><Creep/></ReactiveFallback>` +
		`<Panic/></ReactiveSequence>`
	for name, end := range map[string]func(*rig){
		"a false guard": func(r *rig) { r.say("guard", false) },
		"a pause":       func(r *rig) { require.NoError(r.t, r.Apply(core.Pause{})) },
		"a fault":       func(r *rig) { r.say("other", false) },
		"a shutdown": func(r *rig) {
			defer r.background()()
			ctx, cancel := context.WithCancel(context.Background())
			cancel()
			require.NoError(r.t, r.Run(ctx))
			require.NoError(r.t, r.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, tree, func(r *rig) {
				speed := r.hear("speed", "std_msgs/msg/String")
				r.say("guard", true)
				r.say("other", true)
				r.pass(time.Second)
				end(r)
				r.pass(time.Second)
				require.Regexp(t, "^(go ){19,21}(stop ){3}$", *speed)
			})
		})
	}
}

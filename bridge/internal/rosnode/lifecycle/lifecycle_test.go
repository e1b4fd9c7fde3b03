package lifecycle

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/byname"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rostest"
	"github.com/espalier-bt/espalier/msgs"
)

func change(p rostest.Pair, id int, label string) func() *msgs.Message {
	return p.Ask("change_state", "lifecycle_msgs/ChangeState", byname.Fields{"transition": byname.Fields{"id": id, "label": label}})
}

func state(p rostest.Pair) string {
	return p.Call("get_state", "lifecycle_msgs/GetState", nil).Text("current_state.label")
}

func TestAManagerWalksTheStates(t *testing.T) {
	rostest.Run(t, func(p rostest.Pair) {
		var entered []State
		_, err := New(p.Node, Callbacks{Changed: func(s State) { entered = append(entered, s) }})
		require.NoError(p, err)
		events := p.Collect("espalier/transition_event", "lifecycle_msgs/TransitionEvent")

		assert.False(p, change(p, 3, "")().Bool("success"), "activate before configure")
		assert.False(p, change(p, 7, "")().Bool("success"), "another state's shutdown")
		assert.True(p, change(p, 1, "")().Bool("success"))
		assert.Equal(p, 3, p.Call("get_available_transitions", "lifecycle_msgs/GetAvailableTransitions", nil).Len("available_transitions"))
		assert.True(p, change(p, 2, "activate")().Bool("success"), "the label overrides the id")
		assert.True(p, change(p, 0, "shutdown")().Bool("success"))
		assert.False(p, change(p, 1, "")().Bool("success"))
		assert.Equal(p, []State{Inactive, Active, Finalized}, entered)

		var path []string
		for _, event := range *events {
			path = append(path, event.Text("start_state.label")+">"+event.Text("goal_state.label"))
		}
		assert.Equal(p, []string{
			"unconfigured>configuring", "configuring>inactive", "inactive>activating", "activating>active",
			"active>shuttingdown", "shuttingdown>finalized",
		}, path)
		assert.Equal(p, 11, p.Call("get_available_states", "lifecycle_msgs/GetAvailableStates", nil).Len("available_states"))
		assert.Equal(p, 25, p.Call("get_transition_graph", "lifecycle_msgs/GetAvailableTransitions", nil).Len("available_transitions"))
	})
}

func TestTheReplyWaitsForALateCallback(t *testing.T) {
	rostest.Run(t, func(p rostest.Pair) {
		var finish func(error)
		m, err := New(p.Node, Callbacks{Deactivate: func(done func(error)) { finish = done }})
		require.NoError(p, err)
		m.Autostart(nil)
		require.Equal(p, Active, m.State())

		reply := change(p, 4, "")
		assert.Nil(p, reply())
		assert.Equal(p, "deactivating", state(p))
		assert.False(p, change(p, 40, "")().Bool("success"), "only the callback ends a transition")
		assert.False(p, change(p, 0, "shutdown")().Bool("success"))
		finish(nil)
		finish(errors.New("a second call is ignored"))
		assert.True(p, reply().Bool("success"))
		assert.Equal(p, "inactive", state(p))
	})
}

func TestAFailureKeepsTheNodeAliveAndGivesItsReason(t *testing.T) {
	rostest.Run(t, func(p rostest.Pair) {
		reason := errors.New("no such mission")
		fail := func(done func(error)) { done(reason) }
		m, err := New(p.Node, Callbacks{Configure: fail, Shutdown: fail})
		require.NoError(p, err)
		m.Autostart(func(result error) { err = result })
		assert.Equal(p, reason, err)
		assert.False(p, change(p, 1, "")().Bool("success"))
		assert.Equal(p, "unconfigured", state(p))
		m.Trigger(Shutdown, nil)
		assert.Equal(p, Finalized, m.State())
	})
}

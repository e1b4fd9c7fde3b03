// Package lifecycle makes a node a ROS 2 managed node. Use it only on the node's spin goroutine.
package lifecycle

import (
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/byname"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

// Callback does a transition's work without blocking. It calls done once on the spin goroutine,
// at once or in a later turn. An error returns the node to the state that it came from, except
// that shutdown always ends in Finalized. A nil Callback succeeds at once.
type Callback func(done func(error))

// Callbacks is what a node does in each transition.
type Callbacks struct {
	Configure, Cleanup, Activate, Deactivate Callback
	// Shutdown can start from any primary state but Finalized, with no Deactivate or Cleanup before it.
	Shutdown Callback
	// Changed, if set, is told of the primary state that each transition ends in, before the reply is sent.
	Changed func(State)
}

// Machine is a node's lifecycle. It starts Unconfigured.
type Machine struct {
	state     State
	callbacks Callbacks
	events    *byname.Publisher
	log       *zap.Logger
}

// New offers the lifecycle services and ~/transition_event, until the node closes.
func New(node *ros.Node, callbacks Callbacks) (*Machine, error) {
	events, err := byname.Advertise(node, "~/transition_event", "lifecycle_msgs/msg/TransitionEvent", ros.DefaultQoS())
	if err != nil {
		return nil, err
	}
	m := &Machine{state: Unconfigured, callbacks: callbacks, events: events, log: node.Config().Log}
	const types = "lifecycle_msgs/srv/"
	return m, errors.Join(
		byname.ServeLater(node, "~/change_state", types+"ChangeState", m.changeState),
		byname.Serve(node, "~/get_state", types+"GetState", func(*msgs.Message) byname.Fields {
			return byname.Fields{"current_state": m.state.fields()}
		}),
		byname.Serve(node, "~/get_available_states", types+"GetAvailableStates", func(*msgs.Message) byname.Fields {
			var states []byname.Fields
			for _, state := range allStates() {
				states = append(states, state.fields())
			}
			return byname.Fields{"available_states": states}
		}),
		byname.Serve(node, "~/get_available_transitions", types+"GetAvailableTransitions", func(*msgs.Message) byname.Fields {
			return describe(func(e edge) bool { return e.from == m.state })
		}),
		byname.Serve(node, "~/get_transition_graph", types+"GetAvailableTransitions", func(*msgs.Message) byname.Fields {
			return describe(func(edge) bool { return true })
		}),
	)
}

func describe(include func(edge) bool) byname.Fields {
	var transitions []byname.Fields
	for _, e := range graph() {
		if include(e) {
			transitions = append(transitions, e.fields())
		}
	}
	return byname.Fields{"available_transitions": transitions}
}

// State is the present state.
func (m *Machine) State() State { return m.state }

// Autostart configures and then activates. Done may be nil, and is told how that ended.
func (m *Machine) Autostart(done func(error)) {
	m.Trigger(Configure, func(err error) {
		if err == nil {
			m.Trigger(Activate, done)
		} else if done != nil {
			done(err)
		}
	})
}

// Trigger makes a transition, as the change_state service does. Done may be nil, and is told
// how it ended. A transition is refused while another is under way.
func (m *Machine) Trigger(transition Transition, done func(error)) {
	if done == nil {
		done = func(error) {}
	}
	callback, public := map[Transition]Callback{
		Configure: m.callbacks.Configure, Cleanup: m.callbacks.Cleanup, Activate: m.callbacks.Activate,
		Deactivate: m.callbacks.Deactivate, Shutdown: m.callbacks.Shutdown,
	}[transition]
	if !public || !m.follow(transition) {
		err := fmt.Errorf("the transition %q is not possible while the node is %v", transition, m.state)
		m.log.Warn("lifecycle transition refused", zap.Error(err))
		done(err)
		return
	}
	ended := false
	end := func(err error) {
		if !ended {
			ended = true
			m.end(transition, err, done)
		}
	}
	if callback == nil {
		end(nil)
	} else {
		callback(end)
	}
}

func (m *Machine) end(transition Transition, err error, done func(error)) {
	if err == nil {
		m.follow(success)
		m.log.Info("the node is " + m.state.String())
	} else {
		m.follow(failure)
		m.log.Error("the node failed to "+string(transition), zap.Stringer("state", m.state), zap.Error(err))
	}
	if m.callbacks.Changed != nil {
		m.callbacks.Changed(m.state)
	}
	done(err)
}

// follow takes the edge with this label out of the present state, if there is one.
func (m *Machine) follow(label Transition) bool {
	for _, e := range graph() {
		if e.from == m.state && e.label == label {
			m.state = e.to
			event := e.fields()
			if m.events.Has("stamp") { // from Lyrical on
				event["stamp"] = time.Now()
			} else {
				event["timestamp"] = time.Now().UnixNano()
			}
			m.events.Publish(event)
			return true
		}
	}
	return false
}

// changeState goes by the request's label, and by its id only where there is no label.
func (m *Machine) changeState(request *msgs.Message, reply func(byname.Fields)) {
	transition := Transition(request.Text("transition.label"))
	if id := request.Uint("transition.id"); transition == "" {
		transition = Transition(fmt.Sprint(id))
		for _, e := range graph() {
			if uint64(e.id) == id && e.from == m.state {
				transition = e.label
			}
		}
	}
	m.Trigger(transition, func(err error) { reply(byname.Fields{"success": err == nil}) })
}

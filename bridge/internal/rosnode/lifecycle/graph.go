package lifecycle

// State is a state of lifecycle_msgs/msg/State.
type State uint8

// The primary states, and those that a node is in while a transition's callback runs.
const (
	unknown      State = 0
	Unconfigured State = 1
	Inactive     State = 2
	Active       State = 3
	Finalized    State = 4

	Configuring     State = 10
	CleaningUp      State = 11
	ShuttingDown    State = 12
	Activating      State = 13
	Deactivating    State = 14
	errorProcessing State = 15
)

func (s State) String() string {
	return map[State]string{
		unknown: "unknown", Unconfigured: "unconfigured", Inactive: "inactive", Active: "active", Finalized: "finalized",
		Configuring: "configuring", CleaningUp: "cleaningup", ShuttingDown: "shuttingdown",
		Activating: "activating", Deactivating: "deactivating", errorProcessing: "errorprocessing",
	}[s]
}

func allStates() []State {
	return []State{
		unknown, Unconfigured, Inactive, Active, Finalized,
		Configuring, CleaningUp, ShuttingDown, Activating, Deactivating, errorProcessing,
	}
}

// Transition is a transition's label.
type Transition string

// The transitions that can be asked for.
const (
	Configure  Transition = "configure"
	Cleanup    Transition = "cleanup"
	Activate   Transition = "activate"
	Deactivate Transition = "deactivate"
	Shutdown   Transition = "shutdown"

	success Transition = "transition_success"
	failure Transition = "transition_failure"
	fault   Transition = "transition_error"
)

// edge is one arrow of the standard graph, with its id from lifecycle_msgs/msg/Transition.
type edge struct {
	id       uint8
	label    Transition
	from, to State
}

// graph is the whole standard graph, as tools expect to see it. No callback here reports
// an error as distinct from a failure, so errorprocessing is never entered.
func graph() []edge {
	edges := []edge{
		{1, Configure, Unconfigured, Configuring},
		{2, Cleanup, Inactive, CleaningUp},
		{3, Activate, Inactive, Activating},
		{4, Deactivate, Active, Deactivating},
		{5, Shutdown, Unconfigured, ShuttingDown},
		{6, Shutdown, Inactive, ShuttingDown},
		{7, Shutdown, Active, ShuttingDown},
	}
	outcomes := func(id uint8, during, onSuccess, onFailure, onFault State) {
		edges = append(edges, edge{id, success, during, onSuccess}, edge{id + 1, failure, during, onFailure},
			edge{id + 2, fault, during, onFault})
	}
	outcomes(10, Configuring, Inactive, Unconfigured, errorProcessing)
	outcomes(20, CleaningUp, Unconfigured, Inactive, errorProcessing)
	outcomes(30, Activating, Active, Inactive, errorProcessing)
	outcomes(40, Deactivating, Inactive, Active, errorProcessing)
	outcomes(50, ShuttingDown, Finalized, Finalized, errorProcessing)
	outcomes(60, errorProcessing, Unconfigured, Finalized, Finalized)
	return edges
}

func (s State) fields() map[string]any {
	return map[string]any{"id": uint8(s), "label": s.String()}
}

func (e edge) fields() map[string]any {
	return map[string]any{
		"transition":  map[string]any{"id": e.id, "label": string(e.label)},
		"start_state": e.from.fields(),
		"goal_state":  e.to.fields(),
	}
}

package core

import (
	"errors"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// Endpoints lists what a driver must connect. Events and effects index these
// lists. A value is never changed: a tree that needs more has longer lists of its own.
type Endpoints struct {
	Topics     []Endpoint[msgs.Type]
	Actions    []Endpoint[msgs.Action]
	Services   []Endpoint[msgs.Service]
	Publishers []Endpoint[msgs.Type]
	Resources  []string
	// Driven are the actions that an also_cancel names.
	Driven []Driven
}

// Driven is an action whose goals are followed and cancelled, which takes no type.
type Driven struct {
	Name     string `json:"name"`
	Resolved string `json:"resolved"`
}

func (d Driven) same(other Driven) bool { return d.Resolved == other.Resolved }

// Endpoint is a name on the ROS graph with its type.
type Endpoint[T any] struct {
	// Name is as the mission writes it, and Resolved as the graph knows it.
	Name, Resolved string
	TypeName       string
	Type           *T
	// QoS is zero for a subscription that adapts, and for actions and services.
	QoS transport.QoS
	// Feed is what the core does with a topic's samples. One name may be listed once for each use.
	Feed Feed
	// IsTask marks a service that is not on the graph: see Service.Task.
	IsTask bool
	// IsStream and Lock mark the publishers that the guardian must have too.
	IsStream bool
	Lock     Lock
	// IsPattern marks what stands for the names that a leaf reads from entries. Its Resolved has their {keys}.
	// IsLate marks one that such a leaf has added while it ran.
	IsPattern, IsLate bool
}

func (e Endpoint[T]) same(other Endpoint[T]) bool {
	return e.Resolved == other.Resolved && e.TypeName == other.TypeName && e.QoS == other.QoS &&
		e.Feed == other.Feed && e.IsTask == other.IsTask && e.IsStream == other.IsStream && e.Lock == other.Lock &&
		e.IsPattern == other.IsPattern && (!e.IsPattern || e.Name == other.Name)
}

// Join gives the longer of each list. It fails unless the other is the start of it, so that no index changes its meaning.
func (e Endpoints) Join(other Endpoints) (Endpoints, error) {
	agree := join(&e.Topics, other.Topics, Endpoint[msgs.Type].same) &&
		join(&e.Actions, other.Actions, Endpoint[msgs.Action].same) &&
		join(&e.Services, other.Services, Endpoint[msgs.Service].same) &&
		join(&e.Publishers, other.Publishers, Endpoint[msgs.Type].same) &&
		join(&e.Driven, other.Driven, Driven.same) &&
		join(&e.Resources, other.Resources, func(a, b string) bool { return a == b })
	if !agree {
		return Endpoints{}, errors.New("the tree was compiled for other endpoints than those that are open")
	}
	return e, nil
}

func join[T any](list *[]T, other []T, same func(T, T) bool) bool {
	shared := min(len(*list), len(other))
	agree := slices.EqualFunc((*list)[:shared], other[:shared], same)
	if len(other) > shared {
		*list = other
	}
	return agree
}

// Union gives these endpoints, and after them those of the other that they lack, however the other numbers them.
func (e Endpoints) Union(other Endpoints) Endpoints {
	union(&e.Topics, other.Topics, Endpoint[msgs.Type].same)
	union(&e.Actions, other.Actions, Endpoint[msgs.Action].same)
	union(&e.Services, other.Services, Endpoint[msgs.Service].same)
	union(&e.Publishers, other.Publishers, Endpoint[msgs.Type].same)
	union(&e.Driven, other.Driven, Driven.same)
	union(&e.Resources, other.Resources, func(a, b string) bool { return a == b })
	return e
}

func union[T any](list *[]T, other []T, same func(T, T) bool) {
	*list = slices.Clip(*list)
	for _, item := range other {
		if !slices.ContainsFunc(*list, func(own T) bool { return same(own, item) }) {
			*list = append(*list, item)
		}
	}
}

// Len counts the items of all the lists.
func (e Endpoints) Len() int {
	return len(e.Topics) + len(e.Actions) + len(e.Services) + len(e.Publishers) + len(e.Resources) + len(e.Driven)
}

// DestinationOf gives the full name of a goal's action, or of a stream's topic.
func (e Endpoints) DestinationOf(request goals.Request) string {
	if request.IsStream() {
		return e.Publishers[request.Action].Resolved
	}
	return e.Actions[request.Action].Resolved
}

// EndpointOf gives the full name that a leaf is bound to.
func (e *Endpoints) EndpointOf(leaf Leaf) string {
	switch leaf.Kind {
	case ConditionLeaf:
		return e.Topics[leaf.Endpoint].Resolved
	case ActionLeaf:
		return e.Actions[leaf.Endpoint].Resolved
	case ServiceLeaf:
		return e.Services[leaf.Endpoint].Resolved
	case PublisherLeaf, StreamLeaf:
		return e.Publishers[leaf.Endpoint].Resolved
	}
	return ""
}

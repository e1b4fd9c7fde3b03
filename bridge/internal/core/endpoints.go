package core

import (
	"path"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// Endpoints lists what a driver must connect. Events and effects index these
// lists, which only ever grow.
type Endpoints struct {
	Topics     []Endpoint[msgs.Type]
	Actions    []Endpoint[msgs.Action]
	Services   []Endpoint[msgs.Service]
	Publishers []Endpoint[msgs.Type]
	Resources  []string
}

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
}

func (p *Plan) resolve(name string) (string, error) {
	if p.options.Resolve == nil {
		return path.Join("/", name), nil
	}
	return p.options.Resolve(name)
}

// link finds an endpoint in a list, or adds it.
func link[T any](p *Plan, list *[]Endpoint[T], name, typeName string, t *T, qos transport.QoS) int {
	// A name that does not resolve is reported where it is written.
	resolved, _ := p.resolve(name)
	index := slices.IndexFunc(*list, func(e Endpoint[T]) bool {
		return e.Resolved == resolved && e.TypeName == typeName && e.QoS == qos && e.Feed == p.feed
	})
	if index < 0 {
		index = len(*list)
		*list = append(*list, Endpoint[T]{Name: name, Resolved: resolved, TypeName: typeName, Type: t, QoS: qos, Feed: p.feed})
	}
	return index
}

// linkResource numbers a resource. The default is the action's own name.
func (p *Plan) linkResource(name string, action int) int {
	switch resolved, _ := p.resolve(name); {
	case strings.EqualFold(name, mission.NoResource):
		return goals.NoResource
	case name == "" || resolved == p.Actions[action].Resolved:
		name = p.Actions[action].Resolved
	case p.boundActions()[resolved]:
		// It is another action's default, however that spells it.
		name = resolved
	}
	if !slices.Contains(p.Resources, name) {
		p.Resources = append(p.Resources, name)
	}
	return slices.Index(p.Resources, name)
}

// boundActions holds the full names of the mission's actions.
func (p *Plan) boundActions() map[string]bool {
	if p.actionNames == nil {
		p.actionNames = map[string]bool{}
		for _, a := range p.Mission.Actions {
			if resolved, err := p.resolve(a.Name.Value); err == nil {
				p.actionNames[resolved] = true
			}
		}
	}
	return p.actionNames
}

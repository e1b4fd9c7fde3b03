package recording

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// setup is all that loads a recorded mission again on another machine, but for nodes written in Go.
type setup struct {
	Version int `json:"version"`
	// Mission is its path among Files. It is empty for a navigator that has only its parameters.
	Mission string            `json:"mission"`
	Files   map[string][]byte `json:"files"`
	// Packages gives the folder, among Files, of each package that a tree includes from.
	Packages    map[string]string `json:"packages"`
	Definitions bag.Definitions   `json:"definitions"`
	TickPeriod  time.Duration     `json:"tick_period"`
	// ManualTicks is set if the driver chose the ticks itself, as a scenario can.
	ManualTicks bool `json:"manual_ticks"`

	Navigator navigatorSettings `json:"navigator"`
	// Tree, if it has a Main, is the tree that runs or starts next, in place of one of the mission's.
	Tree core.TreeFiles `json:"tree"`

	Distro    string  `json:"distro"`
	Node      string  `json:"node"`
	Namespace string  `json:"namespace"`
	Remaps    []remap `json:"remaps"`

	// Inputs, effects and snapshots index these lists.
	Topics     []endpoint    `json:"topics"`
	Actions    []endpoint    `json:"actions"`
	Services   []endpoint    `json:"services"`
	Publishers []endpoint    `json:"publishers"`
	Resources  []string      `json:"resources"`
	Driven     []core.Driven `json:"driven"`
}

type remap struct {
	From string `json:"from"`
	To   string `json:"to"`
}

type endpoint struct {
	Name           string        `json:"name"`
	Resolved       string        `json:"resolved"`
	Type           string        `json:"type"`
	Reliable       bool          `json:"reliable"`
	TransientLocal bool          `json:"transient_local"`
	Depth          int           `json:"depth"`
	Feed           core.FeedKind `json:"feed"`
	PoseOf         string        `json:"pose_of"`
	PoseIn         string        `json:"pose_in"`
	IsTask         bool          `json:"is_task"`
	IsStream       bool          `json:"is_stream"`
	Lock           lock          `json:"lock"`
	IsPattern      bool          `json:"is_pattern"`
	IsLate         bool          `json:"is_late"`
}

type lock struct {
	Resource string        `json:"resource"`
	Period   time.Duration `json:"period"`
	Grace    time.Duration `json:"grace"`
}

func newSetup(loaded *plan.Plan, options Options) (*setup, error) {
	s := &setup{
		Version: Version, Mission: loaded.Mission.Path, TickPeriod: loaded.Mission.TickPeriod,
		Files: map[string][]byte{}, Definitions: bag.Definitions{},
		Distro: options.Node.Distro, Node: options.Node.Name, Namespace: options.Node.Namespace,
	}
	for _, r := range options.Node.Remaps {
		s.Remaps = append(s.Remaps, remap(r))
	}
	if s.Mission == "" {
		s.Navigator = settingsOf(loaded.Mission.Nav2)
		return s, nil
	}
	s.Packages = loaded.Document.Packages()
	readFile := options.ReadFile
	if readFile == nil {
		readFile = os.ReadFile
	}
	for _, path := range append(loaded.Document.Files(), s.Mission) {
		var err error
		if s.Files[path], err = readFile(path); err != nil {
			return nil, err
		}
	}
	if functions := loaded.Mission.Functions; functions.Path != "" {
		s.Files[functions.Path] = functions.Source
	}
	// A binding that no tree uses still needs its type to load.
	named := loaded.Mission.Named
	for _, t := range named.Messages {
		s.addMessage(t)
	}
	for _, t := range named.Actions {
		s.addAction(t)
	}
	for _, t := range named.Services {
		s.addService(t)
	}
	return s, nil
}

func (s *setup) addMessage(t *msgs.Type)    { s.Definitions.AddMessage(t) }
func (s *setup) addAction(t *msgs.Action)   { s.Definitions.Add(t.Name, t.Goal, t.Result, t.Feedback) }
func (s *setup) addService(t *msgs.Service) { s.Definitions.Add(t.Name, t.Request, t.Response) }

func (s *setup) setEndpoints(e *core.Endpoints) {
	s.Topics, s.Publishers = describe(e.Topics, s.addMessage), describe(e.Publishers, s.addMessage)
	s.Actions, s.Services, s.Resources = describe(e.Actions, s.addAction), describe(e.Services, s.addService), e.Resources
	s.Driven = e.Driven
}

func describe[T any](list []core.Endpoint[T], define func(*T)) (described []endpoint) {
	for _, e := range list {
		define(e.Type)
		described = append(described, endpoint{
			e.Name, e.Resolved, e.TypeName, e.QoS.Reliable, e.QoS.TransientLocal, e.QoS.Depth,
			e.Feed.Kind, e.Feed.Frames.Of, e.Feed.Frames.In, e.IsTask, e.IsStream, lock(e.Lock), e.IsPattern, e.IsLate,
		})
	}
	return described
}

func (s *setup) node() ros.Config {
	node := ros.Config{Config: transport.Config{Name: s.Node, Namespace: s.Namespace, Distro: s.Distro}}
	for _, r := range s.Remaps {
		node.Remaps = append(node.Remaps, ros.Remap(r))
	}
	return node
}

func (s *setup) readFile(path string) ([]byte, error)    { return recorded(s.Files, path) }
func (s *setup) findPackage(name string) (string, error) { return recorded(s.Packages, name) }

func recorded[T any](stored map[string]T, name string) (T, error) {
	value, exists := stored[name]
	if !exists {
		return value, fmt.Errorf("it is not in the recording: %w", fs.ErrNotExist)
	}
	return value, nil
}

// endpoints undoes setEndpoints.
func (s *setup) endpoints(types *msgs.Registry) (core.Endpoints, error) {
	var problem error
	e := core.Endpoints{
		Topics: typed(s.Topics, types.Message, &problem), Publishers: typed(s.Publishers, types.Message, &problem),
		Actions: typed(s.Actions, types.Action, &problem), Services: typed(s.Services, types.Service, &problem),
		Resources: s.Resources, Driven: s.Driven,
	}
	return e, problem
}

func typed[T any](described []endpoint, find func(string) (*T, error), problem *error) (list []core.Endpoint[T]) {
	for _, e := range described {
		t, err := find(e.Type)
		*problem = errors.Join(*problem, err)
		list = append(list, core.Endpoint[T]{
			Name: e.Name, Resolved: e.Resolved, TypeName: e.Type, Type: t, IsTask: e.IsTask,
			IsStream: e.IsStream, Lock: core.Lock(e.Lock), IsPattern: e.IsPattern, IsLate: e.IsLate,
			QoS:  transport.QoS{Reliable: e.Reliable, TransientLocal: e.TransientLocal, Depth: e.Depth},
			Feed: core.Feed{Kind: e.Feed, Frames: tf.Pair{Of: e.PoseOf, In: e.PoseIn}},
		})
	}
	return list
}

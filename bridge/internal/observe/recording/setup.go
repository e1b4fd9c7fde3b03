package recording

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// setup is all that loads a recorded mission again on another machine, but for nodes written in Go.
type setup struct {
	Version int
	// Mission is its path among Files.
	Mission string
	Files   map[string][]byte
	// Packages gives the folder, among Files, of each package that a tree includes from.
	Packages    map[string]string
	Definitions bag.Definitions
	TickPeriod  time.Duration
	// HeldTicks is set if the driver chose the ticks itself, as a scenario can.
	HeldTicks bool

	Distro, Node, Namespace string
	Remaps                  []ros.Remap

	// Inputs, effects and snapshots index these lists.
	Topics, Actions, Services, Publishers []endpoint
	Resources                             []string
}

type endpoint struct {
	Name, Resolved, Type string
	QoS                  transport.QoS
	Feed                 core.Feed
}

func newSetup(plan *core.Plan, options Options) (*setup, error) {
	s := &setup{
		Version: Version, Mission: plan.Mission.Path, Files: map[string][]byte{}, Definitions: bag.Definitions{}, TickPeriod: plan.Mission.TickPeriod,
		Distro: options.Node.Distro, Node: options.Node.Name, Namespace: options.Node.Namespace, Remaps: options.Node.Remaps,
	}
	s.Packages = plan.Document.Packages()
	readFile := options.ReadFile
	if readFile == nil {
		readFile = os.ReadFile
	}
	for _, path := range append(plan.Document.Files(), s.Mission) {
		var err error
		if s.Files[path], err = readFile(path); err != nil {
			return nil, err
		}
	}
	// A binding that no tree uses still needs its type to load.
	for _, c := range plan.Mission.Conditions {
		s.addMessage(c.Type)
	}
	for _, a := range plan.Mission.Actions {
		s.addAction(a.Type)
	}
	for _, service := range plan.Mission.Services {
		s.addService(service.Type)
	}
	for _, p := range plan.Mission.Publishers {
		s.addMessage(p.Type)
	}
	return s, nil
}

func (s *setup) addMessage(t *msgs.Type)    { s.Definitions.AddMessage(t) }
func (s *setup) addAction(t *msgs.Action)   { s.Definitions.Add(t.Name, t.Goal, t.Result, t.Feedback) }
func (s *setup) addService(t *msgs.Service) { s.Definitions.Add(t.Name, t.Request, t.Response) }

func (s *setup) setEndpoints(e *core.Endpoints) {
	s.Topics, s.Publishers = describe(e.Topics, s.addMessage), describe(e.Publishers, s.addMessage)
	s.Actions, s.Services, s.Resources = describe(e.Actions, s.addAction), describe(e.Services, s.addService), e.Resources
}

func describe[T any](list []core.Endpoint[T], define func(*T)) (described []endpoint) {
	for _, e := range list {
		define(e.Type)
		described = append(described, endpoint{e.Name, e.Resolved, e.TypeName, e.QoS, e.Feed})
	}
	return described
}

func (s *setup) node() ros.Config {
	return ros.Config{Config: transport.Config{Name: s.Node, Namespace: s.Namespace, Distro: s.Distro}, Remaps: s.Remaps}
}

func (s *setup) readFile(path string) ([]byte, error) {
	if text, ok := s.Files[path]; ok {
		return text, nil
	}
	return nil, fmt.Errorf("it is not in the recording: %w", fs.ErrNotExist)
}

func (s *setup) findPackage(name string) (string, error) {
	if folder, ok := s.Packages[name]; ok {
		return folder, nil
	}
	return "", errors.New("it is not in the recording")
}

// wiring says where a recording's endpoints are in a plan, which may be of another mission.
type wiring struct {
	// topics gives every subscription that takes a recorded one's samples.
	topics                        [][]int
	actions, services, publishers []int
	// same is set if every index stays as it is.
	same bool
}

// wire adds to a plan the recorded endpoints that it lacks, in their order.
func (s *setup) wire(plan *core.Plan) (*wiring, error) {
	w, types := &wiring{same: true}, plan.Mission.Types
	topics, err := adopt(w, &plan.Topics, s.Topics, types.Message)
	if err == nil {
		w.actions, err = adopt(w, &plan.Actions, s.Actions, types.Action)
	}
	if err == nil {
		w.services, err = adopt(w, &plan.Services, s.Services, types.Service)
	}
	if err == nil {
		w.publishers, err = adopt(w, &plan.Publishers, s.Publishers, types.Message)
	}
	for i, name := range s.Resources {
		if !slices.Contains(plan.Resources, name) {
			plan.Resources = append(plan.Resources, name)
		}
		w.same = w.same && slices.Index(plan.Resources, name) == i
	}
	for _, index := range topics {
		w.topics = append(w.topics, []int{index})
	}
	for index, topic := range plan.Topics {
		// A changed mission may read a recorded topic in a new way.
		first := slices.IndexFunc(s.Topics, func(e endpoint) bool { return e.Resolved == topic.Resolved && e.Type == topic.TypeName })
		if err == nil && first >= 0 && !slices.Contains(topics, index) {
			w.topics[first] = append(w.topics[first], index)
		}
	}
	return w, err
}

func adopt[T any](w *wiring, list *[]core.Endpoint[T], recorded []endpoint, find func(string) (*T, error)) (places []int, err error) {
	for i, e := range recorded {
		place := slices.IndexFunc(*list, func(own core.Endpoint[T]) bool {
			return own.Resolved == e.Resolved && own.TypeName == e.Type && own.QoS == e.QoS && own.Feed == e.Feed
		})
		if place < 0 {
			t, err := find(e.Type)
			if err != nil {
				return nil, err
			}
			place = len(*list)
			*list = append(*list, core.Endpoint[T]{Name: e.Name, Resolved: e.Resolved, TypeName: e.Type, Type: t, QoS: e.QoS, Feed: e.Feed})
		}
		places, w.same = append(places, place), w.same && place == i
	}
	return places, nil
}

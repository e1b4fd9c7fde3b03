package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/bridge/ros"
)

// Recording is a bag that a Recorder wrote.
type Recording struct {
	reader *bag.Reader
	path   string
	format format
	// setup is the last one, which has the definitions of all the others.
	setup *setup
}

// Is tells a recording from any other bag.
func Is(reader *bag.Reader) bool { return reader.Topic(setupTopic) != nil }

// Read reads the setup of a recording, which path names in errors. The reader stays the caller's to close.
func Read(reader *bag.Reader, path string) (r *Recording, err error) {
	if !Is(reader) {
		return nil, fmt.Errorf("%s: this bag is not a recording of a mission (make one with --record)", path)
	}
	r = &Recording{reader: reader, path: path}
	if r.format, err = newFormat(); err != nil {
		return nil, err
	}
	var last []byte
	for m, err := range reader.Messages(bag.Query{Topics: []string{setupTopic}, AsWritten: true}) {
		if err != nil {
			return nil, err
		}
		last = m.Data
	}
	if last == nil {
		return nil, fmt.Errorf("%s: the recording is empty: its run ended before it began", path)
	}
	if r.setup, err = r.readSetup(last); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func (r *Recording) readText(data []byte) ([]byte, error) {
	m, err := r.format.text.Decode(data)
	if err != nil {
		return nil, err
	}
	return []byte(m.Text("data")), nil
}

func (r *Recording) readSetup(data []byte) (*setup, error) {
	text, err := r.readText(data)
	var head struct{ Value struct{ Version int } }
	if err == nil {
		err = json.Unmarshal(text, &head)
	}
	if version := head.Value.Version; version > Version {
		return nil, fmt.Errorf("the recording has version %d, and this release reads up to %d (upgrade Espalier)", version, Version)
	}
	s := &setup{}
	if err == nil && head.Value.Version == 1 {
		s, err = readSetupV1(text)
	} else if err == nil {
		err = unmarshal(text, s, newDecoder(nil))
	}
	if err == nil && s.TickPeriod <= 0 {
		err = errors.New("it has no tick period")
	}
	if err != nil {
		return nil, fmt.Errorf("the recording's setup is damaged: %w", err)
	}
	return s, nil
}

// Node is the name, namespace, remaps and distribution of the recorded node.
func (r *Recording) Node() ros.Config { return r.setup.node() }

// Plan loads the recorded mission, or if mission is set, that file in its
// place. Names and types are the recorded run's. options gives the nodes
// written in Go.
func (r *Recording) Plan(mission string, options plan.Options) (*plan.Plan, error) {
	options.Resolve, options.Distro, options.Definitions = r.setup.node().Resolve, r.setup.Distro, r.setup.Definitions
	if mission != "" {
		return plan.Load(mission, options)
	}
	options.ReadFile, options.FindPackage, options.AmentPrefixes = r.setup.readFile, r.setup.findPackage, nil
	load := r.setup.Navigator.plan
	if r.setup.Mission != "" {
		load = func(options plan.Options) (*plan.Plan, error) { return plan.Load(r.setup.Mission, options) }
	}
	loaded, err := load(options)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: the recorded mission does not load:", r.path), err) //nolint:staticcheck // The problems follow, a line each.
	}
	loaded.Mission.TickPeriod = r.setup.TickPeriod
	return loaded, nil
}

// Holds tells whether the files of a plan, as readFile gives them, are the recorded ones.
func (r *Recording) Holds(loaded *plan.Plan, readFile func(string) ([]byte, error)) bool {
	own, err := newSetup(loaded, Options{ReadFile: readFile})
	texts := func(s *setup) (list [][]byte) {
		for _, text := range s.Files {
			list = append(list, text)
		}
		slices.SortFunc(list, bytes.Compare)
		return list
	}
	return err == nil && slices.EqualFunc(texts(own), texts(r.setup), bytes.Equal)
}

// ReadFile reads a file of the recorded mission.
func (r *Recording) ReadFile(path string) ([]byte, error) { return r.setup.readFile(path) }

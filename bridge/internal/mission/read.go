package mission

import (
	"os"
	"path/filepath"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/yamltext"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	defaultTickRate = 50
	slowestTickRate = 0.1
	fastestTickRate = 1000
)

// Options says where a mission's files and types come from.
type Options struct {
	Distro        string
	AmentPrefixes []string
	// Definitions holds texts of interfaces by full name, as a bag embeds them. They come before all others.
	Definitions map[string]string
	// FindPackage gives the folder for an <include ros_pkg>. By default it is under AmentPrefixes.
	FindPackage func(name string) (string, error)
	// ReadFile replaces the disk, as for embedded or recorded missions.
	ReadFile func(path string) ([]byte, error)
}

// ForTrees says where the mission's tree files come from.
func (o Options) ForTrees() executive.LoadOptions {
	if o.FindPackage == nil {
		o.FindPackage = executive.PackagesUnder(o.AmentPrefixes)
	}
	return executive.LoadOptions{ReadFile: o.ReadFile, FindPackage: o.FindPackage}
}

// Source reads a file with ReadFile, or else from the disk.
func (o Options) Source(path string) ([]byte, error) {
	if o.ReadFile == nil {
		return yamltext.ReadLimited(path)
	}
	return o.ReadFile(path)
}

// Read reads a mission. Unless the file cannot be parsed at all it returns the
// mission even with problems, so that those of its tree can be listed too.
func Read(path string, options Options) (*Mission, executive.Diagnostics) {
	if ext := filepath.Ext(path); ext == ".xml" || ext == ".btproj" {
		return nil, executive.Diagnostics{{File: path, Message: "this is a tree, not a mission", Hint: "give the YAML file that names it under 'tree:'"}}
	}
	file, err := yamlfile.Read(path, options.Source)
	if err != nil {
		return nil, err.(executive.Diagnostics) //nolint:errorlint // Read returns nothing else.
	}
	if file.Root.Has("mission") && !file.Root.Has("tree") {
		return nil, executive.Diagnostics{{File: path, Message: "this is a scenario, not a mission", Hint: "give the file that it names under 'mission:', or run it with espalier test"}}
	}
	keys := []string{"version", "tree", "main_tree", "tick_rate", "blackboard", "inputs", "interfaces", "functions"}
	for _, section := range sections {
		keys = append(keys, section.key)
	}
	top := file.Root.Mapping(append(keys, "decorators", "locks", "invariants", "nav2")...)
	top.Version(Version)
	m := &Mission{
		Path:       path,
		Tree:       text(top.Require("tree", "door.xml")),
		MainTree:   text(top.Get("main_tree")),
		TickPeriod: time.Duration(float64(time.Second) / top.Get("tick_rate").Number(defaultTickRate, slowestTickRate, fastestTickRate)),
		Nav2:       readNav2(top.Get("nav2"), options.Distro),
		Blackboard: map[string]executive.Value{},
	}
	if m.Tree.Value != "" {
		m.Tree.Value = m.beside(m.Tree.Value)
	}
	for _, entry := range top.Get("blackboard").Entries() {
		m.Blackboard[entry.Name] = entry.Value.Value()
	}
	m.readInputs(top.Get("inputs"), top.Get("blackboard"))
	m.readInterfaces(top.Get("interfaces"), options)
	for _, section := range sections {
		for _, entry := range top.Get(section.key).Entries() {
			m.Leaves = append(m.Leaves, section.read(m, entry))
		}
	}
	for _, entry := range top.Get("decorators").Entries() {
		m.Decorators = append(m.Decorators, readDecorator(entry))
	}
	for _, entry := range top.Get("locks").Entries() {
		m.Locks = append(m.Locks, readLock(entry))
	}
	for _, item := range top.Get("invariants").List() {
		if invariant, ok := readInvariant(item); ok {
			m.Invariants = append(m.Invariants, invariant)
		}
	}
	inFunctions := m.readFunctions(top.Get("functions"), options.Source)
	problems := append(file.Problems(), inFunctions...)
	if len(problems) == 0 {
		m.noteParts(file.Root)
	}
	return m, problems
}

// Blank is a mission that sets nothing, and has no tree.
func Blank(options Options) *Mission {
	m := &Mission{Nav2: readNav2(yamlfile.Node{}, options.Distro)}
	m.readInterfaces(yamlfile.Node{}, options)
	return m
}

func (m *Mission) beside(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(m.Path), path)
}

func (m *Mission) readInterfaces(list yamlfile.Node, options Options) {
	var folders []string
	for _, item := range list.List() {
		folder := m.beside(item.Text())
		if _, err := os.Stat(folder); err != nil && options.ReadFile == nil {
			item.Errorf("paths are relative to the mission file", "there is no folder %s", folder)
		}
		folders = append(folders, folder)
	}
	m.Types = msgs.NewRegistry(msgs.Options{
		Distro: options.Distro, Definitions: options.Definitions, AmentPrefixes: options.AmentPrefixes, Folders: folders, ReadFile: options.ReadFile,
	})
}

func text(n yamlfile.Node) Text { return Text{Value: n.Text(), At: n.Position()} }

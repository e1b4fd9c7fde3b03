// Package plan compiles a mission's trees for the core. A Plan and a Tree never
// change, so a compile that fails harms nothing, and any goroutine may use them.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/frames"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/nav2"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

// Options says how a mission is loaded.
type Options struct {
	mission.Options
	// Nodes holds the nodes written in Go. The default is the built-in ones.
	Nodes *executive.Registry
	// Resolve checks a topic, service or action name and gives it in full, so
	// that two spellings of one name share an endpoint and a resource. The
	// default puts names in the root namespace, unchecked.
	Resolve func(name string) (string, error)
	// Mock, if set, replaces parts of the mission's trees. Invariants about leaves that are then gone are dropped.
	Mock func(*executive.Document) *executive.Document
}

// Plan is a loaded mission.
type Plan struct {
	Mission  *mission.Mission
	Document *executive.Document
	// Endpoints are shared by every tree that the plan compiles. At first they are the main tree's.
	core.Endpoints

	graph     core.Graph
	registry  *executive.Registry
	constants *values.Constants
	// goNodes holds the IDs of the nodes that the program has added to the built-in ones, or replaced.
	goNodes map[string]bool
	// elsewhere has a hint for each node that only another distribution's Nav2 has.
	elsewhere map[string]string
	main      *Tree
	// untyped is set if a binding is too faulty to make its leaves.
	untyped bool
	// bare is set if there is no mission. Trees then read numbers as BehaviorTree.CPP does.
	bare bool
	// mocked is set by Options.Mock.
	mocked bool
	// unknownHint, if set, replaces the advice to bind an unknown node.
	unknownHint string
}

// Load reads a mission and compiles its main tree, if it has one. The error is
// an executive.Diagnostics with every problem of the mission and the tree.
func Load(path string, options Options) (*Plan, error) {
	m, problems := mission.Read(path, options.Options)
	// Without its functions, each use of one would be another problem.
	if m == nil || m.Tree.Value == "" || m.Functions.Unreadable {
		return nil, problems
	}
	p, unbound := newPlan(m, options)
	problems = append(problems, unbound...)
	var err error
	if p.Document, err = executive.Load(m.Tree.Value, options.ForTrees()); err != nil {
		return nil, append(problems, blameUnreadable(err, m.Tree)...)
	}
	if options.Mock != nil {
		p.Document, p.mocked = options.Mock(p.Document), true
	}
	if p.mainID() != "" {
		p.main, err = p.Tree("")
		problems = append(problems, diagnostics(err)...)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	if p.main != nil {
		p.Endpoints = p.main.Endpoints
	}
	return p, nil
}

// LoadBindings is Load without the tree, which need not exist. The plan compiles only other documents.
func LoadBindings(path string, options Options) (*Plan, error) {
	m, problems := mission.Read(path, options.Options)
	if m == nil {
		return nil, problems
	}
	p, unbound := newPlan(m, options)
	if err := append(problems, unbound...).Err(); err != nil {
		return nil, err
	}
	return p, nil
}

// Of is LoadBindings for a mission that is a value, and not a file.
func Of(m *mission.Mission, options Options) (*Plan, error) {
	p, unbound := newPlan(m, options)
	if err := unbound.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

// Bare is a plan with Nav2's nodes and no bindings, for looking at trees that have no mission.
func Bare(options Options) *Plan {
	p, _ := newPlan(mission.Blank(options.Options), options) // With no bindings there are no problems.
	p.bare = true
	// In a tree with no mission, nodes with these IDs are more likely someone's own.
	frames.Unregister(p.registry)
	return p
}

func newPlan(m *mission.Mission, options Options) (*Plan, executive.Diagnostics) {
	p := &Plan{Mission: m, registry: nodes.NewRegistry(), constants: constantsOf(m)}
	if options.Nodes != nil {
		p.goNodes, p.registry = added(options.Nodes, p.registry), options.Nodes.Clone()
	}
	p.graph = core.Graph{Types: m.Types, Resolve: options.Resolve, BoundActions: map[string]bool{}}
	if options.Resolve == nil {
		p.graph.Resolve = func(name string) (string, error) { return path.Join("/", name), nil }
	}
	for _, action := range m.Actions {
		p.noteBound(action.Name.Value)
	}
	for _, stream := range m.Streams {
		p.noteBound(stream.Name.Value)
	}
	problems := append(p.registerBindings(), p.linkLocks()...)
	problems = append(problems, p.registerFunctions()...)
	problems = append(problems, p.registerDecorators()...)
	frames.Register(p.registry, m.Nav2.PoseMaxAge)
	p.elsewhere = nav2.Register(p.registry, m.Nav2)
	return p, problems
}

func added(all, builtIn *executive.Registry) map[string]bool {
	ids := map[string]bool{}
	for _, id := range all.IDs() {
		spec, _ := all.Lookup(id)
		if original, _ := builtIn.Lookup(id); spec != original {
			ids[id] = true
		}
	}
	return ids
}

// noteBound lets a resource be named after an action or a stream.
func (p *Plan) noteBound(name string) {
	if _, keys := core.SplitName(name); len(keys) > 0 {
		p.graph.BoundPatterns = append(p.graph.BoundPatterns, name)
	} else if resolved, err := p.graph.Resolve(name); err == nil {
		p.graph.BoundActions[resolved] = true
	}
}

// Registry holds every node that the plan's trees may use. It is for look-up only.
func (p *Plan) Registry() *executive.Registry { return p.registry }

// Setup is that of a core for the plan's trees.
func (p *Plan) Setup() core.Setup {
	settings := p.Mission.Nav2
	return core.Setup{
		Endpoints: p.Endpoints, TickPeriod: p.Mission.TickPeriod,
		Poses: core.PoseLimits{MaxAge: settings.PoseMaxAge, Discovery: settings.Timeouts.Server},
	}
}

// With gives a plan whose trees share these endpoints, such as those that a core has open.
func (p *Plan) With(endpoints core.Endpoints) *Plan {
	with := *p
	with.Endpoints = endpoints
	if p.main != nil {
		if joined, err := endpoints.Join(p.main.Endpoints); err != nil || joined.Len() > endpoints.Len() {
			with.main = nil
		}
	}
	return &with
}

// WithRobot gives a plan that also follows the robot's pose and speed, whether or not a tree needs them.
func (p *Plan) WithRobot() (*Plan, error) {
	linker, settings := core.NewLinker(p.graph, p.Endpoints), p.Mission.Nav2
	_, poseErr := linker.Transforms(settings.Robot)
	odometry, typeErr := p.graph.Types.Message("nav_msgs/msg/Odometry")
	_, nameErr := p.graph.Resolve(settings.OdomTopic)
	if err := errors.Join(poseErr, typeErr, nameErr); err != nil {
		return nil, err
	}
	linker.Topic(settings.OdomTopic, odometry, transport.QoS{}, core.Feed{Kind: core.OdometryFeed})
	return p.With(linker.Endpoints()), nil
}

// mainID is empty if no tree is the main one.
func (p *Plan) mainID() string {
	id, _ := p.Document.MainTree()
	return cmp.Or(p.Mission.MainTree.Value, id)
}

// Tree compiles one of the mission's trees, or the main one for an empty ID.
// The tree's endpoints are the plan's, and then any more that it needs.
func (p *Plan) Tree(id string) (*Tree, error) {
	if p.Document == nil {
		return nil, executive.Diagnostics{{Message: "there is no tree without a mission", Hint: "name one"}}
	}
	id = cmp.Or(id, p.mainID())
	isMain := id == p.mainID()
	if isMain && p.main != nil {
		return p.main, nil
	}
	if known := p.Document.Trees(); !slices.Contains(known, id) {
		return nil, executive.Diagnostics{p.noSuchTree(id, known)}
	}
	tree, problems := p.compile(p.Document, id, isMain, executive.NoStandIns)
	if tree == nil {
		// With unbound leaves stood in for, the checks that need the whole tree can speak too.
		_, more := p.compile(p.Document, id, isMain, executive.AllStandIns)
		problems = append(problems, more...)
	}
	if len(problems) > 0 {
		return nil, distinct(problems)
	}
	return tree, nil
}

// TreeOf is Tree for the main tree of another document.
func (p *Plan) TreeOf(document *executive.Document) (*Tree, error) {
	id, hasMain := document.MainTree()
	if !hasMain {
		return nil, executive.Diagnostics{{
			File: document.Files()[0], Message: "none of its trees is the main one", Hint: "add main_tree_to_execute to <root>",
		}}
	}
	tree, problems := p.compile(document, id, false, executive.NoStandIns)
	if len(problems) > 0 {
		return nil, distinct(problems)
	}
	return tree, nil
}

// Sketch compiles a tree of any document, with stand-ins for the nodes that the
// plan lacks. The result is to be looked at, and not run. It is nil if even that fails.
func (p *Plan) Sketch(document *executive.Document, id string) (*Tree, executive.Diagnostics) {
	return p.compile(document, id, false, executive.AllStandIns)
}

func (p *Plan) noSuchTree(id string, known []string) executive.Diagnostic {
	m := p.Mission
	if id == "" {
		return yamlfile.Problem(m.Tree.At, "add main_tree to the mission, or main_tree_to_execute to <root>",
			"%s holds %d trees, and none is the main one", m.Tree.Value, len(known))
	}
	return yamlfile.Problem(cmp.Or(m.MainTree.At, m.Tree.At), yamlfile.Choices(id, known), "%s has no tree %q", m.Tree.Value, id)
}

// blameUnreadable moves an error about a whole tree file to the line that names it.
func blameUnreadable(err error, tree mission.Text) executive.Diagnostics {
	list := slices.Clone(diagnostics(err))
	for i, d := range list {
		if d.Line == 0 && d.File == tree.Value {
			list[i] = yamlfile.Problem(tree.At, "the path is relative to the mission file", "%s", fmt.Sprint(d.File, ": ", d.Message))
		}
	}
	return list
}

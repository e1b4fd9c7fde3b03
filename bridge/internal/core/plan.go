package core

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/nav2"
	"github.com/espalier-bt/espalier/executive"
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
}

// Plan is a loaded mission: its trees, and the endpoints that they need.
type Plan struct {
	Mission  *mission.Mission
	Document *executive.Document
	Endpoints

	options     Options
	registry    *executive.Registry
	trees       map[string]*Tree
	actionNames map[string]bool
	// building is the tree being compiled, which the leaves' build functions fill in.
	building *Tree
	// feed is the use of the topic being linked.
	feed Feed
	// untyped is set if a binding is too faulty to make its leaves.
	untyped bool
	// bare is set if there is no mission. Trees then read numbers as BehaviorTree.CPP does.
	bare bool
}

// Tree is one compiled tree of a plan.
type Tree struct {
	Program *executive.Program
	Nodes   []executive.NodeInfo
	// Leaves describes the nodes that are bound to the ROS graph.
	Leaves     map[executive.NodeID]Leaf
	Invariants []Invariant
	Warnings   executive.Diagnostics

	waits       []wait
	conditions  []*condition
	conditionAt map[executive.NodeID]*condition
	// byTopic lists the conditions of each topic.
	byTopic map[int][]*condition
	// awaited lists the invariants that wait for each leaf to succeed.
	awaited   map[executive.NodeID][]int
	keysRead  []keyUse
	keysSet   []string
	keysKnown map[string]bool
	problems  executive.Diagnostics
}

// LeafKind says what a leaf is bound to.
type LeafKind uint8

// The kinds of leaf.
const (
	ConditionLeaf LeafKind = iota + 1
	ActionLeaf
	ServiceLeaf
	PublisherLeaf
)

// Leaf is a node that is bound to the ROS graph.
type Leaf struct {
	Kind LeafKind
	// Endpoint indexes the list in Endpoints for that kind.
	Endpoint int
	// Resource is an action's, or goals.NoResource.
	Resource int
	// Replaces is set for a Nav2 action that may replace its running goal.
	Replaces bool
}

// Load reads a mission and compiles its main tree, if it has one. The error is
// an executive.Diagnostics with every problem of the mission and the tree.
func Load(path string, options Options) (*Plan, error) {
	m, problems := mission.Read(path, options.Options)
	if m == nil || m.Tree.Value == "" {
		return nil, problems
	}
	p := newPlan(m, options)
	problems = append(problems, p.registerBindings()...)
	nav2.Register(p.registry, navLinker{p})
	var err error
	if p.Document, err = executive.Load(m.Tree.Value, options.ForTrees()); err != nil {
		return nil, append(problems, blameUnreadable(err, m.Tree)...)
	}
	if _, hasMain := p.mainTree(); hasMain {
		_, err = p.Tree("")
		problems = append(problems, diagnostics(err)...)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan) mainTree() (string, bool) {
	if id := p.Mission.MainTree.Value; id != "" {
		return id, true
	}
	return p.Document.MainTree()
}

// Tree compiles a tree, or the main one for an empty ID. That may add endpoints.
func (p *Plan) Tree(id string) (*Tree, error) {
	main, _ := p.mainTree()
	id = cmp.Or(id, main)
	if tree, ok := p.trees[id]; ok {
		return tree, nil
	}
	if known := p.Document.Trees(); !slices.Contains(known, id) {
		return nil, executive.Diagnostics{p.noSuchTree(id, known)}
	}
	tree, problems := p.compile(id, id == main, executive.NoStandIns)
	if tree.Program == nil {
		// With unbound leaves stood in for, the checks that need the whole tree can speak too.
		_, more := p.compile(id, id == main, executive.AllStandIns)
		problems = append(problems, more...)
	}
	if len(problems) > 0 {
		return nil, distinct(problems)
	}
	p.trees[id] = tree
	return tree, nil
}

func (p *Plan) compile(id string, isMain bool, standIns executive.StandIns) (*Tree, executive.Diagnostics) {
	tree := &Tree{Leaves: map[executive.NodeID]Leaf{}, byTopic: map[int][]*condition{}, conditionAt: map[executive.NodeID]*condition{}}
	p.building = tree
	program, err := executive.Compile(p.Document, p.registry, executive.CompileOptions{
		Tree: id, Blackboard: p.Mission.Blackboard, StandIns: standIns, StrictNumbers: !p.bare,
		UnknownHint: "bind it under conditions, actions, services or publishers in " + p.Mission.Path,
	})
	p.building = nil
	if err != nil {
		return tree, append(tree.problems, diagnostics(err)...)
	}
	tree.Program, tree.Nodes, tree.Warnings = program, program.Nodes(), append(tree.Warnings, program.Warnings()...)
	tree.checkKeys(p.Mission)
	tree.checkUnknowns()
	tree.findLaterParts()
	tree.waits = findWaits(tree.Nodes)
	if standIns == executive.NoStandIns && !p.untyped {
		tree.bindInvariants(p.Mission.Invariants, isMain)
	}
	return tree, tree.problems
}

func (p *Plan) noSuchTree(id string, known []string) executive.Diagnostic {
	m := p.Mission
	if id == "" {
		return yamlfile.Problem(m.Tree.At, "add main_tree to the mission, or main_tree_to_execute to <root>",
			"%s holds %d trees, and none is the main one", m.Tree.Value, len(known))
	}
	return yamlfile.Problem(cmp.Or(m.MainTree.At, m.Tree.At), yamlfile.Choices(id, known), "%s has no tree %q", m.Tree.Value, id)
}

func (p *Plan) registerBindings() (problems executive.Diagnostics) {
	register := func(b mission.Binding, kind executive.NodeKind, traits executive.Traits, typed bool, build func(*executive.Builder) behavior) {
		if b.Name.Value == "" {
			typed = false
		} else if _, err := p.resolve(b.Name.Value); err != nil {
			problems = append(problems, yamlfile.Problem(b.Name.At, "use letters, digits, _ and /", "%v", err))
		}
		if !typed {
			p.untyped = true
			// The mission has said what is wrong; the leaf must not also count as unbound.
			build = func(b *executive.Builder) behavior {
				b.Attributes()
				return behavior{Tick: func(c *executive.Context, _ *executive.NoState) executive.Status { return executive.Failure }}
			}
		}
		if err := executive.Register(p.registry, executive.Spec{ID: b.ID.Value, Kind: kind, Traits: traits}, build); err != nil {
			problems = append(problems, yamlfile.Problem(b.ID.At, "", "%v", err))
		}
	}
	for _, c := range p.Mission.Conditions {
		traits := executive.Traits{Effect: executive.Senses}
		if c.Fresh {
			traits.Takes = executive.Brief
		}
		register(c.Binding, executive.Condition, traits, c.Type != nil && c.When.Value != "", func(b *executive.Builder) behavior {
			if c.Pose.Of != "" {
				return p.buildPoseCondition(b, c)
			}
			return p.buildCondition(b, c)
		})
	}
	for _, a := range p.Mission.Actions {
		traits := executive.Traits{Effect: executive.Acts, Takes: executive.Long}
		register(a.Binding, executive.Action, traits, a.Type != nil, func(b *executive.Builder) behavior { return p.buildAction(b, a) })
	}
	for _, s := range p.Mission.Services {
		traits := executive.Traits{Effect: executive.Acts, Takes: executive.Brief}
		register(s.Binding, executive.Action, traits, s.Type != nil, func(b *executive.Builder) behavior { return p.buildService(b, s) })
	}
	for _, pub := range p.Mission.Publishers {
		traits := executive.Traits{Effect: executive.Acts, Returns: executive.OneOf(executive.Success)}
		register(pub.Binding, executive.Action, traits, pub.Type != nil, func(b *executive.Builder) behavior { return p.buildPublisher(b, pub) })
	}
	return problems
}

// behavior is that of a bound leaf, whose state lives in the Core.
type behavior = executive.Behavior[executive.NoState]

func (t *Tree) problem(at executive.Position, hint, format string, args ...any) {
	t.problems = append(t.problems, yamlfile.Problem(at, hint, format, args...))
}

func diagnostics(err error) executive.Diagnostics {
	var list executive.Diagnostics
	if err != nil && !errors.As(err, &list) {
		list = executive.Diagnostics{{Message: err.Error()}}
	}
	return list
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

// distinct drops repeats, as when many leaves share one faulty binding.
func distinct(list executive.Diagnostics) executive.Diagnostics {
	seen := map[executive.Diagnostic]bool{}
	return slices.DeleteFunc(list, func(d executive.Diagnostic) bool {
		repeated := seen[d]
		seen[d] = true
		return repeated
	})
}

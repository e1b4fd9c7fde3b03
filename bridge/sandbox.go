package bridge

import (
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

// Sandbox is a tree file or a mission, to be ticked by hand with no robot, as trace and bench do.
type Sandbox struct {
	Document *executive.Document
	// Nodes holds every node that Run knows, but for the leaves in Missing. Add your stand-ins for those.
	Nodes *executive.Registry
	// Missing lists the bindings and Nav2's leaves that need a robot, and those that the trees declare as their own.
	Missing []executive.Spec

	plan *plan.Plan
}

// OpenSandbox reads a tree file, or a mission if the path is that of a YAML file.
func OpenSandbox(path string, load LoadOptions) (_ *Sandbox, err error) {
	options := load.forNode(load.offlineNode())
	if options.Nodes == nil {
		options.Nodes = nodes.NewRegistry()
	}
	s, declared := &Sandbox{}, map[string]bool{}
	if !isYAML(path) {
		s.plan = plan.Bare(options)
	} else if s.plan, err = plan.LoadBindings(path, options); err != nil {
		return nil, err
	} else {
		path = s.plan.Mission.Tree.Value
	}
	if s.Document, err = executive.Load(path, options.ForTrees()); err != nil {
		return nil, err
	}
	for _, model := range s.Document.Declared() {
		// A mission says what its trees' nodes are.
		declared[model.ID] = s.plan.Mission.Path == ""
	}
	s.Nodes = s.plan.Registry().Clone()
	for _, id := range s.Nodes.IDs() {
		spec, _ := s.Nodes.Lookup(id)
		own, isOwn := options.Nodes.Lookup(id)
		isLeaf := spec.Kind == executive.Action || spec.Kind == executive.Condition
		if isLeaf && (!isOwn || own != spec) && (spec.Traits.Effect != executive.Pure || declared[id]) {
			s.Nodes.Remove(id)
			s.Missing = append(s.Missing, spec)
		}
	}
	return s, nil
}

// NewMachine compiles a tree with Nodes. It takes the options' Tree, Blackboard and UnknownHint.
// To Nav2's decorators, the robot stands still at the origin.
func (s *Sandbox) NewMachine(options executive.CompileOptions) (*executive.Machine, error) {
	return s.plan.Detached(s.Document, s.Nodes, options)
}

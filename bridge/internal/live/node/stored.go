package node

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/store"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/executive"
)

const (
	stateParameter  = "state"
	resumeParameter = "resume"

	resumePaused = "paused"
	resumeAuto   = "auto"
	resumeNever  = "never"
)

// stateSettings declares the parameters of a node that can keep its mission on disk.
func (n *Node) stateSettings() []params.Declaration {
	resume := n.Setting(resumeParameter, resumePaused, "what a start does with an unfinished mission")
	whileUnconfigured := resume.Check
	resume.Check = func(value any) error {
		if !slices.Contains([]any{resumePaused, resumeAuto, resumeNever}, value) {
			return fmt.Errorf("it must be paused, auto or never, and is %.40q", value)
		}
		return whileUnconfigured(value)
	}
	return []params.Declaration{n.Setting(stateParameter, "", "a folder in which a mission outlasts a restart"), resume}
}

// stored is the state of a loaded mission.
type stored struct {
	folder, resume string
	// store is nil until open, and if there is no folder.
	store *store.Store
	// unfinished is what it held, until that is submitted.
	unfinished *core.Restart
}

func (n *Node) newStored() *stored {
	if !slices.Contains(n.Params.Names(), stateParameter) {
		return &stored{}
	}
	return &stored{
		folder: params.Get[string](n.Params, stateParameter), resume: params.Get[string](n.Params, resumeParameter),
	}
}

// open may run on any goroutine. With a treeID, a mission of any other tree is refused.
func (s *stored) open(n *Node, loaded *plan.Plan, treeID string) (err error) {
	if s.folder == "" {
		if s.resume == resumeAuto {
			n.Log.Warn("resume is auto, and no state folder is given: the mission will not outlast a restart")
		}
		return nil
	}
	if s.store, err = store.Open(s.folder, loaded); err != nil {
		return executive.Diagnostics{{Message: err.Error(), Hint: "give each executive a writable folder of its own"}}
	}
	if s.resume == resumeNever {
		aside, err := s.store.SetAside()
		if aside != "" && err == nil {
			n.Log.Warn("the stored mission is set aside in " + aside + ": starting afresh")
		}
		return err
	}
	s.unfinished, err = s.store.Unfinished()
	if err == nil && s.unfinished != nil && treeID != "" && s.unfinished.Tree.Program.Tree() != treeID {
		err = fmt.Errorf("it is of the tree %s, and not of %s", s.unfinished.Tree.Program.Tree(), treeID)
	}
	if err != nil {
		return executive.Diagnostics{{
			File: s.folder, Message: "the stored state is kept, and not used: " + err.Error(),
			Hint: "to set it aside and start afresh, give --resume never",
		}}
	}
	return nil
}

func (s *stored) close() error {
	if s == nil || s.store == nil {
		return nil
	}
	closing := s.store
	s.store = nil
	return closing.Close()
}

// job gives, once, the job that takes up the unfinished mission, or nil.
func (s *stored) job() *Job {
	restart := s.unfinished
	if restart == nil {
		return nil
	}
	s.unfinished = nil
	return &Job{restart: restart, Compile: func(open *plan.Plan) (*plan.Tree, Blackboard, error) {
		tree, err := open.Tree(restart.Tree.Program.Tree())
		return tree, nil, err
	}}
}

// giveUpStored keeps a mission that is on the disk, and does not run, from coming back after a stop.
func (n *Node) giveUpStored() error {
	if n.Host != nil {
		n.stored.unfinished = nil
		n.Host.GiveUp()
	} else if n.newStored().folder != "" {
		return errors.New("nothing runs, but a stored mission is kept until the node is configured: stop it then")
	}
	return nil
}

// takeUp starts a stored mission. One that an operator had paused stays so.
func (n *Node) takeUp(restart core.Restart, tree *core.Tree) error {
	restart.Tree = tree
	if err := n.Host.Apply(restart); err != nil {
		return errors.New("the stored mission cannot be taken up: " + err.Error())
	}
	given := n.Entries(n.Plan)
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if kept := n.Host.View().Machine().Get(key); !kept.Equal(given[key]) {
			n.Log.Warn(fmt.Sprintf("%s%s is %.200v as it was stored, and not %.200v as its parameter says",
				entriesPrefix, key, kept, given[key]))
		}
	}
	if n.stored.resume == resumeAuto && restart.Lasting.Run.Phase == core.Running {
		return n.Host.Apply(core.Resume{})
	}
	n.Log.Warn(fmt.Sprintf("an unfinished mission was found, and is paused; to carry on: "+
		"ros2 service call %s/resume std_srvs/srv/Trigger", n.ROS.FullName()))
	return nil
}

package node

import (
	"cmp"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	actionName    = "action_name"
	preempt       = "preempt"
	runOnActivate = "run_on_activate"

	// feedbackPeriod repeats feedback, for a client that was still being discovered when the leaves last changed.
	feedbackPeriod = time.Second
)

// TreeServer is the Role that serves BehaviorTree.ROS2's ExecuteTree action.
type TreeServer struct {
	node   *Node
	action *msgs.Action
	jobs   map[*ros.ServerGoal]*Job
	// trees belongs to the loader's goroutine until Loaded.
	trees map[string]compiled
}

// compiled is one tree of the mission. One that is only fit to be a subtree may not compile alone.
type compiled struct {
	tree *plan.Tree
	err  error
}

// Parameters implements Role.
func (s *TreeServer) Parameters(n *Node) []params.Declaration {
	s.node = n
	return append([]params.Declaration{
		n.treeSetting(),
		BondParameter(false),
		n.Setting(runOnActivate, false, "run the main tree on each activation, with no goal"),
		{Name: actionName, Default: "bt_execution", ReadOnly: true, Description: "the name of the ExecuteTree action"},
		{Name: preempt, Default: false, Description: "let a goal stop the running tree, instead of being rejected"},
	}, n.stateSettings()...)
}

// Ignores implements Role.
func (*TreeServer) Ignores(string) bool { return false }

// Autostarts implements Role.
func (*TreeServer) Autostarts() bool { return false }

// Serve implements Role.
func (s *TreeServer) Serve() (err error) {
	n := s.node
	name := params.Get[string](n.Params, actionName)
	if _, err := n.ROS.Config().Resolve(name); err != nil {
		return executive.Diagnostics{{Message: "parameter action_name: " + err.Error()}}
	}
	s.jobs = map[*ros.ServerGoal]*Job{}
	if s.action, err = n.ROS.Config().Types.Action("btcpp_ros2_interfaces/action/ExecuteTree"); err == nil {
		_, err = n.ROS.ActionServer(name, s.action, ros.ActionServerOptions{
			Goal:      s.onGoal,
			Canceling: func(goal *ros.ServerGoal) { n.Jobs.Cancel(s.jobs[goal], "cancelled by its client") },
		})
	}
	if err != nil {
		// Each of the action's five parts says the same.
		first, _, _ := strings.Cut(err.Error(), "\n")
		n.WarnMissing("the ExecuteTree action", errors.New(first))
	}
	return nil
}

// Loader implements Role. It compiles every tree, to know in advance its problems and its endpoints.
func (s *TreeServer) Loader(options plan.Options) func() (*plan.Plan, error) {
	path, trees := s.node.Mission(), map[string]compiled{}
	s.trees = trees
	return func() (*plan.Plan, error) {
		if path == "" {
			return nil, noMission()
		}
		loaded, err := plan.Load(path, options)
		if err != nil {
			return nil, err
		}
		for _, id := range loaded.Document.Trees() {
			tree, err := loaded.Tree(id)
			trees[id] = compiled{tree, err}
		}
		return loaded, nil
	}
}

// Loaded implements Role.
func (s *TreeServer) Loaded(loaded *plan.Plan) (options host.Options, err error) {
	n := s.node
	var usable []*plan.Tree
	for _, id := range loaded.Document.Trees() {
		if c := s.trees[id]; c.err != nil {
			n.Log.Warn("the tree " + id + " cannot be run by itself:\n" + c.err.Error())
		} else {
			usable, options.Later = append(usable, c.tree), append(options.Later, c.tree.Endpoints)
		}
	}
	id := params.Get[string](n.Params, treeID)
	if main, err := loaded.Tree(id); err == nil {
		n.LogWarnings(loaded, main)
	} else if id != "" || params.Get[bool](n.Params, runOnActivate) {
		return options, err
	}
	return options, n.CheckEntries(loaded, usable...)
}

// Activated implements Role.
func (s *TreeServer) Activated() {
	if n := s.node; params.Get[bool](n.Params, runOnActivate) {
		n.Jobs.Submit(s.newJob("", ""))
	}
}

func (s *TreeServer) newJob(id, payload string) *Job {
	n, loaded := s.node, s.node.Plan
	id = cmp.Or(id, params.Get[string](n.Params, treeID))
	target, known := s.trees[id]
	if !known {
		target.tree, target.err = loaded.Tree(id)
	}
	var given Blackboard
	return &Job{
		Prepare: func() (err error) {
			if target.err != nil {
				return target.err
			}
			given, err = readPayload(payload, keysOf(loaded, target.tree))
			return err
		},
		Compile: func(open *plan.Plan) (*plan.Tree, Blackboard, error) {
			entries := n.Entries(loaded)
			maps.Copy(entries, given)
			tree, err := open.Tree(id)
			return tree, entries, err
		},
	}
}

func (s *TreeServer) onGoal(goal *ros.ServerGoal) {
	n, refusal := s.node, ""
	if n.Jobs.Busy() && !params.Get[bool](n.Params, preempt) {
		refusal = "a tree is running (cancel its goal first, or set the parameter preempt)"
	}
	if !n.Admit(goal, refusal) {
		return
	}
	job := s.newJob(goal.Goal.Text("target_tree"), goal.Goal.Text("payload"))
	job.Changed = func(status Status) { s.feedback(goal, status) }
	repeat := n.ROS.Every(feedbackPeriod, func() {
		if n.Jobs.Live(job) {
			s.feedback(goal, n.status.Status)
		}
	})
	job.Ended = func(outcome Outcome) {
		repeat.Stop()
		delete(s.jobs, goal)
		// NodeStatus numbers the statuses as the engine does.
		result, err := s.action.Result.New(map[string]any{
			"node_status": map[string]any{"status": uint8(outcome.Root)}, "return_message": Text(outcome.Message()),
		})
		n.WarnUnsent(errors.Join(err, goal.Finish(outcome.GoalStatus(goal), result)))
	}
	s.jobs[goal] = job
	n.Jobs.Submit(job)
}

func (s *TreeServer) feedback(goal *ros.ServerGoal, status Status) {
	text := Outcome{Phase: status.Phase, Reason: strings.Join(status.Leaves, ", ")}.Message()
	feedback, err := s.action.Feedback.New(map[string]any{"message": Text(text)})
	if err == nil {
		err = goal.Feedback(feedback)
	}
	s.node.WarnUnsent(err)
}

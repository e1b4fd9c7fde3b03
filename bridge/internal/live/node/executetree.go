package node

import (
	"cmp"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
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
	tree *core.Tree
	err  error
}

// Parameters implements Role.
func (s *TreeServer) Parameters(n *Node) []params.Declaration {
	s.node = n
	return []params.Declaration{
		n.treeSetting(),
		BondParameter(false),
		n.Setting(runOnActivate, false, "run the main tree on each activation, with no goal"),
		{Name: actionName, Default: "bt_execution", ReadOnly: true, Description: "the name of the ExecuteTree action"},
		{Name: preempt, Default: false, Description: "let a goal stop the running tree, instead of being rejected"},
	}
}

// Ignores implements Role.
func (*TreeServer) Ignores(string) bool { return false }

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
			Canceling: func(goal *ros.ServerGoal) { n.Cancel(s.jobs[goal], "cancelled by its client") },
		})
	}
	if err != nil {
		// Each of the action's five parts says the same.
		first, _, _ := strings.Cut(err.Error(), "\n")
		n.Optional("the ExecuteTree action", errors.New(first))
	}
	return nil
}

// Loader implements Role. It compiles every tree, so that no goal has to, and each tree's servers are found in advance.
func (s *TreeServer) Loader(options core.Options) func() (*core.Plan, error) {
	path, trees := s.node.Mission(), map[string]compiled{}
	s.trees = trees
	return func() (*core.Plan, error) {
		if path == "" {
			return nil, noMission()
		}
		plan, err := core.Load(path, options)
		if err != nil {
			return nil, err
		}
		for _, id := range plan.Document.Trees() {
			tree, err := plan.Tree(id)
			trees[id] = compiled{tree, err}
		}
		return plan, nil
	}
}

// Loaded implements Role.
func (s *TreeServer) Loaded(plan *core.Plan) ([]host.Tap, error) {
	n := s.node
	var usable []*core.Tree
	for _, id := range plan.Document.Trees() {
		if c := s.trees[id]; c.err != nil {
			n.Log.Warn("the tree " + id + " cannot be run by itself:\n" + c.err.Error())
		} else {
			usable = append(usable, c.tree)
		}
	}
	id := params.Get[string](n.Params, treeID)
	if main, err := plan.Tree(id); err == nil {
		n.Warn(plan, main)
	} else if id != "" || params.Get[bool](n.Params, runOnActivate) {
		return nil, err
	}
	return nil, n.CheckEntries(plan, usable...)
}

// Activated implements Role.
func (s *TreeServer) Activated() {
	if n := s.node; params.Get[bool](n.Params, runOnActivate) {
		n.Submit(s.newJob("", ""))
	}
}

func (s *TreeServer) newJob(id, payload string) *Job {
	n, plan := s.node, s.node.Host.Core.Plan
	id = cmp.Or(id, params.Get[string](n.Params, treeID))
	target, known := s.trees[id]
	if !known {
		target.tree, target.err = plan.Tree(id)
	}
	var given Blackboard
	return &Job{
		Prepare: func() (err error) {
			if target.err != nil {
				return target.err
			}
			given, err = readPayload(payload, keysOf(plan, target.tree))
			return err
		},
		Begin: func() (string, Blackboard, error) {
			entries := n.Entries(plan)
			maps.Copy(entries, given)
			return id, entries, nil
		},
	}
}

func (s *TreeServer) onGoal(goal *ros.ServerGoal) {
	n, objection := s.node, ""
	if n.Busy() && !params.Get[bool](n.Params, preempt) {
		objection = "a tree is running (cancel its goal first, or set the parameter preempt)"
	}
	if !n.Admit(goal, objection) {
		return
	}
	job := s.newJob(goal.Goal.Text("target_tree"), goal.Goal.Text("payload"))
	job.Changed = func(status Status) { s.feedback(goal, status) }
	repeat := n.ROS.Every(feedbackPeriod, func() {
		if n.Live(job) {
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
		n.Sent(errors.Join(err, goal.Finish(outcome.GoalStatus(goal), result)))
	}
	s.jobs[goal] = job
	n.Submit(job)
}

func (s *TreeServer) feedback(goal *ros.ServerGoal, status Status) {
	text := Outcome{Phase: status.Phase, Reason: strings.Join(status.Leaves, ", ")}.Message()
	feedback, err := s.action.Feedback.New(map[string]any{"message": Text(text)})
	if err == nil {
		err = goal.Feedback(feedback)
	}
	s.node.Sent(err)
}

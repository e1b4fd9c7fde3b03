package navigator

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	recoveriesKey = "number_recoveries"
	mostPoses     = 10_000
)

// navigation is one run of a tree. A pre-empting goal takes it over.
type navigation struct {
	*Navigator
	server *server
	// file is the tree's.
	file string
	job  *node.Job
	goal *ros.ServerGoal
	// entries are those of the goal, for a tree that has yet to start.
	entries node.Blackboard
	began   time.Time
	route   route
}

func (v *Navigator) onGoal(s *server, goal *ros.ServerGoal) {
	n, nav, refusal := v.node, v.latest, ""
	busy := nav != nil && n.Jobs.Wanted(nav.job)
	if busy && nav.server != s {
		refusal = nav.server.name + " is running (cancel its goal first)"
	}
	if !n.Admit(goal, refusal) {
		return
	}
	file := cmp.Or(goal.Goal.Text("behavior_tree"), s.defaultTree.path)
	// A goal that cannot be used leaves the running one alone.
	entries, err := v.entriesFor(s, goal.Goal)
	switch {
	case err != nil:
	case file == "":
		err = s.noTree()
	case !busy:
		v.start(s, goal, file, entries)
	case filepath.Clean(file) != filepath.Clean(nav.file):
		err = fmt.Errorf("it cannot pre-empt a goal with another tree, %s (cancel that goal first)", nav.file)
	default:
		err = nav.takeOver(goal, entries)
	}
	if err != nil {
		n.Log.Error("aborted a goal: " + err.Error())
		v.finish(s, goal, ros.GoalAborted, 0, err.Error())
	}
}

func (v *Navigator) start(s *server, goal *ros.ServerGoal, file string, entries node.Blackboard) {
	n := v.node
	nav := &navigation{Navigator: v, server: s, file: file, goal: goal, entries: entries, job: &node.Job{}}
	document, isOwn := s.defaultTree.document, file != s.defaultTree.path
	if isOwn {
		options := executive.LoadOptions{FindPackage: v.findPackage}
		nav.job.Prepare = func() (err error) {
			document, err = executive.Load(file, options)
			return err
		}
	}
	nav.job.Compile = func(open *plan.Plan) (*plan.Tree, node.Blackboard, error) {
		tree, err := compile(open, document)
		if err != nil {
			return nil, nil, err
		}
		// A default tree's warnings were logged when it loaded.
		if isOwn {
			for _, warning := range tree.Warnings {
				n.Log.Warn(warning.Error())
			}
		}
		all := n.Entries(open)
		maps.Copy(all, nav.entries)
		nav.began = n.Now()
		return tree, all, nil
	}
	feedback := n.ROS.Every(feedbackPeriod, nav.feedback)
	nav.job.Ended = func(outcome node.Outcome) {
		feedback.Stop()
		status, code, reason := outcome.GoalStatus(nav.goal), uint16(0), ""
		if status == ros.GoalAborted {
			reason = outcome.Message()
			if outcome.Phase == core.Failed {
				code = nav.errorCode()
			}
		}
		v.finish(s, nav.goal, status, code, reason)
	}
	v.latest = nav
	n.Jobs.Submit(nav.job)
}

// takeOver gives the running tree a new goal, and halts nothing.
func (nav *navigation) takeOver(goal *ros.ServerGoal, entries node.Blackboard) error {
	if nav.node.Jobs.Live(nav.job) {
		if err := nav.node.Host.Apply(core.SetEntries{Blackboard: entries}); err != nil {
			return err
		}
	}
	nav.node.Log.Info("a new goal pre-empts the running one")
	nav.finish(nav.server, nav.goal, ros.GoalAborted, 0, node.Preempted)
	nav.goal, nav.entries, nav.began = goal, entries, nav.node.Now()
	return nil
}

// errorCode is the lowest that is not 0.
func (nav *navigation) errorCode() (lowest uint16) {
	for _, key := range params.Get[[]string](nav.node.Params, errorKeys) {
		code, _ := nav.node.Host.View().Machine().Get(key).Int()
		if code > 0 && code <= math.MaxUint16 && (lowest == 0 || uint16(code) < lowest) {
			lowest = uint16(code)
		}
	}
	return lowest
}

func (v *Navigator) entriesFor(s *server, goal *msgs.Message) (node.Blackboard, error) {
	var target executive.Value
	var err error
	if s == v.toPose {
		target, err = v.inGlobalFrame(goal.Message("pose"))
	} else {
		target, err = v.allInGlobalFrame(goal)
	}
	return node.Blackboard{v.text(s.keyParameter): target, recoveriesKey: executive.Int(0)}, err
}

func (v *Navigator) allInGlobalFrame(goal *msgs.Message) (executive.Value, error) {
	path := "poses"
	if goal.Message(path) != nil {
		path = "poses.goals" // a nav_msgs/Goals, after Jazzy
	}
	if count := goal.Len(path); count == 0 || count > mostPoses {
		return executive.Value{}, fmt.Errorf("it has %d poses: give from 1 to %d", count, mostPoses)
	}
	var list []executive.Value
	for i, pose := range goal.Messages(path) {
		value, err := v.inGlobalFrame(pose)
		if err != nil {
			return executive.Value{}, fmt.Errorf("poses[%d]: %w", i, err)
		}
		list = append(list, value)
	}
	return executive.NewList(list...), nil
}

// inGlobalFrame takes a pose with no frame to be in the global one.
func (v *Navigator) inGlobalFrame(stamped *msgs.Message) (executive.Value, error) {
	global := v.node.Plan.Mission.Nav2.Robot.In
	for _, field := range []string{"position.x", "position.y", "position.z", "orientation.x", "orientation.y", "orientation.z", "orientation.w"} {
		if x := stamped.Float("pose." + field); math.IsNaN(x) || math.IsInf(x, 0) {
			return executive.Value{}, fmt.Errorf("the pose's %s is %v", field, x)
		}
	}
	placed, err := stamped.With("header.frame_id", global)
	if frame := stamped.Text("header.frame_id"); err == nil && frame != "" && frame != global {
		origin, lookUpErr := v.node.Host.View().Pose(tf.Pair{Of: frame, In: global})
		if lookUpErr != nil {
			return executive.Value{}, fmt.Errorf("the pose cannot be transformed from %q into %q: %w", frame, global, lookUpErr)
		}
		placed, err = placed.With("pose", origin.Apply(tf.OfPose(stamped.Message("pose"))).PoseFields())
	}
	if err != nil {
		return executive.Value{}, err
	}
	return values.Of(placed), nil
}

package navigator

import (
	"cmp"
	"errors"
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
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	recoveriesKey = "number_recoveries"
	mostPoses     = 10_000
	waypointType  = "nav2_msgs/msg/WaypointStatus"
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
	tree    *core.Tree
	uptake  uptake
	// failures holds the last failure of the leaves that write each entry with an error code.
	failures map[string]string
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
	code := unknownError
	switch {
	case errors.Is(err, errTransform):
		code = badTransform
	case err != nil:
	case file == "":
		code, err = badTree, s.noTree()
	case !busy:
		v.start(s, goal, file, entries)
	case filepath.Clean(file) != filepath.Clean(nav.file):
		err = fmt.Errorf("it cannot pre-empt a goal with another tree, %s (cancel that goal first)", nav.file)
	default:
		err = nav.takeOver(goal, entries)
	}
	if err != nil {
		n.Log.Error("aborted a goal: " + err.Error())
		v.finish(s, goal, ros.GoalAborted, result{code: s.code(code), reason: err.Error()})
	}
}

func (v *Navigator) start(s *server, goal *ros.ServerGoal, file string, entries node.Blackboard) {
	n := v.node
	nav := &navigation{
		Navigator: v, server: s, file: file, goal: goal, entries: entries, job: &node.Job{}, failures: map[string]string{},
	}
	document, isOwn := s.defaultTree.document, file != s.defaultTree.path
	if isOwn {
		library := v.library
		nav.job.Prepare = func() (err error) {
			document, err = library.load(file)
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
		nav.began, nav.tree, v.running = n.Now(), tree.Tree, nav
		return tree, all, nil
	}
	feedback := n.ROS.Every(feedbackPeriod, nav.feedback)
	nav.job.Ended = func(outcome node.Outcome) {
		feedback.Stop()
		nav.ended(outcome)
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
		nav.uptake = uptake{stage: unplanned, target: finalPose(entries[nav.key(nav.server, nav.server.keyParameter)])}
	}
	nav.node.Log.Info("a new goal pre-empts the running one")
	nav.finish(nav.server, nav.goal, ros.GoalAborted, result{reason: node.Preempted})
	nav.goal, nav.entries, nav.began = goal, entries, nav.node.Now()
	return nil
}

func (nav *navigation) ended(outcome node.Outcome) {
	status := outcome.GoalStatus(nav.goal)
	if status == ros.GoalSucceeded && nav.uptake.stage != takenUp {
		outcome.Phase, outcome.Reason = core.Stopped, "the tree had finished the goal that this one pre-empted"
		status = outcome.GoalStatus(nav.goal)
		if status == ros.GoalAborted && nav.latest == nav && nav.node.Accepting() {
			nav.node.Log.Info(outcome.Reason + ": running it again")
			nav.start(nav.server, nav.goal, nav.file, nav.entries)
			return
		}
	}
	nav.finish(nav.server, nav.goal, status, nav.resultOf(outcome, status))
}

func (v *Navigator) entriesFor(s *server, goal *msgs.Message) (node.Blackboard, error) {
	var target executive.Value
	var err error
	if s == v.toPose {
		target, err = v.inGlobalFrame(goal.Message("pose"))
	} else {
		target, err = v.allInGlobalFrame(goal)
	}
	entries := node.Blackboard{v.key(s, s.keyParameter): target, recoveriesKey: executive.Int(0)}
	if field, missing := s.action.Result.Field("waypoint_statuses"); missing == nil && err == nil {
		entries[v.key(s, waypointsKey)], err = pendingWaypoints(field.Type, target)
	}
	return entries, err
}

func pendingWaypoints(status *msgs.Type, poses executive.Value) (_ executive.Value, err error) {
	list, _ := poses.List()
	statuses := make([]*msgs.Message, list.Len())
	for i := 0; i < len(statuses) && err == nil; i++ {
		pose, _ := values.Message(list.Index(i))
		statuses[i], err = status.New(map[string]any{"waypoint_index": i, "waypoint_pose": pose})
	}
	return values.Of(statuses), err
}

// finalPose takes what entriesFor made of a goal.
func finalPose(target executive.Value) *msgs.Message {
	if list, isList := target.List(); isList {
		target = list.Index(list.Len() - 1)
	}
	stamped, _ := values.Message(target)
	return stamped.Message("pose")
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
		if header := goal.Message("poses.header"); header != nil {
			pose = underHeader(pose, header)
		}
		value, err := v.inGlobalFrame(pose)
		if err != nil {
			return executive.Value{}, fmt.Errorf("poses[%d]: %w", i, err)
		}
		list = append(list, value)
	}
	return executive.NewList(list...), nil
}

// underHeader gives a pose its list's frame and stamp, where it has none of its own.
func underHeader(pose, header *msgs.Message) *msgs.Message {
	// Both headers are of one type, so the fields fit.
	if pose.Text("header.frame_id") == "" {
		pose, _ = pose.With("header.frame_id", header.Text("frame_id"))
	}
	if tf.Stamp(pose) == 0 {
		pose, _ = pose.With("header.stamp", header.Message("stamp"))
	}
	return pose
}

// inGlobalFrame takes a pose with no frame to be in the global one.
func (v *Navigator) inGlobalFrame(stamped *msgs.Message) (executive.Value, error) {
	global := v.node.Plan.Mission.Nav2.Robot.In
	for _, field := range []string{
		"position.x", "position.y", "position.z", "orientation.x", "orientation.y", "orientation.z", "orientation.w",
	} {
		if x := stamped.Float("pose." + field); math.IsNaN(x) || math.IsInf(x, 0) {
			return executive.Value{}, fmt.Errorf("the pose's %s is %v", field, x)
		}
	}
	placed, err := stamped.With("header.frame_id", global)
	if frame := stamped.Text("header.frame_id"); err == nil && frame != "" && frame != global {
		origin, lookUpErr := v.node.Host.View().Pose(tf.Pair{Of: frame, In: global})
		if lookUpErr != nil {
			return executive.Value{}, fmt.Errorf("%w from %q into %q: %w", errTransform, frame, global, lookUpErr)
		}
		placed, err = placed.With("pose", origin.Apply(tf.OfPose(stamped.Message("pose"))).PoseFields())
	}
	if err != nil {
		return executive.Value{}, err
	}
	return values.Of(placed), nil
}

package navigator

import (
	"math"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	feedbackPeriod = 100 * time.Millisecond
	// Below this speed, or this distance, no time is estimated.
	leastSpeed    = 0.01
	leastDistance = 0.1
)

// feedback says nothing while the robot's pose is unknown, as zeros would read as an arrival.
func (nav *navigation) feedback() {
	n := nav.node
	if !n.Jobs.Live(nav.job) {
		return
	}
	view, robot, now := n.Host.View(), n.Plan.Mission.Nav2.Robot, n.Now()
	pose, err := view.Pose(robot)
	if err != nil {
		return
	}
	goals, _ := view.Machine().Get(nav.key(nav.server, goalsKey)).List()
	path, _ := values.Message(view.Machine().Get(nav.key(nav.server, pathKey)))
	distance, planned := nav.route.remaining(path, pose)
	if !planned {
		distance = straightLine(pose, view.Machine().Get(nav.key(nav.server, nav.server.keyParameter)))
	}
	recoveries, _ := view.Machine().Get(recoveriesKey).Int()
	fields := map[string]any{
		"current_pose": map[string]any{
			"header": map[string]any{"stamp": now, "frame_id": robot.In}, "pose": pose.PoseFields(),
		},
		"navigation_time":      max(0, now.Sub(nav.began)),
		"distance_remaining":   min(distance, math.MaxFloat32),
		"number_of_recoveries": max(0, min(recoveries, math.MaxInt16)),
	}
	fields["waypoint_statuses"] = nav.waypoints()
	if tracking, known := values.Message(nav.entry(nav.key(nav.server, trackingKey))); known {
		for _, field := range []string{"position_tracking_error", "heading_tracking_error"} {
			fields[field] = tracking.Float(field)
		}
	}
	if goals != nil {
		fields["number_of_poses_remaining"] = min(goals.Len(), math.MaxInt16)
	}
	if speed := view.Speed(); speed > leastSpeed && distance > leastDistance {
		fields["estimated_time_remaining"] = time.Duration(min(distance/speed, math.MaxInt32) * float64(time.Second))
	}
	feedback, err := fit(nav.server.action.Feedback, fields)
	if err == nil {
		err = nav.goal.Feedback(feedback)
	}
	n.WarnUnsent(err)
}

// straightLine is the distance to a goal, or through a list of them.
func straightLine(from tf.Transform, target executive.Value) (distance float64) {
	list, isList := target.List()
	if !isList {
		list, _ = executive.NewList(target).List()
	}
	for i := range list.Len() {
		if stamped, ok := values.Message(list.Index(i)); ok && stamped.Message("pose") != nil {
			to := tf.OfPose(stamped.Message("pose"))
			distance, from = distance+from.Distance(to), to
		}
	}
	return distance
}

// route is a path, decoded once for all the feedback that it serves.
type route struct {
	path  *msgs.Message
	poses []tf.Transform
}

// remaining is the length of the path from its pose nearest to the robot. It reports false with no path.
func (r *route) remaining(path *msgs.Message, robot tf.Transform) (length float64, planned bool) {
	if path == nil {
		return 0, false
	}
	if path != r.path {
		r.path, r.poses = path, r.poses[:0]
		for _, stamped := range path.Messages("poses") {
			if pose := stamped.Message("pose"); pose != nil {
				r.poses = append(r.poses, tf.OfPose(pose))
			}
		}
	}
	nearest := math.Inf(1)
	for i, pose := range r.poses {
		if distance := robot.Distance(pose); i == 0 || distance < nearest {
			nearest, length = distance, 0
		} else {
			length += pose.Distance(r.poses[i-1])
		}
	}
	return length, len(r.poses) > 0
}

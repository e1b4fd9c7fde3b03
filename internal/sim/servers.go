package sim

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/internal/sim/model"
	"github.com/espalier-bt/espalier/msgs"
)

// liveGoal ties a goal on the graph to its work in the model.
type liveGoal struct {
	handle *ros.ServerGoal
	action *msgs.Action
	work   *model.Goal
}

func (r *Robot) serveActions(world model.World) {
	if world.ServeNavigateToPose {
		r.ok(r.serve(model.NavigateToPose, "NavigateToPose", func(in *request) model.Task {
			return model.NavigateTask(in.pose(in.Message.Message("pose")))
		}))
	}
	r.ok(r.serve(model.UseBackupService, "Wait", func(in *request) model.Task {
		return model.WaitTask(in.duration("time"), in.duration("time") == 0)
	}))
	r.ok(r.serve(model.Wait, "Wait", func(in *request) model.Task { return model.WaitTask(in.duration("time"), false) }))
	r.ok(r.serve(model.ComputePathToPose, "ComputePathToPose", func(in *request) model.Task {
		return model.PlanTask(in.start(), []model.Pose{in.pose(in.Message.Message("goal"))}, false)
	}))
	r.ok(r.serve(model.ComputePathThroughPoses, "ComputePathThroughPoses", func(in *request) model.Task {
		return model.PlanTask(in.start(), in.goals(), true)
	}))
	r.ok(r.serve(model.FollowPath, "FollowPath", func(in *request) model.Task { return model.FollowTask(in.path()) }))
	r.ok(r.serve(model.Spin, "Spin", func(in *request) model.Task {
		return model.SpinTask(in.number(in.Message, "target_yaw"), in.duration("time_allowance"))
	}))
	r.ok(r.serve(model.BackUp, "BackUp", func(in *request) model.Task { return model.BackUpTask(in.straight()) }))
	r.ok(r.serve(model.DriveOnHeading, "DriveOnHeading", func(in *request) model.Task {
		return model.DriveOnHeadingTask(in.straight())
	}))

	// Humble's nav2_msgs has no docking actions, and the rest of the robot works without them.
	err := r.serve(model.DockRobot, "DockRobot", func(*request) model.Task { return model.DockTask() })
	if err == nil {
		err = r.serve(model.UndockRobot, "UndockRobot", func(*request) model.Task { return model.UndockTask() })
	}
	if err != nil && world.Dock != nil {
		r.log.Warn("the dock cannot be used", zap.Error(err))
	}
}

func (r *Robot) serve(name, typeName string, task func(*request) model.Task) error {
	action, err := r.node.Config().Types.Action("nav2_msgs/action/" + typeName)
	if err != nil {
		return err
	}
	_, err = r.node.ActionServer(name, action, ros.ActionServerOptions{
		Goal: func(handle *ros.ServerGoal) {
			in := &request{Message: handle.Goal}
			work := task(in)
			if in.err != nil {
				r.log.Warn("goal rejected", zap.String("name", name), zap.Error(in.err))
				r.logSendError(handle.Reject())
				return
			}
			r.logSendError(handle.Accept())
			r.goals = append(r.goals, liveGoal{handle, action, r.model.Start(name, work)})
			r.flush()
		},
		Canceling: func(handle *ros.ServerGoal) {
			if i := slices.IndexFunc(r.goals, func(g liveGoal) bool { return g.handle == handle }); i >= 0 {
				r.model.Cancel(r.goals[i].work)
				r.flush()
			}
		},
	})
	if err != nil {
		return err
	}
	return r.answerSoFar()
}

// logSendError does not end the run, since a client may leave at any time.
func (r *Robot) logSendError(err error) {
	if err != nil {
		r.log.Warn("a reply was not sent", zap.Error(err))
	}
}

func (r *Robot) finishEndedGoals() {
	r.goals = slices.DeleteFunc(r.goals, func(g liveGoal) bool {
		if g.work.End != nil {
			r.finish(g, *g.work.End)
		}
		return g.work.End != nil
	})
}

// finish and publishFeedback offer the fields of all the actions, and each type takes its own.
func (r *Robot) finish(g liveGoal, end model.Ending) {
	status := ros.GoalAborted
	switch end.Status {
	case model.Succeeded:
		status = ros.GoalSucceeded
	case model.Canceled:
		status = ros.GoalCanceled
	}
	poses := make([]fields, len(g.work.Path))
	for i, pose := range g.work.Path {
		poses[i] = r.stampedPose(pose)
	}
	r.logSendError(g.handle.Finish(status, r.build(g.action.Result, fields{
		"error_code": end.Code, "error_msg": end.Reason, "success": end.Status == model.Succeeded,
		"total_elapsed_time": g.work.Elapsed, "path": fields{"header": r.header("map"), "poses": poses},
	})))
}

func (r *Robot) publishFeedback() {
	state := r.model.State()
	for _, g := range r.goals {
		work := g.work
		values := fields{
			"current_pose": r.stampedPose(state.Pose), "speed": state.Speed, "state": "CONTROLLING",
			"navigation_time": work.Elapsed, "docking_time": work.Elapsed,
			"distance_remaining": work.Remaining, "distance_to_goal": work.Remaining,
			"distance_traveled": work.Travelled, "angular_distance_traveled": work.Travelled,
			"time_left": time.Duration(work.Remaining * float64(time.Second)),
		}
		r.logSendError(g.handle.Feedback(r.build(g.action.Feedback, values)))
	}
}

func (r *Robot) serveServices() {
	r.answer("door/request_open", "std_srvs/srv/Trigger", func(name string, _ *request) fields {
		granted, message := r.model.RequestDoor(name)
		return fields{"success": granted, "message": message}
	})
	r.answer("is_path_valid", "nav2_msgs/srv/IsPathValid", func(name string, in *request) fields {
		valid, blocked := r.model.CheckPath(name, in.path())
		return fields{"success": true, "is_valid": valid && in.err == nil, "invalid_pose_indices": blocked}
	})
	for _, name := range []string{"local_costmap/clear_entirely_local_costmap",
		"global_costmap/clear_entirely_global_costmap"} {
		r.answer(name, "nav2_msgs/srv/ClearEntireCostmap", func(name string, _ *request) fields {
			r.model.ClearCostmap(name)
			return fields{"success": true}
		})
	}
}

func (r *Robot) answer(name, typeName string, reply func(name string, in *request) fields) {
	service, err := r.node.Config().Types.Service(typeName)
	if !r.ok(err) {
		return
	}
	_, err = r.node.Server(name, service, func(call ros.Request) {
		r.logSendError(call.Reply(r.build(service.Response, reply(name, &request{Message: call.Message}))))
		r.flush()
	})
	if r.ok(err) {
		r.ok(r.answerSoFar())
	}
}

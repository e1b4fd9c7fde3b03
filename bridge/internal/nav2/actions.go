package nav2

import (
	"math"

	bt "github.com/espalier-bt/espalier/executive"
)

// actionSpec declares a leaf that sends a goal. Its action has the name of the leaf.
type actionSpec struct {
	id, doc, example string
	in               distroSet
	server           string
	// cancelID, if set, names a second leaf, which cancels the goals at that server.
	cancelID string
	inputs   []input
	outputs  []output
	// unknownCode is the error code of a failure that brings none, and codeIn says where there is an error_code_id.
	unknownCode int
	codeIn      distroSet
	// brief is for a server that only computes, and moves claims the resource that all motions share.
	brief, moves bool
	recovery     recoveryRule
	// follows replaces the goal, with no cancel, when an input changes.
	follows bool
	// mayAbort makes an abort a SUCCESS, unless the leaf is a recovery.
	mayAbort bool
	// adjust, if set, corrects or refuses the goal's fields.
	adjust func(fieldValues) error
}

// recoveryRule says whether a leaf's starts count in number_recoveries.
type recoveryRule uint8

const (
	alwaysRecovery recoveryRule = iota + 1
	// These two leave it to the port is_recovery.
	recoveryByDefault
	noRecoveryByDefault
)

// outputKind says when a port is written.
type outputKind uint8

const (
	// onSuccess is written from the result of a goal that succeeded.
	onSuccess outputKind = iota
	// orEmpty is that too, and is emptied by a failure or a halt, so that nobody follows an old path.
	orEmpty
	// onResult is written from any result.
	onResult
	// onFeedback is written from each feedback, and emptied when the goal ends.
	onFeedback
)

// output copies a field of the result or the feedback to a port.
type output struct {
	port, field string
	kind        outputKind
	doc         string
	in          distroSet
	// inSeconds writes a duration as a number.
	inSeconds bool
}

func out(name string, kind outputKind, doc string) output {
	return output{port: name, field: name, kind: kind, doc: doc}
}

func (o output) only(set distroSet) output {
	o.in = set
	return o
}

func plannerSpecs() []actionSpec {
	planner := setting("planner_id", "", "the planner plugin")
	start := port("start", optional, "the pose to plan from, in place of the robot's")
	path := out("path", orEmpty, "the path, which is empty after a failure")
	route := []input{
		port("start_id", optional, "the graph's node to start at"), port("goal_id", optional, "the graph's node to reach"),
		start, port("goal", optional, "the pose to reach"),
		setting("use_start", false, "whether start counts"), setting("use_poses", false, "true uses poses, and false IDs"),
	}
	return []actionSpec{{
		id: "ComputePathToPose", doc: "Plans a path to a pose.", example: `goal="{goal}" path="{path}"`,
		server: "compute_path_to_pose", unknownCode: 200, brief: true, adjust: chooseStart,
		inputs: []input{
			port("goal", required, "the pose to plan to"), planner, start, port("use_start", optional, "false ignores start"),
			port("viapoints", optional, "poses to pass on the way").only(sinceLyrical),
		},
		outputs: []output{path},
	}, {
		id: "ComputePathThroughPoses", doc: "Plans a path through a list of poses.", example: `goals="{goals}"`,
		server: "compute_path_through_poses", unknownCode: 300, brief: true, adjust: chooseStart,
		inputs: []input{port("goals", required, "the poses to plan through"), planner, start},
		outputs: []output{
			path, out("last_reached_index", orEmpty, "the last pose that the path reaches, or -1 for all").only(sinceLyrical),
		},
	}, {
		id: "SmoothPath", doc: "Smooths a path.", example: `unsmoothed_path="{path}"`,
		server: "smooth_path", unknownCode: 500, codeIn: sinceJazzy, brief: true,
		inputs: []input{
			port("unsmoothed_path", pathInput, "the path to smooth").to("path"), setting("smoother_id", "", "the plugin"),
			setting("max_smoothing_duration", 3.0, "seconds"), setting("check_for_collisions", false, "of the new path"),
		},
		outputs: []output{
			{port: "smoothed_path", field: "path", doc: "the new path"},
			{port: "smoothing_duration", field: "smoothing_duration", doc: "seconds", inSeconds: true},
			out("was_completed", onSuccess, "false if the time ran out"),
		},
	}, {
		id: "ComputeRoute", doc: "Plans a route on the route graph.", example: `goal="{goal}" use_poses="true"`,
		server: "compute_route", unknownCode: 400, codeIn: sinceJazzy, brief: true, inputs: route, adjust: chooseRouteEnds,
		outputs: []output{
			path, out("route", orEmpty, "the nodes and edges"), out("planning_time", orEmpty, "how long it took"),
		},
	}, {
		id: "ComputeAndTrackRoute", doc: "Plans a route, and tracks the robot along it. A changed input replaces the goal.",
		example: `goal="{goal}" use_poses="true"`, server: "compute_and_track_route", cancelID: "CancelComputeAndTrackRoute",
		unknownCode: 400, codeIn: sinceJazzy, follows: true, inputs: route, adjust: chooseRouteEnds,
		outputs: []output{
			out("execution_duration", orEmpty, "how long it took"),
			out("last_node_id", onFeedback, "the node passed"), out("next_node_id", onFeedback, "the node ahead"),
			out("current_edge_id", onFeedback, "the edge between them"), out("route", onFeedback, "the nodes and edges"),
			out("path", onFeedback, "the route as a path"), out("rerouted", onFeedback, "whether the route has changed"),
		},
	}}
}

func motionSpecs() []actionSpec {
	allowance := setting("time_allowance", 10.0, "seconds before the server gives up")
	unchecked := setting("disable_collision_checks", false, "true moves whatever is in the way").only(sinceKilted)
	return []actionSpec{{
		id: "FollowPath", doc: "Follows a path. A new path replaces the goal without stopping the robot.",
		example: `path="{path}"`, server: "follow_path", cancelID: "CancelControl",
		unknownCode: 100, moves: true, follows: true,
		inputs: []input{
			port("path", pathInput, "the path to follow"), setting("controller_id", "", "the controller plugin"),
			setting("goal_checker_id", "", "the goal checker plugin"),
			setting("progress_checker_id", "", "the progress checker plugin"),
			setting("path_handler_id", "", "the path handler plugin").only(sinceLyrical),
		},
		outputs: []output{out("tracking_feedback", onFeedback, "how far the robot is off the path").only(sinceLyrical)},
	}, {
		id: "Spin", doc: "Turns on the spot.",
		server: "spin", cancelID: "CancelSpin", unknownCode: 700, moves: true, recovery: recoveryByDefault,
		inputs: []input{setting("spin_dist", 1.57, "radians").to("target_yaw"), allowance, unchecked},
	}, {
		id: "BackUp", doc: "Reverses in a straight line.",
		server: "backup", cancelID: "CancelBackUp", unknownCode: 710, moves: true, recovery: alwaysRecovery, adjust: aimAhead,
		inputs: []input{
			setting("backup_dist", 0.15, "metres").to("target"), setting("backup_speed", 0.025, "metres a second").to("speed"),
			allowance, unchecked,
		},
	}, {
		id: "DriveOnHeading", doc: "Drives in a straight line.",
		server: "drive_on_heading", cancelID: "CancelDriveOnHeading", unknownCode: 720, moves: true, adjust: aimAhead,
		inputs: []input{
			setting("dist_to_travel", 0.15, "metres").to("target"), setting("speed", 0.025, "metres a second"),
			allowance, unchecked,
		},
	}, {
		id: "Wait", doc: "Has the behavior server wait.",
		server: "wait", cancelID: "CancelWait", unknownCode: 740, codeIn: sinceKilted, recovery: alwaysRecovery,
		inputs: []input{setting("wait_duration", 1.0, "seconds").to("time")}, adjust: waitForwards,
	}, {
		id: "AssistedTeleop", doc: "Lets a person drive, clear of obstacles. An abort fails it only if it is a recovery.",
		server: "assisted_teleop", cancelID: "CancelAssistedTeleop", unknownCode: 730, codeIn: sinceJazzy,
		moves: true, recovery: noRecoveryByDefault, mayAbort: true, inputs: []input{allowance},
	}}
}

func taskSpecs() []actionSpec {
	tree := setting("behavior_tree", "", "the tree that the navigator runs")
	dockType, docked := setting("dock_type", "", "the dock plugin"), out("success", onResult, "the server's verdict")
	return []actionSpec{{
		id: "NavigateToPose", doc: "Has a navigator drive to a pose.", example: `goal="{goal}"`,
		server: "navigate_to_pose", unknownCode: 9000, codeIn: sinceJazzy, moves: true,
		inputs: []input{port("goal", required, "the pose to reach").to("pose"), tree},
	}, {
		id: "NavigateThroughPoses", doc: "Has a navigator drive through a list of poses.", example: `goals="{goals}"`,
		server: "navigate_through_poses", unknownCode: 9100, codeIn: sinceJazzy, moves: true,
		inputs: []input{port("goals", required, "the poses to pass").to("poses"), tree},
	}, {
		id: "DockRobot", doc: "Docks the robot.", example: `dock_id="home"`, in: sinceJazzy,
		server: "dock_robot", unknownCode: 999, moves: true, adjust: chooseDock,
		inputs: []input{
			setting("use_dock_id", true, "true uses dock_id, and false dock_pose"), setting("dock_id", "", "the dock's name"),
			port("dock_pose", optional, "the dock's pose"), dockType, setting("max_staging_time", 1000.0, "seconds"),
			setting("navigate_to_staging_pose", true, "whether to drive to the dock first"),
		},
		outputs: []output{docked, out("num_retries", onResult, "how often it tried again")},
	}, {
		id: "UndockRobot", doc: "Leaves the dock.", in: sinceJazzy, server: "undock_robot", unknownCode: 999, moves: true,
		inputs: []input{dockType, setting("max_undocking_time", 30.0, "seconds")}, outputs: []output{docked},
	}, {
		id: "FollowObject", doc: "Follows a moving pose or frame.", in: sinceLyrical,
		server: "follow_object", cancelID: "CancelFollowObject", unknownCode: 999, moves: true,
		inputs: []input{
			setting("pose_topic", "dynamic_pose", "the topic of the object's pose"),
			setting("tracked_frame", "", "the object's frame"), setting("max_duration", 0.0, "seconds, or 0 for no limit"),
		},
		outputs: []output{out("total_elapsed_time", onResult, "how long it followed")},
	}}
}

// chooseStart uses a start pose if there is one, unless use_start is false.
func chooseStart(fields fieldValues) error {
	_, hasStart := fields["start"]
	if _, chosen := fields["use_start"]; !chosen || !hasStart {
		fields["use_start"] = bt.Bool(hasStart)
	}
	return nil
}

// chooseRouteEnds leaves out the ends that do not count, so that a change in them replaces no goal.
func chooseRouteEnds(fields fieldValues) error {
	if !isSet(fields, "use_poses") {
		delete(fields, "goal")
		delete(fields, "start")
		delete(fields, "use_start")
		return needs(fields, "unless use_poses is true", "start_id", "goal_id")
	}
	delete(fields, "start_id")
	delete(fields, "goal_id")
	if isSet(fields, "use_start") {
		return needs(fields, "with use_poses and use_start", "goal", "start")
	}
	delete(fields, "start")
	return needs(fields, "with use_poses", "goal")
}

func chooseDock(fields fieldValues) error {
	if isSet(fields, "use_dock_id") {
		return needs(fields, "unless use_dock_id is false", "dock_id")
	}
	return needs(fields, "when use_dock_id is false", "dock_pose")
}

func aimAhead(fields fieldValues) error {
	fields["target"] = bt.NewRecord(fieldValues{"x": fields["target"]})
	return nil
}

func waitForwards(fields fieldValues) error {
	duration, _ := fields["time"].Float()
	fields["time"] = bt.Float(math.Abs(duration))
	return nil
}

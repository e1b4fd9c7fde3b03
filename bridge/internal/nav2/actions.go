package nav2

import (
	"math"

	bt "github.com/espalier-bt/espalier/executive"
)

// actionSpec declares a leaf that sends a goal.
type actionSpec struct {
	id, doc      string
	server, kind string
	inputs       []input
	// unknownCode is the error code of a failure that brings none. With 0 there is no error_code_id.
	unknownCode int
	// moves claims the resource that all motions share.
	moves bool
	// recovers counts each start in number_recoveries, and mayRecover leaves that to the port is_recovery.
	recovers, mayRecover bool
	// plans writes the result's path, and an empty one after a failure.
	plans bool
	// follows replaces the goal, with no cancel, when an input changes.
	follows bool
	// adjust, if set, corrects the goal's fields.
	adjust func(fields map[string]bt.Value)
}

// inputKind says how a port is read.
type inputKind uint8

const (
	// A required input faults if it is empty: no robot should get a guessed goal.
	required inputKind = iota
	// An optional one leaves its field out if it is empty.
	optional
	// pathInput must be given, but its entry may be empty.
	pathInput
	textInput
	numberInput
)

// input copies a port to a field of the goal. A field that this distribution lacks is left out.
type input struct {
	port, field string
	kind        inputKind
	fallback    float64
	doc         string
}

func actionSpecs() []actionSpec {
	text := func(name, doc string) input { return input{name, name, textInput, 0, doc} }
	number := func(port, field string, fallback float64, doc string) input {
		return input{port, field, numberInput, fallback, doc}
	}
	planner := text("planner_id", "the planner plugin")
	start := input{"start", "start", optional, 0, "the pose to plan from, in place of the robot's"}
	allowance := number("time_allowance", "time_allowance", 10, "seconds before the server gives up")
	return []actionSpec{{
		id: "ComputePathToPose", doc: "Plans a path to a pose.",
		server: "compute_path_to_pose", kind: "ComputePathToPose", unknownCode: 200, plans: true, adjust: chooseStart,
		inputs: []input{{"goal", "goal", required, 0, "the pose to plan to"}, planner, start, {"use_start", "use_start", optional, 0, "false ignores start"}},
	}, {
		id: "ComputePathThroughPoses", doc: "Plans a path through a list of poses.",
		server: "compute_path_through_poses", kind: "ComputePathThroughPoses", unknownCode: 300, plans: true, adjust: chooseStart,
		inputs: []input{{"goals", "goals", required, 0, "the poses to plan through"}, planner, start},
	}, {
		id: "FollowPath", doc: "Follows a path. A new path replaces the goal without stopping the robot.",
		server: "follow_path", kind: "FollowPath", unknownCode: 100, moves: true, follows: true,
		inputs: []input{
			{"path", "path", pathInput, 0, "the path to follow"}, text("controller_id", "the controller plugin"),
			text("goal_checker_id", "the goal checker plugin"), text("progress_checker_id", "the progress checker plugin"),
		},
	}, {
		id: "Spin", doc: "Turns on the spot.",
		server: "spin", kind: "Spin", unknownCode: 700, moves: true, mayRecover: true,
		inputs: []input{number("spin_dist", "target_yaw", 1.57, "radians"), allowance},
	}, {
		id: "BackUp", doc: "Reverses in a straight line.",
		server: "backup", kind: "BackUp", unknownCode: 710, moves: true, recovers: true, adjust: aimAhead,
		inputs: []input{number("backup_dist", "target", 0.15, "metres"), number("backup_speed", "speed", 0.025, "metres a second"), allowance},
	}, {
		id: "DriveOnHeading", doc: "Drives in a straight line.",
		server: "drive_on_heading", kind: "DriveOnHeading", unknownCode: 720, moves: true, adjust: aimAhead,
		inputs: []input{number("dist_to_travel", "target", 0.15, "metres"), number("speed", "speed", 0.025, "metres a second"), allowance},
	}, {
		id: "Wait", doc: "Has the behavior server wait.",
		server: "wait", kind: "Wait", recovers: true, adjust: waitForwards,
		inputs: []input{number("wait_duration", "time", 1, "seconds")},
	}}
}

// chooseStart uses a start pose if there is one, unless use_start is false.
func chooseStart(fields map[string]bt.Value) {
	_, hasStart := fields["start"]
	if _, chosen := fields["use_start"]; !chosen || !hasStart {
		fields["use_start"] = bt.Bool(hasStart)
	}
}

func aimAhead(fields map[string]bt.Value) {
	fields["target"] = bt.NewRecord(map[string]bt.Value{"x": fields["target"]})
}

func waitForwards(fields map[string]bt.Value) {
	duration, _ := fields["time"].Float()
	fields["time"] = bt.Float(math.Abs(duration))
}

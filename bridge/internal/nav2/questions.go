package nav2

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	// recheckGap spaces the calls of a question that guards a running node.
	recheckGap = 100 * time.Millisecond
	// unknownCost is a costmap's cost for a cell that nobody has seen.
	unknownCost = 255
)

// questionSpec declares a leaf whose result is a server's answer. Its first input is what it asks about.
type questionSpec struct {
	serviceSpec
	nodeKind bt.NodeKind
	// fixedName leaves out the port service_name.
	fixedName bool
	// patient waits for an answer even if the first input changes meanwhile.
	patient bool
	// judge declares the ports that are not sent.
	judge func(library, *bt.Builder) judge
}

// judge makes a verdict of a response.
type judge struct {
	// unasked, if set, may give a verdict with no call.
	unasked func(*bt.Context, bt.Value) (verdict, given bool)
	// answered is given the first input as it was when it was sent, and is nil if the response is_valid is all.
	answered func(c *bt.Context, asked bt.Value, response *msgs.Message) bool
}

func questionSpecs() []questionSpec {
	const costs = "global_costmap/get_cost_global_costmap"
	path := port("path", pathInput, "the path to check")
	unknown := setting("consider_unknown_as_obstacle", false, "whether unseen cells block")
	footprint := setting("use_footprint", true, "false checks one cell")
	return []questionSpec{{
		nodeKind: bt.Condition, fixedName: true, judge: judgePath,
		serviceSpec: serviceSpec{
			id: "IsPathValid", doc: "Asks the planner server whether a path is still free.", example: `path="{path}"`,
			kind: servicePrefix + "IsPathValid", server: "is_path_valid",
			inputs: []input{
				path, setting("max_cost", 253.0, "the cost that blocks").only(sinceKilted), unknown.only(sinceKilted),
			},
		},
	}, {
		nodeKind: bt.Action, patient: true, judge: judgePathWithCollisions,
		serviceSpec: serviceSpec{
			id: "ValidatePath", doc: "Asks the planner server whether a path is still free.", example: `path="{path}"`,
			in: sinceLyrical, kind: servicePrefix + "IsPathValid", server: "is_path_valid",
			inputs: []input{
				path, setting("max_cost", 254.0, "the cost that blocks"), unknown,
				setting("layer_name", "", "one layer to check"), setting("footprint", "", "a polygon, in place of the robot's"),
				setting("stop_at_first_collision", true, "false finds every blocked pose"),
				setting("max_lookahead_distance", -1.0, "metres to check, or -1 for all"),
			},
		},
	}, {
		nodeKind: bt.Action, patient: true, judge: judgeOccupancy,
		serviceSpec: serviceSpec{
			id: "CheckPoseOccupancy", doc: "Succeeds if a pose is occupied in the costmap.", example: `pose="{goal}"`,
			in: sinceLyrical, kind: servicePrefix + "GetCosts", server: costs,
			inputs: []input{port("pose", sole, "the pose to check").to("poses"), footprint},
		},
	}, {
		nodeKind: bt.Action, judge: judgeGoals,
		serviceSpec: serviceSpec{
			id: "RemoveInCollisionGoals", doc: "Drops the goals that are occupied in the costmap.",
			example: `input_goals="{goals}"`, in: sinceKilted, kind: servicePrefix + "GetCosts", server: costs,
			inputs: []input{port("input_goals", required, "a list of poses").to("poses"), footprint},
		},
	}}
}

// question is a leaf whose state is the last verdict.
//
// Nav2's nodes block the tick for the reply, or for a part of it. This one is RUNNING until the reply, except
// where that would halt a running sibling. There it gives the last verdict at once, and asks again meanwhile.
type question struct {
	judge
	patient bool
	service *leaf.Service
	form    *form
	timeout func(*bt.Context) time.Duration
	// awaited holds what a RUNNING leaf waits to hear about, and asked what the open call is about.
	awaited, asked bt.Slot
	rest           bt.Timer
}

func (l library) buildQuestion(b *bt.Builder, spec questionSpec) bt.Behavior[bool] {
	name := spec.server
	if !spec.fixedName {
		name = namePort(b, "service_name", name, "the service")
	}
	options := l.serviceOptions(b, spec.serviceSpec, name)
	if options.Type == nil {
		return bt.Behavior[bool]{}
	}
	n := question{
		patient: spec.patient, service: leaf.NewService(b, options), timeout: timeoutPort(b, options.ReplyTimeout),
		form: l.newForm(b, options.Type.Request, spec.inputs, nil), judge: spec.judge(l, b),
		awaited: b.Slot(), rest: b.Timer(),
	}
	if n.answered != nil {
		n.asked = b.Slot()
	}
	return bt.Behavior[bool]{Tick: n.tick, Halt: func(c *bt.Context, _ *bool) { n.forget(c) }}
}

func (n question) tick(c *bt.Context, last *bool) bt.Status {
	subject := n.form.readers[0](c)
	if n.unasked != nil {
		if result, given := n.unasked(c, subject); given {
			n.forget(c)
			*last = result
			return verdict(result)
		}
	}
	guards, awaited := guarding(c), n.awaited.Get(c)
	if !guards && (awaited.IsNone() || !n.patient && !values.Same(subject, awaited)) {
		// A call that is still out is about something else, or an earlier moment.
		n.forget(c)
		n.awaited.Set(c, subject)
	}
	reply := n.service.Poll(c)
	switch {
	case reply.Done:
		*last = succeeded(reply.Answer) && n.accepts(c, reply.Answer)
		n.awaited.Set(c, bt.Value{})
		n.rest.Start(c, recheckGap)
	case !reply.Running && (!n.rest.Started(c) || n.rest.Expired(c)):
		if n.answered != nil {
			n.asked.Set(c, subject)
		}
		n.service.CallWithin(c, n.form.build(c, n.form.read(c)), n.timeout(c))
	}
	if !reply.Done && !guards {
		return bt.Running
	}
	return verdict(*last)
}

func (n question) accepts(c *bt.Context, response *msgs.Message) bool {
	if n.answered == nil {
		return response.Bool("is_valid")
	}
	return n.answered(c, n.asked.Get(c), response)
}

func (n question) forget(c *bt.Context) {
	n.service.Forget(c)
	n.awaited.Set(c, bt.Value{})
	n.rest.Stop(c)
}

func judgePath(_ library, b *bt.Builder) judge {
	of := leaf.MessageType(b, pathType)
	return judge{unasked: func(c *bt.Context, path bt.Value) (_, given bool) {
		return false, path.IsNone() || leaf.Build(c, of, path).Len("poses") == 0
	}}
}

func judgePathWithCollisions(l library, b *bt.Builder) judge {
	j, of := judgePath(l, b), leaf.MessageType(b, pathType)
	output := bt.Out[bt.Value](b, "collision_poses", "the poses that are blocked")
	j.answered = func(c *bt.Context, path bt.Value, response *msgs.Message) bool {
		var blocked []*msgs.Message
		indices, _ := leaf.Field(c, response, "invalid_pose_indices").List()
		if !response.Bool("is_valid") {
			poses := leaf.Build(c, of, path).Messages("poses")
			for i := range indices.Len() {
				if index, _ := indices.Index(i).Int(); 0 <= index && index < int64(len(poses)) {
					blocked = append(blocked, poses[index])
				}
			}
		}
		output.Set(c, values.Of(blocked))
		return response.Bool("is_valid")
	}
	return j
}

// occupancyPorts gives a reader of which poses a response finds occupied. It gives nil unless there are so many.
func occupancyPorts(b *bt.Builder) func(c *bt.Context, response *msgs.Message, poses int) []bool {
	threshold := bt.In(b, "cost_threshold", 254.0, "the cost that is occupied")
	unknownBlocks := bt.In(b, "consider_unknown_as_obstacle", false, "whether unseen cells are occupied")
	return func(c *bt.Context, response *msgs.Message, poses int) []bool {
		costs, _ := leaf.Field(c, response, "costs").List()
		if costs.Len() != poses {
			return nil
		}
		occupied := make([]bool, poses)
		for i := range occupied {
			cost, _ := costs.Index(i).Float()
			occupied[i] = !(cost < threshold.Get(c)) && (cost != unknownCost || unknownBlocks.Get(c))
		}
		return occupied
	}
}

func judgeOccupancy(_ library, b *bt.Builder) judge {
	occupancy := occupancyPorts(b)
	return judge{answered: func(c *bt.Context, _ bt.Value, response *msgs.Message) bool {
		occupied := occupancy(c, response, 1)
		return occupied != nil && occupied[0]
	}}
}

func judgeGoals(l library, b *bt.Builder) judge {
	input, occupancy := newPosesPort(b, "input_goals", "a list of poses"), occupancyPorts(b)
	output, statuses := bt.Out[bt.Value](b, "output_goals", "the goals that are free"), l.waypointPorts(b)
	return judge{
		unasked: func(c *bt.Context, goals bt.Value) (_, given bool) {
			if len(input.decode(c, goals)) > 0 {
				return false, false
			}
			output.Set(c, goals)
			return true, true
		},
		answered: func(c *bt.Context, asked bt.Value, response *msgs.Message) bool {
			if !values.Same(asked, input.port.Get(c)) {
				// The goals that were asked about must not take the place of newer ones.
				return true
			}
			goals := input.get(c)
			occupied := occupancy(c, response, len(goals))
			var free, dropped []*msgs.Message
			for i, isOccupied := range occupied {
				if isOccupied {
					dropped = append(dropped, goals[i])
				} else {
					free = append(free, goals[i])
				}
			}
			if occupied == nil || !statuses.mark(c, dropped, "SKIPPED") {
				return false
			}
			output.Set(c, values.Of(free))
			return true
		},
	}
}

package nav2

import (
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const servicePrefix = "nav2_msgs/srv/"

// serviceSpec declares a leaf that makes a call. A reply whose field success is false fails it.
type serviceSpec struct {
	id, doc, example string
	in               distroSet
	// kind is the service's type, and server its default name.
	kind, server string
	inputs       []input
	// recovers counts each start in number_recoveries.
	recovers bool
}

func serviceSpecs() []serviceSpec {
	const named = `service_name="clear"`
	plugins := port("plugins", namesInput, "the layers to clear, in place of all").only(sinceLyrical)
	distance := setting("reset_distance", 1.0, "metres")
	return []serviceSpec{{
		id: "ClearEntireCostmap", doc: "Clears a costmap.", example: named,
		kind: servicePrefix + "ClearEntireCostmap", recovers: true, inputs: []input{plugins},
	}, {
		id: "ClearCostmapExceptRegion", doc: "Clears a costmap, except round the robot.", example: named,
		kind: servicePrefix + "ClearCostmapExceptRegion", recovers: true, inputs: []input{distance, plugins},
	}, {
		id: "ClearCostmapAroundRobot", doc: "Clears a costmap round the robot.", example: named,
		kind: servicePrefix + "ClearCostmapAroundRobot", recovers: true, inputs: []input{distance, plugins},
	}, {
		id: "ClearCostmapAroundPose", doc: "Clears a costmap round a pose.", example: named + ` pose="{goal}"`,
		in: sinceJazzy &^ onlyKilted, kind: servicePrefix + "ClearCostmapAroundPose", recovers: true,
		inputs: []input{port("pose", required, "the middle"), distance, plugins},
	}, {
		id: "ReinitializeGlobalLocalization", doc: "Has AMCL spread its particles over the map.",
		example: `service_name="reinitialize_global_localization"`, kind: "std_srvs/srv/Empty",
	}, {
		id: "ToggleCollisionMonitor", doc: "Turns the collision monitor on or off.", in: sinceLyrical,
		example: `service_name="collision_monitor/toggle"`, kind: servicePrefix + "Toggle",
		inputs: []input{setting("enable", true, "false turns it off")},
	}}
}

func (l library) registerServices() {
	for _, service := range serviceSpecs() {
		addWith(l.only(service.in), leaf.RegisterService, bt.Spec{
			ID: service.id, Doc: service.doc + " It is RUNNING until the reply.", Example: service.example,
			Traits: bt.Traits{Returns: running | success | failure},
		}, func(b *bt.Builder) (leaf.ServiceOptions, leaf.Steps) { return l.buildService(b, service) })
	}
	for _, question := range questionSpecs() {
		add(l.only(question.in), bt.Spec{
			ID: question.id, Kind: question.nodeKind, Doc: question.doc, Example: question.example,
			Traits: bt.Traits{Effect: bt.Acts, Returns: running | success | failure},
		}, func(b *bt.Builder) bt.Behavior[bool] { return l.buildQuestion(b, question) })
	}
}

func (l library) serviceOptions(b *bt.Builder, spec serviceSpec, name string) leaf.ServiceOptions {
	return leaf.ServiceOptions{
		Name: name, Type: leaf.ServiceType(b, spec.kind),
		ServerTimeout: l.settings.Timeouts.Server, ReplyTimeout: l.settings.ReplyTimeout,
	}
}

func (l library) buildService(b *bt.Builder, spec serviceSpec) (leaf.ServiceOptions, leaf.Steps) {
	const doc = "the service, such as local_costmap/clear_entirely_local_costmap"
	options := l.serviceOptions(b, spec, namePort(b, "service_name", spec.server, doc))
	if options.Type == nil {
		return options, leaf.Steps{}
	}
	form := l.newForm(b, options.Type.Request, spec.inputs, nil)
	steps, recoveries := leaf.Steps{Timeout: timeoutPort(b, l.settings.ReplyTimeout)}, countRecoveries(b)
	steps.Message = func(c *bt.Context) *msgs.Message {
		if spec.recovers && c.Status() != bt.Running {
			recoveries.add(c)
		}
		return form.build(c, form.read(c))
	}
	if options.Type.Response.Index("success") >= 0 {
		steps.SuccessWhen = func(_ *bt.Context, response *msgs.Message) bool { return succeeded(response) }
	}
	return options, steps
}

func succeeded(response *msgs.Message) bool {
	return response != nil && (response.Type().Index("success") < 0 || response.Bool("success"))
}

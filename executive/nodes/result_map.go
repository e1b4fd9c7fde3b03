package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerResultMaps(r *bt.Registry) {
	register := func(id string, onSuccess, onFailure bt.Status, doc string) {
		tick := func(c *bt.Context, _ *bt.NoState) bt.Status {
			switch result := c.TickChild(0); result {
			case bt.Success:
				return onSuccess
			case bt.Failure:
				return onFailure
			default:
				return result
			}
		}
		spec := bt.Spec{ID: id, Kind: bt.Decorator, Doc: doc + " RUNNING and SKIPPED pass through."}
		spec.Traits = bt.Traits{OnSuccess: bt.OneOf(onSuccess), OnFailure: bt.OneOf(onFailure)}
		add(r, spec, fixed(bt.Behavior[bt.NoState]{Tick: tick}))
	}
	register("Inverter", bt.Failure, bt.Success, "Swaps its child's SUCCESS and FAILURE.")
	register("ForceSuccess", bt.Success, bt.Success, "Succeeds when its child finishes.")
	register("ForceFailure", bt.Failure, bt.Failure, "Fails when its child finishes.")
}

package nav2

import (
	"math"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
)

// These decorators decide when to plan again. Each ticks its child when it starts and
// while the child runs. All but SingleTrigger are RUNNING between two runs.
func (l library) registerPacers() {
	add(l, bt.Spec{
		ID: "RateController", Kind: bt.Decorator, Traits: gate(bt.Pure, running),
		Doc: "Runs its child again 1/hz seconds after its last SUCCESS.",
	}, buildRateController)
	add(l, bt.Spec{
		ID: "DistanceController", Kind: bt.Decorator, Traits: gate(bt.Senses, running|failure),
		Doc: "Runs its child again once the robot is a distance from where it last succeeded. It fails without a pose.",
	}, l.buildDistanceController)
	add(l, bt.Spec{
		ID: "SpeedController", Kind: bt.Decorator, Traits: gate(bt.Senses, running),
		Doc: "Runs its child at a rate that grows with the robot's speed, and when the goal changes.",
	}, l.buildSpeedController)
	add(l, bt.Spec{
		ID: "GoalUpdatedController", Kind: bt.Decorator, Traits: gate(bt.Senses, running),
		Doc: "Runs its child again when the goal changes.",
	}, buildGoalUpdatedController)
	add(l, bt.Spec{
		ID: "SingleTrigger", Kind: bt.Decorator, Traits: gate(bt.Pure, failure),
		Doc: "Runs its child once, and then fails until it is reset.",
	}, func(*bt.Builder) stateless {
		return ticking(func(c *bt.Context) bt.Status {
			if c.Status().Finished() {
				return bt.Failure
			}
			return c.TickChild(0)
		})
	})
}

func tickIf(c *bt.Context, due bool) bt.Status {
	if due || c.ChildStatus(0) == bt.Running {
		return c.TickChild(0)
	}
	return bt.Running
}

func buildRateController(b *bt.Builder) stateless {
	hz, period := positivePort(b, "hz", 10, "runs a second"), b.Timer()
	return stateless{
		Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			if fresh(c) {
				period.Start(c, seconds(1/hz(c)))
			}
			result := tickIf(c, fresh(c) || period.Expired(c))
			if result == bt.Success {
				period.Start(c, seconds(1/hz(c)))
			}
			return result
		},
		Halt: func(c *bt.Context, _ *bt.NoState) { period.Stop(c) },
	}
}

type milestone struct {
	Pose tf.Transform
	// Due is 1 until the child's first tick, which may have to wait for TF.
	Due int64
}

func (l library) buildDistanceController(b *bt.Builder) bt.Behavior[milestone] {
	distance := bt.In(b, "distance", 1.0, "metres")
	frames := l.newLocator(b)
	return bt.Behavior[milestone]{Tick: func(c *bt.Context, s *milestone) bt.Status {
		if fresh(c) {
			s.Due = 1
		}
		pose, found := frames.robot(c, "")
		if found == bt.Running && s.Due == 1 {
			return bt.Running
		}
		if found != bt.Success {
			return bt.Failure
		}
		due := s.Due == 1
		if due {
			*s = milestone{Pose: pose}
		}
		result := tickIf(c, due || pose.Distance(s.Pose) >= distance.Get(c))
		if result == bt.Success {
			s.Pose = pose
		}
		return result
	}}
}

func (l library) buildSpeedController(b *bt.Builder) stateless {
	minRate := positivePort(b, "min_rate", 0.1, "runs a second at min_speed")
	maxRate := positivePort(b, "max_rate", 1, "runs a second at max_speed")
	minSpeed, maxSpeed := bt.In(b, "min_speed", 0.0, "metres a second"), bt.In(b, "max_speed", 0.5, "metres a second")
	goal, period := watchGoal(b), b.Timer()
	if odometry := leaf.MessageType(b, odometryType); odometry != nil {
		linker(b).Odometry(b, l.settings.OdomTopic, odometry)
	}
	scaledRate := func(c *bt.Context) float64 {
		share := (core.ViewOf(c).Speed() - minSpeed.Get(c)) / (maxSpeed.Get(c) - minSpeed.Get(c))
		rate := minRate(c) + share*(maxRate(c)-minRate(c))
		if math.IsNaN(rate) {
			return maxRate(c)
		}
		return max(min(rate, maxRate(c)), minRate(c))
	}
	return stateless{
		Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			switch {
			case goal.changed(c) || fresh(c):
				period.Start(c, seconds(1/maxRate(c)))
			case period.Expired(c):
				period.Start(c, seconds(1/scaledRate(c)))
			default:
				return tickIf(c, false)
			}
			return c.TickChild(0)
		},
		Halt: func(c *bt.Context, _ *bt.NoState) { period.Stop(c) },
	}
}

func buildGoalUpdatedController(b *bt.Builder) stateless {
	goal := watchGoal(b)
	return stateless{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
		// A running child is planning for the old goal, so a change waits for it to finish.
		if c.ChildStatus(0) == bt.Running {
			return c.TickChild(0)
		}
		return tickIf(c, goal.changed(c) || fresh(c))
	}}
}

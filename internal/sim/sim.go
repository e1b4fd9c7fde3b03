// Package sim puts the simulated robot on a ROS graph, live or in memory.
package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/internal/sim/model"
	"github.com/espalier-bt/espalier/msgs"
)

// NodeName is the simulator's name unless it is remapped.
const NodeName = "espalier_sim"

const (
	fastPeriod = 50 * time.Millisecond
	slowPeriod = 100 * time.Millisecond
)

// Options say how to run a world. The zero value runs it in real time.
type Options struct {
	// Clock publishes /clock, and stamps messages with simulated time.
	Clock bool
	// Speed is simulated seconds per second, from 0.01 to 20. Zero means 1.
	Speed float64
	// Step is the model's time step, up to 50 ms. Zero means 10 ms.
	Step time.Duration
	// Record, if set, is given each record on the spin goroutine.
	Record func(model.Record)
}

// Validate checks the options that a user can give.
func (o Options) Validate() error {
	if speed := cmp.Or(o.Speed, 1); speed < 0.01 || speed > 20 || math.IsNaN(speed) {
		return fmt.Errorf("the speed is %g: use a factor from 0.01 to 20", o.Speed)
	}
	if o.Step < 0 || o.Step > fastPeriod {
		return fmt.Errorf("the step is %v: use at most %v", o.Step, fastPeriod)
	}
	return nil
}

// Robot is a world that runs on a node. Use it only on the node's spin goroutine.
type Robot struct {
	node    *ros.Node
	log     *zap.Logger
	options Options
	model   *model.Model
	timer   *ros.Timer
	topics  topics
	goals   []liveGoal
	// answerSoFar is called after each new server.
	answerSoFar func() error
	// err is the first failure to set up or to send.
	err error
}

// Run runs a world on a node until the context ends. The caller closes the node.
func Run(ctx context.Context, node *ros.Node, world model.World, options Options) (model.Summary, error) {
	// On librcl it takes long to make all the servers, and a client that has found one expects an answer.
	robot, err := start(node, world, options, func() error { return node.Spin(0) })
	if err != nil {
		return model.Summary{}, err
	}
	defer context.AfterFunc(ctx, node.Wake)()
	for err == nil && robot.err == nil && ctx.Err() == nil {
		err = node.Spin(time.Second)
	}
	summary, stopErr := robot.Stop()
	return summary, errors.Join(err, stopErr)
}

// Start advertises the robot's topics and servers. The world advances while the node spins.
func Start(node *ros.Node, world model.World, options Options) (*Robot, error) {
	return start(node, world, options, func() error { return nil })
}

func start(node *ros.Node, world model.World, options Options, answer func() error) (*Robot, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	options.Speed, options.Step = cmp.Or(options.Speed, 1), cmp.Or(options.Step, 10*time.Millisecond)
	r := &Robot{node: node, log: node.Config().Log, options: options, model: model.New(world), answerSoFar: answer}
	r.advertise(world)
	r.obeyBase(world)
	if r.err != nil {
		return nil, r.err
	}
	r.report(model.Record{
		Type: model.RecordReady, Version: model.RecordVersion, World: &world, State: new(r.model.State()),
	})
	r.flush()

	// Periods that are missed are not made up, so a stalled process never makes the robot jump.
	steps := math.Ceil(options.Speed)
	r.timer = node.Every(time.Duration(float64(options.Step)*steps/options.Speed), func() {
		for range int(steps) {
			r.step()
		}
	})
	r.serveActions(world)
	r.serveServices()
	if r.err != nil {
		r.timer.Stop()
		return nil, r.err
	}
	r.log.Info("the simulated robot is ready", zap.String("node", r.node.FullName()))
	return r, nil
}

// Stop ends the run, aborts the live goals and gives the summary record.
func (r *Robot) Stop() (model.Summary, error) {
	r.timer.Stop()
	for _, g := range r.goals {
		r.finish(g, model.Ending{Status: model.Aborted, Reason: "the simulator stopped"})
	}
	r.goals = nil
	summary := r.model.Summary()
	r.report(model.Record{
		Type: model.RecordSummary, Time: r.model.Now().Seconds(), Summary: &summary, State: new(r.model.State()),
	})
	return summary, r.err
}

func (r *Robot) step() {
	r.model.Step(r.options.Step)
	if r.options.Clock {
		r.publish(r.topics.clock, fields{"clock": r.stamp()})
	}
	r.flush()
	if r.due(fastPeriod) {
		wall := time.Now()
		r.publishFast()
		r.report(model.Record{
			Type: model.RecordState, Time: r.model.Now().Seconds(), Wall: wall, State: new(r.model.State()),
		})
	}
	if r.due(slowPeriod) {
		r.publishSlow()
		r.publishFeedback()
	}
}

// due says whether the last step entered a new period.
func (r *Robot) due(period time.Duration) bool {
	return r.model.Now()%period < r.options.Step
}

// flush tells the graph, the log and the record stream what the model has done.
func (r *Robot) flush() {
	for _, record := range r.model.TakeRecords() {
		// The time is taken first, so that it comes before whatever the news sets off.
		record.Wall = time.Now()
		switch {
		case record.Type == model.RecordCollision:
			r.publish(r.topics.collision, fields{"data": record.Name})
		case record.Do == model.OpenDoor || record.Do == model.CloseDoor:
			r.publish(r.topics.door, fields{"data": record.State.DoorOpen})
		case record.Do == model.PressStop || record.Do == model.ReleaseStop:
			r.publish(r.topics.stop, fields{"data": record.State.EmergencyStop})
		}
		r.report(record)
	}
	r.finishEndedGoals()
}

func (r *Robot) report(record model.Record) {
	if r.options.Record != nil {
		r.options.Record(record)
	}
	name, goal := zap.String("name", record.Name), zap.Int("goal", record.Goal)
	switch record.Type {
	case model.RecordEvent:
		r.log.Info("the world changed", zap.String("do", string(record.Do)), position(record))
	case model.RecordGoalStart:
		r.log.Info("goal accepted", name, goal)
	case model.RecordGoalCancel:
		if record.Text == "" {
			r.log.Info("goal canceling", name, goal, position(record))
		} else {
			r.log.Warn("cancel ignored", name, goal, position(record))
		}
	case model.RecordBaseStop:
		// The goal's own lines tell of its end.
		if record.Text != model.StopByCancel && record.Text != model.StopByGoalEnd {
			r.log.Info("the base stops", zap.String("cause", record.Text), position(record))
		}
	case model.RecordGoalEnd:
		reason := zap.Skip()
		if record.Text != "" {
			reason = zap.String("reason", record.Text)
		}
		r.log.Info("goal "+string(record.Status), name, goal, position(record), reason)
	case model.RecordCall:
		r.log.Debug("service called", name)
	case model.RecordNotify:
		r.log.Info("notified", zap.String("text", record.Text))
	case model.RecordCollision:
		r.log.Error("collision", zap.String("with", record.Name), position(record))
	}
}

func position(record model.Record) zap.Field {
	return zap.String("at", fmt.Sprintf("%.2f, %.2f", record.State.Pose.X, record.State.Pose.Y))
}

// ok keeps the first error, and says whether there was none this time.
func (r *Robot) ok(err error) bool {
	r.err = cmp.Or(r.err, err)
	return err == nil
}

type fields = map[string]any

// build makes a message, without the fields that this distribution's definition lacks.
func (r *Robot) build(t *msgs.Type, values fields) *msgs.Message {
	for name := range values {
		if t.Index(name) < 0 {
			delete(values, name)
		}
	}
	m, err := t.New(values)
	if !r.ok(err) {
		return t.Zero()
	}
	return m
}

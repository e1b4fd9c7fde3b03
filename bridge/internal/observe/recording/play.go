package recording

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/executive"
)

// PlayOptions says how a recording is played.
type PlayOptions struct {
	// Changed is for a plan other than the recorded one. Only what the world can
	// see is then compared: the effects, and how the mission stands.
	Changed bool
	// Taps see the core as they would in a live run. Started comes once the first
	// snapshot is restored, and may call Core.Observe.
	Taps []core.Tap
	// Gap, if set, is called when the core has jumped over inputs that were dropped.
	Gap func(from, to time.Duration)

	// RecordedEffects gives the taps the recorded effects and compares nothing, which works whatever a later release would do.
	RecordedEffects bool
}

// Outcome is how a Play went.
type Outcome struct {
	// Core is as the last step left it.
	Core         *core.Core
	Steps, Ticks int
	// Divergence is nil if every step did as recorded. Playing ends at one.
	Divergence *Divergence
}

type player struct {
	*Recording
	PlayOptions
	Outcome
	plan      *core.Plan
	types     *decoder
	wiring    *wiring
	changes   changes
	heldTicks bool
	// origin is the steady time of the oldest snapshot, from which people are told times.
	origin time.Duration
	// sample is the payload of the last message on a topic of the mission's.
	sample []byte
}

// Play drives a new core through the recording, from its oldest snapshot, with
// each input and each step at its recorded clock.
func (r *Recording) Play(ctx context.Context, plan *core.Plan, options PlayOptions) (*Outcome, error) {
	p := &player{Recording: r, PlayOptions: options, plan: plan, types: newDecoder(plan.Mission.Types)}
	count := 0
	for m, err := range r.reader.Messages(bag.Query{AsWritten: true}) {
		if count++; err == nil && count%1024 == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return nil, err
		}
		if err := p.take(m); err != nil {
			return nil, fmt.Errorf("%s: at %v: %w", r.path, time.Duration(m.Time-r.reader.Start), err)
		}
		if p.Divergence != nil {
			break
		}
	}
	if p.Core == nil {
		return nil, fmt.Errorf("%s: the recording has no snapshot to start from", r.path)
	}
	return &p.Outcome, nil
}

func (p *player) take(m bag.Message) (err error) {
	// The core trusts its indexes, and a file can hold any.
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			err = fmt.Errorf("the recording does not fit its own mission, and may be damaged: %w", cause)
		default:
			panic(cause)
		}
	}()
	switch name := m.Topic.Name; {
	case name == setupTopic:
		s, err := p.readSetup(m.Data)
		if err == nil {
			p.heldTicks = s.HeldTicks
			p.wiring, err = s.wire(p.plan)
		}
		return err
	case name == snapshotTopic:
		return p.restore(m.Data)
	case p.Core == nil || name == timelineTopic:
	case name == inputTopic:
		return p.apply(m.Data)
	case name == stepTopic:
		return p.step(m.Data)
	default:
		p.sample = m.Data
	}
	return nil
}

func (p *player) restore(data []byte) error {
	var stored storedSnapshot
	text, err := p.readText(data)
	if err == nil {
		err = unmarshal(text, &stored, p.types)
	}
	if err != nil || p.Core != nil && !stored.AfterGap {
		return err
	}
	snapshot, err := stored.in(p.plan, p.types)
	switch midRun := stored.Machine != nil; {
	case p.Changed && midRun && (err != nil || !p.wiring.same):
		return errors.New("the recording lacks what came before, and its snapshot does not suit the changed mission (play it as a bag)")
	case err != nil:
		return err
	case p.Core != nil:
		before := p.Core.Clock.Steady
		if err = p.Core.Restore(snapshot); err == nil && p.Gap != nil {
			p.Gap(before-p.origin, p.Core.Clock.Steady-p.origin)
		}
		p.changes.clear()
		return err
	}
	c := core.New(p.plan, stored.State.Clock, stored.Tracker.Guarded)
	if err := c.Restore(snapshot); err != nil {
		return err
	}
	if p.Core, p.origin = c, c.Clock.Steady; p.Changed {
		c.Grow()
	} else {
		c.Observe(executive.Observer{Changed: p.changes.add})
	}
	for _, tap := range p.Taps {
		tap.Started(c)
	}
	if c.Machine != nil {
		c.Machine.Observe(c.Observer)
	}
	return nil
}

func (p *player) apply(data []byte) error {
	clock, event, err := p.format.decodeInput(data, p.sample, p.types)
	if err != nil {
		return err
	}
	endpoints := []int{event.Endpoint}
	switch event.Kind {
	case core.Sample, core.Publishers:
		endpoints = p.wiring.topics[event.Endpoint]
	case core.ActionReady, core.ActionServerChanged, core.GoalRegistered, core.GoalResponse, core.GoalFeedback, core.GoalStatus, core.GoalResult, core.CancelReply:
		endpoints[0] = p.wiring.actions[event.Endpoint]
	case core.ServiceReady, core.ServiceReply:
		endpoints[0] = p.wiring.services[event.Endpoint]
	case core.Start:
		// As in a live run, new endpoints open before the clock moves.
		p.Core.Grow()
	}
	for _, event.Endpoint = range endpoints {
		if err := p.Core.Apply(clock, event); err != nil {
			return err
		}
		for _, tap := range p.Taps {
			tap.Applied(clock, event)
		}
	}
	return nil
}

func (p *player) step(data []byte) error {
	clock, recorded, err := p.format.decodeStep(data, p.types)
	if err != nil {
		return err
	}
	if p.heldTicks {
		if p.Core.NextTick, p.Core.Budget = goals.Never, goals.Never; recorded.ticked {
			p.Core.NextTick = clock.Steady
		}
	}
	out := p.Core.Step(clock)
	if p.RecordedEffects {
		out = &core.Output{Effects: recorded.effects}
	}
	for _, tap := range p.Taps {
		tap.Stepped(clock, out)
	}
	if p.Steps++; out.Ticked {
		p.Ticks++
	}
	if !p.RecordedEffects {
		p.Divergence = p.compare(clock, &recorded, &step{out.Ticked, out.Status, p.Core.Phase, out.Effects, p.changes})
	}
	p.changes.clear()
	return nil
}

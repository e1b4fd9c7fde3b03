package recording

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/executive"
)

// PlayOptions says how a recording is played.
type PlayOptions struct {
	// Changed is for a plan other than the recorded one. Only what the world can
	// see is then compared: the effects, and how the mission stands.
	Changed bool
	// Taps see the core as they would in a live run. Started comes once the first
	// snapshot is restored, and may call View.Observe.
	Taps []core.Tap
	// Gap, if set, is called when the core has jumped over inputs that were dropped.
	Gap func(from, to time.Duration)

	// RecordedEffects gives the taps the recorded effects and compares nothing, which works whatever a later release would do.
	RecordedEffects bool
}

// Outcome is how a Play went.
type Outcome struct {
	// Core is as the last step left it.
	Core         core.View
	Steps, Ticks int
	// Divergence is nil if every step did as recorded. Playing ends at one.
	Divergence *Divergence
}

type player struct {
	*Recording
	PlayOptions
	Outcome
	// plan has the recorded endpoints, so that the recorded indexes keep their meaning in its trees.
	plan  *plan.Plan
	trees map[string]*core.Tree
	// files are those of the last setup.
	files   core.TreeFiles
	core    *core.Core
	types   *decoder
	changes changes
	// origin is the steady time of the oldest snapshot, from which people are told times.
	origin time.Duration
	// sample is the payload of the last message on a topic of the mission's.
	sample []byte
}

// Play drives a new core through the recording, from its oldest snapshot, with
// each input and each step at its recorded clock.
func (r *Recording) Play(ctx context.Context, loaded *plan.Plan, options PlayOptions) (*Outcome, error) {
	p := &player{Recording: r, PlayOptions: options, plan: loaded, types: newDecoder(loaded.Mission.Types)}
	p.types.tree = p.tree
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
	if p.core == nil {
		return nil, fmt.Errorf("%s: the recording has no snapshot to start from", r.path)
	}
	return &p.Outcome, nil
}

func (p *player) take(m bag.Message) error {
	switch name := m.Topic.Name; {
	case name == setupTopic:
		return p.adopt(m.Data)
	case p.trees == nil:
	case name == snapshotTopic:
		return p.restore(m.Data)
	case p.core == nil || name == timelineTopic:
	case name == inputTopic:
		return p.apply(m.Data)
	case name == stepTopic:
		return p.step(m.Data)
	default:
		p.sample = m.Data
	}
	return nil
}

// adopt gives the plan the endpoints of a setup.
func (p *player) adopt(data []byte) error {
	s, err := p.readSetup(data)
	if err != nil {
		return err
	}
	p.files = s.Tree
	if p.Changed && p.trees != nil {
		clear(p.trees)
		return nil
	}
	if p.Changed {
		// What only the changed mission needs is numbered after all that the recording will ever name.
		s = p.setup
	}
	endpoints, err := s.endpoints(p.plan.Mission.Types)
	if err != nil {
		return err
	}
	p.plan, p.trees = p.plan.With(endpoints), map[string]*core.Tree{}
	if p.Changed {
		// A mission need not have a main tree.
		if main, err := p.plan.Tree(""); err == nil {
			joined, err := p.plan.Join(main.Endpoints)
			if err != nil {
				return err
			}
			p.plan = p.plan.With(joined)
		}
	}
	return nil
}

// tree gives a tree whose start opens all of the plan's endpoints.
func (p *player) tree(id string) (*core.Tree, error) {
	if p.trees[id] == nil {
		compiled, err := p.compile(id)
		if err != nil {
			return nil, err
		}
		tree := *compiled.Tree
		if tree.Endpoints, err = p.plan.Join(tree.Endpoints); err != nil {
			return nil, err
		}
		p.trees[id] = &tree
	}
	return p.trees[id], nil
}

func (p *player) compile(id string) (*plan.Tree, error) {
	if p.files.Main != "" {
		return compileFiles(p.plan, p.files)
	}
	return p.plan.Tree(id)
}

func (p *player) restore(data []byte) error {
	var stored storedSnapshot
	var complete func(*core.Snapshot)
	text, err := p.readText(data)
	if err == nil && p.setup.Version == 1 {
		stored, complete, err = readSnapshotV1(text, p.types)
	} else if err == nil {
		err = unmarshal(text, &stored, p.types)
	}
	if err != nil || p.core != nil && !stored.AfterGap {
		return err
	}
	c := p.core
	if c == nil {
		setup := p.plan.Setup()
		setup.Guarded, setup.ManualTicks = stored.Transient.Tracker.Guarded, p.setup.ManualTicks
		c = core.New(setup, stored.Transient.Clock)
	}
	before := c.View().Clock().Steady
	snapshot, err := stored.decode(p.types)
	if err == nil {
		err = bounds{p.plan.Endpoints, snapshot.Tree}.check("", reflect.ValueOf(stored))
	}
	if err == nil && len(stored.Transient.Tracker.DrivenServers) > len(p.plan.Driven) {
		err = damaged("a snapshot has more driven actions than its setup")
	}
	if err == nil && complete != nil && snapshot.Tree != nil {
		complete(snapshot)
	}
	if err == nil {
		err = c.Restore(snapshot)
	}
	switch {
	case err != nil && p.Changed:
		return errors.New("the recording lacks what came before, and its snapshot does not suit the changed mission (play it as a bag)")
	case err != nil:
		return err
	case p.core == nil:
		p.start(c)
	case p.Gap != nil:
		p.Gap(before-p.origin, p.Core.Clock().Steady-p.origin)
	}
	p.changes.clear()
	return nil
}

func (p *player) start(c *core.Core) {
	p.core, p.Core, p.origin = c, c.View(), c.View().Clock().Steady
	p.Core.Observe(executive.Observer{Changed: p.changes.add})
	for _, tap := range p.Taps {
		tap.Started(p.Core)
	}
}

func (p *player) apply(data []byte) error {
	decode := p.format.decodeInput
	if p.setup.Version == 1 {
		decode = p.format.decodeInputV1
	}
	clock, event, err := decode(data, p.sample, p.types)
	if err == nil {
		err = bounds{p.Core.Endpoints(), p.Core.Tree()}.checkEvent(event)
	}
	if err != nil {
		return err
	}
	for _, event := range append([]core.Event{event}, p.copies(event)...) {
		if err := p.core.Apply(clock, event); err != nil {
			return err
		}
		for _, tap := range p.Taps {
			tap.Applied(clock, event)
		}
	}
	return nil
}

// copies repeats an event about a topic for each new way in which a changed mission reads that topic.
func (p *player) copies(event core.Event) (copies []core.Event) {
	topics := p.Core.Endpoints().Topics
	for i := len(p.setup.Topics); i < len(topics); i++ {
		first := slices.IndexFunc(p.setup.Topics, func(e endpoint) bool {
			return e.Resolved == topics[i].Resolved && e.Type == topics[i].TypeName
		})
		copied := reflect.New(reflect.TypeOf(event)).Elem()
		copied.Set(reflect.ValueOf(event))
		for name, field := range storedFields(copied) {
			if name == "topic" && field.Int() == int64(first) {
				field.SetInt(int64(i))
				copies = append(copies, copied.Interface().(core.Event))
			}
		}
	}
	return copies
}

func (p *player) step(data []byte) error {
	clock, recorded, err := p.format.decodeStep(data, p.types)
	if err != nil {
		return err
	}
	advance := p.core.Step
	if p.setup.ManualTicks && recorded.ticked {
		advance = p.core.Tick
	}
	out := advance(clock)
	// The step may have named the endpoints of its own effects.
	if err := (bounds{p.Core.Endpoints(), p.Core.Tree()}).checkStep(&recorded, p.RecordedEffects); err != nil {
		return err
	}
	if p.RecordedEffects {
		out = &core.Output{Effects: recorded.effects}
	}
	for _, tap := range p.Taps {
		tap.Stepped(clock, out)
	}
	if out.Ticked {
		p.Ticks++
	}
	p.Steps++
	if !p.RecordedEffects {
		p.Divergence = p.compare(clock, &recorded, &step{out.Ticked, out.Status, p.Core.Phase(), out.Effects, p.changes})
	}
	p.changes.clear()
	return nil
}

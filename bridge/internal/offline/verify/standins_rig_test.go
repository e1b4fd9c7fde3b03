package verify

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/offline/verify/randomrun"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

// specimen is one node, whose model is to be compared with its code. It runs in
// <Parent><Source/><ID ATTRIBUTES><Child/>...</ID></Parent>. The nodes around it do
// random things in a real run, and the same again in the search.
type specimen struct {
	id, attributes string
	children       int
	// distro and bindings are for the mission.
	distro, bindings string
	// unknown gives the values that Source writes, which the search cannot know.
	unknown map[string]func(*comparison) bt.Value
	// outputs are the entries that are compared.
	outputs []string
}

const specimenNode bt.NodeID = 2

// event is a tick or a halt of a child, or what the parent does and gets.
type event struct {
	what          string
	node          bt.NodeID
	before, after bt.Status
}

// realTick is all that the rest of a tree can tell of the specimen in one tick.
type realTick struct {
	events  []event
	entries map[string]bt.Value
	// sent counts the goals, calls and messages so far.
	sent   int
	moving bool
	// paused is set if a pause has come so far.
	paused bool
}

type comparison struct {
	specimen
	*rand.Rand
	subject
	messages randomrun.Messages

	// events are added to in a real run. In the search, next is the first of them that has yet to happen.
	events []event
	next   int
	// search is nil in a real run. strayedAt counts the choices that it had made when it went another way.
	search    *world
	strayedAt int
}

var (
	errOtherPath    = errors.New("the real run went another way")
	errInconclusive = errors.New("the search gives up")
)

// happen notes an event of a real run. In the search it gives that event, or else ends the tick.
func (k *comparison) happen(c *bt.Context, what string, results ...bt.Status) bt.Status {
	e := event{what: what, node: c.Node(), before: c.Status()}
	if k.search == nil {
		e.after = randomrun.OneOf(k.Rand, results...)
		k.events = append(k.events, e)
		return e.after
	}
	if k.next < len(k.events) {
		e.after = k.events[k.next].after
	}
	if k.next >= len(k.events) || k.events[k.next] != e || !slices.Contains(results, e.after) {
		k.next, k.strayedAt = len(k.events)+1, min(k.strayedAt, k.search.asked)
		c.Fault(errOtherPath)
	}
	k.next++
	return e.after
}

func (k *comparison) buildParent(b *bt.Builder) bt.Behavior[bt.NoState] {
	for _, key := range k.outputs {
		b.Entry(key)
	}
	return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
		// Some parents tick a finished node again without a reset.
		odds := []bt.Status{bt.Idle, bt.Running}
		if c.ChildStatus(1) == bt.Running {
			odds = append(odds, slices.Repeat([]bt.Status{bt.Running}, 6)...)
		}
		if k.happen(c, "leaves it", odds...) == bt.Idle {
			c.ResetChild(1)
		}
		c.TickChild(0)
		k.happen(c, "gets", c.TickChild(1))
		return bt.Running
	}}
}

func (k *comparison) buildSource(b *bt.Builder) bt.Behavior[bt.NoState] {
	names, keys := slices.Sorted(maps.Keys(k.unknown)), []bt.Key{}
	for _, name := range names {
		keys = append(keys, b.Entry(name))
	}
	return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
		for i, key := range keys {
			if key.Get(c).IsNone() || k.IntN(3) == 0 {
				key.Set(c, k.unknown[names[i]](k))
			}
		}
		return bt.Success
	}}
}

// A child is a decorator, since only a node with children is told of a reset after SKIPPED.
// Its state makes each round of a loop a new one.
func (k *comparison) buildChild(*bt.Builder) bt.Behavior[int64] {
	return bt.Behavior[int64]{
		Tick: func(c *bt.Context, place *int64) bt.Status {
			*place = int64(k.next)
			return k.happen(c, "is ticked", bt.Success, bt.Success, bt.Success, bt.Running, bt.Running, bt.Failure, bt.Skipped)
		},
		Halt: func(c *bt.Context, _ *int64) { k.happen(c, "is halted", bt.Idle) },
	}
}

func newComparison(s specimen) (*comparison, error) {
	k := &comparison{specimen: s}
	k.goNodes = nodes.NewRegistry()
	pure, source := bt.Traits{Effect: bt.Pure}, bt.Traits{Effect: bt.Senses, Returns: bt.OneOf(bt.Success)}
	err := errors.Join(
		bt.Register(k.goNodes, bt.Spec{ID: "Parent", Kind: bt.Control, Traits: pure}, k.buildParent),
		bt.Register(k.goNodes, bt.Spec{ID: "Source", Kind: bt.Action, Traits: source}, k.buildSource),
		bt.Register(k.goNodes, bt.Spec{ID: "Child", Kind: bt.Decorator, Traits: pure}, k.buildChild))
	if err != nil {
		return nil, err
	}
	tree := fmt.Sprintf(`<root BTCPP_format="4"><BehaviorTree ID="Main">`+
		`<Parent><Source/><%s %s>%s</%[1]s></Parent></BehaviorTree></root>`,
		s.id, s.attributes, strings.Repeat("<Child><AlwaysSuccess/></Child>", s.children))
	files := fstest.MapFS{
		"m.yaml": {Data: []byte("version: 1\ntree: t.xml\n" + s.bindings)}, "t.xml": {Data: []byte(tree)},
	}
	options := plan.Options{Nodes: k.goNodes}
	options.Distro, options.ReadFile = s.distro, func(path string) ([]byte, error) { return fs.ReadFile(files, path) }
	if k.Plan, err = plan.Load("m.yaml", options); err != nil {
		return nil, err
	}
	k.Tree, err = k.Plan.Tree("")
	return k, err
}

func observe(view core.View, keys []string) (tick realTick) {
	tick.entries = map[string]bt.Value{}
	for _, key := range keys {
		tick.entries[key] = view.Machine().Get(key)
	}
	for goal := range view.Goals {
		tick.moving = tick.moving || goal.Out() && goal.Claim != goals.Halted
	}
	return tick
}

func sends(effects []core.Effect) (count int) {
	for _, effect := range effects {
		if effect.Kind.Acts() {
			count++
		}
	}
	return count
}

// run gives the ticks of a real run, up to any fault.
func (k *comparison) run(seed uint64, length int) (ticks []realTick, err error) {
	k.Rand, k.search = rand.New(rand.NewPCG(seed, 4)), nil
	run, err := randomrun.New(k.Plan.Setup(), k.Tree.Tree, &k.messages, seed, randomrun.Options{Pauses: true})
	if err != nil {
		return nil, err
	}
	for sent, paused := 0, false; len(ticks) < length; {
		k.events = nil
		run.Tick()
		if !run.Phase().Live() {
			break
		}
		sent += sends(run.Effects)
		paused = paused || slices.ContainsFunc(run.Notices, func(n core.Notice) bool { return n.Kind == core.MissionPaused })
		tick := observe(run.View, k.outputs)
		tick.events, tick.sent, tick.paused = k.events, sent, paused
		ticks = append(ticks, tick)
	}
	return ticks, nil
}

// candidate is a state of the search that agrees with a real run so far.
type candidate struct {
	*saved
	sent int
}

// follow fails unless the search has a run that agrees with a real one. Where a
// real goal waits for its server, the search may have sent it already.
func (k *comparison) follow(w *world, ticks []realTick) error {
	k.search = w
	candidates := map[string]candidate{"": {saved: w.start}}
	for i, tick := range ticks {
		next := map[string]candidate{}
		for _, from := range candidates {
			w.follow(nil)
			for more := true; more; more = w.advance() {
				w.restore(from.saved)
				k.events, k.next, k.strayedAt, w.step = tick.events, 0, math.MaxInt, &Step{}
				w.tick()
				w.asked = min(w.asked, k.strayedAt)
				switch sent := from.sent + sends(w.step.Effects); {
				case w.outdated():
					return k.follow(w, ticks)
				case w.unsupported != "":
					return fmt.Errorf("%w: %s", errInconclusive, w.unsupported)
				case !w.Phase().Live() || k.next != len(k.events):
				case w.breaks.wasPaused() && !tick.paused:
					// A pause would explain any goal that is sent again.
				case sent >= tick.sent && agrees(observe(w.View, k.outputs), tick):
					key := fmt.Sprint(w.guards.heard) + string(w.appendKey(nil))
					next[key] = candidate{w.save(), max(sent, next[key].sent)}
				}
			}
		}
		if candidates = next; len(next) == 0 {
			return fmt.Errorf("the search does not allow tick %d of this run:\n%s", i+1, tell(ticks[:i+1]))
		}
	}
	return nil
}

func agrees(model, real realTick) bool {
	covers := func(model, real bt.Value) bool {
		isArbitrary := model.IsNone() && !model.Equal(bt.Value{})
		return isArbitrary || model.Equal(real)
	}
	return (model.moving || !real.moving) && maps.EqualFunc(model.entries, real.entries, covers)
}

func tell(ticks []realTick) string {
	var lines []string
	for i, tick := range ticks {
		lines = append(lines, fmt.Sprintf("%d: %v, sent %d, moving %t, %.200v",
			i+1, tick.events, tick.sent, tick.moving, tick.entries))
	}
	return strings.Join(lines, "\n")
}

func (e event) String() string {
	return fmt.Sprintf("(node %d at %v %s: %v)", e.node, e.before, e.what, e.after)
}

// compare tries some real runs on the model that a tree gives, and counts their ticks.
func (k *comparison) compare(model *plan.Tree, runs int) (compared int, err error) {
	w, err := subject{k.Plan, model, k.goNodes}.newWorld(scope{limit: coarseLimit})
	if err != nil {
		return 0, err
	}
	w.leaves.watched[specimenNode] = true
	for seed := range uint64(runs) {
		ticks, err := k.run(seed, 24)
		if err == nil {
			err = k.follow(w, ticks)
		}
		if err != nil {
			return compared, fmt.Errorf("seed %d: %w", seed, err)
		}
		compared += len(ticks)
	}
	return compared, nil
}

package verify

import (
	"errors"
	"fmt"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// guards chooses the values of conditions.
type guards struct {
	*world
	conditions map[executive.NodeID]*condition
	heard      topicSet
	// lastRead is the last condition to have been read, in the tick lastReadTurn.
	lastRead     executive.NodeID
	lastReadTurn int
	// mayGiveUp is set if a condition has a give_up_after, and gaveUp if one has ended this tick by that.
	mayGiveUp, gaveUp bool
}

// condition is a condition leaf.
type condition struct {
	*core.Condition
	id       string
	question *question
	// entries are its keys that are not literals.
	entries []executive.Key
	// sample is what store copies from.
	sample *msgs.Message
	// bit is its topic's place in guards.heard, or none.
	bit int
	// redundant is set if its failure can do nothing that the guard before it cannot.
	redundant bool

	// read is what the leaf last read, in the tick turn.
	turn  int
	read  core.Truth
	guess guess
}

// question is shared by the leaves of one binding with the same literals. A
// tick sees one world, so those that also read equal entries get one answer.
type question struct {
	leaves  int
	turn    int
	answers []answer
	guess   guess
}

type answer struct {
	inputs []executive.Value
	truth  core.Truth
	// early is an unknown for which on_unknown does not apply yet.
	early bool
}

// shifts tells a condition whose question can change with no entry that its expressions read: by its topic, or by time.
func (c *condition) shifts() bool { return c.Naming != nil || c.ReadsClock }

func (g *guards) findConditions() {
	g.conditions = map[executive.NodeID]*condition{}
	questions, bits := map[string]*question{}, map[int]int{}
	leaves := g.Tree.Conditions()
	for _, leaf := range leaves {
		if _, known := bits[leaf.Topic]; !known && leaf.OnUnknown.Finished() {
			bits[leaf.Topic] = len(bits)
		}
	}
	g.heard = make(topicSet, (len(bits)+63)/64)
	for _, leaf := range leaves {
		id := g.Tree.Nodes[leaf.Node].ID
		c, name := &condition{Condition: leaf, id: id, bit: none}, fmt.Sprint(id, " ", leaf.Topic)
		for _, key := range leaf.Keys {
			text, isLiteral := key.Literal()
			name += fmt.Sprintf(" %t%q", isLiteral, text)
			if key.Writable() {
				c.entries = append(c.entries, key)
			}
		}
		if _, isBound := g.leaves.bindings[id]; !isBound || c.shifts() {
			// Each leaf that is written in Go may have been built with another function.
			name = fmt.Sprint(leaf.Node)
		}
		if questions[name] == nil {
			questions[name] = &question{}
		}
		c.question = questions[name]
		c.question.leaves++
		if bit, known := bits[leaf.Topic]; known && leaf.Naming == nil {
			c.bit = bit
		}
		if len(g.leaves.bindings[id].outputs) > 0 {
			c.sample = g.Tree.Topics[leaf.Topic].Type.Zero()
		}
		g.conditions[leaf.Node], g.mayGiveUp = c, g.mayGiveUp || leaf.GiveUpAfter > 0
	}
	g.markRedundantGuards()
}

// markRedundantGuards looks for plain guards side by side in a ReactiveSequence.
// Whichever of them fails, the same nodes are halted, and the invariants know
// least if it is the first. So the later ones need only ever be true.
// That is not so for guards that an invariant may want to be false.
func (g *guards) markRedundantGuards() {
	toldApart := map[executive.NodeID]bool{}
	for formula, kind := range g.formulas {
		for _, condition := range formula.Conditions {
			for _, leaf := range condition.Leaves {
				toldApart[leaf] = toldApart[leaf] || formula.Claim != nil || !kind.WantsTruth
			}
		}
	}
	plain := func(node executive.NodeID) bool {
		if toldApart[node] || g.isHidden(node) {
			return false
		}
		c, info := g.conditions[node], &g.Tree.Nodes[node]
		return c != nil && c.question.leaves == 1 && c.sample == nil && c.WhenText != "" &&
			!c.Fresh && c.Queue == 0 && !c.OnUnknown.Finished() && c.GiveUpAfter == 0 &&
			!info.HasPreconditions && !info.HasPostconditions && len(c.entries) == 0 && !c.shifts()
	}
	reactiveSequence := executive.Traits{Effect: executive.Pure, Order: executive.UntilFailure, Reactive: true}
	for _, node := range g.Tree.Nodes {
		// A port could show which of them failed.
		if node.Traits != reactiveSequence || len(node.Ports) > 0 {
			continue
		}
		for i := 1; i < len(node.Children); i++ {
			if row := node.Children[i-1 : i+1]; plain(row[0]) && plain(row[1]) {
				g.conditions[node.Children[i]].redundant = true
			}
		}
	}
}

// tickCondition chooses a value just before the leaf's own tick reads it.
func (g *guards) tickCondition(c *executive.Context, leaf *condition) executive.Status {
	if leaf.Queue > 0 {
		return g.tickQueue(c, leaf)
	}
	// A fresh leaf starts by waiting for a new sample, whatever the world is like, and may wait in vain.
	if starting := c.Status() != executive.Running; leaf.Fresh && (starting || g.maybe()) {
		if starting || g.maybe() {
			return g.awaitSample(c, leaf)
		}
		return g.show(c, leaf, core.Unknown)
	}
	inputs, known := g.inputs(c, leaf)
	found := g.recall(leaf, inputs)
	if found == nil || !known {
		found = g.ask(leaf, inputs)
	}
	leaf.turn, leaf.read = g.turn, found.truth
	if found.early {
		return g.awaitSample(c, leaf)
	}
	return g.show(c, leaf, found.truth)
}

// tickQueue lets a queue be empty or not at each look, even within one tick.
func (g *guards) tickQueue(c *executive.Context, leaf *condition) executive.Status {
	found := Happening{Kind: ConditionIs, Node: leaf.Node, Truth: pick(&g.choices, core.True, core.False)}
	if found.Truth == core.True && g.holdsMessage(c) {
		g.happen(found)
		return executive.Running
	}
	found.stores = found.Truth == core.True && leaf.sample != nil
	g.happen(found)
	g.Suppose(leaf.Condition, found.Truth, leaf.sample)
	if found.stores {
		g.leaves.fillUnwritten(c)
	}
	return g.probe.TickOwn(c)
}

// modelGoCondition lets a condition that is written in Go have any value, and store anything.
func (g *guards) modelGoCondition(leaf *condition) {
	g.models[leaf.Node].kind = bound
	g.replace(leaf.Node, func(c *executive.Context) executive.Status {
		if leaf.Store != nil {
			g.standIns.writeArbitrary(c)
		}
		return g.tickCondition(c, leaf)
	}, nil)
}

// holdsMessage lets a condition that this tick has read be out of date, so that a publisher has to wait.
// In a slice, a hidden one may always be.
func (g *guards) holdsMessage(c *executive.Context) bool {
	may, inDoubt, condition := g.MayPublish(c)
	if !may || !inDoubt && g.slice == nil || !g.maybe() {
		return !may
	}
	if condition != executive.NoNode {
		g.happen(Happening{Kind: ConditionFlickers, Node: condition})
	}
	g.putOff(putOff{delay: delay{node: c.Node()}})
	g.SupposeOutdated()
	return true
}

// hasRead is 1 once this tick has read a condition.
func (g *guards) hasRead() uint64 {
	if g.lastReadTurn == g.turn {
		return 1
	}
	return 0
}

func (g *guards) awaitSample(c *executive.Context, leaf *condition) executive.Status {
	if leaf.HoldFor > 0 && leaf.sample != nil && !g.leaves.missesMessage(leaf.Node) {
		// It may be waiting for a hold, and copies each sample meanwhile.
		if leaf.Store != nil {
			leaf.Store(c, leaf.sample)
		}
		g.leaves.fillUnwritten(c)
	}
	g.happen(Happening{Kind: ConditionSilent, Node: leaf.Node})
	switch silence := (putOff{delay: delay{node: leaf.Node}}); {
	case leaf.Fresh && c.Status() != executive.Running:
		// Its wait begins again, so a tree that keeps starting it may never see on_unknown.
		g.delays = slices.DeleteFunc(g.delays, func(p putOff) bool { return p == silence })
	case leaf.OnUnknown.Finished():
		g.putOff(silence)
	}
	return executive.Running
}

func (g *guards) show(c *executive.Context, leaf *condition, truth core.Truth) executive.Status {
	sample := leaf.sample
	if truth == core.Unknown && g.leaves.missesMessage(leaf.Node) {
		sample = nil
	}
	g.happen(Happening{Kind: ConditionIs, Node: leaf.Node, Truth: truth, stores: sample != nil})
	g.Suppose(leaf.Condition, truth, sample)
	if truth == core.Unknown && leaf.GiveUpAfter > 0 && g.maybe() {
		g.SupposeLongUnknown(leaf.Condition)
		g.happen(Happening{Kind: ConditionGivesUp, Node: leaf.Node})
		g.gaveUp = true
	}
	g.leaves.fillUnwritten(c)
	g.lastRead, g.lastReadTurn = leaf.Node, g.turn
	return g.probe.TickOwn(c)
}

// inputs reads a leaf's entries. An arbitrary one equals no other.
// Nor does any under hold_for, select or sources: all, where what it was before counts too.
func (g *guards) inputs(c *executive.Context, leaf *condition) (inputs []executive.Value, known bool) {
	known = !leaf.shifts()
	remembers := leaf.HoldFor > 0 || leaf.Select != nil || leaf.AllSources
	for _, key := range leaf.entries {
		input := key.Get(c)
		inputs, known = append(inputs, input), known && !input.IsNone() && !remembers
	}
	return inputs, known
}

func (g *guards) recall(leaf *condition, inputs []executive.Value) *answer {
	q := leaf.question
	if q.turn != g.turn {
		q.turn, q.answers = g.turn, q.answers[:0]
	}
	for i := range q.answers {
		if slices.EqualFunc(q.answers[i].inputs, inputs, executive.Value.Equal) {
			return &q.answers[i]
		}
	}
	return nil
}

func (g *guards) ask(leaf *condition, inputs []executive.Value) *answer {
	options := []answer{{truth: core.True}, {truth: core.False}, {truth: core.Unknown}, {truth: core.Unknown, early: true}}
	switch {
	case leaf.redundant:
		options = options[:1]
	case !leaf.OnUnknown.Finished() ||
		leaf.bit != none && g.heard.has(leaf.bit) && leaf.HoldFor == 0 && leaf.Select == nil:
		// A hold or a select puts off on_unknown even on a topic that has been heard from.
		options = options[:3]
	}
	chosen := pick(&g.choices, options...)
	if leaf.bit != none && !chosen.early && (chosen.truth != core.Unknown || leaf.OnUnknown.Finished()) {
		g.heard.add(leaf.bit)
	}
	chosen.inputs = inputs
	q := leaf.question
	q.answers = append(q.answers, chosen)
	return &q.answers[len(q.answers)-1]
}

// tickHidden does what the conditions in a hidden subtree could do to the rest.
func (g *guards) tickHidden(c *executive.Context) {
	g.lastReadTurn = g.turn
	if g.mayGiveUp && g.maybe() {
		g.gaveUp = true
		c.Fault(errors.New("a hidden condition gave up"))
	}
}

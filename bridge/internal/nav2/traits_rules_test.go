package nav2_test

import (
	"maps"
	"math/rand/v2"
	"slices"

	bt "github.com/espalier-bt/espalier/executive"
)

// observation is what one node has been seen to do.
type observation struct {
	*rand.Rand
	node  bt.NodeInfo
	ticks []observedTick
	seen  map[string]bool

	now observedTick
	// last is each child's last result in this run of the node. A halted child's is Idle.
	last []bt.Status
	// successes counts the children's since the node last succeeded, and hadSuccess is set by the mission's first.
	successes  int
	hadSuccess bool
}

type observedTick struct {
	starts bool
	visits []visit
	result bt.Status
	// last is observation.last when the node returned.
	last []bt.Status
}

type visit struct {
	child  int
	result bt.Status
	// before is observation.last when the child was ticked.
	before []bt.Status
}

const (
	acts          = "sends a goal or a call"
	hasTimer      = "starts a timer"
	writesTarget  = "writes the entry that a port names"
	removesTarget = "removes the entry that a port names"
	rereads       = "ticks a finished child again while a later one runs"
	overlaps      = "ticks another child after one was RUNNING"
	goesOn        = "goes on within the tick from a child that started and ended in it"
	reruns        = "runs a child that has once succeeded"
	repeats       = "needs more than three successes to succeed"
)

func (o *observation) note(what string, happened bool) { o.seen[what] = o.seen[what] || happened }

func (o *observation) anyResult() bt.Status {
	return []bt.Status{bt.Success, bt.Success, bt.Success, bt.Running, bt.Running, bt.Running, bt.Failure, bt.Failure, bt.Skipped}[o.IntN(9)]
}

func (o *observation) beginMission() {
	o.last, o.successes, o.hadSuccess = make([]bt.Status, len(o.node.Children)), 0, false
}

// register adds the nodes Parent and Child, which take the notes.
func (o *observation) register(add func(bt.Spec, func(*bt.Builder) bt.Behavior[bt.NoState])) {
	add(bt.Spec{ID: "Parent", Kind: bt.Decorator}, func(*bt.Builder) bt.Behavior[bt.NoState] {
		return bt.Behavior[bt.NoState]{Tick: o.tickParent}
	})
	add(bt.Spec{ID: "Child", Kind: bt.Action}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		child := int(b.Node()) - 2
		return bt.Behavior[bt.NoState]{
			Tick: func(*bt.Context, *bt.NoState) bt.Status { return o.tickChild(child) },
			Halt: func(*bt.Context, *bt.NoState) {
				if o.last[child] == bt.Running {
					o.last[child] = bt.Idle
				}
			},
		}
	})
}

func (o *observation) tickParent(c *bt.Context, _ *bt.NoState) bt.Status {
	// Some parents tick a finished node again without a reset.
	if o.IntN(8) == 0 || c.ChildStatus(0) != bt.Running && o.IntN(2) == 0 {
		c.ResetChild(0)
		o.now.result = bt.Idle
	}
	// A node that was skipped keeps its state until it is reset.
	o.now = observedTick{starts: c.ChildStatus(0) != bt.Running && o.now.result != bt.Skipped}
	if c.ChildStatus(0) != bt.Running {
		clear(o.last)
	}
	o.now.result = c.TickChild(0)
	o.ticks = append(o.ticks, o.now)
	if o.now.result == bt.Success {
		o.successes = 0
	}
	if o.now.result == bt.Running {
		o.ticks[len(o.ticks)-1].last = slices.Clone(o.last)
	}
	return bt.Running
}

func (o *observation) tickChild(child int) bt.Status {
	v := visit{child, o.anyResult(), slices.Clone(o.last)}
	o.note(rereads, o.last[child].Finished() && slices.Contains(o.last[child+1:], bt.Running))
	o.note(reruns, o.hadSuccess)
	if len(o.now.visits) > 0 {
		previous := o.now.visits[len(o.now.visits)-1]
		o.note(overlaps, previous.result == bt.Running)
		o.note(goesOn, previous.result.Finished() && previous.before[previous.child] != bt.Running)
	}
	if v.result == bt.Success {
		o.successes, o.hadSuccess = o.successes+1, true
		o.note(repeats, o.successes > 3)
	}
	o.last[child] = v.result
	o.now.visits, o.now.last = append(o.now.visits, v), slices.Clone(o.last)
	return v.result
}

// breaches lists how the node has differed from some traits. A typical use must also show each trait that it has.
func (o *observation) breaches(traits bt.Traits, typical bool) []string {
	found := map[string]bool{}
	for _, tick := range o.ticks {
		found[o.breachOfResult(traits, tick)] = true
		found[breachOfOrder(traits, tick)] = true
	}
	compare := func(what string, allowed, expected bool) {
		found[what] = o.seen[what] && !allowed
		found["never "+what] = typical && expected && !o.seen[what]
	}
	compare(acts, traits.Effect == bt.Acts, traits.Effect == bt.Acts && traits.Takes != 0)
	compare(hasTimer, true, traits.Timed)
	compare(writesTarget, traits.Writes != "", traits.Writes != "")
	compare(removesTarget, traits.Removes != "", traits.Removes != "")
	compare(rereads, traits.Reactive, traits.Reactive)
	compare(overlaps, traits.Concurrent, traits.Concurrent)
	loops := (traits.OnSuccess | traits.OnFailure).Has(bt.Running)
	compare(goesOn, !traits.Pauses, !traits.Pauses && (loops || traits.Order == bt.UntilFailure || traits.Order == bt.UntilSuccess))
	switch {
	case o.node.Kind == bt.Decorator && !loops:
		compare(reruns, !traits.Remembers, !traits.Remembers)
	case traits.Remembers || traits.Order == bt.UntilFailure || traits.OnSuccess.Has(bt.Running):
		compare(repeats, !traits.Remembers, !traits.Remembers)
	}
	found["has more ports than the length of its timer"] = traits.Timed && len(o.node.Ports) != 1
	maps.DeleteFunc(found, func(what string, happened bool) bool { return what == "" || !happened })
	return slices.Sorted(maps.Keys(found))
}

func (o *observation) breachOfResult(traits bt.Traits, tick observedTick) string {
	if traits.Takes != 0 && tick.starts && tick.result != bt.Running {
		return "is not RUNNING when it starts"
	}
	for child, status := range tick.last {
		if status == bt.Running && !slices.ContainsFunc(tick.visits, func(v visit) bool { return v.child == child }) && tick.result == bt.Running {
			return "leaves a running child unticked"
		}
	}
	if o.node.Kind != bt.Control && len(tick.visits) == 0 && !traits.Returns.Has(tick.result) {
		return "returns " + tick.result.String() + " by itself"
	}
	if o.node.Kind != bt.Decorator {
		return ""
	}
	for i, v := range tick.visits {
		next := bt.Running
		if i == len(tick.visits)-1 {
			next = tick.result
		}
		if !traits.After(v.result).Has(next) {
			return "turns " + v.result.String() + " into " + next.String()
		}
	}
	return ""
}

func breachOfOrder(traits bt.Traits, tick observedTick) string {
	switch traits.Order {
	case bt.UntilFailure:
		return breachOfSequence(traits, tick, bt.Success, bt.Failure)
	case bt.UntilSuccess:
		return breachOfSequence(traits, tick, bt.Failure, bt.Success)
	case bt.UntilAllEnd:
		if tick.result != bt.Running && (slices.Contains(tick.last, bt.Running) || slices.Contains(tick.last, bt.Idle)) {
			return "ends before each child has"
		}
	case bt.ByFirstChild:
		for _, v := range tick.visits {
			if v.child > 0 && v.before[0] != []bt.Status{1: bt.Success, 2: bt.Failure}[v.child] {
				return "runs a branch that its first child did not choose"
			}
		}
	case bt.ByPorts:
		if len(tick.visits) != 1 || tick.visits[0].result != tick.result {
			return "does not pass on the result of one child"
		}
		if v := tick.visits[0]; slices.Contains(slices.Delete(slices.Clone(v.before), v.child, v.child+1), bt.Running) {
			return "ticks a child before it has halted the others"
		}
	}
	return ""
}

func breachOfSequence(traits bt.Traits, tick observedTick, proceed, stop bt.Status) string {
	for i, v := range tick.visits {
		isLast := i == len(tick.visits)-1
		switch {
		case i > 0 && v.child <= tick.visits[i-1].child:
			return "takes its children out of order"
		case traits.Reactive && i == 0 && v.child != 0:
			return "does not start at its first child"
		case (v.result == stop) != (isLast && tick.result == stop):
			return "does not end with its first child's " + stop.String()
		case isLast && tick.result == proceed && tick.last[len(tick.last)-1] != proceed && tick.last[len(tick.last)-1] != bt.Skipped:
			return "ends before its last child has"
		}
	}
	return ""
}

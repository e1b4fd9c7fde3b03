package conditions

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// Two steps pass every limit but the wait for a first sample, and one step passes none.
const (
	step  = 700 * time.Millisecond
	limit = time.Second
)

// world is the state machine beside the record that it is held to.
type world struct {
	rig
	record record
	// places are those of the two publishers in the record, plus one, while they are there.
	places [2]int

	// owed are the values that no tick has shown since the condition last changed to them, and had are all since it was in step.
	owed, had [3]bool
	running   bool
	startedAt time.Duration
	gotFresh  bool
	sampled   bool
	// unknownSince is when the leaf first read the present unknown, or Never.
	unknownSince time.Duration
	wrong        string
}

// move is something that can happen. It tells whether it could.
type move struct {
	name string
	do   func(w *world) bool
}

func (w *world) require(ok bool, rule string) {
	if !ok && w.wrong == "" {
		w.wrong = rule
	}
}

func (w *world) join(who int, latched bool) bool {
	if w.places[who] != 0 {
		return false
	}
	r := &w.record
	r.events++
	r.sources = append(r.sources, source{joined: r.events, latched: latched, initial: r.discovering, joinedAt: r.now})
	w.places[who] = len(r.sources)
	w.rig.join(uint64(w.places[who]), latched)
	w.update()
	return true
}

// manner is how a sample differs from one that is sent, stamped and read now.
type manner struct {
	// latched means that it was sent before the topic was opened.
	latched       bool
	age, stampAge time.Duration
}

func (w *world) say(who int, truth Truth, how manner) bool {
	r := &w.record
	if !how.latched {
		w.join(who, false)
	} else if w.places[who] == 0 && r.discovering {
		w.join(who, true)
	}
	if w.places[who] == 0 {
		return false
	}
	s := &r.sources[w.places[who]-1]
	r.events++
	s.sent = r.events
	if how.latched {
		if !s.latched || !s.initial || s.heard {
			return false
		}
		// The second publisher latched later, and a publisher that is found later latched earlier.
		s.sent = -100 + 50*who - r.events
	}
	s.spoke, s.heard, s.truth, s.arrived, s.stamped = r.events, true, truth, r.now-how.age, r.now-how.stampAge
	isNewest := true
	for i := range r.sources {
		other := &r.sources[i]
		other.lifted = other.lifted || truth == True && other.left > 0 && other.left < s.joined
		isNewest = isNewest && (other.spoke == 0 || other.sent <= s.sent)
	}
	w.sampled = true
	w.gotFresh = w.gotFresh || s.arrived >= w.startedAt && (isNewest || r.All)
	sample := Sample{Message: messages[truth], ReceivedAt: s.arrived, StampedAt: s.stamped, Sent: time.Hour + time.Duration(s.sent)}
	w.receive(uint64(w.places[who]), sample)
	return true
}

func (w *world) passOver(who int) bool {
	w.join(who, false)
	w.record.sources[w.places[who]-1].heard = true
	w.Topic.PassOver(uint64(w.places[who]), w.now)
	w.review()
	return true
}

func (w *world) leave(who int) bool {
	if w.places[who] == 0 {
		return false
	}
	w.record.events++
	w.record.sources[w.places[who]-1].left = w.record.events
	w.rig.leave(uint64(w.places[who]))
	w.places[who] = 0
	return true
}

func (w *world) lose() bool {
	if r := &w.record; r.forced == nil {
		before := r.value
		r.value, r.saidTrue = Unknown, false
		w.note(before)
	}
	w.Lose(&w.rules)
	w.review()
	return true
}

func (w *world) force(truth *Truth) bool {
	w.record.forced, w.Forced = truth, truth != nil
	if w.Forced {
		w.ForcedTruth = *truth
	}
	w.review()
	return true
}

func (w *world) discover(over bool) bool {
	r := &w.record
	if r.discovering != over {
		return false
	}
	r.discovering = !over
	for i := range r.sources {
		r.sources[i].initial = r.sources[i].initial && over
	}
	w.rig.discover(over)
	return true
}

func (w *world) wait() bool {
	w.record.now += step
	w.rig.wait(step)
	return true
}

func (w *world) update() {
	before := w.record.value
	w.record.update()
	w.note(before)
	w.require(w.Latest.Truth == w.record.value, "the value is the one that the rules give")
}

func (w *world) note(before Truth) {
	r := &w.record
	if r.value != before {
		w.owed[r.value], w.had[r.value] = true, true
		// A hold that was broken before a tick saw it does not count.
		w.had[True] = w.had[True] && (r.HoldFor == 0 || r.value == True)
	}
	if (before != Unknown || r.value != Unknown) && (!r.Fresh || w.gotFresh || r.forced != nil) {
		w.unknownSince = Never
	}
}

func (w *world) tick() bool {
	r := &w.record
	if !w.running {
		w.startedAt, w.gotFresh = r.now, false
	}
	out := w.Tick(&w.rules, Times{World: w.now, Tree: w.now}, !w.running)
	w.EndTick()
	shown := out.Reading.Truth
	w.owed[shown], w.running = false, out.Result == Unknown
	awaitsFresh := r.Fresh && !w.gotFresh && r.forced == nil
	switch {
	case awaitsFresh:
		w.require(shown == Unknown, "fresh shows nothing from before the leaf's start")
	case r.Fresh:
		w.require(shown == r.value, "fresh shows the present value")
	default:
		w.require(shown == r.value || w.had[shown], "a tick shows only what the condition has been")
		w.require(shown == r.value || out.OutOfDate, "a value that is not the latest is out of date")
		w.require(!w.owed[False] || out.OutOfDate, "nothing starts before a false has been shown")
		w.require(!out.OutOfDate || w.WantsTick(), "a tick that is out of date is followed by another")
	}
	if !w.WantsTick() {
		w.had = [3]bool{}
	}
	w.checkUnknown(out, awaitsFresh)
	return true
}

func (w *world) checkUnknown(out Outcome, awaitsFresh bool) {
	r := &w.record
	if out.Reading.Truth != Unknown {
		w.unknownSince = Never
		w.require(out.Result == out.Reading.Truth && !out.GiveUp, "a known value is returned")
		return
	}
	w.unknownSince = min(w.unknownSince, r.now)
	holding := r.saidTrue && r.value != True
	giveUp := r.GiveUpAfter > 0 && r.now-w.unknownSince >= r.GiveUpAfter && (!holding || r.forced != nil)
	w.require(out.GiveUp == giveUp, "it gives up after an unbroken unknown")
	early := !r.settled || !w.sampled && r.now < 2*time.Second || holding && r.trueSince < 2*time.Second ||
		awaitsFresh && r.now-w.startedAt < 2*time.Second
	if early && r.forced == nil {
		w.require(out.Result == Unknown, "on_unknown waits for the publishers")
	} else {
		w.require(out.Result == r.OnUnknown, "on_unknown applies")
	}
}

// drain ticks a copy for as long as it asks, and checks that no stop was lost on the way.
func (w *world) drain() {
	c, owed := w.Condition, w.owed
	ticks := 0
	for ; c.WantsTick() && ticks <= 4; ticks++ {
		reading, _ := c.Offer()
		owed[reading.Truth] = false
		c.EndTick()
	}
	last, _ := c.Offer()
	w.require(ticks <= 4 && last.Truth == w.record.value, "the ticks catch up")
	if !w.rules.Fresh {
		w.require(!owed[False], "no false is lost")
		w.require(!owed[Unknown] || w.rules.OnUnknown != Unknown, "no unknown is lost")
	}
}

func says(who int, truth Truth, how manner) move {
	return move{fmt.Sprintf("%d says %v %+v", who, truth, how), func(w *world) bool { return w.say(who, truth, how) }}
}

func moves() (publishing, comings, timing, ticking []move) {
	for who := range 2 {
		publishing = append(publishing, says(who, True, manner{}), says(who, False, manner{}))
		comings = append(comings,
			says(who, True, manner{latched: true}), says(who, False, manner{latched: true}),
			move{fmt.Sprint(who, " joins, latched"), func(w *world) bool { return w.join(who, true) }},
			move{fmt.Sprint(who, " leaves"), func(w *world) bool { return w.leave(who) }})
	}
	publishing = append(publishing, says(0, Unknown, manner{}), move{"time passes", (*world).wait})
	comings = append(comings,
		move{"select passes over a sample of 1", func(w *world) bool { return w.passOver(1) }},
		move{"discovery ends", func(w *world) bool { return w.discover(true) }},
		move{"discovery begins", func(w *world) bool { return w.discover(false) }})
	timing = []move{
		says(0, True, manner{age: step, stampAge: step}), says(1, True, manner{stampAge: step}),
		says(1, True, manner{stampAge: -step}), says(1, True, manner{stampAge: -2 * step}),
	}
	ticking = []move{
		{"tick", (*world).tick}, {"samples are lost", (*world).lose},
		{"forced true", func(w *world) bool { truth := True; return w.force(&truth) }},
		{"released", func(w *world) bool { return w.Forced && w.force(nil) }},
		{"halt", func(w *world) bool {
			was := w.running
			w.Halt()
			w.running, w.unknownSince = false, Never
			return was
		}},
	}
	return publishing, comings, timing, ticking
}

// everyRules gives each combination of the keys for which keep holds.
func everyRules(keep func(Rules) bool) (list []Rules) {
	for n := range 3 << 6 {
		set := func(bit int) time.Duration { return limit * time.Duration(n>>bit&1) }
		rules := Rules{
			All: set(0) > 0, MaxAge: set(1), MaxStampAge: set(2), HoldFor: set(3), GiveUpAfter: set(4), Fresh: set(5) > 0,
			OnUnknown: Truth(n >> 6),
		}
		if keep(rules) {
			list = append(list, rules)
		}
	}
	return list
}

// explore tries every order of the moves up to a length, and counts the runs.
func explore(t *testing.T, list []Rules, alphabet []move, length int) (runs int) {
	var path []string
	spare := make([]world, length)
	var walk func(w *world)
	walk = func(w *world) {
		if len(path) == length {
			return
		}
		next := &spare[len(path)]
		for _, m := range alphabet {
			publishers, sources := next.Topic.Publishers[:0], next.record.sources[:0]
			*next = *w
			next.Topic.Publishers, next.record.sources = append(publishers, w.Topic.Publishers...), append(sources, w.record.sources...)
			if !m.do(next) {
				continue
			}
			runs++
			path = append(path, m.name)
			next.update()
			next.drain()
			if next.wrong != "" {
				t.Fatalf("broken: %s\nwith %+v, after\n  %s", next.wrong, w.rules, strings.Join(path, "\n  "))
			}
			walk(next)
			path = path[:len(path)-1]
		}
	}
	for _, rules := range list {
		for _, discovering := range []bool{false, true} {
			w := &world{rig: rig{rules: rules}, record: record{Rules: rules, discovering: discovering}, unknownSince: Never}
			w.rig.discover(!discovering)
			w.update()
			walk(w)
		}
	}
	return runs
}

// checkEveryOrder takes all the moves with all the keys, and then fewer of each for longer runs.
func checkEveryOrder(t *testing.T, extra int) {
	publishing, comings, timing, ticking := moves()
	untimed := func(r Rules) bool { return r.MaxStampAge == 0 && r.GiveUpAfter == 0 && !r.Fresh }
	runs := explore(t, everyRules(func(Rules) bool { return true }), slices.Concat(publishing, comings, timing, ticking), 3+extra)
	runs += explore(t, everyRules(func(r Rules) bool { return untimed(r) && r.HoldFor == 0 && r.OnUnknown == Unknown }),
		slices.Concat(publishing, comings), 5+extra)
	oneSpeaker := []move{publishing[0], publishing[1], publishing[4], publishing[5], ticking[0], ticking[1]}
	runs += explore(t, everyRules(func(r Rules) bool { return !r.All && r.MaxStampAge == 0 && r.GiveUpAfter > 0 && r.MaxAge == 0 }),
		oneSpeaker, 6+extra)
	// These two need the leaf's ticks: a wait that is halted, and a fresh one that meets latched samples.
	runs += explore(t, []Rules{{GiveUpAfter: limit}},
		[]move{publishing[0], publishing[5], ticking[0], ticking[4]}, 6+extra)
	runs += explore(t, []Rules{{Fresh: true}, {Fresh: true, All: true}}, append(comings, ticking[0]), 5+extra)
	t.Logf("%d runs", runs)
}

func TestEveryOrderOfEventsKeepsTheRules(t *testing.T) { checkEveryOrder(t, 0) }

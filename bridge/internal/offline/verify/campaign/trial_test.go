package campaign

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
	"github.com/espalier-bt/espalier/bridge/internal/offline/verify/randomrun"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
)

const (
	// A mission has this many random runs, of so many ticks at most.
	runs, ticks = 40, 48
	// fairTicks is more than any loop of a random mission needs to come round.
	fairTicks = 2000
	// These bound a search by its work, so that the verdicts do not depend on the machine.
	maxStates, maxTicks, maxGuesses = 400, 4000, 12
)

// The questions that a run can answer, beside the invariants, which count from 0.
const (
	faults = -1 - iota
	panics
)

// witness is what the random runs of a mission have done.
type witness struct {
	// broke holds the seed of a run for each question that one has answered.
	broke map[int]uint64
	// ran marks the nodes that were ticked.
	ran   []bool
	ticks int
}

// player makes the random runs of a mission.
type player struct {
	mission
	plan     *plan.Plan
	tree     *plan.Tree
	messages randomrun.Messages
	witness
}

func newPlayer(m mission, p *plan.Plan, tree *plan.Tree) *player {
	return &player{mission: m, plan: p, tree: tree, witness: witness{
		broke: map[int]uint64{}, ran: make([]bool, len(tree.Nodes)),
	}}
}

func (p *player) note(question int, seed uint64) {
	if _, known := p.broke[question]; !known {
		p.broke[question] = seed
	}
}

func (p *player) play(seed uint64, pauses bool, log func(string)) {
	request := requestOf(rand.New(rand.NewPCG(seed, 3)), p.inputs)
	options := randomrun.Options{Pauses: pauses, Restarts: p.restarts, Log: log, Blackboard: request}
	if log != nil {
		log(fmt.Sprint("inputs: ", options.Blackboard))
	}
	run, err := randomrun.New(p.plan.Setup(), p.tree.Tree, &p.messages, seed, options)
	if err != nil {
		panic(err)
	}
	run.Observe(executive.Observer{Visited: func(node executive.NodeID, _ executive.Status) { p.ran[node] = true }})
	for i := 0; i < ticks && run.Phase().Live(); i++ {
		p.tick(run, seed)
	}
	if seed%8 == 0 {
		p.outwait(run, seed)
	}
}

func (p *player) tick(run *randomrun.Run, seed uint64) {
	run.Tick()
	p.ticks++
	switch reason := run.Reason(); {
	case strings.Contains(reason, "panic"):
		p.note(panics, seed)
	case run.Phase() == core.Faulted && !strings.Contains(reason, "gave up after"):
		p.note(faults, seed)
		return
	}
	for i := range run.Notices {
		if n := &run.Notices[i]; n.Kind == core.InvariantBroken {
			p.note(n.Invariant, seed)
		}
	}
}

// outwait counts a wait that outlasts a long and fair run as one that never ends.
func (p *player) outwait(run *randomrun.Run, seed uint64) {
	var waiting []int
	for i, rule := range p.tree.Invariants {
		if _, known := p.broke[i]; rule.Kind.Waits != nil && !known {
			waiting = append(waiting, i)
		}
	}
	run.BeFair()
	for i := 0; i < fairTicks && len(waiting) > 0; i++ {
		memories := run.Snapshot().Run.Invariants
		waiting = slices.DeleteFunc(waiting, func(i int) bool {
			return !run.Phase().Live() || !p.tree.Invariants[i].Kind.Waits(memories[i].Memory)
		})
		p.tick(run, seed)
	}
	for _, i := range waiting {
		p.note(i, seed)
	}
}

// story tells the run that answered a question.
func (p *player) story(question int, pauses bool) string {
	var lines []string
	seed := p.broke[question]
	newPlayer(p.mission, p.plan, p.tree).play(seed, pauses, func(line string) { lines = append(lines, line) })
	return strings.Join(lines[:min(len(lines), 150)], "\n")
}

// trial is a mission with its verdicts, and the random runs that try them.
type trial struct {
	*player
	result *verify.Result
}

func holds(o verify.Outcome) bool { return o.Verdict == verify.Proved || o.NeverRan }

// try gives an error for a mission that does not load. With inParts, it is verified as a large one would be.
func try(ctx context.Context, m mission, inParts bool, runs int) (*trial, error) {
	result, err := verify.Run(ctx, "mission.yaml", verify.Options{
		Options: reading(m.files()), MaxStates: maxStates, MaxTicks: maxTicks, MaxGuesses: maxGuesses, InParts: inParts,
		Restarts: m.restarts,
	})
	if err != nil {
		return nil, err
	}
	t := &trial{newPlayer(m, result.Plan, result.Tree), result}
	claims := slices.ContainsFunc(result.Outcomes, holds)
	for seed := 0; claims && seed < runs; seed++ {
		t.play(uint64(seed), true, nil)
	}
	return t, nil
}

// mistake says what is wrong with the verdicts, and tells the run that shows it.
func (t *trial) mistake(ctx context.Context) (what string, story func() string) {
	tell := func(question int) func() string { return func() string { return t.story(question, true) } }
	show := func(found *verify.Counterexample) func() string {
		return func() string { return string(found.Scenario("mission.yaml")) }
	}
	none := func() string { return "" }
	if _, seen := t.broke[panics]; seen {
		return "a run panics", tell(panics)
	}
	_, faulted := t.broke[faults]
	for i, o := range t.result.Outcomes {
		_, broken := t.broke[i]
		switch {
		case strings.Contains(o.Why, "panicked"):
			return "the verifier panics", none
		case broken && holds(o):
			return "a run breaks what is proved", tell(i)
		case faulted && o.Verdict == verify.Proved && !slices.Contains(t.result.Assumptions, verify.ValuesFit):
			return "a run of what is proved ends in a fault", tell(faults)
		case o.Verdict == verify.Refuted && !t.replays(ctx, o.Counterexample):
			return "a counterexample does not replay", show(o.Counterexample)
		}
	}
	if fault := t.result.Fault; fault != nil && fault.Replayed && !t.replays(ctx, fault) {
		return "a fault does not replay", show(fault)
	}
	for _, node := range t.result.Unreachable {
		// The observer also sees a visit that a pre-condition decides.
		if info := t.tree.Nodes[node]; t.ran[node] && !info.HasPreconditions {
			return "a node runs that is said never to", func() string { return fmt.Sprint(info.ID, " in line ", info.Line) }
		}
	}
	return "", none
}

// replays runs a counterexample from its scenario file, as a user would.
func (t *trial) replays(ctx context.Context, found *verify.Counterexample) bool {
	files := t.files()
	files["scenario.yaml"] = &fstest.MapFile{Data: found.Scenario("mission.yaml")}
	s, err := scenario.Load("scenario.yaml", scenario.Options{Options: reading(files)})
	if err != nil {
		return false
	}
	outcome, err := s.Run(ctx, scenario.RunOptions{})
	return err == nil && slices.ContainsFunc(outcome.Failures, func(f *scenario.Failure) bool {
		return found.Invariant == nil || found.Loop > 0 || f.Message == "invariant broken: "+found.Invariant.String()
	})
}

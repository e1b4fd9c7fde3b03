package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

// An entry is followed exactly through this many values, and a loop through as many rounds.
// The higher limit is for when the lower one raises a false alarm, and the lowest for when it is too costly.
const (
	leastLimit  = 0
	coarseLimit = 16
	fineLimit   = 4096
	// faultLimit is for the sample runs that look for a fault which a lower limit has hidden.
	faultLimit = 300
)

// prover gathers what several searches show. A tree is searched whole if that stays small. Otherwise
// each invariant is proved on the part of the tree that it depends on, and sample runs of the whole look for
// what a part cannot show: real counterexamples, and that leaves do run. The last resort is the whole again.
type prover struct {
	subject
	budget *budget
	// alwaysLoose treats each slice as too large for its numbers to be followed. It is for tests.
	alwaysLoose bool

	// holds is set for an invariant that no run breaks, unless it is past a fault. faultFree says that there is none.
	holds     []bool
	faultFree bool
	// blurred is set if one of those proofs has let a counter hold any number.
	blurred bool
	// untested says why an invariant that holds is known to say nothing.
	untested []string
	// seen is what has happened in runs of the whole tree.
	seen *coverage
	// found has the best counterexample so far for each invariant, and for aFault.
	found map[int]*Counterexample
	// why says why the last search of the whole tree did not finish.
	why    string
	notes  notes
	result Result
}

func newProver(s subject, budget *budget) *prover {
	count := len(s.Tree.Invariants)
	return &prover{
		subject: s, budget: budget, holds: make([]bool, count), untested: make([]string, count),
		seen: newCoverage(s.Tree), found: map[int]*Counterexample{}, notes: notes{},
	}
}

func (p *prover) run() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			p.faultFree, p.why = false, fmt.Sprint("the verifier panicked: ", cause)
		}
	}()
	// Every world starts as this core does.
	if _, err := core.NewExplorer(p.Plan.Setup(), p.Tree.Tree); err != nil {
		return err
	}
	if p.budget.InParts || !p.searchWhole(modest(p.Tree)) {
		p.searchLarge()
	}
	if p.faultFree && p.blurred && !p.found[aFault].isReal() {
		p.sampleForFaults()
	}
	return nil
}

func (p *prover) searchLarge() {
	p.proveInParts()
	if !p.settled() {
		p.sampleWhole()
	}
	if p.budget.InParts {
		p.why = "no part of the tree shows it, and no sample run"
	} else if !p.settled() {
		p.searchWhole(unbounded)
	}
}

// sampleForFaults follows counters further than the proofs did. Those take any number to fit, as an index for one.
func (p *prover) sampleForFaults() {
	p.take(explore(p.world(scope{limit: faultLimit, sampled: true}), p.budget, modest(p.Tree).over(10),
		func(s *search) { s.sample(func() bool { return false }) }))
}

// rely notes what a search that has proved something rests on.
func (p *prover) rely(s *search) {
	s.takeNotes(p.notes)
	p.blurred = p.blurred || len(s.widened)+len(s.loosened) > 0
}

// open lists the invariants that have neither a proof nor a real counterexample.
func (p *prover) open() (rules []int) {
	for i := range p.Tree.Invariants {
		proved := p.holds[i] && p.faultFree && (p.untested[i] != "" || p.seen.lacks(p.Tree, i) == "")
		if !proved && !p.found[i].isReal() {
			rules = append(rules, i)
		}
	}
	return rules
}

// settled tells whether more work could change the verdicts. Past a real fault nothing can be proved.
func (p *prover) settled() bool { return len(p.open()) == 0 || p.found[aFault].isReal() }

// searchWhole reports false if the tree is too large for the bounds, and there is budget left to try otherwise.
func (p *prover) searchWhole(bounds bounds) bool {
	for _, limit := range []int{coarseLimit, fineLimit} {
		s := explore(p.world(scope{rules: p.open(), limit: limit}), p.budget, bounds, (*search).breadthFirst)
		p.take(s)
		p.why = s.why
		if s.tooLarge && limit == coarseLimit {
			return false
		}
		if s.complete && s.found[aFault] == nil {
			p.takeProofs(s)
		}
		if p.settled() || !s.complete && s.why != "" || !s.coarsened() {
			break
		}
		bounds = unbounded
	}
	return true
}

func (p *prover) sampleWhole() {
	p.take(explore(p.world(scope{rules: p.open(), limit: coarseLimit, sampled: true}), p.budget, modest(p.Tree),
		func(s *search) {
			s.sample(func() bool {
				p.take(s)
				return p.settled()
			})
		}))
}

// world makes one for a mission that is known to start.
func (p *prover) world(scope scope) *world {
	scope.restarts = p.budget.Restarts
	w, err := p.newWorld(scope)
	if err != nil {
		panic(err)
	}
	return w
}

// take keeps what a search of the whole tree has shown to be possible.
func (p *prover) take(s *search) {
	p.seen.add(s.coverage)
	for question, found := range s.found {
		if known := p.found[question]; known == nil || found.Replayed && !known.Replayed {
			p.found[question] = found
		}
	}
}

// takeProofs keeps what a search of the whole tree has shown to be impossible.
func (p *prover) takeProofs(s *search) {
	p.faultFree = true
	for _, i := range s.rules {
		if s.found[i] == nil {
			p.holds[i], p.untested[i] = true, s.coverage.lacks(p.Tree, i)
		}
	}
	p.rely(s)
	p.result.Unreachable, p.result.Endless = s.unreachable(), s.endless()
}

func (p *prover) conclude() *Result {
	r := &p.result
	r.Effort, r.Plan, r.Tree, r.Verdict = p.budget.effort(), p.Plan, p.Tree, Proved
	if !p.faultFree || p.found[aFault].isReal() {
		r.Fault = p.found[aFault]
	}
	var found []*Counterexample
	for i := range p.Tree.Invariants {
		outcome := p.outcome(i)
		r.Outcomes, found = append(r.Outcomes, outcome), append(found, outcome.Counterexample)
		if outcome.Verdict != Proved {
			r.Verdict = Inconclusive
		} else if r.Assumptions == nil {
			r.Assumptions, r.StartingValues = p.notes.assumptions(p.Plan.Mission)
		}
	}
	found = append(found, r.Fault)
	r.Counterexample = cmp.Or(found...)
	if first := slices.IndexFunc(found, (*Counterexample).isReal); first >= 0 {
		r.Verdict, r.Counterexample = Refuted, found[first]
	}
	return r
}

func (p *prover) outcome(i int) Outcome {
	o := Outcome{Invariant: &p.Tree.Invariants[i], Verdict: Inconclusive}
	found, fault, unjudged := p.found[i], p.result.Fault, unjudgedMessage(p.Tree.Tree, o.Invariant)
	switch {
	case found.isReal():
		o.Verdict, o.Counterexample = Refuted, found
	case fault.isReal():
		o.Why = "the mission can end in a fault, and nothing is proved until that is mended"
	case p.budget.Restarts && unjudged != "":
		o.Why = unjudged
	case p.holds[i] && p.faultFree && p.untested[i] != "":
		o.Why, o.NeverRan = p.untested[i]+", so there is nothing to prove", true
	case p.holds[i] && p.faultFree && p.seen.lacks(p.Tree, i) == "":
		o.Verdict = Proved
	case found != nil && !p.holds[i]:
		o.Why, o.Counterexample = cmp.Or(p.why, "the search found a counterexample, but it does not replay"), found
	default:
		o.Why = cmp.Or(p.why, "the search met a fault that does not replay, and cannot see past it")
	}
	return o
}

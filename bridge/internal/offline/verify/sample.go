package verify

import (
	"maps"

	"github.com/espalier-bt/espalier/executive"
)

// Sample runs prove nothing, so they may leave out what they like. In each, the world keeps to its habits:
// it gives each question the same answer in every tick. Wherever a run meets a question that none has met
// before, more runs branch off, each with one habit changed.

// topic is what a question is about, and label tells it from the others on that topic.
type topic struct {
	node executive.NodeID
	kind HappeningKind
}

type label struct {
	topic
	ordinal, options int
}

// habits answer the questions of sample runs.
type habits struct {
	// changed holds the answers that are not the usual ones.
	changed map[label]int
	// brisk makes it usual for goals, calls and waits to end well. Otherwise they go on.
	brisk bool
}

func (h habits) answer(l label, isEnding bool) int {
	if answer, found := h.changed[l]; found || !h.brisk || !isEnding {
		return answer
	}
	return 1
}

func (h habits) with(l label, answer int) habits {
	changed := map[label]int{}
	maps.Copy(changed, h.changed)
	changed[l] = answer
	return habits{changed, h.brisk}
}

// branch is a tick from which runs branch off.
type branch struct {
	from int32
	habits
	asked []label
}

type sampler struct {
	*search
	// met holds the questions that brisk runs have met, and those of the others.
	met      map[bool]map[label]bool
	branches []branch
}

// sample goes on until it has seen enough, or no run meets a new question.
func (s *search) sample(enough func() bool) {
	runs := sampler{search: s, met: map[bool]map[label]bool{false: {}, true: {}}}
	goOn := runs.run(0, habits{}) && runs.run(0, habits{brisk: true})
	for next := 0; goOn && next < len(runs.branches) && !enough(); next++ {
		goOn = runs.branchOff(runs.branches[next])
	}
	if !s.restart && s.why == "" {
		s.findLoops()
	}
}

func (s *sampler) branchOff(b branch) bool {
	for _, l := range b.asked {
		for answer := range l.options {
			if !s.run(b.from, b.with(l, answer)) {
				return false
			}
		}
	}
	return true
}

// run ticks until the mission ends or a state comes again, and tells whether to go on.
func (s *sampler) run(from int32, h habits) (goOn bool) {
	for visited := map[int32]bool{none: true}; !visited[from]; {
		var asked []label
		isNew := false
		s.follow(nil)
		s.habit = func(l label, isEnding bool) int {
			asked, isNew = append(asked, l), isNew || !s.met[h.brisk][l]
			s.met[h.brisk][l] = true
			return h.answer(l, isEnding)
		}
		to, goOn := s.tickFrom(from)
		if !goOn {
			return false
		}
		if isNew {
			s.branches = append(s.branches, branch{from, h, asked})
		}
		visited[from], from = true, to
	}
	return true
}

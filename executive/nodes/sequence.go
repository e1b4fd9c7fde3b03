package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerSequences(r *bt.Registry) {
	register := func(id string, n sequence, doc string) {
		behavior := bt.Behavior[sequenceState]{Tick: n.tick, Halt: n.halt}
		traits := bt.Traits{Order: bt.UntilFailure, Pauses: n.pauses, Remembers: n.keepsPlace}
		if n.proceed == bt.Failure {
			traits.Order = bt.UntilSuccess
		}
		add(r, bt.Spec{ID: id, Kind: bt.Control, Doc: doc, Traits: traits, Extension: id == "FallbackWithMemory"},
			fixed(behavior))
	}
	register("Sequence", sequence{proceed: bt.Success},
		"Ticks its children in order until one fails. It resumes at the running child, so earlier children are "+
			"not checked again. FAILURE, SUCCESS of all and a halt each rewind it. Skipped children are passed over; if "+
			"all are, it is SKIPPED.")
	register("Fallback", sequence{proceed: bt.Failure},
		"Ticks its children in order until one succeeds. The mirror image of Sequence: it resumes at the running "+
			"child, and a halt rewinds it.")
	register("FallbackWithMemory", sequence{proceed: bt.Failure},
		"Another name for Fallback. It is not the mirror image of SequenceWithMemory.")
	register("AsyncSequence", sequence{proceed: bt.Success, pauses: true},
		"A Sequence that returns RUNNING and asks for another tick after each child that starts and succeeds within one "+
			"tick, so that a guard above can interrupt it.")
	register("AsyncFallback", sequence{proceed: bt.Failure, pauses: true},
		"A Fallback that pauses between children as AsyncSequence does.")
	register("SequenceWithMemory", sequence{proceed: bt.Success, pauses: true, keepsPlace: true},
		"An AsyncSequence that keeps its place after FAILURE and after a halt: children that have succeeded "+
			"do not run again until all have. For the usual sequence with memory, use Sequence.")
}

// sequence is every control that resumes at its running child.
type sequence struct {
	// proceed is the result that moves on to the next child.
	proceed            bt.Status
	pauses, keepsPlace bool
}

type sequenceState struct{ Next, Skipped int32 }

func (n sequence) tick(c *bt.Context, s *sequenceState) bt.Status {
	children := c.Children()
	for i := int(s.Next); i < children; i++ {
		pause := n.pauses && c.ChildStatus(i) == bt.Idle && i+1 < children
		switch result := c.TickChild(i); result {
		case n.proceed:
			s.Next = int32(i + 1)
			if pause {
				c.Wake()
				return bt.Running
			}
		case bt.Running:
			return result
		case bt.Skipped:
			s.Next = int32(i + 1)
			s.Skipped++
		default:
			n.halt(c, s)
			return result
		}
	}
	allSkipped := int(s.Skipped) == children
	*s = sequenceState{}
	if allSkipped {
		c.ResetChildren()
		return bt.Skipped
	}
	return n.proceed
}

func (n sequence) halt(_ *bt.Context, s *sequenceState) {
	s.Skipped = 0
	if !n.keepsPlace {
		s.Next = 0
	}
}

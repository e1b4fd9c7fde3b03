package goals

import "time"

// LockRule ties a lock to a resource.
type LockRule struct {
	Resource int `json:"resource"`
	// Period is the time between repeats of its value. It must be positive.
	Period time.Duration `json:"period"`
	// Grace is how long it stays open for a halted goal to brake.
	Grace time.Duration `json:"grace"`
}

// Lock is open only while a running leaf holds its resource, and for a grace after that leaf's halt.
type Lock struct {
	Rule LockRule `json:"rule"`
	// Open is the value that was published last, and Next is when it is repeated.
	Open bool          `json:"open"`
	Next time.Duration `json:"next"`
}

// AddLock numbers a lock, which is published from the next Flush on. A resource may have only one.
func (s *State) AddLock(rule LockRule) int {
	s.Locks = append(s.Locks, Lock{Rule: rule, Next: s.Now})
	return len(s.Locks) - 1
}

// graceEnd is when the lock of a resource shuts for a goal that is halted now, or zero.
func (s *State) graceEnd(resource int) time.Duration {
	for i := range s.Locks {
		if rule := s.Locks[i].Rule; rule.Resource == resource && rule.Grace > 0 {
			return s.Now + rule.Grace
		}
	}
	return 0
}

func (g *Goal) graceEndsAt() time.Duration {
	if g.OpenUntil == 0 || !g.Out() {
		return Never
	}
	return g.OpenUntil
}

// mayMove tells whether all that is out on a resource belongs to one run, which is wanted or within its grace.
func (s *State) mayMove(resource int) bool {
	var run ID
	allowed := false
	for i := range s.Goals {
		g := &s.Goals[i]
		if g.Resource != resource || !g.Out() {
			continue
		}
		if run != 0 && g.Run != run {
			// A goal that counted as ended has shown up again.
			return false
		}
		run = g.Run
		allowed = allowed || g.Claim != Halted || s.Now < g.OpenUntil
	}
	return allowed
}

func (s *State) publishLocks(out *Output) {
	for i := range s.Locks {
		lock := &s.Locks[i]
		open := s.mayMove(lock.Rule.Resource)
		changed := open != lock.Open
		switch {
		case changed:
			lock.Open, lock.Next = open, s.Now+lock.Rule.Period
		case s.Now >= lock.Next:
			lock.Next = nextBeat(lock.Next, s.Now, lock.Rule.Period)
		default:
			continue
		}
		request := Request{Owner: noOwner, Action: i, Resource: lock.Rule.Resource}
		out.Effects = append(out.Effects, Effect{Kind: PublishLock, Request: request, Open: open, Changed: changed})
	}
}

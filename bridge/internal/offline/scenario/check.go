package scenario

import (
	"fmt"
	"maps"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/observe/timeline"
)

// check follows one expectation through a run, in constant memory.
type check struct {
	*expectation
	run *run
	// openers are after and of, as far as they are still to come.
	openers []matcher
	closer  matcher
	wanted  []matcher
	// step is the place in wanted, and count the times that its end was reached.
	step, count int
	// lastMiss is the last message that matched but for its fields.
	lastMiss string
	closed   bool
	// filed marks where the run's watchers have it.
	filed map[about]bool
}

func newCheck(r *run, e *expectation) *check {
	c := &check{expectation: e, run: r, closer: matcher{pattern: e.before}, closed: e.steps == nil}
	c.filed = map[about]bool{}
	for _, opener := range []*pattern{e.after, e.of} {
		if opener != nil {
			c.openers = append(c.openers, matcher{pattern: opener})
		}
	}
	for _, step := range e.steps {
		c.wanted = append(c.wanted, matcher{pattern: step})
	}
	return c
}

func (c *check) see(h *happening) {
	switch {
	case c.closed:
	case len(c.openers) > 0:
		if !c.openers[0].match(h) {
			return
		}
		if c.openers = c.openers[1:]; len(c.openers) == 0 && c.of != nil {
			// One nanosecond more, so that what happens at the very limit counts.
			c.run.driver.After(c.within+1, c.close)
		}
	case c.closer.match(h):
		c.close()
	case c.awaits(h):
		c.advance()
	case c.wanted[c.step].fields != nil && c.wanted[c.step].concerns(h):
		c.lastMiss = shown(&c.wanted[c.step].fields.template, values.Of(h.message))
	}
}

// isSettled tells whether no happening can change the verdict.
func (c *check) isSettled() bool {
	return c.closed || len(c.openers) == 0 && c.count >= c.least && c.most == unlimited
}

// awaits tells whether a happening is the next step. Every step sees it, so that nth counts through the whole window.
func (c *check) awaits(h *happening) (next bool) {
	for i := range c.wanted {
		next = c.wanted[i].match(h) && i == c.step || next
	}
	return next
}

func (c *check) advance() {
	if c.step++; c.step < len(c.wanted) {
		return
	}
	if c.step, c.count = 0, c.count+1; c.count <= c.most {
		return
	}
	if c.closed = true; c.most == 0 {
		c.fail("%v must never happen, but it did", c.expectation)
	} else {
		c.fail("expected %v at most %s, but it happened again", c.expectation, times(c.most))
	}
}

// close ends the time in which happenings count.
func (c *check) close() {
	if c.closed {
		return
	}
	c.closed = true
	switch {
	case len(c.openers) == 1 && c.after != nil && c.of != nil:
		c.fail("cannot check %v: %s never happened after %s%s", c.expectation, c.of.text, c.after.text, c.run.unfinished())
	case len(c.openers) > 0:
		c.fail("cannot check %v: %s never happened%s", c.expectation, c.openers[0].text, c.run.unfinished())
	case c.count >= c.least:
	case c.count > 0:
		c.fail("expected %v %s, but it happened %s%s", c.expectation, times(c.least), times(c.count), c.run.unfinished())
	case c.step > 0:
		c.fail("expected %v, but %s did not follow%s", c.expectation, c.wanted[c.step].text, c.missed())
	default:
		c.fail("expected %v, but there was none%s", c.expectation, c.missed())
	}
}

func (c *check) missed() string {
	if c.lastMiss == "" {
		return c.run.unfinished()
	}
	return "; the last one had " + c.lastMiss
}

// finish judges what can only be judged at the end.
func (c *check) finish() {
	c.close()
	mission := c.run.driver.View
	if got := mission.Phase().String(); c.result != "" && c.result != got {
		if mission.Reason() != "" {
			got += ": " + mission.Reason()
		}
		c.fail("expected the result %s, but it is %s%s", c.result, got, c.run.unfinished())
	}
	for _, key := range slices.Sorted(maps.Keys(c.blackboard)) {
		if got := mission.Machine().Get(key); got.IsNone() && !c.blackboard[key].IsNone() {
			c.fail("expected {%s} to be %v, but it has no value", key, c.blackboard[key])
		} else if !near(c.blackboard[key], got) {
			c.fail("expected {%s} to be %v, but it is %v", key, c.blackboard[key], got)
		}
	}
}

func (c *check) fail(format string, args ...any) {
	c.run.fail(c.position, fmt.Sprintf(format, args...))
}

// unfinished says, once a run is over with its mission going on, what that was waiting for.
func (r *run) unfinished() string {
	if c := r.driver.View; r.over && (c.Phase() == core.Running || c.Phase() == core.Paused) {
		return fmt.Sprintf("; when the run ended at %v, %s", r.driver.Now.Steady, timeline.Waiting(c))
	}
	return ""
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

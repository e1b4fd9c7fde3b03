package scenario

import (
	"fmt"
	"slices"
)

// about is what a happening is about. Those who wait are filed under it,
// so that a happening costs no more in a long scenario.
type about struct {
	kind    string
	subject int64
}

// trigger counts the matches of a pattern for all the events that wait for it.
type trigger struct {
	*pattern
	matches int
	// events is by the match that they wait for.
	events map[int][]int
}

type watchers struct {
	triggers map[about][]*trigger
	// byPattern finds the trigger of a pattern, whatever its nth.
	byPattern map[string]*trigger
	checks    map[about][]*check
}

func newWatchers() watchers {
	return watchers{map[about][]*trigger{}, map[string]*trigger{}, map[about][]*check{}}
}

// await files an event under the pattern that it waits for.
func (w watchers) await(p *pattern, event int) {
	key := fmt.Sprintf("%s %v %q %q", p.kind, p.subjects, p.detail, p.endpoint)
	if p.fields != nil {
		key += p.fields.String()
	}
	t := w.byPattern[key]
	if t == nil {
		t = &trigger{pattern: p, events: map[int][]int{}}
		w.byPattern[key] = t
		for _, subject := range p.subjects {
			w.triggers[about{p.kind, subject}] = append(w.triggers[about{p.kind, subject}], t)
		}
	}
	t.events[max(p.nth, 1)] = append(t.events[max(p.nth, 1)], event)
}

// due gives the events that a happening sets off, in the order of the file.
func (w watchers) due(h *happening) (events []int) {
	key := about{h.kind, h.subject}
	if len(w.triggers[key]) == 0 {
		return nil
	}
	w.triggers[key] = slices.DeleteFunc(w.triggers[key], func(t *trigger) bool {
		if t.concerns(h) && t.fields.match(h.message, h.now) {
			t.matches++
			events = append(events, t.events[t.matches]...)
			delete(t.events, t.matches)
		}
		return len(t.events) == 0
	})
	slices.Sort(events)
	return events
}

// watch files a check under what it now waits for: its next opener, or else its steps and its closer.
func (w watchers) watch(c *check) {
	patterns := append([]*pattern{c.before}, c.steps...)
	if len(c.openers) > 0 {
		patterns = []*pattern{c.openers[0].pattern}
	}
	for _, p := range slices.DeleteFunc(patterns, func(p *pattern) bool { return p == nil }) {
		for _, subject := range p.subjects {
			if key := (about{p.kind, subject}); !c.filed[key] {
				c.filed[key], w.checks[key] = true, append(w.checks[key], c)
			}
		}
	}
}

// show gives a happening to the checks that it concerns.
func (w watchers) show(h *happening) {
	key := about{h.kind, h.subject}
	if len(w.checks[key]) == 0 {
		return
	}
	for _, c := range w.checks[key] {
		openers := len(c.openers)
		c.see(h)
		if len(c.openers) < openers {
			w.watch(c)
		}
	}
	w.checks[key] = slices.DeleteFunc(w.checks[key], (*check).isSettled)
}

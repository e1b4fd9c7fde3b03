package scenario

import (
	"math"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
)

const unlimited = math.MaxInt32

// expectation is one item under expect. It has a result, a blackboard, or steps.
type expectation struct {
	position   executive.Position
	result     string
	blackboard map[string]executive.Value

	// steps must happen in this order, from least to most times.
	steps       []*pattern
	least, most int
	// Only what happens after after, then within within of of, and before before counts. Each may be nil.
	after, of, before *pattern
	within            time.Duration
}

func (r *reader) readExpectation(n yamlfile.Node) *expectation {
	e := &expectation{position: n.Position(), least: 1, most: unlimited}
	kind, value := requireSubject(n, "an expectation", append([]string{"result", "blackboard", "never", "order"}, patternKinds()...)...)
	window := []string{"after", "before", "within", "of"}
	counts := append([]string{"count", "at_least", "at_most"}, window...)
	switch kind {
	case "":
		return e
	case "result":
		n.Mapping(kind)
		e.result = strings.ToUpper(value.Choice("success", "success", "failure", "running", "paused", "stopped", "fault"))
		return e
	case "blackboard":
		n.Mapping(kind)
		if e.blackboard = entries(value.Entries()); len(e.blackboard) == 0 && (value.IsNull() || value.IsMapping()) {
			n.Errorf("list entries, as in {laps: 3}, and indent them under it", "this expects nothing of the blackboard")
		}
		return e
	case "never":
		n.Mapping(append(window, kind)...)
		e.steps, e.least, e.most = []*pattern{r.readMoment(value)}, 0, 0
	case "order":
		n.Mapping(append(counts, kind)...)
		for _, item := range value.List() {
			e.steps = append(e.steps, r.readMoment(item))
		}
		if len(e.steps) < 2 {
			value.Errorf("list them as in [{goal: A}, {goal: B}]", "an order needs at least two things")
		}
	default:
		e.steps = []*pattern{r.readPattern(n, counts...)}
	}
	r.readLimits(e, n)
	return e
}

func (r *reader) readLimits(e *expectation, n yamlfile.Node) {
	get := func(key string) yamlfile.Node {
		_, value := subject(n, "an expectation", key)
		return value
	}
	if count := get("count"); count.Present() {
		subject(n, "an expectation", "count", "at_least", "at_most")
		e.least = count.Int(1, 0, unlimited)
		e.most = e.least
	}
	if most := get("at_most"); most.Present() {
		e.least, e.most = 0, most.Int(1, 0, unlimited)
	}
	if e.least = get("at_least").Int(e.least, 1, unlimited); e.least > e.most {
		n.Errorf("swap them", "at_least is more than at_most")
	}
	e.after, e.of, e.before = r.readMoment(get("after")), r.readMoment(get("of")), r.readMoment(get("before"))
	if e.within = get("within").Offset(0); get("within").Present() != get("of").Present() {
		n.Errorf("write as in 'within: 100ms, of: door_closes'", "within and of go together")
	}
}

// patterns lists all that the expectation watches for.
func (e *expectation) patterns() []*pattern {
	return append([]*pattern{e.after, e.of, e.before}, e.steps...)
}

// String says in words what is counted.
func (e *expectation) String() string {
	texts := make([]string, len(e.steps))
	for i, step := range e.steps {
		texts[i] = step.text
	}
	text := strings.Join(texts, ", then ")
	if e.of != nil {
		text += " within " + e.within.String() + " of " + e.of.text
	}
	if e.after != nil {
		text += " after " + e.after.text
	}
	if e.before != nil {
		text += " before " + e.before.text
	}
	return text
}

package verify

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Guesses are bounded for each counterexample, and for a whole search.
const (
	maxGuessesEach = 300
	maxGuesses     = 1500
	maxFieldDepth  = 4
)

var (
	wordPattern    = regexp.MustCompile(`\w+`)
	literalPattern = regexp.MustCompile(`'[^']*'|-?\b\d+(\.\d+)?`)
)

// candidateField is a field of one event's message, with the values worth trying.
type candidateField struct {
	event  *scenarioEvent
	path   []string
	values []any
}

// guessMessages fills the messages of a script with the values that the mission
// mentions, and those next to them, until the counterexample replays. It tries
// one field at a time, and then all at once.
func (r *replayer) guessMessages(found *Counterexample) bool {
	decided := len(r.Plan.Mission.Inputs) > 0 ||
		slices.ContainsFunc(found.Run, func(step Step) bool { return step.has(Happening.isGuess) })
	fields := r.candidateFields(found.script)
	if !decided || len(fields) == 0 {
		return false
	}
	limit := min(r.attempts+maxGuessesEach, cmp.Or(r.budget.MaxGuesses, maxGuesses))
	half := (r.attempts + limit) / 2
	try := func(fill func()) bool {
		before := slices.Clone(found.script.events)
		fill()
		r.attempts++
		if r.budget.outOfTime() == "" && r.play(found) == nil {
			return true
		}
		copy(found.script.events, before)
		return false
	}
	for _, b := range slices.Backward(fields) {
		for _, value := range b.values {
			if r.attempts < half && try(func() { b.fill(value) }) {
				return true
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for r.attempts < limit && len(fields) > 1 {
		if try(func() {
			for _, b := range fields {
				if choice := random.IntN(len(b.values) + 1); choice < len(b.values) {
					b.fill(b.values[choice])
				}
			}
		}) {
			return true
		}
	}
	return false
}

func (b candidateField) fill(value any) { b.event.fields = with(b.event.fields, b.path, value) }

func with(fields map[string]any, path []string, value any) map[string]any {
	changed := map[string]any{}
	maps.Copy(changed, fields)
	changed[path[0]] = value
	if len(path) > 1 {
		inner, _ := fields[path[0]].(map[string]any)
		changed[path[0]] = with(inner, path[1:], value)
	}
	return changed
}

// candidateFields lists the fields that the mission names.
func (r *replayer) candidateFields(s *script) (fields []candidateField) {
	text := r.mentions()
	named := map[string]bool{}
	for _, word := range wordPattern.FindAllString(text, -1) {
		named[word] = true
	}
	candidates := candidatesIn(text)
	var walk func(c *scenarioEvent, t *msgs.Type, path []string)
	walk = func(c *scenarioEvent, t *msgs.Type, path []string) {
		for _, field := range t.Fields {
			inner := append(slices.Clone(path), field.Name)
			switch {
			case field.Shape != msgs.Scalar || !named[field.Name]:
			case field.Type == nil:
				fields = append(fields, candidateField{c, inner, slices.DeleteFunc(slices.Clone(candidates), func(value any) bool {
					_, err := field.Convert(value)
					return err != nil
				})})
			case len(inner) < maxFieldDepth:
				walk(c, field.Type, inner)
			}
		}
	}
	for i := range s.events {
		if c := &s.events[i]; c.message != nil {
			walk(c, c.message, nil)
		}
	}
	pose := map[string]any{"x": 1.0, "y": 1.0, "yaw": 0.0}
	values := append(slices.Clone(candidates), pose, []any{1.0, 2.0}, []any{pose, pose})
	for _, input := range r.Plan.Mission.Inputs {
		if !input.IsFlag {
			fields = append(fields, candidateField{&s.events[0], []string{input.Value}, values})
		}
	}
	return fields
}

// mentions joins all the text that can name a field or a value.
func (r *replayer) mentions() string {
	var texts []string
	for _, node := range r.Tree.Nodes {
		for _, a := range node.Attributes {
			if strings.HasPrefix(a.Name, "case_") {
				texts = append(texts, "'"+a.Value+"'")
			}
			if a.Name != "name" && a.Name != "ID" {
				texts = append(texts, a.Value)
			}
		}
	}
	m := r.Plan.Mission
	for _, key := range slices.Sorted(maps.Keys(m.Blackboard)) {
		texts = append(texts, m.Blackboard[key].String())
	}
	texts = append(texts, strings.ReplaceAll(m.Functions.Text, `"`, "'"))
	for _, rule := range m.Invariants {
		texts = append(texts, rule.Texts...)
	}
	for _, leaf := range m.Leaves {
		texts = append(texts, leaf.SuccessWhen.Value)
		for _, output := range leaf.Outputs {
			texts = append(texts, output.Path)
		}
	}
	return strings.Join(texts, " ")
}

func candidatesIn(text string) []any {
	const most = 64
	candidates := []any{true, false, 0.0, 1.0, "other"}
	for _, literal := range literalPattern.FindAllString(text, -1) {
		near := []any{strings.Trim(literal, "'")}
		if x, ok := executive.ParseNumber(literal); ok {
			near = []any{x, x + 1, x - 1}
		}
		for _, value := range near {
			if len(candidates) < most && !slices.Contains(candidates, value) {
				candidates = append(candidates, value)
			}
		}
	}
	return candidates
}

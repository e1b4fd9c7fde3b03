package executive

import (
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/script"
	"github.com/espalier-bt/espalier/executive/internal/value"
)

// Evaluation is an Expression with the values that it read at one moment.
// It never changes, so it can be explained later and on any goroutine.
type Evaluation struct {
	code     *script.Script
	bindings []script.Binding
	record   Record
	reading  value.Reading
	returned []script.Returned
	now      float64
}

// Measure is a number that an expression holds against a limit. Its fields are:
//
//	Text, Op string         such as min(ranges) and >
//	Value, Limit float64    NaN where there is no number
type Measure = script.Measure

// Evaluation keeps what the expression reads now, and what its functions have returned to Guard for this record.
// It evaluates nothing, and allocates only for entries and functions.
func (e *Expression) Evaluation(c *Context, record Record) Evaluation {
	env := &c.machine.env
	kept := Evaluation{code: e.code, bindings: e.bindings, record: record, reading: env.Reading, now: env.Now()}
	kept.returned = env.Returned(e.bindings, record)
	if slices.ContainsFunc(e.keys, Key.Writable) {
		kept.bindings = slices.Clone(e.bindings)
		for i, binding := range e.bindings {
			if binding.Entry >= 0 {
				kept.bindings[i] = script.Binding{Entry: script.InConstant, Constant: env.Entries[binding.Entry].Value}
			}
		}
	}
	return kept
}

// Explain gives the truth as Guard has it, and the values that decide it, such as "min(ranges) was 0.62, and must
// be > 0.8". The text is empty for the zero Evaluation, and where Guard gives an error.
func (e Evaluation) Explain() (truth bool, text string) {
	if e.code == nil {
		return false, ""
	}
	return e.explainer().Explain()
}

// Measures lists the comparisons by <, <=, > and >=. One Expression always gives the same Text and Op.
func (e Evaluation) Measures() []Measure {
	if e.code == nil {
		return nil
	}
	return e.explainer().Measures()
}

func (e Evaluation) explainer() script.Explainer {
	env := script.ExplainingEnv(e.reading, e.returned)
	env.Now = func() float64 { return e.now }
	return script.Explainer{Script: e.code, Env: env, Bindings: e.bindings, Record: e.record}
}

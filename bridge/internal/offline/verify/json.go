package verify

import (
	"bytes"
	"encoding/json"
)

// The tags of these types are a format that programs read: see docs/formats.md.
type resultJSON struct {
	Verdict        string        `json:"verdict"`
	Invariants     []outcomeJSON `json:"invariants"`
	Fault          *runJSON      `json:"fault"`
	StartingValues []string      `json:"starting_values"`
	Assumptions    []string      `json:"assumptions"`
	States         int           `json:"states"`
	Ticks          int           `json:"ticks"`
}

type outcomeJSON struct {
	Invariant      string   `json:"invariant"`
	File           string   `json:"file"`
	Line           int      `json:"line"`
	Verdict        string   `json:"verdict"`
	Reason         string   `json:"reason,omitempty"`
	Counterexample *runJSON `json:"counterexample,omitempty"`
}

type runJSON struct {
	Message  string `json:"message,omitempty"`
	Ticks    int    `json:"ticks"`
	Loop     int    `json:"loop,omitempty"`
	Scenario string `json:"scenario"`
}

// JSON is the report for programs. It has only counterexamples that were replayed,
// whose scenarios name the mission by this path.
func (r *Result) JSON(missionPath string) []byte {
	run := func(c *Counterexample) *runJSON {
		if !c.isReal() {
			return nil
		}
		return &runJSON{c.Fault, len(c.Run), c.Loop, string(c.Scenario(missionPath))}
	}
	out := resultJSON{
		Verdict: r.Verdict.String(), Fault: run(r.Fault), States: r.States, Ticks: r.Ticks,
		StartingValues: append([]string{}, r.StartingValues...), Assumptions: append([]string{}, r.Assumptions...),
	}
	for _, o := range r.Outcomes {
		at := o.Invariant.At
		out.Invariants = append(out.Invariants,
			outcomeJSON{o.Invariant.String(), at.File, at.Line, o.Verdict.String(), o.Why, run(o.Counterexample)})
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(out) // Texts and integers always encode.
	return text.Bytes()
}

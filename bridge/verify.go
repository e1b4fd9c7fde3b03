package bridge

import (
	"context"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
)

// VerifyOptions says how a mission is verified.
type VerifyOptions struct {
	LoadOptions
	// MaxStates and Timeout bound the search. The defaults are 2,000,000 and 5 minutes.
	MaxStates int
	Timeout   time.Duration
	// Restarts also allows a restart of the executive at any moment, as with RunOptions.State.
	Restarts bool
	// Progress, if set, is called about once a second, with the length in ticks of the runs being explored.
	Progress func(states, depth int)
}

// Verification is what [Verify] found. It is Proved if every invariant is, and Refuted if a run
// breaks one or ends in a fault that the mission did not ask for. Otherwise it is inconclusive.
type Verification struct {
	Proved, Refuted bool
	// Report is for people: the proof with its assumptions, the counterexamples, or why there is neither.
	Report string

	result *verify.Result
}

// Verify explores every behaviour of a mission's tree, leaves and goals. It
// proves each invariant, or finds a run that breaks it. The error
// is for a mission that does not load or has no invariants.
func Verify(ctx context.Context, path string, options VerifyOptions) (*Verification, error) {
	search := verify.Options{Options: options.forNode(options.offlineNode()), MaxStates: options.MaxStates, Timeout: options.Timeout}
	search.Restarts = options.Restarts
	if options.Progress != nil {
		search.Progress = func(effort verify.Effort) { options.Progress(effort.States, effort.Depth) }
	}
	result, err := verify.Run(ctx, path, search)
	if err != nil {
		return nil, err
	}
	return &Verification{
		Proved: result.Verdict == verify.Proved, Refuted: result.Verdict == verify.Refuted,
		Report: result.String(), result: result,
	}, nil
}

// Scenario gives a scenario file that fails by the first counterexample, or nil
// unless Refuted. missionPath is the mission's path from where the file will be.
func (v *Verification) Scenario(missionPath string) []byte {
	if !v.Refuted {
		return nil
	}
	return v.result.Counterexample.Scenario(missionPath)
}

// JSON gives the verdict of each invariant as data. missionPath is as for [Verification.Scenario].
func (v *Verification) JSON(missionPath string) []byte { return v.result.JSON(missionPath) }

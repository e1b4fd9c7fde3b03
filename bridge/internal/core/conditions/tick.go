package conditions

import "time"

const (
	// FirstSampleWait is how long on_unknown waits for a first sample.
	FirstSampleWait = 2 * time.Second
	// A leaf that stays unknown is reported after firstReport, and then every laterReports.
	firstReport  = 2 * time.Second
	laterReports = 30 * time.Second
)

// Wait is what a leaf remembers between its ticks.
type Wait struct {
	// StartedAt is the world time at which the leaf started, and GotFresh is set by a sample that came since.
	StartedAt time.Duration `json:"started_at"`
	GotFresh  bool          `json:"got_fresh"`
	// Waiting is set from when the leaf reads unknown until it is known or halted. Since and ReportAt are tree times.
	Waiting  bool          `json:"waiting"`
	Since    time.Duration `json:"since"`
	ReportAt time.Duration `json:"report_at"`
}

// Times are those of a tick. Tree time stands still during a pause, and world time does not.
// Began is the tree time at which this process took the mission up.
type Times struct{ World, Tree, Began time.Duration }

// Outcome is what a leaf's tick comes to.
type Outcome struct {
	Reading Reading
	// Result is what the leaf returns: SUCCESS for True, FAILURE for False and RUNNING for Unknown.
	Result Truth
	// OutOfDate is set if the condition has changed again since Reading.
	OutOfDate bool
	// Waited is how long the leaf has been unknown. Report asks to log that, and GiveUp to end the mission.
	Waited         time.Duration
	Report, GiveUp bool
}

// Tick reads the condition for its leaf. starting is set unless the leaf is RUNNING.
func (c *Condition) Tick(rules *Rules, now Times, starting bool) Outcome {
	wait := &c.Wait
	if starting {
		c.AwaitFresh(now.World)
	}
	var out Outcome
	awaitsFresh := rules.Fresh && !c.Forced && !wait.GotFresh
	switch {
	case awaitsFresh:
		out.Reading = Reading{Why: whyNotFresh}
	case rules.Fresh:
		out.Reading = c.Latest
	default:
		out.Reading, out.OutOfDate = c.Offer()
	}
	out.Result = out.Reading.Truth
	if out.Result != Unknown {
		wait.Waiting = false
		return out
	}

	if !wait.Waiting {
		wait.Waiting, wait.Since, wait.ReportAt = true, now.Tree, now.Tree+firstReport
	}
	out.Waited = now.Tree - wait.Since
	out.GiveUp = rules.GiveUpAfter > 0 && out.Waited >= rules.GiveUpAfter && (!c.Holding || c.Forced)
	// Discovery ends by itself, though on Fast DDS only after seconds.
	// Discovery will not mend a problem, such as a name that is wrong.
	if now.Tree >= wait.ReportAt && (!c.Topic.Discovering || c.Topic.Problem != "") {
		out.Report, wait.ReportAt = true, now.Tree+laterReports
	}
	if c.Forced || !c.tooEarly(rules, now, awaitsFresh) {
		out.Result = rules.OnUnknown
	}
	return out
}

// tooEarly tells whether the publishers have had too little time for their silence to mean anything.
func (c *Condition) tooEarly(rules *Rules, now Times, awaitsFresh bool) bool {
	switch {
	case !c.Settled:
		return true
	case awaitsFresh && now.World-c.Wait.StartedAt < max(rules.MaxAge, FirstSampleWait):
		return true
	case c.Holding && now.Tree-now.Began-(now.World-c.TrueSince) < FirstSampleWait:
		// Its first samples are true, and have had no time to hold.
		return true
	}
	return c.Topic.Samples == 0 && now.World-c.Topic.OpenedAt < FirstSampleWait
}

// AwaitFresh makes only the samples that come from now on fresh.
func (c *Condition) AwaitFresh(now time.Duration) { c.Wait.StartedAt, c.Wait.GotFresh = now, false }

// Halt ends the leaf's wait.
func (c *Condition) Halt() { c.Wait.Waiting = false }

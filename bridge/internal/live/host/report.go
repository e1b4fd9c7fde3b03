package host

import (
	"fmt"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/time/rate"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

const (
	// Each leaf may log noticeBurst lines of one kind at once, and then one a second.
	noticeBurst = 10
	// warningGap is the least time between two warnings about one thing.
	warningGap = 10 * time.Second
	// A leaf that is halted flapHalts times within flapWindow is flapping.
	flapHalts  = 5
	flapWindow = 5 * time.Second
	// leastOverrun keeps ordinary scheduling from counting as an overrun at high tick rates.
	leastOverrun = 10 * time.Millisecond
)

// Stats counts trouble since the host began.
type Stats struct {
	Overruns, DroppedSamples, Flaps, BrokenInvariants int
}

// reporter logs what an operator cares about, at a bounded rate.
type reporter struct {
	log       *zap.Logger
	stats     Stats
	throttles map[noticeKey]*throttle
	warnedAt  map[string]time.Time
	halts     map[string][]time.Time
	// unsent names the leaf of each goal that waits for the guardian.
	unsent map[goals.ID]string
}

type noticeKey struct {
	kind core.NoticeKind
	leaf string
}

type throttle struct {
	*rate.Limiter
	skipped int
}

func newReporter(log *zap.Logger) *reporter {
	return &reporter{
		log: log, throttles: map[noticeKey]*throttle{}, warnedAt: map[string]time.Time{},
		halts: map[string][]time.Time{}, unsent: map[goals.ID]string{},
	}
}

// effects counts the halts that come before the guardian has let a goal go.
// They give no notice, and a leaf that meets one each time never moves the robot.
func (r *reporter) effects(list []core.Effect, view core.View) {
	for _, e := range list {
		switch e.Kind {
		case core.RegisterGoal, core.RegisterStream:
			r.unsent[e.Goal] = view.Tree().Nodes[e.Node].Name
		case core.SendGoal, core.StartStream:
			delete(r.unsent, e.Goal)
		case core.ForgetGoal, core.ForgetStream:
			if leaf, dropped := r.unsent[e.Goal]; dropped {
				delete(r.unsent, e.Goal)
				r.halted(leaf)
			}
		}
	}
}

func (r *reporter) notices(list []core.Notice, ids goalIDs) {
	for i, n := range list {
		// Two leaves of one condition see the same change.
		if i == 0 || n.Kind != core.ConditionRead || n.String() != list[i-1].String() {
			r.notice(n, ids)
		}
		// One halt cancels a leaf's replaced goals too.
		if n.Kind == core.CallHalted || n.Kind == core.GoalHalted && (i == 0 || list[i-1].Kind != n.Kind || list[i-1].Node != n.Node) {
			r.halted(n.Leaf)
		}
	}
}

func (r *reporter) notice(n core.Notice, ids goalIDs) {
	if n.Kind == core.InvariantBroken {
		r.stats.BrokenInvariants++
	}
	level := [...]zapcore.Level{zap.DebugLevel, zap.InfoLevel, zap.WarnLevel, zap.ErrorLevel}[n.Severity()]
	if !r.log.Core().Enabled(level) {
		return
	}
	limit := r.throttles[noticeKey{n.Kind, n.Leaf}]
	if limit == nil {
		limit = &throttle{Limiter: rate.NewLimiter(1, noticeBurst)}
		r.throttles[noticeKey{n.Kind, n.Leaf}] = limit
	}
	if !limit.Allow() {
		limit.skipped++
		return
	}
	var fields []zap.Field
	if n.Kind == core.GoalSent || n.Kind == core.StopUnconfirmed {
		fields = append(fields, zap.Stringer("id", ids.of(n.Goal)))
	}
	if limit.skipped > 0 {
		fields, limit.skipped = append(fields, zap.Int("similar_lines_skipped", limit.skipped)), 0
	}
	r.log.Log(level, n.String(), fields...)
}

func (r *reporter) halted(leaf string) {
	now := time.Now()
	recent := append(r.halts[leaf], now)
	recent = recent[max(0, len(recent)-flapHalts):]
	r.halts[leaf] = recent
	if len(recent) == flapHalts && now.Sub(recent[0]) <= flapWindow {
		r.stats.Flaps++
		if r.warnedOf("flap " + leaf) {
			return
		}
		r.warn("flap "+leaf, fmt.Sprintf("%s is flapping: it was started and halted %d times within %v; "+
			"look for a guard that chatters (see hold_for), or a service or action before it under a reactive node", leaf, flapHalts, flapWindow))
	}
}

// tick takes the time from when a tick was due until its effects had left.
func (r *reporter) tick(took, period time.Duration) {
	if took > max(period, leastOverrun) {
		r.stats.Overruns++
		r.warn("overrun", fmt.Sprintf("tick overrun: one ended %v after it was due, with a period of %v (%d so far); the machine is overloaded, or a node is slow",
			took.Round(time.Millisecond), period, r.stats.Overruns))
	}
}

func (r *reporter) lost(topic string, samples int) {
	r.stats.DroppedSamples += samples
	r.warn("lost "+topic, fmt.Sprintf("samples on %s were dropped before they could be read (%d so far on all topics); its conditions are unknown for a tick",
		topic, r.stats.DroppedSamples))
}

func (r *reporter) failedWrite(err error) {
	if err != nil {
		r.warn("write", "a write to the graph failed: "+err.Error())
	}
}

func (r *reporter) warnedOf(about string) bool {
	last, warned := r.warnedAt[about]
	return warned && time.Since(last) < warningGap
}

func (r *reporter) warn(about, text string) {
	if !r.warnedOf(about) {
		r.warnedAt[about] = time.Now()
		r.log.Warn(text)
	}
}

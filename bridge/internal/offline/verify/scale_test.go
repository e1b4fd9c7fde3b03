package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
)

// crowd is a mission with many of something, each of which would multiply the work of a plain search.
type crowd struct {
	name string
	size int
	// each is the tree of one, and around what holds them all. In each, # is its number.
	each, around string
}

const job = `<RetryUntilSuccessful num_attempts="3"><Timeout msec="5000"><Job#/></Timeout></RetryUntilSuccessful>`

func crowds() []crowd {
	const monitor = `<KeepRunningUntilFailure><Fallback><Left#/><Warn#/></Fallback></KeepRunningUntilFailure>`
	const counter = `<Fallback><Left#/><Script code="n# += 1"/></Fallback>`
	const forEver = `<KeepRunningUntilFailure><Sequence>%s<Move/></Sequence></KeepRunningUntilFailure>`
	return []crowd{
		{"either/or guards", 40, `<Fallback><Left#/><Right#/></Fallback>`, guarded(`%s<Move/>`)},
		{"either/or guards that want false", 40, `<Inverter><ReactiveSequence><Left#/><Right#/></ReactiveSequence></Inverter>`, guarded(`%s<Move/>`)},
		{"monitors beside the motion", 40, monitor, `<Parallel>%s<Move/></Parallel>`},
		{"monitors ahead of the motion", 40, `<ForceSuccess><Sequence><Left#/><Warn#/></Sequence></ForceSuccess>`, guarded(`%s<Move/>`)},
		{"monitors that share a resource", 40, strings.ReplaceAll(monitor, "Warn#", "Alarm"), `<Parallel>%s<Move/></Parallel>`},
		{"parallel actions", 12, job, inOrder(`<Parallel>%s</Parallel><Move/>`)},
		{"parallel actions of one binding", 12, strings.ReplaceAll(job, "Job#", "Work"), inOrder(`<ParallelAll>%s</ParallelAll><Move/>`)},
		{"counters", 10, counter, forEver},
		{"counters with limits", 10, counter + `<ScriptCondition code="n# &lt; 100"/>`, forEver},
		{"counters with one limit", 10, counter, `<KeepRunningUntilFailure><Sequence>%s<ScriptCondition code="SUM 0 &lt; 99"/><Move/></Sequence></KeepRunningUntilFailure>`},
		{"counters of failures", 10, `<ForceSuccess><Job# _onFailure="n# += 1"/></ForceSuccess>`, forEver},
		{"waypoints", 1000, "", `<ForEach items="{waypoints}" item="{waypoint}">%s<RetryUntilSuccessful num_attempts="3"><Move yaw="{waypoint}"/></RetryUntilSuccessful></ForEach>`},
	}
}

// mission puts the crowd below a stop guard, in a ReactiveSequence or else in a Sequence. Each action must obey it.
func (c crowd) mission(reactive bool) *fixture {
	repeat := func(text string) string {
		var all strings.Builder
		for i := range c.size {
			all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
		}
		return all.String()
	}
	body := strings.Replace(fmt.Sprintf(c.around, repeat(c.each)), "SUM", repeat("n# + "), 1)
	ifUsed := func(word, text string) string {
		if !strings.Contains(body, word) {
			return ""
		}
		return repeat(text)
	}
	const flag = ", type: std_msgs/msg/Bool, when: data, on_unknown: running}\n"
	const spin = ", type: nav2_msgs/action/Spin"
	text := "blackboard:\n  yaw: 1.0\n  waypoints: [" + ifUsed("waypoints", "#.5, ") + "]\n" + ifUsed("n0", "  n#: 0\n") +
		"conditions:\n  Stop: {topic: stop" + flag + ifUsed("Left", "  Left#: {topic: left#"+flag) + ifUsed("Right", "  Right#: {topic: right#"+flag) +
		"actions:\n  Move: {action: move" + spin + ", goal: {target_yaw: \"{yaw}\"}}\n  Work: {action: work" + spin + ", resource: none}\n" +
		"  Alarm: {action: alarm" + spin + "}\n" +
		ifUsed("Job", "  Job#: {action: job#"+spin+"}\n") +
		"publishers:\n" + ifUsed("Warn", "  Warn#: {topic: warn#, type: std_msgs/msg/Empty}\n") +
		"invariants:\n  - {while: Move, holds: Stop}\n" + ifUsed("Job", "  - {while: Job#, holds: Stop}\n")
	if strings.Contains(body, "Work") {
		text += "  - {while: Work, holds: Stop}\n"
	}
	if reactive {
		return newFixture(text, guarded(`<Stop/>`+body))
	}
	return newFixture(text, inOrder(`<Stop/>`+body))
}

func requireAll(t *testing.T, want verify.Verdict, result *verify.Result) {
	t.Helper()
	for _, o := range result.Outcomes {
		require.Equal(t, want, o.Verdict, result)
	}
}

func TestCrowdsAreProvedInPartsAndRefutedBySamples(t *testing.T) {
	for _, c := range crowds() {
		t.Run(c.name, func(t *testing.T) {
			c.size = min(c.size, 4)
			for reactive, want := range map[bool]verify.Verdict{true: verify.Proved, false: verify.Refuted} {
				f := c.mission(reactive)
				// This spares the time that it takes to find that the whole is too large.
				f.options.InParts, f.options.MaxStates = true, 300
				requireAll(t, want, f.verify(t))
			}
		})
	}
}

func TestTreeThatIsTooLargeIsTakenApartUnasked(t *testing.T) {
	result := crowds()[0].mission(true).verify(t)
	requireAll(t, verify.Proved, result)
	require.Less(t, result.Ticks, 20_000)
}

func TestFaultInAHiddenPartIsFound(t *testing.T) {
	c := crowds()[0]
	c.around = guarded(`%s` + inOrder(`<Move/><Script code="missing += 1"/>`))
	requireFault(t, c.mission(true).verify(t), "not on the blackboard")
}

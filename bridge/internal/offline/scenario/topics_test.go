package scenario_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
)

func TestEachPublisherRepeatsUntilItsOwnNextEvent(t *testing.T) {
	const two = `
actions: {Go: {succeed_after: never}}
duration: 5s
events:
  - {topic: open, publisher: left, message: {data: true}, every: 100ms}
  - {topic: open, publisher: right, message: {data: true}, every: 100ms}
  - {at: 1050ms, topic: open, publisher: left, is: gone}
`
	for event, expect := range map[string]string{
		"  - {at: 2050ms, topic: open, publisher: right, is: silent}": "{cancel: Go, within: 1ms, of: 2500ms}",
		"  - {at: 2050ms, topic: open, is: silent}":                   "{cancel: Go, within: 1ms, of: 2500ms}",
		"  - {at: 2050ms, topic: open, publisher: right, is: gone}":   "{cancel: Go, within: 1ms, of: 2050ms}",
		"  - {at: 2050ms, topic: open, message: {data: true}}":        "{never: {cancel: Go}}",
	} {
		timeline, failures := run(t, guarded, two+event+"\nexpect: ["+expect+"]")
		assert.Empty(t, failures, timeline)
		assert.Contains(t, timeline, "left on open is gone")
	}
}

func TestAMisspeltPublisherFailsTheScenario(t *testing.T) {
	for _, state := range []string{"silent", "gone"} {
		_, failures := run(t, guarded, `
events:
  - {topic: open, publisher: left, message: {data: true}}
  - {at: 100ms, topic: open, publisher: lfet, is: `+state+`}
expect: [{goal: Go}]`)
		assert.Contains(t, strings.Join(failures, "\n"), "lfet ", state)
	}
}

func TestTheExamplesOnGuardsPass(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/guards.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```(?:xml|yaml)\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.Greater(t, len(blocks), 10)
	// section gives a key at the top of a YAML text, with all that is indented below it.
	section := func(text, key string) string {
		return regexp.MustCompile(`(?m)^` + key + `:.*\n(?: .*\n)*`).FindString(text)
	}
	firstTree := regexp.MustCompile(`(?s)<ReactiveSequence>.*</ReactiveSequence>`).FindString(blocks[0][1])
	firstMission, firstScenario := blocks[1][1], blocks[2][1]
	examples := []string{section(firstMission, "conditions") + firstScenario}
	for _, block := range blocks[3:] {
		examples = append(examples, block[1])
	}
	for _, example := range examples {
		tree, replaced := strings.CutPrefix(section(example, "tree"), "tree:")
		mocks := ""
		if !replaced {
			tree, mocks = firstTree, section(firstScenario, "actions")
		}
		s, err := loadMission("version: 1\ntree: t.xml\n"+section(firstMission, "actions")+section(example, "conditions"),
			tree, section(firstScenario, "duration")+mocks+section(example, "events")+section(example, "expect"))
		require.NoError(t, err, example)
		result, err := s.Run(t.Context(), scenario.RunOptions{})
		require.NoError(t, err)
		assert.Empty(t, result.Failures, example)
	}
}

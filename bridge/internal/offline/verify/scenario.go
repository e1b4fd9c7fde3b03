package verify

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
)

// Scenario gives a counterexample that has been replayed as a scenario file, which names its mission by this path.
func (c *Counterexample) Scenario(missionPath string) []byte {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	line("# Written by espalier verify. It fails for as long as this run breaks the invariant:")
	line("# %s.", strings.Join(strings.Fields(c.Invariant.String()), " "))
	line("version: %d", scenario.Version)
	line("mission: %s", flow(missionPath))
	// A little more time lets the executive's own ticks get as far.
	line("duration: %s", written(c.Run[len(c.Run)-1].At+100*time.Millisecond))
	if c.Late {
		times := make([]string, len(c.Run))
		for i, step := range c.Run {
			times[i] = written(step.At)
		}
		line("ticks: [%s]", strings.Join(times, ", "))
	}
	if len(c.script.events) > 0 {
		line("\nevents:")
	}
	for _, event := range c.script.events {
		line("  - {%s}", event)
	}
	acceptAfter := "0s"
	if c.script.manual {
		acceptAfter = "never"
	}
	line("\nactions:\n  \"*\": {accept_after: %s, succeed_after: never, stop_after: 0s}", acceptAfter)
	line("services:\n  \"*\": {reply_after: never}")
	return []byte(out.String())
}

func (c scenarioEvent) String() string {
	text := fmt.Sprintf("at: %s, %s: %s", written(c.at), c.kind, flow(c.subject))
	if c.is != "" {
		text += ", is: " + c.is
	}
	if c.number != 0 {
		text += fmt.Sprint(", number: ", c.number)
	}
	if len(c.fields) > 0 || c.messageKey == "message" || c.messageKey == "feedback" {
		text += ", " + c.messageKey + ": " + flow(c.fields)
	}
	return text
}

func written(d time.Duration) string { return strings.ReplaceAll(d.String(), "µ", "u") }

var plainWord = regexp.MustCompile(`^[A-Za-z_./][\w./-]*$`)

// flow writes YAML on one line, and quotes any text that could be read as something else.
func flow(v any) string {
	switch v := v.(type) {
	case map[string]any:
		var parts []string
		for _, name := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, flow(name)+": "+flow(v[name]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case string:
		if plainWord.MatchString(v) && !slices.Contains([]string{"null", "true", "false", ".inf", ".nan"}, strings.ToLower(v)) {
			return v
		}
	}
	// Only texts, truths, finite numbers and collections of them come here.
	text, _ := json.Marshal(v)
	return string(text)
}

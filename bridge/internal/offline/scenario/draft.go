package scenario

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

// Draft is a scenario that a program has made. Its servers do only what its events say.
type Draft struct {
	Duration time.Duration
	// Ticks, if there are any, are the only times at which the tree is ticked.
	Ticks      []time.Duration
	Blackboard map[string]any
	Events     []DraftEvent
	// Expect, if set, is a happening that must come after the time At.
	Expect *DraftEvent
	// Unanswered leaves each goal without an answer until an event gives one. Otherwise it is accepted at once.
	Unanswered bool
}

// DraftEvent is the event {at: At, Kind: Subject}, with more Keys. Values are as yamlfile.Of takes them.
type DraftEvent struct {
	At      time.Duration
	Kind    string
	Subject any
	Keys    map[string]any
}

// Bind checks the draft against a tree of a plan, as Load checks a file.
func (d *Draft) Bind(p *plan.Plan, tree *plan.Tree) (*Scenario, error) {
	document := d.settings()
	events := make([]any, len(d.Events))
	for i, e := range d.Events {
		event := map[string]any{"at": timeText(e.At), e.Kind: e.Subject}
		maps.Copy(event, e.Keys)
		events[i] = event
	}
	document["version"], document["events"] = Version, events
	document["actions"], document["services"] = d.mocks()

	file := yamlfile.Of("scenario", document)
	r := &reader{Scenario: &Scenario{Path: file.Path, Plan: p.With(tree.Endpoints), Tree: tree}}
	_ = r.read(file.Root) // Those are a mission's problems, and the draft's has loaded.
	r.start.Tree = tree.Tree
	return r.Scenario, file.Problems().Err()
}

// Text gives the draft as a file, which names its mission by this path.
func (d *Draft) Text(missionPath string) string {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	line("version: %d\nmission: %s", Version, flow(missionPath))
	settings := d.settings()
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		line("%s: %s", key, flow(settings[key]))
	}
	if len(d.Events) > 0 {
		line("\nevents:")
	}
	for _, e := range d.Events {
		parts := append([]string{"at: " + timeText(e.At), e.Kind + ": " + flow(e.Subject)}, pairs(e.Keys)...)
		line("  - {%s}", strings.Join(parts, ", "))
	}
	actions, services := d.mocks()
	line("\nactions:\n  %s\nservices:\n  %s", pairs(actions)[0], pairs(services)[0])
	return out.String()
}

func (d *Draft) settings() map[string]any {
	settings := map[string]any{"duration": timeText(d.Duration)}
	if len(d.Ticks) > 0 {
		times := make([]any, len(d.Ticks))
		for i, at := range d.Ticks {
			times[i] = timeText(at)
		}
		settings["ticks"] = times
	}
	if len(d.Blackboard) > 0 {
		settings["blackboard"] = d.Blackboard
	}
	if e := d.Expect; e != nil {
		settings["expect"] = []any{map[string]any{e.Kind: e.Subject, "after": timeText(e.At)}}
	}
	return settings
}

func (d *Draft) mocks() (actions, services map[string]any) {
	goal := map[string]any{"accept_after": "0s", "succeed_after": "never", "stop_after": "0s"}
	if d.Unanswered {
		goal["accept_after"] = "never"
	}
	return map[string]any{"*": goal}, map[string]any{"*": map[string]any{"reply_after": "never"}}
}

func timeText(d time.Duration) string { return strings.ReplaceAll(d.String(), "µ", "u") }

// plainText matches words, and times such as 1m2.5s.
var plainText = regexp.MustCompile(`^([A-Za-z_./][\w./-]*|\d[\d.hmun]*s)$`)

// flow writes YAML on one line, and quotes any text that could be read as something else.
func flow(v any) string {
	switch v := v.(type) {
	case map[string]any:
		return "{" + strings.Join(pairs(v), ", ") + "}"
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = flow(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case string:
		if plainText.MatchString(v) && !slices.Contains([]string{"null", "true", "false", ".inf", ".nan"}, strings.ToLower(v)) {
			return v
		}
	}
	// Only texts, truths and finite numbers come here.
	text, _ := json.Marshal(v)
	return string(text)
}

func pairs(mapping map[string]any) (list []string) {
	for _, key := range slices.Sorted(maps.Keys(mapping)) {
		list = append(list, flow(key)+": "+flow(mapping[key]))
	}
	return list
}

package bridge_test

import (
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

func tickTogether(c *bt.Context, _ *bt.NoState) bt.Status {
	result := bt.Success
	for i := range c.Children() {
		if c.ChildStatus(i) == bt.Success {
			continue
		}
		switch c.TickChild(i) {
		case bt.Failure:
			return bt.Failure
		case bt.Running:
			result = bt.Running
		}
	}
	return result
}

func tickGuarded(c *bt.Context, _ *bt.NoState) bt.Status {
	for i := range c.Children() {
		if result := c.TickChild(i); result == bt.Running || result == bt.Failure {
			for later := i + 1; later < c.Children(); later++ {
				c.ResetChild(later)
			}
			return result
		}
	}
	return bt.Success
}

// ownControls has a Parallel and a ReactiveSequence of a user's, under IDs as long as those, and one with no traits.
func ownControls(t *testing.T) bridge.LoadOptions {
	registry := nodes.NewRegistry()
	add := func(id string, traits bt.Traits, tick func(*bt.Context, *bt.NoState) bt.Status) {
		require.NoError(t, bt.Register(registry, bt.Spec{ID: id, Kind: bt.Control, Traits: traits},
			func(*bt.Builder) bt.Behavior[bt.NoState] { return bt.Behavior[bt.NoState]{Tick: tick} }))
	}
	add("Together", bt.Traits{Effect: bt.Pure, Order: bt.UntilFailure, Concurrent: true}, tickTogether)
	add("GuardedByEarlier", bt.Traits{Effect: bt.Pure, Order: bt.UntilFailure, Reactive: true}, tickGuarded)
	add("Silent", bt.Traits{}, tickTogether)
	return bridge.LoadOptions{Nodes: registry}
}

const (
	controlMission = `version: 1
tree: t.xml
conditions:
  Open: {topic: open, type: std_msgs/msg/Bool, when: data, on_unknown: running}
  Bare: {topic: open, type: std_msgs/msg/Bool, when: data, max_age: 1s}
actions:
  Drive: {action: wait, type: nav2_msgs/action/Wait, resource: base}
  Turn: {action: wait, type: nav2_msgs/action/Wait, resource: base}
publishers:
  Beep: {topic: beep, type: std_msgs/msg/Bool}
invariants: [{while: Drive, holds: %s}]
`
	doorCloses = `version: 1
mission: m.yaml
duration: 3s
events:
  - {topic: open, message: {data: true}}
  - {at: 500ms, topic: open, message: {data: false}}
actions: {"*": {succeed_after: never}}
`
)

// checkTree writes a mission and a scenario for a tree, and checks them.
func checkTree(t *testing.T, options bridge.LoadOptions, tree string) *bridge.CheckReport {
	t.Chdir(t.TempDir())
	guard := regexp.MustCompile(`Open|Bare`).FindString(tree)
	for name, text := range map[string]string{
		"m.yaml": fmt.Sprintf(controlMission, guard), "s.yaml": doorCloses,
		"t.xml": `<root BTCPP_format="4"><BehaviorTree ID="Main">` + tree + `</BehaviorTree></root>`,
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	report, err := bridge.Check([]string{"m.yaml"}, bridge.CheckOptions{LoadOptions: options})
	require.NoError(t, err)
	return report
}

// opinions gives all that check, verify and the view say of a tree.
func opinions(t *testing.T, options bridge.LoadOptions, tree string) string {
	var out strings.Builder
	report := checkTree(t, options, tree)
	for _, finding := range report.Findings {
		fmt.Fprintf(&out, "%+v\n", finding)
	}
	if report.Count("error") > 0 {
		return out.String()
	}
	verification, err := bridge.Verify(t.Context(), "m.yaml", bridge.VerifyOptions{LoadOptions: options})
	require.NoError(t, err)
	verdict, _, _ := strings.Cut(verification.Report, "\nExplored")
	fmt.Fprintln(&out, verdict)

	view, err := bridge.OpenView(t.Context(), bridge.ViewOptions{LoadOptions: options, File: "s.yaml"})
	require.NoError(t, err)
	var page strings.Builder
	require.NoError(t, view.Export(&page))
	require.NoError(t, view.Close())
	fmt.Fprintln(&out, haltsIn(t, page.String()))
	return out.String()
}

// haltsIn gives the explanations of halts in an exported page, whose data is gzip in base64.
func haltsIn(t *testing.T, page string) []string {
	packed := regexp.MustCompile(`H4sI[\w+/=]+`).FindString(page)
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed)))
	require.NoError(t, err)
	data, err := io.ReadAll(reader)
	require.NoError(t, err)
	return regexp.MustCompile(`"text":"[^"]*halted because.*?"chain":\[.*?\]`).FindAllString(string(data), -1)
}

func TestAUsersControlIsTreatedLikeTheOneWhoseTraitsItHas(t *testing.T) {
	options := ownControls(t)
	own := strings.NewReplacer("Parallel", "Together", "ReactiveSequence", "GuardedByEarlier")
	const watch = `<KeepRunningUntilFailure><Open/></KeepRunningUntilFailure>`
	for tree, wanted := range map[string][]string{
		`<Parallel><Bare/><Drive/></Parallel>`:                                      {"load-error", "would keep its other goals running"},
		`<Parallel><Open/><Drive/><Turn/></Parallel>`:                               {"shared-resource", "REFUTED"},
		`<Parallel><Drive/>` + watch + `<Sleep msec="9000"/></Parallel>`:            {"no-age-limit", "REFUTED", "halted because Open became false"},
		`<ReactiveSequence><Open/><Beep/><Drive/></ReactiveSequence>`:               {"repeated-side-effect", "PROVED", "halted because Open became false"},
		`<ReactiveSequence><Bare/><Turn/><Drive/></ReactiveSequence>`:               {"restart-loop", "PROVED"},
		`<Parallel><ReactiveSequence><Open/><Drive/></ReactiveSequence></Parallel>`: {"PROVED"},
	} {
		builtIn := opinions(t, options, tree)
		for _, text := range wanted {
			assert.Contains(t, builtIn, text, tree)
		}
		assert.Equal(t, own.Replace(builtIn), opinions(t, options, own.Replace(tree)), tree)
	}
}

func TestAControlWithNoTraitsLoadsAndIsNotTrusted(t *testing.T) {
	options := ownControls(t)
	report := checkTree(t, options, `<Silent><Bare/><Drive/></Silent>`)
	assert.Zero(t, report.Count("error"))
	assert.Contains(t, fmt.Sprint(report.Findings), "Silent declares no traits, so it may keep its other goals running while Bare is unknown")

	checkTree(t, options, `<Silent><ReactiveSequence><Open/><Drive/></ReactiveSequence></Silent>`)
	verification, err := bridge.Verify(t.Context(), "m.yaml", bridge.VerifyOptions{LoadOptions: options})
	require.NoError(t, err)
	assert.False(t, verification.Proved, "it might stop ticking the guard")
}

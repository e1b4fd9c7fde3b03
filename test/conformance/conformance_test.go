// Package conformance_test holds the engine to traces recorded from BehaviorTree.CPP 4.10.0.
// compare.py does the same through the espalier command.
package conformance_test

import (
	"bytes"
	"encoding/json"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/executive/nodes"
	"github.com/espalier-bt/espalier/internal/trace"
)

type testCase struct {
	ID, XML, Quirk string
	Script         json.RawMessage
	Expect         []tick
	ExpectError    string `json:"expect_error"`
}

type tick struct {
	Status     string
	Events     []string
	HaltEvents []string `json:"halt_events"`
	Blackboard map[string]any
}

func decodeAll[T any](t *testing.T, data []byte) (list []T) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for decoder.More() {
		var item T
		require.NoError(t, decoder.Decode(&item))
		list = append(list, item)
	}
	return list
}

func readCases(t *testing.T) (cases []testCase) {
	paths, err := filepath.Glob("testdata/*.jsonl")
	require.NoError(t, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		cases = append(cases, decodeAll[testCase](t, data)...)
	}
	return cases
}

var builtIn = nodes.NewRegistry()

func (c testCase) run(t *testing.T) (ticks []tick, loadErr, fault error) {
	script, err := trace.ParseScript("script.json", c.Script)
	require.NoError(t, err)
	sandbox, err := bridge.OpenSandbox("tree.xml", bridge.LoadOptions{Nodes: builtIn, ReadFile: func(path string) ([]byte, error) {
		if path != "tree.xml" {
			return nil, os.ErrNotExist
		}
		return []byte(c.XML), nil
	}})
	if err != nil {
		return nil, err, nil
	}
	traced, err := trace.New(sandbox, "", script)
	if err != nil {
		return nil, err, nil
	}
	var out bytes.Buffer
	fault = traced.WriteJSON(t.Context(), &out)
	return decodeAll[tick](t, out.Bytes()), nil, fault
}

// comparable gives each tick its whole blackboard, with numbers by their exact value.
func (c testCase) comparable(t *testing.T, ticks []tick) []tick {
	blackboard := decodeAll[tick](t, c.Script)[0].Blackboard
	out := []tick{}
	for _, one := range ticks {
		if one.Blackboard != nil {
			blackboard = one.Blackboard
		}
		exact := map[string]any{}
		for key, v := range blackboard {
			if number, ok := v.(json.Number); ok {
				v = exactly(t, number)
			}
			exact[key] = v
		}
		out = append(out, tick{one.Status, append([]string{}, one.Events...), append([]string{}, one.HaltEvents...), exact})
	}
	return out
}

func exactly(t *testing.T, number json.Number) json.Number {
	if n, err := number.Int64(); err == nil {
		return json.Number(big.NewRat(n, 1).String())
	}
	x, err := number.Float64()
	require.NoError(t, err)
	return json.Number(new(big.Rat).SetFloat64(x).String())
}

func TestBindingCases(t *testing.T) {
	binding := 0
	for _, c := range readCases(t) {
		got, loadErr, fault := c.run(t)
		if fault != nil {
			assert.NotContains(t, fault.Error(), "panic", c.ID)
		}
		if c.Quirk != "" {
			continue
		}
		binding++
		switch {
		case c.ExpectError == "load":
			assert.Error(t, loadErr, c.ID)
		case c.ExpectError == "tick" && loadErr != nil:
		case c.ExpectError == "tick":
			assert.Equal(t, c.comparable(t, c.Expect), c.comparable(t, got[:min(len(got), len(c.Expect))]), c.ID)
		default:
			assert.NoError(t, loadErr, c.ID)
			assert.NoError(t, fault, c.ID)
			assert.Equal(t, c.comparable(t, c.Expect), c.comparable(t, got), c.ID)
		}
	}
	assert.Equal(t, 1358, binding)
}

// Each difference that docs/trees.md lists for a case with a quirk, as "status: events" per tick.
func TestDifferences(t *testing.T) {
	want := map[string]string{
		"repeat-retry/0008":        `RUNNING: A RUNNING {"n":0} | SUCCESS: A HALTED, B SUCCESS | SUCCESS: B SUCCESS`,
		"while-do-else/0003":       `RUNNING: D SUCCESS, A RUNNING | RUNNING: D RUNNING, A HALTED | RUNNING: D RUNNING`,
		"precondition/0006":        `RUNNING: A RUNNING {"x":1} | RUNNING: A RUNNING, A HALTED | FAILURE:`,
		"skipped/0015":             `FAILURE: A SKIPPED, B SUCCESS | FAILURE: A SKIPPED, B SUCCESS | FAILURE: A SKIPPED, B SUCCESS`,
		"pre-post-conditions/0020": `RUNNING: A RUNNING, A HALTED | RUNNING: A RUNNING {"log":"h"} | RUNNING: A RUNNING`,
		"skipped/0019":             `SUCCESS: A SKIPPED, B SUCCESS | SUCCESS: A SKIPPED, B SUCCESS`,
		"try-catch/0009":           `SUCCESS: A SKIPPED, B SUCCESS | SUCCESS: A SKIPPED, B SUCCESS`,
		"while-do-else/0008":       `RUNNING: C SUCCESS, A RUNNING {"n":2} | RUNNING: A HALTED, B RUNNING {"n":3} | RUNNING: B RUNNING {"n":4}`,
		"if-then-else/0004":        `SKIPPED: C SKIPPED | SKIPPED: C SKIPPED | SKIPPED: C SKIPPED`,
		"blackboard/0008":          `SUCCESS: {"a":"new"} | SUCCESS:`,
		"blackboard/0021":          `SUCCESS: {}`,
		"subtree/0028":             `SUCCESS: {"g":1}`,
		"subtree/0044":             `SUCCESS: {"k":6,"r":7}`,
		"subtree/0023":             `SUCCESS: A SUCCESS | SUCCESS: A SUCCESS | SUCCESS: A SUCCESS`,
		"load-errors/0033":         `RUNNING: C SUCCESS, A RUNNING | RUNNING: C SUCCESS, A RUNNING`,
		"load-errors/0038":         `SUCCESS: | SUCCESS:`,
		"load-errors/0016":         `SUCCESS: | SUCCESS:`,
		"xml-loading/0017":         `SUCCESS: | SUCCESS:`,
		"xml-loading/0020":         `refused`,
		"script/0076":              `refused`,
		"script/0078":              `SUCCESS: {"a":0,"b":0}`,
		"switch/0015":              `SUCCESS: A1 SUCCESS {"v":0.1234564}`,
	}
	for _, c := range readCases(t) {
		if expected, ok := want[c.ID]; ok {
			delete(want, c.ID)
			assert.Equal(t, expected, c.summary(t), "%s (%s)", c.ID, c.Quirk)
		}
	}
	assert.Empty(t, want)
}

func (c testCase) summary(t *testing.T) string {
	ticks, loadErr, fault := c.run(t)
	if loadErr != nil {
		return "refused"
	}
	require.NoError(t, fault, c.ID)
	var parts []string
	for _, one := range ticks[:min(len(ticks), 3)] {
		part := strings.TrimSpace(one.Status + ": " + strings.Join(append(one.Events, one.HaltEvents...), ", "))
		if one.Blackboard != nil {
			text, err := json.Marshal(one.Blackboard)
			require.NoError(t, err)
			part += " " + string(text)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " | ")
}

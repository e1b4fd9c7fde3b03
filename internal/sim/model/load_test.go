package model

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestShippedWorldsLoadHoweverTheyAreSaved(t *testing.T) {
	paths, err := filepath.Glob("../../../config/worlds/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		want, err := Load(path)
		require.NoError(t, err)
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(string(data))
		require.NoError(t, err)
		for _, saved := range []string{"\ufeff" + strings.ReplaceAll(string(data), "\n", " \r\n"), "---\n" + string(data) + "---\n", wide} {
			got, err := Parse(path, []byte(saved))
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}
}

func TestEveryProblemIsListedWithItsLine(t *testing.T) {
	_, err := Parse("w.yaml", []byte(`version: 2
robot: {raduis: 1, max_speed: 30, braking: .nan}
walls:
  - {from: [1], to: [1, 2]}
  - {from: [1, 1]}
events:
  - {do: close_door, delay: 2}
  - {after: frist_goal, do: explode}
  - {after: spin.done, do: add_obstacle, obstacle: box}
  - {name: start, do: set_battery}
walls: []
`))
	require.Error(t, err)
	want := []string{
		"1: version: this program reads version 1", `2: robot.raduis: unknown key (did you mean "radius"?)`,
		"2: robot.braking: expected a number", "2: robot.max_speed: 30 is out of range", "4: walls[0].from: expected a point",
		"5: walls[1].to: is missing", "7: events[0].delay: expected a time with its unit", "7: events[0].do: the world has no door",
		`8: events[1].after: "frist_goal" is not known here (did you mean "first_goal"?)`, `8: events[1].do: "explode"`,
		`9: events[2].after: "done"`, `9: events[2].obstacle: "box"`, `10: events[3].name: "start" is taken`,
		"10: events[3].charge: set_battery needs a charge", "11: walls: already given on line 3",
	}
	lines := strings.Split(err.Error(), "\n")
	require.Len(t, lines, len(want), err)
	for i, line := range lines {
		assert.Contains(t, line, "w.yaml:"+want[i])
	}
}

func TestUnusableFiles(t *testing.T) {
	for text, want := range map[string]string{
		"":           "version: 1",
		"version: [": "w.yaml:1: did not find",
		"version: 1\nrobot: {y_abov: 1}\nevents: [{when: {y_abov: 1}}]": `did you mean "y_above"?`,
		"version: 1\n---\nversion: 1":                                   "second YAML document",
		"version: 1\nwalls: [{from: [0, -1], to: [0, 1]}]":              "overlaps the wall",
		strings.Repeat(" ", maxFileBytes+1):                             "over the limit",
	} {
		_, err := Parse("w.yaml", []byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzAcceptedWorldsRun(f *testing.F) {
	f.Add("version: 1\ndoor: {from: [1, -1], to: [1, 1]}\ndock: {x: 1}\nevents: [{do: close_door, when: {x_above: 0}}]")
	f.Add("version: 1\nobstacles: [&a {name: a, at: [1, 1], radius: 0.2}]\nevents: [{do: set_battery, charge: 0}]")
	f.Fuzz(func(t *testing.T, text string) {
		world, err := Parse("w.yaml", []byte(text))
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "w.yaml:"))
			return
		}
		m := New(world)
		m.Start(NavigateToPose, NavigateTask(Pose{X: 2}))
		for range 100 {
			m.Step(5 * step)
		}
		require.True(t, onMap(m.State().Pose.point().towards(Point{}, 0.5)))
	})
}

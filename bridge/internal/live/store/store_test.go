package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

var missionFiles = map[string]string{
	"m.yaml": `version: 1
tree: t.xml
functions: f.star
blackboard: {n: 1}
services:
  Open: {service: open, type: std_srvs/srv/Trigger, reply_timeout: 5s}
  Unused: {service: unused, type: std_srvs/srv/Trigger}
invariants: [{at_most_once: Open}]
`,
	"t.xml": `<root BTCPP_format="4"><BehaviorTree ID="Main">` +
		`<Sequence><Script code="n = twice(n)"/><Open/></Sequence></BehaviorTree></root>`,
	"f.star": "def twice(n):\n    return 2 * n\n",
}

// open loads the mission with some of its text replaced.
func open(t *testing.T, folder string, replacements ...string) *Store {
	files := fstest.MapFS{}
	for name, text := range missionFiles {
		files[name] = &fstest.MapFile{Data: []byte(strings.NewReplacer(replacements...).Replace(text))}
	}
	var options plan.Options
	options.ReadFile = func(path string) ([]byte, error) { return fs.ReadFile(files, path) }
	loaded, err := plan.Load("m.yaml", options)
	require.NoError(t, err)
	s, err := Open(folder, loaded)
	require.NoError(t, err)
	return s
}

// underWay gives a core that has made its call.
func underWay(t *testing.T, s *Store) *core.Core {
	tree, err := s.plan.Tree("")
	require.NoError(t, err)
	c := core.New(s.plan.Setup(), core.Clock{})
	require.NoError(t, c.Apply(core.Clock{}, core.Start{Tree: tree.Tree}))
	require.NoError(t, c.Apply(core.Clock{}, core.ServiceReady{Ready: true}))
	c.Step(core.Clock{})
	return c
}

func storedFolder(t *testing.T) string {
	folder := filepath.Join(t.TempDir(), "new", "state")
	s := open(t, folder)
	_, err := s.Write(underWay(t, s).View().Checkpoint(nil))
	require.NoError(t, err)
	require.NoError(t, s.Close())
	return folder
}

func TestAStateOfAnotherMissionIsRefusedByName(t *testing.T) {
	folder := storedFolder(t)
	for _, c := range []struct{ old, new, says string }{
		{"<Sequence>", "<!-- a comment -->\n<Sequence >", ""},
		{"\n", "\r\n", ""},
		{"def twice", "\uFEFFdef twice", ""},
		{"service: unused", "service: other", ""},
		{"version: 1\n", "version: 1 # a comment\ntick_rate: 10\n", ""},
		{"n = twice(n)", "n = twice(1)", "the tree Main has changed"},
		{`"Main"`, `"Other"`, `the tree "Main", which the mission does not have`},
		{"reply_timeout: 5s", "on_restart: repeat", "services.Open has changed"},
		{"open, type: std_srvs/srv/Trigger", "open, type: std_srvs/srv/Empty", "the type std_srvs/srv/Empty is new"},
		{"2 * n", "3 * n", "the functions file has changed"},
		{"{n: 1}", "{n: 2}", "blackboard.n has changed"},
		{"invariants: [{at_most_once: Open}]", "", `"invariants" is gone`},
	} {
		s := open(t, folder, c.old, c.new)
		restart, err := s.Unfinished()
		if c.says == "" {
			require.NoError(t, err)
			assert.Len(t, restart.Lasting.InDoubt, 1)
		} else {
			assert.ErrorContains(t, err, c.says)
		}
		require.NoError(t, s.Close())
	}
}

func TestAFunctionsFileMayBeSavedInAnotherEncoding(t *testing.T) {
	text := missionFiles["f.star"]
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, saved := range []string{wide, strings.ReplaceAll(text, "\n", "\r")} {
		s := open(t, storedFolder(t), text, saved)
		_, err := s.Unfinished()
		require.NoError(t, err)

		// An earlier store hashed the file's bytes, less each CR.
		checkpoint := underWay(t, s).View().Checkpoint(nil)
		require.NoError(t, s.describe(checkpoint.Restart().Tree))
		s.parts.add("the functions file", []byte(strings.ReplaceAll(saved, "\r", "")))
		_, err = s.Write(checkpoint)
		require.NoError(t, err)
		require.NoError(t, s.Close())
		s = open(t, s.folder.path, text, saved)
		_, err = s.Unfinished()
		require.NoError(t, err)
		require.NoError(t, s.Close())
	}
}

func TestADamagedStateIsKeptUntilItIsSetAside(t *testing.T) {
	folder := storedFolder(t)
	require.NoError(t, os.WriteFile(filepath.Join(folder, fileNames[1]), []byte("rubbish"), 0o600))
	for range 2 {
		s := open(t, folder)
		_, err := s.Unfinished()
		assert.ErrorContains(t, err, "it is damaged: mission.1.state")
		require.NoError(t, s.Close())
	}
	s := open(t, folder)
	aside, err := s.SetAside()
	require.NoError(t, err)
	require.NoError(t, s.Close())
	kept, err := os.ReadFile(filepath.Join(aside, fileNames[1]))
	require.NoError(t, err)
	assert.Equal(t, "rubbish", string(kept))

	s = open(t, folder)
	restart, err := s.Unfinished()
	require.NoError(t, err)
	assert.Nil(t, restart)
	_, err = Open(folder, s.plan)
	assert.ErrorContains(t, err, "another executive is using it")
	require.NoError(t, s.Close())
}

func TestAMissionThatOnlyWaitsIsNotWrittenAgain(t *testing.T) {
	s := open(t, t.TempDir())
	c := underWay(t, s)
	write := func() int {
		cost, err := s.Write(c.View().Checkpoint(nil))
		require.NoError(t, err)
		return cost
	}
	assert.Equal(t, 2*pageSize, write())
	later := core.Clock{Steady: time.Second, ROS: time.Second}
	require.True(t, c.Step(later).Ticked)
	assert.Zero(t, write())
	response := s.plan.Services[0].Type.Response.Zero()
	require.NoError(t, c.Apply(later, core.ServiceReply{Call: 1, Response: response}))
	assert.Positive(t, write())
	require.NoError(t, s.Close())
}

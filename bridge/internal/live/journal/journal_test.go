package journal_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

func open(t *testing.T, folder string, domain int, node string) *journal.Journal {
	t.Helper()
	j, err := journal.Open(folder, domain, node)
	require.NoError(t, err)
	return j
}

func reopen(t *testing.T, folder string) []journal.Entry {
	t.Helper()
	j := open(t, folder, 1, "/a/b")
	defer func() { require.NoError(t, j.Close()) }()
	return j.Entries()
}

func entry(n byte) journal.Entry { return journal.Entry{ID: uuid.UUID{1, n}, Action: "/a/drive"} }

func place(t *testing.T, text []byte) (folder string) {
	t.Helper()
	folder = t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(folder, "domain-1"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "domain-1", "a%2Fb.0.journal"), text, 0o644))
	return folder
}

func TestEntriesOutliveTheProcessAndBelongToOneNodeInOneDomain(t *testing.T) {
	folder := t.TempDir()
	j := open(t, folder, 1, "/a/b")
	var want []journal.Entry
	for n := range byte(100) {
		require.NoError(t, j.Add(entry(n)))
		want = append(want, entry(n))
	}
	require.NoError(t, j.Remove(entry(0).ID))
	require.NoError(t, j.Close())
	for _, other := range []*journal.Journal{open(t, folder, 2, "/a/b"), open(t, folder, 1, "/a_b"), open(t, folder, 1, "/b")} {
		assert.Empty(t, other.Entries())
		require.NoError(t, other.Close())
	}
	assert.Equal(t, want[1:], reopen(t, folder))
}

func TestALiveTwinKeepsItsGoalsAndADeadOneLeavesThem(t *testing.T) {
	folder := t.TempDir()
	first, second := open(t, folder, 1, "/a/b"), open(t, folder, 1, "/a/b")
	require.NoError(t, first.Add(entry(1)))
	require.NoError(t, second.Add(entry(2)))
	assert.Empty(t, reopen(t, folder))
	require.NoError(t, second.Close())
	assert.Equal(t, []journal.Entry{entry(2)}, reopen(t, folder))
	require.NoError(t, first.Close())
	assert.Equal(t, []journal.Entry{entry(1), entry(2)}, reopen(t, folder))
}

func TestALiveTwinIsReadUntilItHasGoneAndThenTakenOver(t *testing.T) {
	folder := t.TempDir()
	first, second := open(t, folder, 1, "/a/b"), open(t, folder, 1, "/a/b")
	assert.False(t, first.HasOthers())
	require.NoError(t, first.Add(entry(1)))
	left, held := second.CheckOthers()
	assert.Empty(t, left)
	assert.Equal(t, []journal.Other{{Path: first.Path(), Entries: []journal.Entry{entry(1)}}}, held)
	for _, health := range []journal.Health{{Beats: 1}, {Beats: 1 << 40, Stopping: true}, {Beats: 1 << 40}} {
		require.NoError(t, first.Show(health))
		_, held = second.CheckOthers()
		assert.Equal(t, health, held[0].Health)
	}
	assert.True(t, second.HasOthers())

	require.NoError(t, first.Close())
	left, held = second.CheckOthers()
	assert.Equal(t, []journal.Entry{entry(1)}, left)
	assert.Empty(t, held)
	assert.False(t, second.HasOthers())
	assert.Equal(t, left, second.Entries())
	assert.Empty(t, reopen(t, folder))
	require.NoError(t, second.Close())
}

func TestATornWriteSpoilsOnlyItsOwnEntry(t *testing.T) {
	j := open(t, t.TempDir(), 1, "/a/b")
	require.NoError(t, j.Add(entry(1)))
	before, err := os.ReadFile(j.Path())
	require.NoError(t, err)
	require.NoError(t, j.Add(entry(2)))
	after, err := os.ReadFile(j.Path())
	require.NoError(t, err)
	require.NoError(t, j.Close())
	assert.Len(t, after, len(before), "a full disk must not matter")

	end := bytes.LastIndex(after, []byte("/a/drive")) + len("/a/drive")
	for cut := bytes.LastIndexByte(after[:end], '\n') + 1; cut < end; cut++ {
		torn := append(bytes.Clone(after[:cut]), before[cut:]...)
		assert.Equal(t, []journal.Entry{entry(1)}, reopen(t, place(t, torn)), cut)
		assert.Equal(t, []journal.Entry{entry(1)}, reopen(t, place(t, after[:cut])), cut)
	}
	copy(after, make([]byte, 20))
	assert.Len(t, reopen(t, place(t, after)), 2, "a torn header")
}

func TestVersionOneOpensAndANewerVersionIsLeftAlone(t *testing.T) {
	stored := func(version int) []byte {
		return fmt.Appendf(nil, "%-319s\n%-319s\n", fmt.Sprint("espalier goal journal, version ", version),
			"c7a94703 01070000-0000-0000-0000-000000000000 /a/drive")
	}
	assert.Equal(t, []journal.Entry{entry(7)}, reopen(t, place(t, stored(1))))

	folder := place(t, stored(2))
	assert.Empty(t, reopen(t, folder))
	text, err := os.ReadFile(filepath.Join(folder, "domain-1", "a%2Fb.0.journal"))
	require.NoError(t, err)
	assert.Equal(t, stored(2), text)
}

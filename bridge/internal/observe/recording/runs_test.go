package recording_test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/observe/runs"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
)

var adding = recording.Options{Offline: true, Add: true}

func sizeOf(t testing.TB, folder string) (size int64) {
	require.NoError(t, filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	}))
	return size
}

func folders(folder string) (list []string) {
	for _, run := range runs.List(folder) {
		list = append(list, run.Folder)
	}
	return list
}

// restart adds runs of random lengths to one folder. Every other one is left as a SIGKILL would leave it.
func restart(t *testing.T, count int, limit int64, longest time.Duration) (most int64, left int) {
	folder, random := filepath.Join(t.TempDir(), "box"), rand.New(rand.NewPCG(3, 4))
	options := adding
	options.Limit = limit
	for i := range count {
		length, killed := 500*time.Millisecond+time.Duration(random.Int64N(int64(longest))), t.TempDir()
		live := record(t, folder, length, options, func(d *replay.Driver) {
			var measure func()
			measure = func() {
				most = max(most, sizeOf(t, folder))
				d.After(length/10, measure)
			}
			d.After(0, measure)
			d.After(length*3/4, func() { require.NoError(t, os.CopyFS(killed, os.DirFS(folder))) })
		})
		most = max(most, sizeOf(t, folder))
		require.LessOrEqual(t, most, limit, "run %d", i)
		if i%2 == 1 {
			require.NoError(t, os.RemoveAll(folder))
			require.NoError(t, os.Rename(killed, folder))
			continue
		}
		_, again := play(t, runs.Latest(folder), "", recording.PlayOptions{})
		require.Equal(t, live.lines[len(live.lines)-len(again.lines):], again.lines, "run %d is the latest", i)
	}
	for _, run := range folders(folder) {
		outcome, _ := play(t, run, "", recording.PlayOptions{})
		assert.Nil(t, outcome.Divergence, run)
	}
	assert.NoDirExists(t, filepath.Join(folder, "run-0001"))
	assert.Greater(t, sizeOf(t, folder), limit/2, "no more is deleted than must be")
	return most, len(folders(folder))
}

func TestRestartsStayWithinOneLimitAndEachRunThatIsLeftReplays(t *testing.T) {
	_, left := restart(t, 7, 256<<10, 6*time.Second)
	assert.Greater(t, left, 1)
}

func TestANewRunCostsTheLastOneOnlyItsOldestParts(t *testing.T) {
	folder, options := filepath.Join(t.TempDir(), "box"), adding
	options.Limit = 160 << 10
	record(t, folder, 25*time.Second, options)
	assert.Equal(t, []string{folder}, folders(folder), "a folder with one run is a plain bag")
	before, _ := play(t, folder, "", recording.PlayOptions{})

	record(t, folder, time.Second, options)
	first := filepath.Join(folder, "run-0001")
	require.Equal(t, []string{first, filepath.Join(folder, "run-0002")}, folders(folder))
	after, _ := play(t, first, "", recording.PlayOptions{})
	assert.Nil(t, after.Divergence)
	assert.Less(t, after.Ticks, before.Ticks)
	assert.Equal(t, before.Core.Ticks(), after.Core.Ticks(), "the end of the run is kept")

	reader, err := bag.Open(first)
	require.NoError(t, err)
	assert.Equal(t, reader.Start, runs.List(folder)[0].Start())
	require.NoError(t, reader.Close())
}

func TestNothingIsDeletedThatTheRecorderDidNotWrite(t *testing.T) {
	folder, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "kept")
	record(t, elsewhere, time.Second, recording.Options{Offline: true})
	record(t, filepath.Join(folder, "crash"), time.Second, recording.Options{Offline: true})
	require.NoError(t, os.Symlink(elsewhere, filepath.Join(folder, "run-0001")))
	for _, name := range []string{"run-0002", "other"} {
		foreign, err := bag.Create(filepath.Join(folder, name), bag.WriterOptions{})
		require.NoError(t, err)
		require.NoError(t, foreign.Close())
	}
	record(t, folder, time.Second, adding)
	own := []string{
		"notes.txt", "box_0.mcap", "run-0003/notes.txt", "run-0003/copy_0.mcap", "run-0003/run-0003_0.mcap.zst",
	}
	for _, name := range own {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("mine"), 0o600))
	}

	tight := adding
	tight.Limit = 1
	record(t, folder, 100*time.Millisecond, tight)
	assert.Equal(t, []string{filepath.Join(folder, "run-0004")}, folders(folder))
	assert.NoFileExists(t, filepath.Join(folder, "run-0003/run-0003_0.mcap"))
	bags := []string{"run-0001/kept_0.mcap", "run-0002/run-0002_0.mcap", "other/other_0.mcap", "crash/crash_0.mcap"}
	for _, name := range append(own, bags...) {
		assert.FileExists(t, filepath.Join(folder, name))
	}
}

func TestAStartThatWasKilledLeavesAFolderThatTheNextCanUse(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "box")
	record(t, folder, time.Second, adding)
	first := filepath.Join(folder, "run-0001")
	// One start died while it moved the first run, and another before its first snapshot.
	require.NoError(t, os.Mkdir(first, 0o700))
	require.NoError(t, os.Rename(filepath.Join(folder, "box_0.mcap"), filepath.Join(first, "box_0.mcap")))
	begun, err := recording.Create(folder, load(t, restless), adding)
	require.NoError(t, err)
	require.NoError(t, begun.Close())
	assert.Equal(t, first, runs.Latest(folder))

	record(t, folder, time.Second, adding)
	assert.Equal(t, []string{first, filepath.Join(folder, "run-0003")}, folders(folder))
	assert.NoDirExists(t, filepath.Join(folder, "run-0002"))
	outcome, _ := play(t, first, "", recording.PlayOptions{})
	assert.Nil(t, outcome.Divergence)
}

func TestARecordingThatCannotBeginIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, warnings := t.TempDir(), []string{}
		other, err := runs.Open(folder)
		require.NoError(t, err)
		options := recording.Options{Add: true, Warn: func(message string) { warnings = append(warnings, message) }}
		record(t, folder, 3*time.Second, options, func(d *replay.Driver) {
			// The writer wakes on the bubble's clock, which moves only in these sleeps.
			d.After(time.Second, func() { time.Sleep(2 * time.Minute) })
			d.After(2*time.Second, func() {
				require.NoError(t, other.Close())
				time.Sleep(time.Minute)
			})
		})
		require.Len(t, warnings, 1)
		assert.Contains(t, warnings[0], "another node is recording in")
		outcome, _ := play(t, folder, "", recording.PlayOptions{})
		assert.Nil(t, outcome.Divergence)
		assert.Less(t, uint64(outcome.Ticks), outcome.Core.Ticks()/2)
		assert.Equal(t, 3*time.Second, outcome.Core.Clock().Steady)
	})
}

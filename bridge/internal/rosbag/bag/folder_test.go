package bag_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag/bagtest"
)

func TestFoldersAsPeopleHaveThem(t *testing.T) {
	w, original := create(t, bag.WriterOptions{})
	topic, _ := bagtest.AddTopic(t, w, "/a", "std_msgs/String", nil)
	var early []byte
	for part := range 11 {
		if part > 0 {
			require.NoError(t, w.Split())
		}
		// Equal times leave the order to the parts' numbers.
		require.NoError(t, w.Write(topic, 1, []byte{'a' + byte(part)}))
		if part == 8 {
			early = load(t, filepath.Join(original, "metadata.yaml"))
		}
	}
	require.NoError(t, w.Close())

	remove := func(name string) func() { return func() { require.NoError(t, os.Remove(name)) } }
	rewrite := func(name string, change func([]byte) []byte) func() {
		return func() { save(t, name, change(load(t, name))) }
	}
	const all = "abcdefghijk"
	for name, c := range map[string]struct {
		change        func()
		want, warning string
	}{
		"no metadata":     {remove("metadata.yaml"), all, "metadata.yaml: it is missing"},
		"broken metadata": {rewrite("metadata.yaml", func([]byte) []byte { return []byte("a: [") }), all, "metadata.yaml: yaml: line 1"},
		"stale metadata":  {rewrite("metadata.yaml", func([]byte) []byte { return early }), all, "run_9.mcap: it is not listed"},
		"saved on Windows": {rewrite("metadata.yaml", func(text []byte) []byte {
			return append([]byte("\uFEFF"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...)
		}), all, ""},
		"paths that lead elsewhere": {rewrite("metadata.yaml", func(text []byte) []byte {
			return bytes.ReplaceAll(text, []byte("run_"), []byte("../other/run_"))
		}), all, ""},
		"missing part":    {remove("run_1.mcap"), "acdefghijk", "run_1.mcap: it is listed in metadata.yaml, but missing"},
		"empty last part": {rewrite("run_10.mcap", func([]byte) []byte { return nil }), "abcdefghij", "run_10.mcap: it is empty"},
		"last part cut in its header": {
			rewrite("run_10.mcap", func(data []byte) []byte { return data[:20] }), "abcdefghij", "run_10.mcap: it is empty or cut short",
		},
		"strays":                   {func() { save(t, "._run_0.mcap", []byte("x")); save(t, "other.db3", []byte("x")) }, all, ""},
		"killed while compressing": {func() { save(t, "run_10.mcap.zstd", []byte("\x28\xb5\x2f\xfd")) }, all, ""},
		"split and compressed": {func() {
			for part := range 11 {
				name := fmt.Sprintf("run_%d.mcap", part)
				save(t, name+".zstd", zstd.EncodeTo(nil, load(t, name)))
				remove(name)()
			}
		}, all, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(killedCopy(t, original))
			c.change()
			r := open(t, ".")
			assert.Equal(t, c.want, string(bytes.Join(payloadsOf(t, r), nil)))
			assert.Contains(t, strings.Join(r.Warnings, "\n"), c.warning)
			assert.Equal(t, c.warning == "", len(r.Warnings) == 0, r.Warnings)
		})
	}
	assert.Len(t, open(t, filepath.Join(original, "metadata.yaml")).Files, 11)
	assert.Equal(t, [][]byte{[]byte("c")}, payloadsOf(t, open(t, filepath.Join(original, "run_2.mcap"))))
}

func TestCompressedMessages(t *testing.T) {
	want := numbered(20)
	var stored [][]byte
	for _, payload := range want {
		stored = append(stored, zstd.EncodeTo(nil, payload))
	}
	for _, storage := range storages {
		assert.Equal(t, want, payloadsOf(t, open(t, bagOf(t, storage, stored...))))
	}
}

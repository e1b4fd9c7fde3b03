package bag_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag/bagtest"
	"github.com/espalier-bt/espalier/msgs"
)

var storages = []string{"mcap", "sqlite3"}

// bagOf writes payloads on /a at times 1, 2, 3... and returns the storage file.
func bagOf(t testing.TB, storage string, payloads ...[]byte) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "run")
	sink := bagtest.Create(t, folder, storage)
	topic, _ := bagtest.AddTopic(t, sink, "/a", "std_msgs/String", nil)
	for i, payload := range payloads {
		require.NoError(t, sink.Write(topic, int64(i+1), payload))
	}
	require.NoError(t, sink.Close())
	return open(t, folder).Files[0]
}

// numbered returns payloads of which some overflow an SQLite page.
func numbered(count int) [][]byte {
	random := rand.New(rand.NewPCG(1, 1))
	payloads := make([][]byte, count)
	for i := range payloads {
		for range 1 + i%7*i%1500 {
			payloads[i] = binary.LittleEndian.AppendUint32(payloads[i], random.Uint32())
		}
	}
	return payloads
}

func payloadsOf(t *testing.T, r *bag.Reader) [][]byte {
	t.Helper()
	payloads := [][]byte{}
	for _, m := range readAll(t, r, bag.Query{}) {
		payloads = append(payloads, m.Data)
	}
	return payloads
}

func load(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func save(t *testing.T, path string, data []byte) string {
	t.Helper()
	require.NoError(t, os.WriteFile(path, data, 0o666))
	return path
}

func readThrough(path string) error {
	r, err := bag.Open(path)
	if err != nil {
		return err
	}
	for _, err = range r.Messages(bag.Query{}) {
	}
	return errors.Join(err, r.Close())
}

// assertRefused checks for a message with file and cause, got with little memory.
func assertRefused(t *testing.T, path, cause string) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := readThrough(path)
	runtime.ReadMemStats(&after)
	assert.ErrorContains(t, err, path+": ")
	assert.ErrorContains(t, err, cause)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(32<<20), cause)
}

// bomb is a zstd frame of a prefix and then gibibytes of zeros.
func bomb(prefix string, gibibytes int, declared bool) []byte {
	const blockSize = 128 << 10
	frame := []byte{0x28, 0xb5, 0x2f, 0xfd, 0, 7 << 3}
	if declared {
		frame[4] = 3 << 6
		frame = binary.LittleEndian.AppendUint64(frame, uint64(gibibytes<<30+len(prefix)))
	}
	frame = append(append(frame, byte(len(prefix)<<3), 0, 0), prefix...)
	run := binary.LittleEndian.AppendUint32(nil, blockSize<<3|1<<1)
	return append(append(frame, bytes.Repeat(run, gibibytes<<30/blockSize)...), 1, 0, 0)
}

func TestBadFilesAreRefused(t *testing.T) {
	folder := t.TempDir()
	assertRefused(t, filepath.Join(folder, "absent"), "no such file")
	assertRefused(t, folder, "the folder has no .db3 or .mcap file")
	for content, cause := range map[string]string{
		"":                                      "it is empty",
		"#ROSBAG V2.0\n":                        "it is a ROS 1 bag",
		"version https://git-lfs.github.com/":   "Git LFS pointer",
		"<root BTCPP_format=\"4\">":             "neither MCAP nor SQLite",
		"\x89MCAP0\r\n\x01\xff\xff\xff\x7f0000": "cut short",
		"SQLite format 3\x00":                   "cut short before any data",
		"\x28\xb5\x2f\xfd\xff\xff\xff\xff\xff":  "cannot decompress it",
		string(bomb("", 8, false)):              "neither MCAP nor SQLite",
	} {
		assertRefused(t, save(t, filepath.Join(folder, "bad.mcap"), []byte(content)), cause)
	}
	for i, sql := range []string{
		"CREATE TABLE people(name)",
		`CREATE TABLE topics(id, name, type); CREATE VIEW messages AS WITH RECURSIVE n(id) AS
			(SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id, 1 topic_id, id timestamp, x'00' data FROM n`,
	} {
		path := filepath.Join(folder, fmt.Sprint(i, ".db3"))
		conn, err := sqlite3.Open(path)
		require.NoError(t, err)
		require.NoError(t, errors.Join(conn.Exec(sql), conn.Close()))
		assertRefused(t, path, "an SQLite database, but not a bag")
	}
}

func TestBadColumnsThatComputeAreRefused(t *testing.T) {
	file := bagOf(t, "sqlite3", []byte("a"))
	conn, err := sqlite3.Open(file)
	require.NoError(t, err)
	require.NoError(t, errors.Join(conn.Exec("ALTER TABLE topics ADD COLUMN huge AS (hex(zeroblob(id * 100000000)))"), conn.Close()))
	assertRefused(t, file, "not a bag")
}

func TestBadBytesInTheMiddleAreRefused(t *testing.T) {
	for _, storage := range storages {
		file := bagOf(t, storage, numbered(200)...)
		data := load(t, file)
		copy(data[len(data)/2:], bytes.Repeat([]byte{0xa5}, 20_000))
		assertRefused(t, save(t, file, data), "corrupt")
	}
}

func TestBadCompressedMessagesAreRefused(t *testing.T) {
	for _, storage := range storages {
		assertRefused(t, bagOf(t, storage, bomb("", 8, true)), "a message on /a expands past the limit of 256 MiB")
		assertRefused(t, bagOf(t, storage, zstd.EncodeTo(nil, numbered(20)[19])[:30]), "a compressed message on /a is corrupt")
	}
}

func TestBadTypesAreRefused(t *testing.T) {
	typ, payload := bagtest.Payload(t, "std_msgs/Bool", nil)
	recorded := bag.NewTopic("/a", typ)
	for cause, change := range map[string]func(*bag.Topic){
		`serialized as "ros1"`:             func(t *bag.Topic) { t.Format = "ros1" },
		`unknown type "acme/msg/Door"`:     func(t *bag.Topic) { *t = bag.Topic{Name: "/a", Type: "acme/msg/Door", Format: "cdr"} },
		"recorded with another definition": func(t *bag.Topic) { t.Definition, t.Type = "", "std_msgs/msg/Int8" },
		"std_msgs/msg/Bool:1: ":            func(t *bag.Topic) { t.Definition = "bool" },
	} {
		topic := recorded
		change(&topic)
		_, err := topic.Resolve(msgs.Builtin(""))
		assert.ErrorContains(t, err, "topic /a: ")
		assert.ErrorContains(t, err, cause)
	}
	// Bools on a topic that claims to hold strings.
	m := readAll(t, open(t, bagOf(t, "sqlite3", payload[:5])), bag.Query{})[0]
	claimed, err := m.Topic.Resolve(msgs.Builtin(""))
	require.NoError(t, err)
	_, err = claimed.Decode(m.Data)
	assert.ErrorContains(t, err, "cannot decode std_msgs/msg/String: data: the payload ends")
}

func TestCutBagsGiveWhatIsWhole(t *testing.T) {
	payloads := numbered(400)
	for _, storage := range storages {
		file := bagOf(t, storage, payloads...)
		plain := load(t, file)
		for _, data := range [][]byte{plain, zstd.EncodeTo(nil, plain)} {
			for _, percent := range []int{40, 71, 99} {
				save(t, file, data[:len(data)*percent/100])
				r := open(t, filepath.Dir(file))
				got := payloadsOf(t, r)
				require.NotEmpty(t, r.Warnings)
				assert.Contains(t, r.Warnings[len(r.Warnings)-1], file+": it is cut short")
				assert.Greater(t, len(got), len(payloads)*percent/200)
				assert.True(t, assert.ObjectsAreEqual(payloads[:len(got)], got), "%s at %d%%", storage, percent)
				assert.Equal(t, int64(len(got)), r.End)
			}
		}
	}
}

// With over 500 leaves, the table's inner pages lie far into the file.
func TestCutSQLiteKeepsLeavesThatLostTheirParents(t *testing.T) {
	payloads := numbered(2500)
	file := bagOf(t, "sqlite3", payloads...)
	data := load(t, file)
	for _, size := range []int{len(data) * 9 / 10, len(data) / 2, len(data)/7 + 1, 40_000} {
		got := payloadsOf(t, open(t, save(t, file, data[:size])))
		assert.True(t, assert.ObjectsAreEqual(payloads[:len(got)], got), size)
		// Little is lost but the last page: the fifth row on starts past the cut.
		assert.False(t, bytes.Contains(data[:size-size%4096], payloads[len(got)+5][:4]), size)
	}
}

func TestWriteAheadLogIsReadAndLeftAlone(t *testing.T) {
	file := bagOf(t, "sqlite3", []byte("old"))
	conn, err := sqlite3.Open(file)
	require.NoError(t, err)
	require.NoError(t, conn.Exec("PRAGMA journal_mode = WAL; INSERT INTO messages VALUES (NULL, 1, 2, CAST('new' AS BLOB))"))
	killed := killedCopy(t, filepath.Dir(file))
	require.NoError(t, conn.Close())
	before := contents(t, killed)

	r := open(t, killed)
	assert.Equal(t, [][]byte{[]byte("old"), []byte("new")}, payloadsOf(t, r))
	require.Len(t, r.Warnings, 1)
	assert.Contains(t, r.Warnings[0], "run_0.db3-wal")
	assert.Equal(t, before, contents(t, killed))
}

func FuzzSQLite(f *testing.F) {
	original := load(f, bagOf(f, "sqlite3", numbered(40)...))
	f.Add(uint32(16), []byte{0, 0}, uint16(0))
	f.Add(uint32(8192), []byte{5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3}, uint16(5000))
	path := filepath.Join(f.TempDir(), "fuzz.db3")
	f.Fuzz(func(t *testing.T, offset uint32, patch []byte, cut uint16) {
		data := bytes.Clone(original)
		copy(data[int(offset)%len(data):], patch)
		if err := readThrough(save(t, path, data[:max(len(data)-int(cut), 0)])); err != nil {
			require.ErrorContains(t, err, path+": ")
		}
	})
}

package mcap

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// written returns a closed file of 20 messages, whose data is their number.
func written(t testing.TB, compress bool) []byte {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "a.mcap"))
	require.NoError(t, err)
	w, err := NewWriter(file, WriterOptions{Profile: "ros2", ChunkSize: 200, Compress: compress})
	require.NoError(t, err)
	id, err := w.AddChannel(Channel{Topic: "/a", Encoding: "cdr", Schema: Schema{"p/msg/A", "ros2msg", "bool a"}})
	require.NoError(t, err)
	for i, data := range numbers(20) {
		require.NoError(t, w.Write(Message{Channel: id, LogTime: int64(i), Data: []byte(data)}))
	}
	require.NoError(t, w.Close())
	require.NoError(t, file.Close())
	data, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	return data
}

func numbers(count int) []string {
	texts := []string{}
	for i := range count {
		texts = append(texts, fmt.Sprintf("<%d>", i))
	}
	return texts
}

func readAll(data []byte, d *Decoder) (*Reader, []string, error) {
	r, err := Open(bytes.NewReader(data), int64(len(data)), d)
	if err != nil {
		return nil, nil, err
	}
	texts := []string{}
	for _, c := range r.Chunks {
		if err := d.Messages(r, c, func(m Message) error { texts = append(texts, string(m.Data)); return nil }); err != nil {
			return r, texts, err
		}
	}
	return r, texts, nil
}

// unindexed wraps records in a file with no summary.
func unindexed(records buffer) []byte {
	file := append(buffer(Magic).record(opHeader, buffer{}.string("ros2").string("")), records...)
	return append(file.record(opDataEnd, buffer{}.u32(0)).record(opFooter, buffer{}.i64(0).i64(0).u32(0)), Magic...)
}

func plainRecords(count int) buffer {
	records := buffer{}.record(opChannel, buffer{}.u16(0).u16(0).string("/a").string("cdr").stringMap(nil))
	for i, data := range numbers(count) {
		records = records.record(opMessage, buffer{}.u16(0).u32(0).i64(int64(i)).i64(0), buffer(data)).record(0x80, buffer("private"))
	}
	return records
}

func chunkOf(t testing.TB, compression string, records []byte, declared int) buffer {
	t.Helper()
	var stored bytes.Buffer
	if compression == "lz4" {
		w := lz4.NewWriter(&stored)
		require.NoError(t, w.Apply(lz4.BlockSizeOption(lz4.Block64Kb)))
		_, err := w.Write(records)
		require.NoError(t, err)
		require.NoError(t, w.Close())
	} else {
		stored.Write(zstd.EncodeTo(nil, records))
	}
	header := buffer{}.i64(0).i64(0).i64(int64(declared)).u32(crc32.ChecksumIEEE(records)).string(compression)
	return buffer{}.record(opChunk, header.i64(int64(stored.Len())), stored.Bytes())
}

func TestRoundTrip(t *testing.T) {
	for _, compress := range []bool{false, true} {
		r, texts, err := readAll(written(t, compress), &Decoder{})
		require.NoError(t, err)
		assert.True(t, r.Indexed)
		assert.Empty(t, r.Damage)
		assert.Equal(t, numbers(20), texts)
		assert.Equal(t, "bool a", r.Channels[1].Schema.Data)
	}
}

func TestOtherWritersLayouts(t *testing.T) {
	records := plainRecords(30_000)
	const opAttachment, opMetadata = 0x09, 0x0c
	extras := buffer{}.record(opAttachment, buffer{}.i64(0).i64(0).string("file").string("text/plain").i64(1), buffer("x").u32(0)).
		record(opMetadata, buffer{}.string("pairs").stringMap(map[string]string{"k": "v"}))
	for name, data := range map[string]buffer{
		"an attachment and metadata": append(extras, records...),
		"no chunks":                  records, "lz4": chunkOf(t, "lz4", records, len(records)), "zstd": chunkOf(t, "zstd", records, len(records)),
	} {
		r, texts, err := readAll(unindexed(data), &Decoder{})
		require.NoError(t, err, name)
		assert.Empty(t, r.Damage)
		assert.Equal(t, numbers(30_000), texts, name)
	}
}

func TestEveryCutGivesWhatIsWhole(t *testing.T) {
	const headerEnd = len(Magic) + prefixSize + 4 + len("ros2") + 4
	var d Decoder
	for _, compress := range []bool{false, true} {
		file, most := written(t, compress), 0
		for size := headerEnd; size < len(file); size++ {
			r, texts, err := readAll(file[:size], &d)
			require.NoError(t, err, "cut at %d", size)
			require.Contains(t, r.Damage, "cut short")
			require.Equal(t, numbers(len(texts)), texts)
			require.GreaterOrEqual(t, len(texts), most)
			most = len(texts)
			if !compress {
				require.False(t, bytes.Contains(file[:size], fmt.Appendf(nil, "<%d>", most)), "cut at %d", size)
			}
		}
		assert.Equal(t, 20, most)
	}
}

func TestZerosAfterAPowerCut(t *testing.T) {
	file := written(t, true)
	clear(file[len(file)/2:])
	r, texts, err := readAll(file, &Decoder{})
	require.NoError(t, err)
	assert.Contains(t, r.Damage, "cut short")
	assert.NotEmpty(t, texts)
	assert.Equal(t, numbers(len(texts)), texts)
}

func TestNoFlippedByteChangesMessagesSilently(t *testing.T) {
	var d Decoder
	for _, compress := range []bool{false, true} {
		file, refused := written(t, compress), 0
		for i := range file {
			file[i] ^= 0x10
			if _, texts, err := readAll(file, &d); err != nil {
				refused++
			} else {
				require.Equal(t, numbers(20), texts, "byte %d", i)
			}
			file[i] ^= 0x10
		}
		assert.Greater(t, refused, 100)
	}
}

func TestChunksThatLieAboutTheirSize(t *testing.T) {
	zeros := make([]byte, 4<<20)
	for _, compression := range []string{"zstd", "lz4"} {
		for declared, want := range map[int]string{
			100:     "expands past the 100 bytes that it declares",
			1 << 30: "over the limit of 256 MiB",
		} {
			var d Decoder
			_, _, err := readAll(unindexed(chunkOf(t, compression, zeros, declared)), &d)
			assert.ErrorContains(t, err, want, compression)
			assert.Less(t, cap(d.plain), 1000)
		}
	}
	_, _, err := readAll(unindexed(chunkOf(t, "bz2", zeros[:10], 10)), &Decoder{})
	assert.ErrorContains(t, err, `its compression is "bz2"`)
}

func FuzzReader(f *testing.F) {
	records := plainRecords(3)
	f.Add(written(f, false))
	f.Add(written(f, true))
	f.Add(unindexed(records))
	f.Add(unindexed(chunkOf(f, "lz4", records, len(records))))
	// Without its checksum, a changed summary is believed.
	unchecked := written(f, false)
	clear(unchecked[len(unchecked)-len(Magic)-4:][:4])
	f.Add(unchecked)
	var d Decoder
	f.Fuzz(func(t *testing.T, data []byte) {
		r, _, _ := readAll(data, &d)
		if r == nil {
			return
		}
		require.LessOrEqual(t, len(r.Chunks), len(data))
	})
}

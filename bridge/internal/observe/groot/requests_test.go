package groot

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/executive"
)

func TestValuesArePackedInTheirShortestForm(t *testing.T) {
	text := func(n int) executive.Value { return executive.String(strings.Repeat("a", n)) }
	list := func(n int) executive.Value { return executive.NewList(make([]executive.Value, n)...) }
	// Each key is how the value starts, by the MessagePack specification.
	for start, value := range map[string]executive.Value{
		"7f": executive.Int(127), "cc80": executive.Int(128), "cd0100": executive.Int(256),
		"ce00010000":         executive.Int(1 << 16),
		"cf0000000100000000": executive.Int(1 << 32), "cfffffffffffffffff": executive.Uint(math.MaxUint64),
		"e0": executive.Int(-32), "d0df": executive.Int(-33), "d080": executive.Int(-128),
		"d1ff7f":     executive.Int(-129),
		"d2ffff7fff": executive.Int(-1<<15 - 1), "d38000000000000000": executive.Int(math.MinInt64),
		"ca3f000000": executive.Float(0.5), "cb3fb999999999999a": executive.Float(0.1),
		"bf61": text(31), "d92061": text(32), "da010061": text(256), "db0001000061": text(1 << 16),
		"9fc0": list(15), "dc0010c0": list(16), "dd00010000c0": list(1 << 16),
		"82a161c0a16201": executive.NewRecord(map[string]executive.Value{"b": executive.Int(1), "a": {}}),
	} {
		packed, err := pack(value)
		require.NoError(t, err)
		assert.Equal(t, start, hex.EncodeToString(packed[:len(start)/2]))
	}
}

func FuzzFramesPassUnchangedOrAreRefused(f *testing.F) {
	f.Add([]byte("\x01\x00\x00\x06\x02S1234"))
	f.Add([]byte("\x02\x00\x00\x00\x00\x00\x00\x00\x01x"))
	f.Add([]byte("\x02\xff\xff\xff\xff\xff\xff\xff\xffx"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		c := &boundedConn{reader: bufio.NewReader(bytes.NewReader(sent))}
		read, err := io.ReadAll(c)
		assert.True(t, bytes.HasPrefix(sent, read))
		if err == nil {
			assert.Less(t, len(sent)-len(read), 9, "only a header that is cut short is held back")
			assert.LessOrEqual(t, c.left, longestRequest)
		}
	})
}

package msgs

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// everyKind defines each kind in each shape.
func everyKind() string {
	var text strings.Builder
	for i, kind := range append(primitiveNames(), "string<=9", "wstring<=9", "std_msgs/Empty", "std_msgs/Header", "geometry_msgs/Point32") {
		for j, shape := range []string{"", "[3]", "[<=4]", "[]"} {
			fmt.Fprintf(&text, "%s%s f%d_%d\n", kind, shape, i, j)
		}
	}
	return text.String()
}

// randomType nests random types, so that every alignment meets every other.
func randomType(t *testing.T, random *rand.Rand) *Type {
	files := map[string]string{}
	kinds := primitiveNames()
	for level := range 4 {
		var text strings.Builder
		for i := range random.IntN(5) {
			kind := kinds[random.IntN(len(kinds))]
			if level > 0 && random.IntN(2) == 0 {
				kind = fmt.Sprint("T", random.IntN(level))
			}
			fmt.Fprintf(&text, "%s%s f%d\n", kind, []string{"", "", "[3]", "[<=4]", "[]"}[random.IntN(5)], i)
		}
		files[fmt.Sprintf("p/msg/T%d.msg", level)] = text.String()
	}
	typ, err := folderOf(files).Message("p/T3")
	require.NoError(t, err)
	return typ
}

// randomFields also lists each primitive in leaves by its path, as it must read.
func randomFields(typ *Type, random *rand.Rand, prefix string, leaves map[string]any) map[string]any {
	fields := map[string]any{}
	for _, f := range typ.Fields {
		if f.Shape == Scalar {
			fields[f.Name] = randomElement(f, random, prefix+f.Name, leaves)
			continue
		}
		list := make([]any, f.Length)
		if f.Shape != Array {
			list = make([]any, random.IntN(4))
		}
		for i := range list {
			list[i] = randomElement(f, random, fmt.Sprintf("%s%s[%d]", prefix, f.Name, i), leaves)
		}
		fields[f.Name] = list
	}
	return fields
}

func randomElement(f Field, random *rand.Rand, path string, leaves map[string]any) any {
	switch spare := 64 - 8*f.Kind.size(); {
	case f.Kind == KindMessage:
		return randomFields(f.Type, random, path+".", leaves)
	case f.Kind == KindBool:
		leaves[path] = random.IntN(2) == 0
	case f.Kind.IsText():
		leaves[path] = string([]rune("aé🌳b")[:random.IntN(5)])
	case f.Kind.isFloat():
		leaves[path] = float64(float32(random.NormFloat64()))
	case f.Kind.isSigned():
		leaves[path] = int64(random.Uint64()) >> spare
	default:
		leaves[path] = random.Uint64() >> spare
	}
	return leaves[path]
}

func TestRandomMessagesSurviveBothByteOrders(t *testing.T) {
	all := define(t, everyKind())
	for seed := range uint64(400) {
		random, typ := rand.New(rand.NewPCG(seed, 0)), all
		if seed >= 10 {
			typ = randomType(t, random)
		}
		leaves := map[string]any{}
		built, err := typ.New(randomFields(typ, random, "", leaves))
		require.NoError(t, err)
		for _, payload := range [][]byte{built.Encode(), built.EncodeBigEndian()} {
			require.Zero(t, len(payload)%4)
			decoded, err := typ.Decode(payload)
			require.NoError(t, err, "seed %d", seed)
			for path, want := range leaves {
				if got, _ := decoded.Get(path); got != want {
					t.Fatalf("seed %d: %s is %v, not %v", seed, path, got, want)
				}
			}
			rebuilt, err := typ.New(decoded.Map())
			require.NoError(t, err)
			require.Equal(t, built.Encode(), rebuilt.Encode())
			require.True(t, decoded.Equal(built))
			_, err = typ.Decode(payload[:headerSize+random.IntN(len(built.body))])
			require.Error(t, err, "seed %d", seed)
		}
	}
}

func fromHex(t *testing.T, text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	require.NoError(t, err)
	return data
}

func TestWireLayout(t *testing.T) {
	typ := define(t, "bool a\nfloat64[] none\nint16 b\nstring s\nstd_msgs/Empty e\nwstring w\nint64 c\nbyte last")
	m, err := typ.New(map[string]any{"a": true, "b": -2, "s": "hi", "w": "🌳", "c": 258, "last": 7})
	require.NoError(t, err)
	assert.Equal(t, fromHex(t, "00010000 01000000 00000000 feff0000 03000000 686900 00 02000000 3cd80000 33df0000 0201000000000000 07000000"), m.Encode())
	assert.Equal(t, fromHex(t, "00000000 01000000 00000000 fffe0000 00000003 686900 00 00000002 0000d83c 0000df33 0000000000000102 07000000"), m.EncodeBigEndian())

	// An empty sequence that ends off its element's alignment adds no padding.
	assert.Equal(t, fromHex(t, "00010000 00000000 00000000"), define(t, "float64[] none\nint32 a").Zero().Encode())
}

func TestDecodeIsLenientWhereSendersDiffer(t *testing.T) {
	typ := define(t, "bool a\nstring s")
	want, err := typ.New(map[string]any{"a": true})
	require.NoError(t, err)
	// Option bytes, a bool of 2, dirty padding, a string of length 0, a tail.
	m, err := typ.Decode(fromHex(t, "00010003 02ffffff 00000000 eeeeeeeeee"))
	require.NoError(t, err)
	assert.True(t, m.Equal(want))
	assert.Equal(t, want.Encode(), m.Encode())
}

func TestDecodeFaults(t *testing.T) {
	typ := define(t, "std_msgs/String inner\nuint8[<=1] few\nstring<=1 short")
	for payload, want := range map[string]string{
		"0001":                                     "2 bytes are too few",
		"00070000 00000000":                        "starts with 00 07",
		"00010000 ffffffff":                        "inner: data: a length of 4294967295 does not fit in the 0 bytes left",
		"00010000 01000000 41":                     "inner: data: a string does not end in NUL",
		"00010000 00000000 02000000 0102":          "few: 2 elements are over the bound of 1",
		"00010000 00000000 00000000 0100":          "short: the payload ends after 14 bytes, 2 too soon",
		"00010000 0000000000000000 03000000414200": "short: a string of length 2 is over the bound of 1",
	} {
		_, err := typ.Decode(fromHex(t, payload))
		assert.ErrorContains(t, err, want)
	}
}

func TestDecodeCopiesNothing(t *testing.T) {
	typ := define(t, "std_msgs/String[] many\nuint8[] data")
	m, err := typ.New(map[string]any{"many": slices.Repeat([]map[string]any{{}}, 1000), "data": make([]byte, 1<<20)})
	require.NoError(t, err)
	payload := m.Encode()
	assert.Equal(t, 1.0, testing.AllocsPerRun(10, func() { m, err = typ.Decode(payload) }))
	require.NoError(t, err)
	assert.Same(t, &payload[len(payload)-1<<20], &m.Bytes("data")[0])
}

func FuzzDecode(f *testing.F) {
	types := []*Type{define(f, everyKind())}
	for _, name := range []string{"sensor_msgs/PointCloud2", "tf2_msgs/TFMessage", "rcl_interfaces/ParameterEvent", "rmw_dds_common/ParticipantEntitiesInfo"} {
		types = append(types, builtinType(f, name))
	}
	for i, typ := range types {
		m, err := typ.New(randomFields(typ, rand.New(rand.NewPCG(1, 1)), "", map[string]any{}))
		require.NoError(f, err)
		f.Add(uint8(i), m.Encode())
		f.Add(uint8(i), m.EncodeBigEndian())
	}
	f.Fuzz(func(t *testing.T, which uint8, payload []byte) {
		typ := types[int(which)%len(types)]
		m, err := typ.Decode(payload)
		if err != nil {
			return
		}
		for _, encoded := range [][]byte{m.Encode(), m.EncodeBigEndian()} {
			again, err := typ.Decode(encoded)
			require.NoError(t, err)
			require.True(t, m.Equal(again))
		}
		_, err = typ.New(m.Map())
		require.NoError(t, err)
		_, err = json.Marshal(m)
		require.NoError(t, err)
		require.Less(t, len(m.String()), 2000)
	})
}

// BenchmarkDecode reads one field of each sample, as a guard does. The floor
// is one copy of the payload.
func BenchmarkDecode(b *testing.B) {
	for _, c := range []struct {
		name, path string
		fields     map[string]any
	}{
		{"std_msgs/Bool", "data", nil},
		{"nav_msgs/Odometry", "twist.twist.linear.x", nil},
		{"sensor_msgs/LaserScan", "ranges", map[string]any{"ranges": slices.Repeat([]float32{math.Pi}, 720)}},
		{"sensor_msgs/Image", "data", map[string]any{"data": make([]byte, 1<<20)}},
	} {
		typ := builtinType(b, c.name)
		m, err := typ.New(c.fields)
		require.NoError(b, err)
		payload := m.Encode()
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				m, _ := typ.Decode(payload)
				m.Get(c.path)
			}
		})
		b.Run(c.name+"/copy", func(b *testing.B) {
			for b.Loop() {
				_ = slices.Clone(payload)
			}
		})
	}
}

func TestLyricalsWideStringsDecode(t *testing.T) {
	options := Options{Distro: "lyrical", Definitions: map[string]string{"p/msg/A": "wstring name\nuint32 n"}}
	typ, err := NewRegistry(options).Message("p/A")
	require.NoError(t, err)
	m, err := typ.Decode([]byte{0, 1, 0, 0, 6, 0, 0, 0, 'h', 0, 0xe9, 0, 0xac, 0x20, 0, 0, 7, 0, 0, 0})
	require.NoError(t, err)
	assert.Equal(t, "hé€", m.Text("name"))
	assert.EqualValues(t, 7, m.Uint("n"))
}

func TestANarrowPayloadIsNotMistakenForTheUsualForm(t *testing.T) {
	options := Options{Distro: "lyrical", Definitions: map[string]string{"p/msg/A": "wstring name\nuint8[] data"}}
	typ, err := NewRegistry(options).Message("p/A")
	require.NoError(t, err)
	// In the usual form, this starts with a name of two units and no data.
	m, err := typ.Decode(append([]byte{0, 1, 0, 0, 2, 0, 0, 0, 'h', 0, 0, 0, 16, 0, 0, 0}, make([]byte, 16)...))
	require.NoError(t, err)
	assert.Equal(t, "h", m.Text("name"))
	assert.Len(t, m.Bytes("data"), 16)
}

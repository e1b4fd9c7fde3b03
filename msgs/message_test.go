package msgs

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNumbersConvertWithoutLoss(t *testing.T) {
	type celsius float32
	for _, c := range []struct {
		kind        Kind
		value, want any // want is nil for a refusal
	}{
		{KindUint8, 255, uint64(255)}, {KindUint8, 256, nil}, {KindUint8, -1, nil},
		{KindInt8, -128, int64(-128)}, {KindInt8, uint8(128), nil}, {KindInt8, -129, nil},
		{KindInt32, 2.0, int64(2)}, {KindInt32, 2.5, nil}, {KindInt32, math.NaN(), nil}, {KindInt32, math.Inf(1), nil},
		{KindInt64, -0x1p63, int64(math.MinInt64)}, {KindInt64, 0x1p63, nil}, {KindUint64, 0x1p64, nil},
		{KindUint64, uint64(math.MaxUint64), uint64(math.MaxUint64)},
		{KindFloat64, 1 << 53, 0x1p53}, {KindFloat64, 1<<53 + 1, nil}, {KindFloat64, celsius(1.5), 1.5},
		{KindFloat32, 0.1, float64(float32(0.1))}, {KindFloat32, 1e39, nil}, {KindFloat32, 1<<24 + 1, nil},
		{KindFloat32, "-Infinity", math.Inf(-1)}, {KindFloat32, "1.5", nil}, {KindFloat32, true, nil},
		{KindBool, 1, true}, {KindBool, 2, nil}, {KindBool, nil, nil}, {KindString, 1, nil},
	} {
		got, err := Field{Kind: c.kind}.Convert(c.value)
		assert.Equal(t, c.want, got, "%v to %v", c.value, c.kind)
		assert.Equal(t, c.want == nil, err != nil, "%v to %v", c.value, c.kind)
	}
}

func TestParseReadsText(t *testing.T) {
	typ := define(t, "uint8 FAST=2\nuint8 mode\nfloat64 x\nstring s\nbool b\nint32[] list\nint64 n")
	for _, c := range []struct {
		path, text string
		want       any
	}{
		{"mode", " FAST", uint64(2)}, {"mode", "0x10", uint64(16)}, {"x", "2", 2.0}, {"x", "1,5", nil}, {"s", ` "a" `, ` "a" `},
		{"b", "True", true}, {"list", "[1, FAST]", []int32{1, 2}}, {"list[0]", "3.0", int64(3)}, {"list", "1", nil},
		{"n", "-9223372036854775809", nil},
	} {
		f, err := typ.Field(c.path)
		require.NoError(t, err)
		got, _ := f.Parse(c.text)
		assert.Equal(t, c.want, got, "%s=%s", c.path, c.text)
	}
}

func TestNewNamesEveryFault(t *testing.T) {
	typ := define(t, "uint8 FAST=2\nuint8 mode\ngeometry_msgs/Pose[] poses\nstring<=2 s\nint8[2] pair\nstd_msgs/Header header")
	_, err := typ.New(map[string]any{
		"mode":  "FSAT",
		"poses": []any{map[string]any{}, map[string]any{"position": map[string]any{"x": "far"}, "orientaton": nil}},
		"s":     "abc", "pair": []int{1}, "header": builtinType(t, "std_msgs/Bool").Zero(), "speed": 1,
	})
	assert.Equal(t, []string{
		`mode: uint8 cannot hold the text "FSAT" (did you mean "FAST"?)`,
		`poses[1].position.x: float64 cannot hold the text "far" (write a number, as in 1.5)`,
		`poses[1]: geometry_msgs/msg/Pose has no field "orientaton" (did you mean "orientation"?)`,
		"s: string<=2 cannot hold text of length 3",
		"pair: int8[2] cannot hold a list of 1",
		"header: std_msgs/msg/Header cannot hold a std_msgs/msg/Bool (give its fields by name)",
		`p/msg/A has no field "speed" (its fields are mode, poses, s, pair, header)`,
	}, faultsOf(err))
}

func TestTimesAndDurations(t *testing.T) {
	m, err := define(t, "builtin_interfaces/Time at\nbuiltin_interfaces/Duration ago").
		New(map[string]any{"at": time.Unix(5, 6), "ago": -1250 * time.Millisecond})
	require.NoError(t, err)
	assert.Equal(t, "{at: {sec: 5, nanosec: 6}, ago: {sec: -2, nanosec: 750000000}}", m.String())
}

func TestPaths(t *testing.T) {
	// The pose comes from another registry, and sits at another alignment.
	pose, err := builtinType(t, "geometry_msgs/PoseStamped").Zero().With("pose.position.x", 1.5)
	require.NoError(t, err)
	typ := builtinType(t, "nav_msgs/Path")
	m, err := typ.New(map[string]any{"poses": []*Message{pose, pose}})
	require.NoError(t, err)
	moved, err := m.With("poses[1].header.frame_id", "map")
	require.NoError(t, err)

	assert.Empty(t, m.Text("poses[1].header.frame_id"))
	assert.Equal(t, "map", moved.Text("poses[1].header.frame_id"))
	assert.Equal(t, 1.5, moved.Float("poses[1].pose.position.x"))
	assert.Equal(t, int64(1), moved.Int("poses[1].pose.orientation.w"))
	assert.Equal(t, 2, moved.Len("poses"))
	assert.True(t, moved.Messages("poses")[0].Equal(pose))
	assert.Equal(t, pose.Encode(), moved.Message("poses[0]").Encode())
	assert.False(t, moved.Equal(m))

	for path, want := range map[string]string{
		"":                  `has no field ""`,
		"header.":           `has no field "."`,
		"header.stmp":       `header.stmp: std_msgs/msg/Header has no field "stmp" (did you mean "stamp"?)`,
		"poses.pose":        "poses is an array (pick an element, as in poses[0].pose)",
		"poses[2]":          "past the end",
		"poses[-1]":         "poses is an array",
		"poses[0][0]":       "not an array",
		"header[0]":         "not an array",
		"header.frame_id.x": "has no fields",
	} {
		_, found := m.Get(path)
		assert.False(t, found, path)
		_, err := m.With(path, 1)
		assert.ErrorContains(t, err, want, path)
	}
}

func TestStringIsShortAndJSONIsWhole(t *testing.T) {
	m, err := define(t, "float32[] a\nuint8[] b\nstring c").
		New(map[string]any{"a": []any{0.1, math.NaN()}, "b": []byte{1, 2, 3, 4, 5, 6}, "c": "x\n"})
	require.NoError(t, err)
	assert.Equal(t, `{a: [0.1, NaN], b: [1, 2, 3, 4, ... 2 more], c: "x\n"}`, m.String())
	text, err := m.MarshalJSON()
	require.NoError(t, err)
	assert.Equal(t, `{"a":[0.10000000149011612,"NaN"],"b":[1,2,3,4,5,6],"c":"x\n"}`, string(text))
}

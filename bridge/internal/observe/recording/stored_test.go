package recording

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// filler gives every field that it reaches a value of its own, so that one which is not stored shows.
type filler struct {
	t       *testing.T
	message *msgs.Message
	last    int
}

func newFiller(t *testing.T) (*filler, *decoder) {
	types := newDecoder(msgs.Builtin(""))
	message, err := types.decode("std_msgs/msg/Bool", []byte{0, 1, 0, 0, 1, 0, 0, 0})
	require.NoError(t, err)
	return &filler{t: t, message: message}, types
}

func (f *filler) fill(v reflect.Value) {
	f.last = f.last%100 + 1
	switch {
	case v.Type() == reflect.TypeOf(f.message):
		v.Set(reflect.ValueOf(f.message))
	case v.Type() == reflect.TypeFor[map[string]executive.Value]():
		v.Set(reflect.ValueOf(map[string]executive.Value{"key": executive.Int(3)}))
	case v.Type() == reflect.TypeFor[*core.Tree](): // Whole runs show that a tree is found again.
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString("text")
	case v.CanInt():
		v.SetInt(int64(f.last))
	case v.CanUint():
		v.SetUint(uint64(f.last))
	case v.CanFloat():
		v.SetFloat(float64(f.last) / 7)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		f.fill(v.Index(0))
	case v.Kind() == reflect.Array:
		f.fill(v.Index(0))
	case v.Kind() == reflect.Struct:
		for _, field := range storedFields(v) {
			f.fill(field)
		}
	default:
		f.t.Fatalf("teach the recording, and this test, to store a %v", v.Type())
	}
}

func filled[T any](f *filler) (v T) {
	f.fill(reflect.ValueOf(&v).Elem())
	return v
}

func TestEveryFieldOfTheCoreIsStored(t *testing.T) {
	f, types := newFiller(t)
	want := filled[storedSnapshot](f)
	text, err := marshal(want)
	require.NoError(t, err)
	var got storedSnapshot
	require.NoError(t, unmarshal(text, &got, types))
	assert.Equal(t, want, got)
	assert.Same(t, got.Transient.Calls.Open[0].Request, got.Transient.Calls.Open[0].Response, "a condition tells a new sample by its identity, so that is kept")
}

func TestEveryFieldOfAnEventAndAnEffectIsStored(t *testing.T) {
	f, types := newFiller(t)
	format, err := newFormat()
	require.NoError(t, err)
	clock := filled[core.Clock](f)
	for _, kind := range eventKinds {
		event := reflect.New(reflect.TypeOf(kind)).Elem()
		f.fill(event)
		data, err := format.encodeInput(clock, event.Interface().(core.Event), true)
		require.NoError(t, err)
		gotClock, gotEvent, err := format.decodeInput(data, nil, types)
		require.NoError(t, err)
		assert.Equal(t, clock, gotClock)
		assert.Equal(t, event.Interface(), gotEvent)
	}

	want := step{true, executive.Running, core.Paused, filled[[]core.Effect](f), changes{[]int32{4}, []uint8{2}}}
	// A foreign goal's ID is stored in the input that lists it.
	want.effects[0].Foreign = ""
	data, err := format.encodeStep(clock, &want)
	require.NoError(t, err)
	_, got, err := format.decodeStep(data, types)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestValuesKeepTheirKindAndContent(t *testing.T) {
	f, types := newFiller(t)
	want := []executive.Value{
		{}, executive.Int(0), executive.Int(math.MinInt64), executive.Uint(math.MaxUint64), executive.Float(1), executive.Float(math.Inf(-1)),
		executive.Float(math.NaN()), executive.String(""), executive.String("\xff\x00"), executive.NewList(), executive.NewRecord(nil),
		executive.NewRecord(map[string]executive.Value{"a": executive.NewList(values.Of(f.message), executive.Value{})}),
	}
	text, err := marshal(want)
	require.NoError(t, err)
	var got []executive.Value
	require.NoError(t, unmarshal(text, &got, types))
	require.Len(t, got, len(want))
	for i := range want {
		assert.Equal(t, want[i].Kind(), got[i].Kind())
		assert.Equal(t, want[i].String(), got[i].String())
	}
}

func TestAFieldThatWasRenamedIsAnError(t *testing.T) {
	var s storedSnapshot
	assert.ErrorContains(t, unmarshal([]byte(`{"value": {"lasting": {"run": {"Ticks": 3}}}}`), &s, nil), `no field "Ticks"`)
}

func TestAFieldWithNoTagIsRefused(t *testing.T) {
	_, err := marshal(struct{ Forgotten int }{})
	assert.ErrorContains(t, err, "has no json tag")
}

func FuzzSnapshot(f *testing.F) {
	f.Add([]byte(`{"value": {"transient": {"calls": {"open": [{"request": 0}]}, "inputs": {"odometry": [{"x": "NaN"}]}}},
		"messages": [{"type": "std_msgs/msg/Bool", "payload": "AAEAAAEAAAA="}]}`))
	types := newDecoder(msgs.Builtin(""))
	f.Fuzz(func(t *testing.T, data []byte) {
		var s storedSnapshot
		if unmarshal(data, &s, types) == nil {
			_, err := marshal(s)
			require.NoError(t, err)
		}
	})
}

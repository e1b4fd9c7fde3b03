package script

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

type fields = map[string]value.Value

func texts(items ...string) value.Value {
	var list []value.Value
	for _, item := range items {
		list = append(list, value.String(item))
	}
	return value.NewList(list...)
}

func status(name string, level float64, pairs ...string) value.Value {
	var values []value.Value
	for i := 0; i < len(pairs); i += 2 {
		values = append(values, value.NewRecord(fields{"key": value.String(pairs[i]), "value": value.String(pairs[i+1])}))
	}
	return value.NewRecord(fields{"name": value.String(name), "level": value.Float(level), "values": value.NewList(values...)})
}

// guardOver gives a function that evaluates source as a mission's guard.
func guardOver(t testing.TB, source string) func() (value.Value, error) {
	nan := math.NaN()
	record, _ := value.NewRecord(fields{
		"name": texts("wrist", "finger", "thumb"), "position": floats(1, 0.02, nan), "effort": floats(),
		"ranges": floats(3, nan, 0.25), "nan": value.Float(nan), "nobody": value.NewList(),
		"status": value.NewList(status("arm", 0, "temp", "71", "mode", "idle"), status("leg", 2, "temp", "20,5"), status("eye", 1)),
		"lost":   value.NewList(status("arm", nan), status("leg", 1)),
	}).Record()
	s, err := Parse(source)
	require.NoError(t, err, source)
	env, bindings := &Env{Reading: value.Strict}, make([]Binding, len(s.Names))
	for i, name := range s.Names {
		bindings[i].Entry = InRecord
		if name == "limit" {
			bindings[i] = Binding{Entry: InConstant, Constant: value.Float(nan)}
		}
	}
	return func() (value.Value, error) { return s.RunGuard(env, bindings, record) }
}

func TestListsCombineItemByItem(t *testing.T) {
	for source, want := range map[string]string{
		"status.level": "[0, 2, 1]", "status.values.key": "[['temp', 'mode'], ['temp'], []]", "status.values[1].key": "['temp']",
		"all(status.level < 2)": "0", "all(status.level <= 2)": "1", "any(status.name == 'arm')": "1",
		"max(status.level)": "2", "len(status.values)": "3", "status[1:].name": "['leg', 'eye']",
		"-status.level * 2 + 1": "[1, -3, -1]", "abs(1 - status.level)": "[1, 1, 0]", "hypot(status.level, 0)": "[0, 2, 1]",
		"!(status.level < 1)": "[0, 1, 1]", "status.level < position[0]": "[1, 0, 0]", "position[:2] < ranges[0:1][0]": "[1, 1]",
		"any((name == 'finger') && (position < 0.03))": "1", "any((name == 'wrist') && (position < 0.03))": "0",
		"all((name != 'finger') || (position < 0.03))": "1", "true && (name == 'thumb')": "[0, 0, 1]",
		// An outer item goes with each item of its inner list.
		"(status.name == 'leg') && (status.values.key == 'temp')":                                    "[[0, 0], [1], []]",
		"any((status.name == 'arm') && (status.values.key == 'temp') && (status.values.value < 70))": "0",
		// What is not measured does not matter where the rest decides.
		"any(lost.level == 1)": "1", "all(lost.level > 1)": "0", "any((lost.name == 'leg') && (lost.level > 1))": "0",
		// An array's NaN is passed over.
		"any(ranges < 0.1)": "0", "all(ranges > 0.1)": "0", "min(ranges)": "0.25", "any((ranges > 1) && (ranges < 2))": "0",
		"any(nobody.level > 1)": "0", "all(effort > 1)": "1", "len(nobody) == 0 ? true : all(nobody.level < 2)": "1",
	} {
		v, err := guardOver(t, source)()
		if assert.NoError(t, err, source) {
			assert.Equal(t, want, v.String(), source)
		}
	}
}

func TestAGuardNeverRestsOnWhatIsMissing(t *testing.T) {
	for source, want := range map[string]string{
		"any((name == 'finger') && (effort < 1))": "a list of 3 with a list of 0", "any(position < effort)": "a list of 3 with a list of 0",
		"all(nobody.level < 2)": "no item to judge", "all(abs(effort) < 2)": "no item to judge", "all(effort < effort)": "no item to judge",
		"all(status[2:].values.value < 2)": "no item to judge", "min(nobody.level) > 1": "no number",
		"!any((name == 'thumb') && (position < 0.03))": "NaN", "all((name != 'thumb') || (position != 0))": "NaN",
		"any(lost.level > 1)": "NaN", "all(lost.level != 2)": "NaN", "max(lost.level) < 2": "NaN", "any(!lost.level)": "NaN",
		"any(lost.level[:1])": "NaN", "(lost.level > 1)[0]": "NaN", "any(abs(ranges) > 9)": "NaN", "any(position > ranges)": "NaN",
		"lost[0].level > 1": "level is NaN", "nan > 1": "nan is NaN", "!(ranges[1] < 0.5)": "NaN", "!ranges[1]": "NaN",
		"ranges[1] && true": "NaN", "ranges[1] ? 1 : 0": "NaN", "0 / 0 < 1": "NaN", "1 < limit": "NaN", "any(ranges < limit)": "NaN",
		"any((status.values.key == 'temp') && (status.values.value > 80))": "'20,5' is not a number (write 20.5",
	} {
		_, err := guardOver(t, source)()
		assert.ErrorContains(t, err, want, source)
	}
}

func TestAGuardOrdersTextThatIsANumberAsANumber(t *testing.T) {
	for source, want := range map[string]bool{
		"'100' < '70'": false, "'9' <= '70' < '100'": true, "'-2' > '-1'": false, "'7' == '7.0'": false,
		"'arm' < 'leg'": true, "any((status.values.key == 'temp') && (status.values.value < '100'))": true,
	} {
		v, err := guardOver(t, source)()
		if assert.NoError(t, err, source) {
			assert.Equal(t, truth(want), v, source)
		}
	}
	for _, source := range []string{"'5cm' < '70'", "'0.8' < 'error'", "all(status.values.value > '1')"} {
		_, err := guardOver(t, source)()
		assert.ErrorContains(t, err, "is not a number", source)
	}
}

func TestListsAllocateNothing(t *testing.T) {
	evaluate := guardOver(t, "any((status.name == 'arm') && (status.values.key == 'temp') && (status.values.value > 70)) && "+
		"min(ranges[1:], 9) < max(abs(status.level))")
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		if v, err := evaluate(); err != nil || v != truth(true) {
			t.Error(v, err)
		}
	}))
}

func TestASingleSignBetweenComparisonsGetsAWarning(t *testing.T) {
	shape := &Shape{Kind: value.KindRecord, Fields: map[string]*Shape{"level": {Kind: value.KindUint}}}
	for source, want := range map[string][]string{
		"level > 1 & level < 3":  {"to join two comparisons, write &&"},
		"level < 1 | level > 3":  {"to join two comparisons, write ||"},
		"level > 1 && level < 3": nil, "level & 4 == 4": nil, "(level > 1) & (level < 3)": nil,
	} {
		s, err := Parse(source)
		require.NoError(t, err)
		var hints []string
		for _, problem := range s.Check(value.Strict, []Binding{{Entry: InRecord}}, shape) {
			assert.True(t, problem.Warning, source)
			hints = append(hints, problem.Hint)
		}
		assert.Equal(t, want, hints, source)
	}
}

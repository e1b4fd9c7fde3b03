package executive_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
)

// numberRegistry adds Reads, which copies a port of each type of number to the entry "got".
func numberRegistry(t testing.TB) *bt.Registry {
	registry := testRegistry(t)
	require.NoError(t, bt.Register(registry, bt.Spec{ID: "Reads", Kind: bt.Action}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		whole, count, x := bt.In(b, "int", 0, ""), bt.In(b, "uint", uint(0), ""), bt.In(b, "real", 0.0, "")
		got := b.Entry("got")
		return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			got.Set(c, bt.Float(float64(whole.Get(c))+float64(count.Get(c))+x.Get(c)))
			return bt.Success
		}}
	}))
	return registry
}

func compileNumbers(t testing.TB, body string, strict bool, entries map[string]bt.Value) (*bt.Program, error) {
	text := document(body, tree("Port", `<Reads real="{x}"/>`), tree("Compare", `<Leaf _skipIf="x > 1"/>`))
	return tryCompile(text, numberRegistry(t), bt.CompileOptions{StrictNumbers: strict, Blackboard: entries})
}

var mistypedNumbers = map[string]string{
	"0,8": "write 0.8, with a decimal point", "2,5": "write 2.5,", "1,000": "or 1000 with no separator",
	"1 000": "between the thousands", "1.000,5": "between the thousands", "1_000": "between the thousands",
	"5cm": `no "cm"`, "0.5 m/s": `no "m/s"`, "80%": `no "%"`, "1.5f": `no "f"`,
	"1.2.3": "a plain number", "0x10": "a plain number", "1/2": "a plain number", "1e": "a plain number",
}

func TestStrictNumbersRefuseAtLoadWhatIsKnownThen(t *testing.T) {
	for _, place := range []string{
		`<Reads real="TEXT"/>`, `<Reads int="TEXT"/>`, `<Reads uint="TEXT"/>`, `<Sleep msec="TEXT"/>`,
		`<Repeat num_cycles="TEXT"><Leaf/></Repeat>`,
		`<LoopDouble queue="1;TEXT"><Leaf/></LoopDouble>`, `<LoopInt queue="{first}"><Leaf/></LoopInt>`,
		`<SubTree ID="Port" x="TEXT"/>`, `<SubTree ID="Compare" x="TEXT"/>`, `<SubTree ID="Port" x="{first}"/>`,
		`<Reads real="{first}"/>`, `<ScriptCondition code="first > 1"/>`, `<Leaf _while="number > 'TEXT'"/>`,
		`<Leaf _onSuccess="a := number > 0 ? first * 2 : 0"/>`, `<Precondition if="first ? 1 : 0"><Leaf/></Precondition>`,
		`<SetBlackboard value="TEXT" output_key="number"/>`,
		`<Switch2 variable="{number}" case_1="1" case_2="TEXT"><Leaf/><Leaf/><Leaf/></Switch2>`,
	} {
		for text, hint := range mistypedNumbers {
			body := strings.ReplaceAll(place, "TEXT", text)
			entries := map[string]bt.Value{"first": bt.String(text), "number": bt.Float(1)}
			_, err := compileNumbers(t, body, true, entries)
			require.ErrorContains(t, err, "t.xml:1:", body)
			assert.ErrorContains(t, err, text, body)
			assert.ErrorContains(t, err, hint, body)
			_, err = compileNumbers(t, body, false, entries)
			assert.NoError(t, err, "without the option: "+body)
		}
	}
}

func TestStrictNumbersFaultOnTextThatComesLater(t *testing.T) {
	for _, body := range []string{
		`<ScriptCondition code="late > -1"/>`, `<ScriptCondition code="-1 < late < 9999"/>`, `<Leaf _skipIf="late ? 0 : 0"/>`,
		`<ScriptCondition code="any(list > -1)"/>`, `<ScriptCondition code="list[0] > -1"/>`,
		`<Script code="number = late"/>`, `<Script code="n := 1.0; n = late"/>`, `<Script code="{code}"/>`,
		`<Sequence><Script code="x := late"/><Reads real="{x}"/></Sequence>`, `<Reads int="{empty}"/>`,
		`<SetBlackboard value="{late}" output_key="number"/>`,
		`<LoopDouble queue="{late}"><Leaf/></LoopDouble>`, `<LoopInt queue="{list}"><Leaf/></LoopInt>`,
		`<ForEach items="{list}" item="{number}"><Leaf/></ForEach>`,
	} {
		for text := range mistypedNumbers {
			for _, strict := range []bool{true, false} {
				program, err := compileNumbers(t, body, strict, map[string]bt.Value{"number": bt.Float(1), "empty": {}})
				require.NoError(t, err, body)
				m := program.NewMachine(returning(nil))
				for key, v := range map[string]bt.Value{
					"late": bt.String(text), "empty": bt.String(text), "list": bt.NewList(bt.String(text)), "code": bt.String("late > 1"),
				} {
					require.NoError(t, m.Set(key, v))
				}
				if _, err := m.Tick(0); strict {
					assert.ErrorContains(t, err, "'"+text+"'", body)
				} else {
					assert.NoError(t, err, "without the option: %s on %s", body, text)
				}
			}
		}
	}
}

func TestStrictNumbersTakeEverySpellingOfANumber(t *testing.T) {
	for text, want := range map[string]float64{"8": 8, " 8 ": 8, "+8": 8, "008": 8, "8.0": 8, "8.": 8, "1e3": 1000, "\u00a08\n": 8} {
		for _, body := range []string{
			`<Reads int="%s"/>`, `<Reads real="%s"/>`, `<SubTree ID="Port" x="%s" got="{got}"/>`, `<Script code="got := 0.0; got = '%s'"/>`,
		} {
			program, err := compileNumbers(t, fmt.Sprintf(body, text), true, nil)
			require.NoError(t, err)
			m := program.NewMachine(returning(nil))
			tick(t, m, 0)
			assert.Equal(t, bt.Float(want), m.Get("got"), body, text)
		}
	}
}

func TestStrictNumbersLoseNoFraction(t *testing.T) {
	_, err := compileNumbers(t, `<Reads int="2.5"/>`, true, nil)
	require.ErrorContains(t, err, "2.5 is not a whole number")
	program, err := compileNumbers(t, `<Leaf/>`, true, map[string]bt.Value{"limit": bt.Int(1)})
	require.NoError(t, err)
	m := program.NewMachine(nil)
	require.NoError(t, m.Set("limit", bt.String("0.8")))
	assert.Equal(t, bt.Float(0.8), m.Get("limit"))
	require.ErrorContains(t, m.Set("limit", bt.String("0,8")), "write 0.8")
	assert.Equal(t, bt.Float(0.8), m.Get("limit"))
}

func TestStrictNumbersLeaveTextAlone(t *testing.T) {
	for _, body := range []string{
		`<ScriptCondition code="room == '2b' && len(room .. 1) == 3"/>`,
		`<Switch2 variable="{room}" case_1="2" case_2="2b"><AlwaysFailure/><AlwaysSuccess/><AlwaysFailure/></Switch2>`,
		`<Sequence><SetBlackboard value="3" output_key="unset"/><Reads real="{unset}"/></Sequence>`,
		`<SetBlackboard value="3c" output_key="room"/>`,
	} {
		program, err := compileNumbers(t, body, true, map[string]bt.Value{"room": bt.String("2b"), "unset": bt.String("none")})
		require.NoError(t, err, body)
		assert.Equal(t, bt.Success, tick(t, program.NewMachine(nil), 0), body)
	}
}

func TestStrictNumbersFindANumberThatAScriptSplits(t *testing.T) {
	for code, want := range map[string]string{"a := 1 000": "1 000 is not one number", "a := 0,8": "write 0.8", "a := 5cm": `no "cm"`} {
		_, err := compileNumbers(t, `<Script code="`+code+`"/>`, true, nil)
		assert.ErrorContains(t, err, want)
	}
	program, err := compileNumbers(t, `<Script code="a := min(a1,2, 0.5,3); b := min(a, 0,8)"/>`, true, nil)
	require.NoError(t, err)
	require.Len(t, program.Warnings(), 1)
	assert.Contains(t, program.Warnings()[0].Message, "0,8 is two arguments of min")
}

func TestStrictNumbersAllocateNothing(t *testing.T) {
	program, err := compileNumbers(t, `<Sequence><ScriptCondition code="text > 1"/><Reads real="{text}"/></Sequence>`,
		true, map[string]bt.Value{"text": bt.String(" +2.5")})
	require.NoError(t, err)
	m := program.NewMachine(nil)
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, err = m.Tick(0) }))
	assert.NoError(t, err)
}

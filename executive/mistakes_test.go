package executive_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
)

func TestSlipsThatWouldLoseAGuardGetAWarning(t *testing.T) {
	for body, want := range map[string]string{
		`<ReactiveSequence>Condition ID="Door"/><Leaf/></ReactiveSequence>`: `the text "Condition ID=\"Door\"/>" inside <ReactiveSequence> is ignored`,
		`<Leaf/> -->`: `the text "-->" inside <BehaviorTree>`,
		`<ScriptCondition code="open == 1 speed > 0"/>`:      `the statement "open == 1" has no effect`,
		`<Leaf _while="open and charged"/>`:                  `the statement "open" has no effect`,
		`<ScriptCondition code="open = 1"/>`:                 `the condition "code" of ScriptCondition assigns with = (to compare, write ==)`,
		`<Precondition if="open = 1"><Leaf/></Precondition>`: `the condition "if" of Precondition assigns`,
		`<Leaf _while="open = true"/>`:                       `the condition "_while" of Leaf assigns`,
	} {
		warnings := compile(t, document(body)).Warnings()
		require.Len(t, warnings, 1, body)
		assert.Contains(t, warnings[0].Error(), want)
	}
	assert.Empty(t, compile(t, document(`<Sequence> <!-- a -->
		<Script code="a := 1; a > 0 ? a = 2 : (a = 3); a = 4;" _onSuccess="a = 1"/>
		<ScriptCondition code="a = 1; a == 1;"/><ScriptCondition code="'='  == '='"/></Sequence>`)).Warnings())
}

func TestCommonMistakesNameTheFix(t *testing.T) {
	for body, want := range map[string]string{
		`<Leaf skipIf="a"/>`:                `did you mean "_skipIf"?`,
		`<ScriptCondition code="{a} > 1"/>`: "a script names an entry without braces",
	} {
		_, err := tryCompile(document(body), testRegistry(t), bt.CompileOptions{})
		assert.ErrorContains(t, err, want)
	}
	_, err := compile(t, document(`<Sequence><Script code="c := '2'"/><ScriptCondition code="{c}"/></Sequence>`)).NewMachine(nil).Tick(0)
	assert.ErrorContains(t, err, `in code="2": 2 is neither`)
}

func TestKeysOfFormat3KeepTheirMeaning(t *testing.T) {
	const copies = `<Sequence><Script code="a := 'x'; b := 'c'"/><Action ID="SetBlackboard" output_key="{b}" value="`
	for _, c := range []struct{ format, value, written, holds, warning string }{
		{``, "${a}", "b", "x", "reading ${a} as {a}"},
		{`BTCPP_format="3"`, "{a}", "b", "x", `SetBlackboard's output_key="{b}" as "b"`},
		{``, "{a}", "c", "x", `or "3" if SetBlackboard's output_key="{b}" on line 1 means "b"`},
		{`BTCPP_format="4"`, "${a}", "c", "${a}", ""},
	} {
		program := compile(t, `<root `+c.format+`>`+tree("Main", copies+c.value+`"/></Sequence>`)+`</root>`)
		assert.Contains(t, program.Warnings().Error(), c.warning)
		m := program.NewMachine(nil)
		tick(t, m, 0)
		assert.Equal(t, bt.String(c.holds), m.Get(c.written), c)
	}
}

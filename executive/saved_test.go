package executive_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
)

func TestFormat3MeansWhatItDidThere(t *testing.T) {
	const copies = `<SetBlackboard output_key="out" value="{in}"/>`
	const set, fail = `<SetBlackboard output_key="a" value="x"/>`, `<AlwaysFailure/>`
	const done = `<SetBlackboard output_key="got" value="x"/>`
	for name, body := range map[string]string{
		"a bare output":       `<ForEach items="x" item="got"><AlwaysSuccess/></ForEach>`,
		"a remap":             `<SubTree ID="Copy"><remap internal="in" external="a"/><remap internal="out" external="got"/></SubTree>`,
		"a tree by its tag":   `<Copy in="a" out="got"/>`,
		"a tree as an action": `<Action ID="Copy" in="a" out="got"/>`,
		"a shared blackboard": `<SubTree ID="Shared" __shared_blackboard="true" a="" got="other"/>`,
		"an empty flag":       `<SubTree ID="Copy" __shared_blackboard="" in="a" out="got"/>`,
		"an ID on any tag":    `<Sequence ID="steps">` + done + `</Sequence>`,
		"one threshold":       `<Parallel threshold="1">` + fail + done + `</Parallel>`,
		"equal strings":       `<BlackboardCheckString value_A="{a}" value_B="x">` + done + `</BlackboardCheckString>`,
		"equal reals":         `<BlackboardCheckDouble value_A="1" value_B="1.00000001">` + done + `</BlackboardCheckDouble>`,
		"no value": `<BlackboardCheckInt value_A="{none}" value_B="{none}" return_on_mismatch="SUCCESS">` + fail +
			`</BlackboardCheckInt>` + done,
	} {
		// Only the comment, which Groot 1 writes, tells the format. Its model has ports that no call must set.
		program := compile(t, `<root main_tree_to_execute="Main"><!-- ////////// -->`+
			tree("Main", `<Sequence>`+set+body+`</Sequence>`)+tree("Copy", copies)+
			tree("Shared", `<SetBlackboard output_key="got" value="{a}"/>`)+
			`<TreeNodesModel><SubTree ID="Copy"><input_port name="spare"/></SubTree></TreeNodesModel></root>`)
		require.Len(t, program.Warnings(), 1, name)
		assert.True(t, program.Warnings()[0].Note, name)
		m := program.NewMachine(nil)
		assert.Equal(t, bt.Success, tick(t, m, 0), name)
		assert.Equal(t, bt.String("x"), m.Get("got"), name)
	}
}

func TestANodeWinsOverATreeOfItsID(t *testing.T) {
	program := compile(t, `<root main_tree_to_execute="Main">`+tree("Main", `<Leaf/>`)+tree("Leaf", `<Sleep msec="1"/>`)+`</root>`)
	assert.Equal(t, 1, program.Len())

	wrapper := `<root>` + tree("Dock", `<Inverter><Action ID="Dock"/></Inverter>`) + `</root>`
	_, err := tryCompile(wrapper, testRegistry(t), bt.CompileOptions{StandIns: bt.AllStandIns})
	assert.NoError(t, err)
}

func TestABlackboardCheckHaltsItsChildOnAMismatch(t *testing.T) {
	w := returning(nil)
	m := compile(t, document(`<BlackboardCheckBool value_A="{go}" value_B="true"><Leaf/></BlackboardCheckBool>`)).NewMachine(w)
	require.NoError(t, m.Set("go", bt.Bool(true)))
	assert.Equal(t, bt.Running, tick(t, m, 0))
	require.NoError(t, m.Set("go", bt.Bool(false)))
	assert.Equal(t, bt.Failure, tick(t, m, 0))
	assert.Equal(t, "Leaf !Leaf", w.take())
}

func TestAnEmptyAttributeIsLeftOutUnlessItIsText(t *testing.T) {
	w := returning(map[string]bt.Status{"Leaf": bt.Success})
	m := compile(t, document(`<Parallel success_count="" failure_count="">
		<ForEach items="a" item="" index=""><Leaf name="" unused=""/></ForEach>
		<SetBlackboard output_key="text" value=""/></Parallel>`)).NewMachine(w)
	assert.Equal(t, bt.Success, tick(t, m, 0))
	assert.Equal(t, "Leaf", w.take())
	assert.Equal(t, bt.String(""), m.Get("text"))

	for body, want := range map[string]string{
		`<Sleep msec=""/>`:  `Sleep needs its port "msec"`,
		`<Leaf _while=""/>`: `"_while" of Leaf is empty`,
		`<ForEach items="a" item="bare"><Leaf/></ForEach>`: `write item="{bare}"`,
	} {
		_, err := tryCompile(document(body), testRegistry(t), bt.CompileOptions{})
		assert.ErrorContains(t, err, want)
	}
}

func TestJSONIsALiteralAndNoKey(t *testing.T) {
	for _, text := range []string{`{"speed": 0.8}`, `{"a":1}`, `{ "a":1 }`, `{x: 1}`, `{ }`} {
		m := compile(t, document(`<SetBlackboard output_key="got" value='`+text+`'/>`)).NewMachine(nil)
		tick(t, m, 0)
		assert.Equal(t, bt.String(text), m.Get("got"))
	}
	for _, key := range []string{"arm::pose", "robot:pose", "my key", "a.b"} {
		m := compile(t, document(`<SetBlackboard output_key="got" value="{`+key+`}"/>`)).NewMachine(nil)
		require.NoError(t, m.Set(key, bt.Int(1)))
		tick(t, m, 0)
		assert.Equal(t, bt.Int(1), m.Get("got"))
	}
}

func TestAnUnknownPortWithADotGetsAWarning(t *testing.T) {
	assert.Contains(t, compile(t, document(`<Leaf goal.x="1"/>`)).Warnings().Error(), `warning: Leaf has no port "goal.x"`)
}

func TestAModelThatIsOutOfDateGetsOneWarningForEachPort(t *testing.T) {
	text := document(`<Sequence><Dock speed="1" gentle="1"/><Dock gentle="0"/></Sequence>`,
		`<TreeNodesModel><Action ID="Dock"><input_port name=" speed"/></Action></TreeNodesModel>`)
	program, err := tryCompile(text, testRegistry(t), bt.CompileOptions{StandIns: bt.DeclaredStandIns})
	require.NoError(t, err)
	require.Len(t, program.Warnings(), 1)
	assert.Contains(t, program.Warnings()[0].Message, `"gentle"`)
}

func TestProblemsCannotSteerATerminal(t *testing.T) {
	m := compile(t, document(`<Leaf name="red&#27;[31m&#10;ok" breaks="fault"/>`)).NewMachine(returning(nil))
	_, err := m.Tick(0)
	assert.ErrorContains(t, err, `red\x1b[31m\nok`)
	assert.Equal(t, `a\rb: c\nd`, bt.Diagnostic{File: "a\rb", Message: "c\nd"}.Error())
}

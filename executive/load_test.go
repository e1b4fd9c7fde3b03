package executive_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	bt "github.com/espalier-bt/espalier/executive"
)

func root(contents ...string) string {
	return `<root BTCPP_format="4">` + strings.Join(contents, "") + `</root>`
}

// Nav2 once resolved includes against the working directory (navigation2 #3210),
// and broke files of several trees that were selected by path (#5923).
func TestIncludesResolveFromTheIncludingFile(t *testing.T) {
	top := t.TempDir()
	for path, text := range (files{
		"trees/main.xml": document(`<Sequence><SubTree ID="Near"/><SubTree ID="Packaged"/><SubTree ID="Same"/></Sequence>`,
			`<include path="parts/near.xml"/><include ros_pkg="arm" path="bt/packaged.xml"/><include path="parts/deep/far.xml"/>`,
			tree("Same", `<Leaf name="same"/>`)),
		"trees/parts/near.xml":              root(`<include path="deep/far.xml"/>`, tree("Near", `<SubTree ID="Far"/>`)),
		"trees/parts/deep/far.xml":          root(tree("Far", `<Leaf name="far"/>`)),
		"install/share/arm/bt/packaged.xml": root(tree("Packaged", `<Leaf name="packaged"/>`)),
		"elsewhere/parts/near.xml":          root(tree("Near", `<Leaf name="decoy"/>`)),
		"trees/robot.btproj":                root(`<include path="main.xml"/><TreeNodesModel><Action ID="Leaf" editable="true"/></TreeNodesModel>`),
	}) {
		path = filepath.Join(top, path)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
	t.Chdir(filepath.Join(top, "elsewhere"))
	t.Setenv("AMENT_PREFIX_PATH", filepath.Join(top, "empty")+string(filepath.ListSeparator)+filepath.Join(top, "install"))
	for _, path := range []string{"../trees/main.xml", filepath.Join(top, "trees/robot.btproj")} {
		for _, id := range []string{"", "Main"} {
			doc, err := bt.Load(path, bt.LoadOptions{})
			require.NoError(t, err)
			assert.Equal(t, []string{"Far", "Near", "Packaged", "Main", "Same"}, doc.Trees())
			assert.Equal(t, path, doc.Files()[0])
			program, err := bt.Compile(doc, testRegistry(t), bt.CompileOptions{Tree: id})
			require.NoError(t, err)
			assert.Empty(t, program.Warnings())
			w := &world{result: func(*bt.Context, string) bt.Status { return bt.Success }}
			tick(t, program.NewMachine(w), 0)
			assert.Equal(t, "far packaged same", w.take())
		}
	}
}

func TestAFileAsPeopleSaveItGivesTheSameTree(t *testing.T) {
	clean := document("\n<Sequence>\n  <Script code=\"s := 'größe';\n n := 1\"/>\n  <Leaf name=\"Tür\"/>\n</Sequence>\n")
	encode := func(e encoding.Encoding, text string) string {
		encoded, err := e.NewEncoder().String(text)
		require.NoError(t, err)
		return encoded
	}
	declared := func(name string) string { return `<?xml version="1.0" encoding="` + name + `"?>` + clean }
	for name, text := range map[string]string{
		"clean":                 clean,
		"BOM":                   "\ufeff" + clean,
		"CRLF":                  strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                    strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE":              encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), declared("UTF-16")),
		"UTF-16BE":              encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), declared("UTF-8")),
		"Latin-1":               encode(charmap.ISO8859_1, declared("ISO-8859-1")),
		"UTF-8 declared as -16": declared("utf-16"),
		"entities":              strings.ReplaceAll(strings.ReplaceAll(clean, "ü", "&#xFC;"), "'", "&apos;"),
		"comments":              strings.ReplaceAll(clean, ">\n", "><!-- <Leaf/> -->\n"),
	} {
		w := returning(nil)
		program := compile(t, text)
		m := program.NewMachine(w)
		tick(t, m, 0)
		assert.Equal(t, "Tür", w.take(), name)
		assert.Equal(t, bt.String("größe"), m.Get("s"), name)
		assert.Equal(t, bt.Position{File: "t.xml", Line: 5, Column: 3}, program.Nodes()[2].Position, name)
	}
	for text, want := range map[string]string{
		encode(charmap.ISO8859_1, clean):                                   "t.xml:3:25: the text is not UTF-8",
		encode(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), clean): "UTF-16 with no byte order mark",
		declared("klingon"):                                                `the encoding "klingon" is unknown`,
	} {
		_, err := files{"t.xml": text}.load("t.xml")
		assert.ErrorContains(t, err, want)
	}
}

func TestFormat3LoadsWithOneNote(t *testing.T) {
	program := compile(t, `<root main_tree_to_execute="Main">`+
		tree("Main", `<Parallel success_threshold="-1"><SequenceStar><Script code="a := 1"/></SequenceStar>
			<RetryUntilSuccesful num_attempts="1"><SubTree ID="Add" n="a"/></RetryUntilSuccesful>
			<SubTree ID="Shared" __shared_blackboard="true"/><SubTreePlus ID="Shared" __autoremap="true"/><SubTreePlus ID="Add" n="5"/></Parallel>`)+
		tree("Add", `<Script code="n += 10"/>`)+tree("Shared", `<Script code="a += 100"/>`)+`</root>`)
	require.Len(t, program.Warnings(), 1)
	assert.Contains(t, program.Warnings().Error(), "note: the file uses format 3")
	m := program.NewMachine(nil)
	assert.Equal(t, bt.Success, tick(t, m, 0))
	assert.Equal(t, bt.Int(211), m.Get("a"))
}

func TestEveryErrorIsListedWithItsPlaceAndAHint(t *testing.T) {
	_, err := tryCompile(document(`<Sequence>
<Seqence><Leaf/></Seqence>
<Repeat num_cylces="2"><Leaf/><Leaf/></Repeat>
<Sleep msec="soon"/>
<Leaf _skipIf="a >" _skipif="a"/>
<SubTree ID="sub"/><SubTree ID="Sub"/><SubTree ID="Sub"/>
<ManualSelector><Sub/></ManualSelector>
</Sequence>`, tree("Sub", "\n<Dock/>")), testRegistry(t), bt.CompileOptions{UnknownHint: "bind it"})
	require.ErrorAs(t, err, new(bt.Diagnostics))
	assert.Equal(t, `t.xml:2:1: unknown node "Seqence" (did you mean "Sequence"?)
t.xml:3:1: Repeat takes one child, not 2 (wrap them in a Sequence)
t.xml:3:1: Repeat needs its port "num_cycles" (add num_cycles="...": successes needed; -1 is endless)
t.xml:3:9: Repeat has no port "num_cylces" (did you mean "num_cycles"?)
t.xml:4:8: port "msec" of Sleep: 'soon' is not a whole number from 0 up (to read a blackboard entry, write {key})
t.xml:5:7: bad script in "_skipIf" of Leaf: expected a value, but the script ends, at character 4
t.xml:5:21: warning: the attribute "_skipif" is ignored (did you mean "_skipIf"?)
t.xml:6:1: there is no tree "sub" (did you mean "Sub"?)
t.xml:9:1: unknown node "Dock" (bind it)
t.xml:7:1: unknown node "ManualSelector" (it is from format 3: choose the branch with a Switch on a blackboard entry)
t.xml:7:17: unknown node "Sub" (to call that tree, write <SubTree ID="Sub"/>)`, err.Error())
}

func TestMalformedFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "t.xml:1:1: the file holds no XML",
		"<root>\n<a>\n</root>":             "t.xml:3:1: </root> does not match <a> on line 2",
		"<root>\n <a b=c/></root>":         `t.xml:2:5: the attribute "b" has no quoted value`,
		"<root><!-- x </root>":             "the comment is never closed",
		root(`<include path="gone.xml"/>`): "t.xml:1:24: cannot include gone.xml: file does not exist",
		root(`<include path="t.xml"/>`):    "files include each other: t.xml -> t.xml",
		root(tree("A", "<Leaf/>"), tree("B", "<Leaf/>")): "none is the main one (set main_tree_to_execute on <root> to one of A, B)",
	} {
		_, err := tryCompile(text, testRegistry(t), bt.CompileOptions{})
		assert.ErrorContains(t, err, want)
	}
}

func TestStandInsAndDescriptions(t *testing.T) {
	text := document("<!-- why\n -->\n"+`<Sequence><Condition ID="Ready" any="1"/><Dock speed="2" _post="a := 1"/></Sequence>`,
		`<TreeNodesModel><Action ID="Dock"><input_port name="speed" type="double" default="1">m/s</input_port></Action></TreeNodesModel>`)
	doc, err := files{"t.xml": text}.load("t.xml")
	require.NoError(t, err)
	assert.Equal(t, []bt.Comment{{Position: bt.Position{File: "t.xml", Line: 1, Column: 76}, Text: "why", Next: bt.Position{File: "t.xml", Line: 3, Column: 1}}}, doc.Comments())
	assert.Len(t, doc.Models(), 1)
	assert.Len(t, doc.Declared(), 2)

	declared, all := bt.CompileOptions{StandIns: bt.DeclaredStandIns}, bt.CompileOptions{StandIns: bt.AllStandIns}
	program, err := bt.Compile(doc, testRegistry(t), declared)
	require.NoError(t, err)
	infos := program.Nodes()
	assert.Equal(t, []bt.NodeID{1, 2}, infos[0].Children)
	assert.Equal(t, bt.Condition, infos[1].Kind)
	assert.Equal(t, "Dock::3", infos[2].Path())
	assert.True(t, infos[2].StandIn && infos[2].HasPostconditions && !infos[2].HasPreconditions)
	assert.Equal(t, []bt.Port{{Name: "speed", Direction: bt.Input, Type: bt.TypeFloat, Default: "1", Doc: "m/s"}}, infos[2].Ports)
	_, err = program.NewMachine(nil).Tick(0)
	assert.ErrorContains(t, err, "not implemented")

	program, err = tryCompile(strings.Replace(text, "speed=", "sped=", 1), testRegistry(t), declared)
	require.NoError(t, err)
	assert.Regexp(t, `warning: Dock has no port "sped" in its model at t.xml:3 \(did you mean "speed"`, program.Warnings())
	_, err = tryCompile(document("<Wander/>"), testRegistry(t), declared)
	assert.ErrorContains(t, err, "unknown node")
	_, err = tryCompile(document("<Wander/>"), testRegistry(t), all)
	assert.NoError(t, err)
}

// Trees from real robots are not ours to copy, so this runs only beside a folder of them.
func TestTreesFromRealRobots(t *testing.T) {
	const folder = "../../shared/trees"
	nav2, _ := filepath.Glob(folder + "/*/*.xml")
	wild, _ := filepath.Glob(folder + "/wild/*/*.[xb][mt]*")
	if len(nav2) == 0 {
		t.Skip("there is no " + folder)
	}
	causes := map[string]string{
		"nav2_tree_nodes.xml":     "only a TreeNodesModel",
		"moveit-studio-doors":     "there is no tree",
		"project11-navigation":    "strings take single quotes",
		"application_example.xml": `unknown node "inverter" (did you mean "Inverter"?)`,
		"cabot_navigate.xml":      `cannot find the package "cabot_bt"`,
	}
	for _, path := range append(nav2, wild...) {
		err := compileEveryTree(t, path)
		if cause := causes[filepath.Base(path)] + causes[filepath.Base(filepath.Dir(path))]; cause != "" {
			assert.ErrorContains(t, err, cause, path)
		} else {
			assert.NoError(t, err, path)
		}
	}
}

func compileEveryTree(t *testing.T, path string) error {
	doc, err := bt.Load(path, bt.LoadOptions{})
	if err != nil {
		return err
	}
	ids := doc.Trees()
	if len(ids) == 0 {
		ids = []string{""}
	}
	for _, id := range ids {
		if _, err := bt.Compile(doc, testRegistry(t), bt.CompileOptions{Tree: id, StandIns: bt.AllStandIns}); err != nil {
			return err
		}
	}
	return nil
}

func FuzzLoad(f *testing.F) {
	f.Add(document(`<ReactiveSequence><Script code="a := 1; k := 'b'"/><SubTree ID="Sub" n="{a}" _autoremap="true"/><Timeout msec="5"><Sleep msec="9"/></Timeout></ReactiveSequence>`,
		tree("Sub", `<LoopInt queue="1;2" value="{n}" _onHalted="@a += 1"><SetBlackboard value="{n}" output_key="{k}"/></LoopInt>`),
		`<TreeNodesModel><SubTree ID="Sub"><input_port name="m" default="{=}"/></SubTree></TreeNodesModel><!-- c -->`))
	f.Add(`<?xml version="1.0" encoding="latin1"?><root><include path="t.xml"/><BehaviorTree><SequenceStar><Action ID="A" x='&#65;&amp;'/></SequenceStar></BehaviorTree></root>`)
	for seed := range uint64(8) {
		f.Add(randomDocument(seed))
	}
	registry := testRegistry(f)
	f.Fuzz(func(t *testing.T, text string) {
		program, err := tryCompile(text, registry, bt.CompileOptions{StandIns: bt.AllStandIns, Blackboard: map[string]bt.Value{"a": bt.Int(1), "b": bt.Int(0)}})
		if err != nil {
			require.ErrorAs(t, err, new(bt.Diagnostics))
			return
		}
		require.Len(t, program.Nodes(), program.Len())
		m := program.NewMachine(chance(1, 0))
		for i := range 4 {
			_, err := m.Tick(period << i)
			if fault, ok := errors.AsType[*bt.Fault](err); ok && !strings.Contains(text, "breaks") {
				require.Nil(t, fault.Stack, "%v\n%s", err, fault.Stack)
			}
		}
		_ = m.Halt() // A failing _onHalted is the input's own fault.
		require.Equal(t, bt.Idle, m.Status(0))
	})
}

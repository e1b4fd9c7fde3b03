package executive_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
)

// awkward is an input that must run, or be refused with the given words.
type awkward struct {
	name    string
	files   files
	refusal string
}

func nested(levels int) files {
	return files{"t.xml": document(strings.Repeat("<Inverter>", levels-1) + "<AlwaysSuccess/>" + strings.Repeat("</Inverter>", levels-1))}
}

// chain makes trees that each call the next some number of times.
func chain(trees, calls int, last string) files {
	var rest strings.Builder
	for i := range trees {
		call := fmt.Sprintf(`<SubTree ID="T%d" _autoremap="true"/>`, i+1)
		rest.WriteString(tree(fmt.Sprint("T", i), fmt.Sprintf(`<Sequence _post="k%d := 1">%s</Sequence>`, i, strings.Repeat(call, calls))))
	}
	return files{"t.xml": document(`<SubTree ID="T0"/>`, rest.String(), tree(fmt.Sprint("T", trees), last))}
}

func sequenceOf(n int, node string) files {
	return files{"t.xml": document("<Parallel>" + strings.Repeat(node, n) + "</Parallel>")}
}

func script(code string) string { return `<Script code="` + code + `"/>` }

func awkwardInputs() []awkward {
	includes := files{}
	for i := range 1100 {
		includes[fmt.Sprint(i, ".xml")] = root(fmt.Sprintf(`<include path="%d.xml"/>`, i+1))
	}
	includes["t.xml"] = includes["0.xml"]
	return []awkward{
		{"256 levels", nested(256), ""},
		{"1,000 levels", nested(1000), ""},
		{"10,000 levels", nested(10_000), "nested more than 1024 deep"},
		{"a chain of 1,000 subtrees", chain(1000, 1, "<AlwaysSuccess/>"), ""},
		{"a chain of 10,000 subtrees", chain(10_000, 1, "<AlwaysSuccess/>"), "more than 5000 levels deep"},
		{"30 trees that each call the next twice", chain(30, 2, "<AlwaysSuccess/>"), "more than 250000 nodes"},
		{"a long script called 1,000 times", chain(3, 10, script(strings.Repeat("a:=1;", 10_000))), "more than 32 MiB of attributes"},
		{"a recursive subtree", chain(2, 1, `<SubTree ID="T1"/>`), "calls itself: T1 -> T2 -> T1"},
		{"files that include each other", files{"t.xml": root(`<include path="u.xml"/>`), "u.xml": root(`<include path="t.xml"/>`)}, "t.xml -> u.xml -> t.xml"},
		{"1,100 files", includes, "more than 1000 files"},
		{"100 Sleep nodes", sequenceOf(100, `<Sleep msec="10"/>`), ""},
		{"1,000 errors", sequenceOf(1000, `<Nope/>`), "only the first 200 problems"},
		{"deep brackets", sequenceOf(1, script(strings.Repeat("(", 100_000))), "more than 1000 levels deep"},
		{"a long sum", sequenceOf(1, script(strings.Repeat("1+", 100_000)+"1")), "more than 1000 levels deep"},
		{"a doubling string", sequenceOf(1, script("s := 'x';"+strings.Repeat("s += s;", 64))), "longer than 1048576 bytes"},
		{"a 17 MiB file", files{"t.xml": strings.Repeat(" ", 17<<20)}, "larger than 16 MiB"},
	}
}

func (a awkward) check(t *testing.T) {
	err := func() error {
		doc, err := a.files.load("t.xml")
		if err != nil {
			return err
		}
		program, err := bt.Compile(doc, testRegistry(t), bt.CompileOptions{})
		if err != nil {
			return err
		}
		m := program.NewMachine(nil)
		_, err = m.Tick(0)
		assert.NoError(t, m.Halt())
		return err
	}()
	if a.refusal == "" {
		require.NoError(t, err)
	} else {
		require.ErrorContains(t, err, a.refusal)
	}
}

func TestAwkwardInputsRunOrAreRefused(t *testing.T) {
	for _, input := range awkwardInputs() {
		t.Run(input.name, input.check)
	}
}

func TestSmallInputsCannotFillTheMemory(t *testing.T) {
	code := "s := 'x';" + strings.Repeat("s += s;", 19)
	for i := range 100 {
		code += fmt.Sprintf("copy%d := s + s;", i)
	}
	_, err := compile(t, document(`<Script code="`+code+`"/>`)).NewMachine(nil).Tick(0)
	assert.ErrorContains(t, err, "more than 64 MiB of strings")

	_, err = bt.Parse("t.xml", strings.Repeat("<!---->", 500_001))
	assert.ErrorContains(t, err, "more than 500000 comments")
}

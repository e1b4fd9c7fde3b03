package msgs

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// folderOf is a registry over files such as "p/msg/A.msg".
func folderOf(files map[string]string) *Registry {
	return NewRegistry(Options{Folders: []string{"."}, ReadFile: func(path string) ([]byte, error) {
		if text, ok := files[path]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}})
}

func define(t testing.TB, text string) *Type {
	t.Helper()
	typ, err := folderOf(map[string]string{"p/msg/A.msg": text}).Message("p/A")
	require.NoError(t, err)
	return typ
}

func faultsOf(err error) []string {
	var joined interface{ Unwrap() []error }
	if !errors.As(err, &joined) {
		return []string{err.Error()}
	}
	var texts []string
	for _, fault := range joined.Unwrap() {
		texts = append(texts, fault.Error())
	}
	return texts
}

func TestDefaultsAndConstants(t *testing.T) {
	typ := define(t, `
uint8 MASK = 0x1F   # comment
int64 LOW=-9223372036854775808
string GREETING = "a = b"
bool on True
int8 decimal 010
uint64 big 18446744073709551615
float32 tenth 0.1
string bare two words
string quoted 'it\'s "so"'
string cut "a#b"
int16[3] fixed [1, -2,3]
string<=4[<=3] names ["a,b", 'c', d]
float64[] none []
geometry_msgs/Quaternion turn
`)
	assert.Equal(t, []Constant{
		{"MASK", KindUint8, uint64(31)}, {"LOW", KindInt64, int64(math.MinInt64)}, {"GREETING", KindString, "a = b"},
	}, typ.Constants)
	assert.Equal(t, map[string]any{
		"on": true, "decimal": int64(10), "big": uint64(math.MaxUint64), "tenth": float64(float32(0.1)),
		"bare": "two words", "quoted": `it's "so"`, "cut": `"a`, "fixed": []int16{1, -2, 3},
		"names": []string{"a,b", "c", "d"}, "none": []float64{},
		"turn": map[string]any{"x": 0.0, "y": 0.0, "z": 0.0, "w": 1.0},
	}, typ.Zero().Map())
	assert.Equal(t, "string<=4[<=3]", typ.Fields[typ.Index("names")].TypeName())
}

func TestEveryFaultIsReportedWithItsLine(t *testing.T) {
	_, err := folderOf(map[string]string{
		"p/msg/A.msg": "flaot32 a\nuint8 b 256\nHeader header\nint32 c[3]\nint32[0] d\nbool e\nbool e\nlonely\nB b2\nB b3\nint8[] F=1",
		"p/msg/B.msg": "\ngeometry_msgs/Poze pose\nA back",
	}).Message("p/A")
	assert.Equal(t, []string{
		"p/msg/A.msg:2: b: uint8 cannot hold 256 (write a whole number from 0 to 255)",
		`p/msg/A.msg:4: "c[3]" is not a name (use letters, digits and underscores; brackets go on the type)`,
		`p/msg/A.msg:5: "int32[0]" is not a type (write T, T[N], T[<=N] or T[], with N from 1; a string may be string<=N)`,
		`p/msg/A.msg:7: "e" is declared twice (rename or remove one)`,
		`p/msg/A.msg:8: "lonely" declares nothing (write TYPE name, or TYPE NAME=value)`,
		"p/msg/A.msg:11: constant F cannot have type int8[] (a constant is one bool, number or string)",
		`p/msg/A.msg:1: unknown type "p/msg/flaot32" (did you mean "float32"?)`,
		`p/msg/A.msg:3: unknown type "p/msg/Header" (did you mean "std_msgs/msg/Header"?)`,
		`p/msg/B.msg:2: unknown type "geometry_msgs/msg/Poze" (did you mean "geometry_msgs/msg/Pose"?)`,
		"p/msg/B.msg:3: p/msg/A contains itself (p/msg/A > p/msg/B > p/msg/A)",
	}, faultsOf(err))
}

func TestSectionsMustMatchTheKindOfFile(t *testing.T) {
	r := folderOf(map[string]string{"p/action/A.action": "int8 a\n---\nint8 b", "p/srv/S.srv": "---\nint8 a\nint8 b x"})
	_, err := r.Action("p/A")
	assert.EqualError(t, err, `p/action/A.action: p/action/A has 1 "---" lines (a message has none, a service one and an action two)`)
	_, err = r.Service("p/S")
	assert.EqualError(t, err, `p/srv/S.srv:3: b: int8 cannot hold the text "x" (write a whole number from -128 to 127)`)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "int32 A=1\nstring name \"é\"\nfloat64[2] xy\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	want := define(t, clean).Schema()
	for name, text := range map[string]string{
		"byte order mark":  "\uFEFF" + clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"tabs":             strings.ReplaceAll(clean, " ", "\t "),
		"no-break spaces":  strings.ReplaceAll(clean, " ", "\u00a0"),
		"indented":         strings.ReplaceAll("\n"+clean, "\n", " \n\n  "),
		"Latin-1 comment":  "# 20 \xb0C\n" + clean,
		"no final newline": strings.TrimSpace(clean),
		"UTF-16":           utf16,
	} {
		assert.Equal(t, want, define(t, text).Schema(), name)
	}
}

func TestLimits(t *testing.T) {
	files := map[string]string{
		"p/msg/Wide.msg": "float64[2000000000] a",
		"p/msg/Long.msg": strings.Repeat("#", maxFileSize+1),
	}
	for i := range 100 {
		files[fmt.Sprintf("p/msg/Deep%d.msg", i)] = fmt.Sprintf("Deep%d[] a", i+1)
		files[fmt.Sprintf("p/msg/Twice%d.msg", i)] = fmt.Sprintf("Twice%d a\nTwice%[1]d b", i+1)
	}
	files["p/msg/Deep100.msg"], files["p/msg/Twice60.msg"] = "", ""
	for name, want := range map[string]string{
		"p/Wide": "over 16 MiB", "p/Long": "over 1 MiB", "p/Deep0": "nested more than 64 deep", "p/Twice0": "over 16 MiB",
	} {
		_, err := folderOf(files).Message(name)
		assert.ErrorContains(t, err, want, name)
	}
}

func TestSchemaFaults(t *testing.T) {
	separator := "\n" + strings.Repeat("=", 80) + "\n"
	_, err := Builtin("").WithSchema("p/A", "B b"+separator+"IDL: p/msg/B\nmodule p {};")
	assert.EqualError(t, err, "definition of p/msg/A:3: IDL definitions cannot be read (supply the type as a .msg file)")
	r, err := Builtin("").WithSchema("p/A", "B b"+separator+"MSG: p/B\nint8 x 999")
	require.NoError(t, err)
	_, err = r.Message("p/A")
	assert.ErrorContains(t, err, "definition of p/msg/A:4: x: int8 cannot hold 999")
}

func FuzzDefinition(f *testing.F) {
	f.Add(everyKind())
	f.Add("string<=3[<=2] s ['a', \"b\"]\nuint8 X=0x1\nB[2] b\n===\nMSG: p/B\nwstring w é")
	f.Add(builtinType(f, "nav_msgs/Odometry").Schema())
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Builtin("").WithSchema("p/A", text)
		if err != nil {
			return
		}
		typ, err := r.Message("p/A")
		if err != nil {
			var fault *Error
			require.ErrorAs(t, err, &fault)
			return
		}
		if typ.minSize > 1<<16 {
			return
		}
		zero, err := typ.Decode(typ.Zero().EncodeBigEndian())
		require.NoError(t, err)
		r, err = Builtin("").WithSchema("p/A", typ.Schema())
		require.NoError(t, err)
		again, err := r.Message("p/A")
		require.NoError(t, err)
		require.True(t, zero.Equal(again.Zero()))
	})
}

func TestOptionalFieldsAreReadAsPlainOnes(t *testing.T) {
	assert.Equal(t, define(t, "int8 a\nstring b").Hash(), define(t, "@optional int8 a\n@optional\nstring b").Hash())
}

func TestABagsTextForAServiceOrActionStartsWithItsName(t *testing.T) {
	lead := strings.Repeat("=", 80) + "\n"
	r, err := Builtin("").WithSchema("p/srv/Ask_Event", lead+"SRV: p/srv/Ask\nint8 a\n---\nbool b")
	require.NoError(t, err)
	event, err := r.Message("p/srv/Ask_Event")
	require.NoError(t, err)
	assert.GreaterOrEqual(t, event.Index("request"), 0)

	const status = "action_msgs/msg/GoalStatusArray"
	r, err = Builtin("").WithSchema(status, lead+"ACTION: p/action/Go\nint8 a\n---\n---")
	require.NoError(t, err)
	list, err := r.Message(status)
	require.NoError(t, err)
	assert.Equal(t, builtinType(t, status).Hash(), list.Hash())
}

func TestATypeThatIsOnlyInIDLIsSaidToBe(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.MkdirAll(folder+"/p/msg", 0o700))
	require.NoError(t, os.WriteFile(folder+"/p/msg/A.idl", nil, 0o600))
	_, err := NewRegistry(Options{Folders: []string{folder}}).Message("p/A")
	assert.ErrorContains(t, err, "A.idl was found, but IDL cannot be read: put p/msg/A.msg in an interfaces folder")
}

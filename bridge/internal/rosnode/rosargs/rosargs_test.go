package rosargs

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap/zapcore"
)

func parse(t *testing.T, line string) Args {
	t.Helper()
	args, err := Parse(strings.Fields("--ros-args "+line), "espalier")
	require.NoError(t, err)
	return args
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "params.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func values(args Args) map[string]any {
	result := map[string]any{}
	for name, param := range args.Params {
		result[name] = param.Value
	}
	return result
}

func TestSplitKeepsOwnArgumentsAroundRepeatedSections(t *testing.T) {
	own, ros := Split(strings.Fields("run a.yaml --ros-args -r a:=b -- --json --ros-args -p x:=1"))
	assert.Equal(t, strings.Fields("run a.yaml --json"), own)
	assert.Equal(t, strings.Fields("--ros-args -r a:=b -- --ros-args -p x:=1"), ros)
}

func TestDefaults(t *testing.T) {
	args, err := Parse([]string{"-r", "a:=b"}, "espalier")
	require.NoError(t, err)
	assert.Equal(t, Args{Name: "espalier", Namespace: "/", Enclave: "/", Params: map[string]Param{}}, args)
}

func TestPrefixesReferToTheNewNameAndTheFirstRuleWins(t *testing.T) {
	args := parse(t, "-r other:__node:=x -r espalier:a:=b -r bt:__ns:=/r1 -r __ns:=/r2 -r espalier:__name:=bt -r __node:=late"+
		" -r bt:~/c:=/d --remap rosservice://e:=f -r bt:rostopic:///g:=h")
	assert.Equal(t, "bt", args.Name)
	assert.Equal(t, "/r1", args.Namespace)
	assert.Equal(t, []Remap{{"~/c", "/d", ""}, {"e", "f", "rosservice"}, {"/g", "h", "rostopic"}}, args.Remaps)
}

func TestValuesAreTypedAsRclTypesThem(t *testing.T) {
	for text, want := range map[string]any{
		"y": true, "Off": false, "'on'": "on", "tRue": "tRue", "null": "null", "~": "~", `""`: "",
		"010": int64(8), "0x1F": int64(31), "-3": int64(-3), "09": 9.0, "0b11": "0b11", "1_000": "1_000",
		"1e3": 1000.0, "1.": 1.0, "-.inf": math.Inf(-1), "inf": math.Inf(1), "1e999": "1e999",
		"9223372036854775808": 9223372036854775808.0, "!!str 5": "5", "2001-01-01": "2001-01-01", "a:=b": "a:=b",
		"[1, 2]": []int64{1, 2}, "[yes, no]": []bool{true, false}, "[a, '1']": []string{"a", "1"},
		"!!python/tuple [0.5]": []float64{0.5}, "[]": []string{},
	} {
		args, err := Parse([]string{"--ros-args", "-p", "a.b:=" + text}, "espalier")
		require.NoError(t, err, text)
		assert.Equal(t, want, args.Params["a.b"].Value, text)
	}
}

func TestParameterFiles(t *testing.T) {
	const text = `
/r1/espalier:
  ros__parameters: {specific: 1, loses: 1}
/**:
  ros__parameters:
    loses: 2
    limits: {speed: {max: 0.5}}
r1:
  espalier:
    ros__parameters: {nested: true}
/*/espalier:
  ros__parameters: {one_token: true}
/*:
  ros__parameters: {root_only: true}
espalier:
  ros__parameters: {root_only: true}
`
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", " \r\n")} {
		path := writeFile(t, saved)
		args := parse(t, "-p loses:=0 -r __ns:=/r2 -p other:x:=1")
		assert.Equal(t, map[string]any{"loses": int64(0)}, values(args))

		args = parse(t, "--params-file "+path+" -r __ns:=/r1 -p specific:=3")
		assert.Equal(t, map[string]any{
			"specific": int64(3), "loses": int64(2), "limits.speed.max": 0.5, "nested": true, "one_token": true,
		}, values(args))
		assert.Equal(t, Param{Value: int64(2), Source: path + ":6", Wildcard: true}, args.Params["loses"])
	}
}

func TestLogging(t *testing.T) {
	assert.Equal(t, zapcore.WarnLevel, parse(t, "--log-level debug --log-level WARN --log-level rcl:=error").LogLevel)
	assert.Equal(t, zapcore.DebugLevel, parse(t, "--log-level a.espalier:=debug --log-level a:=error -r __ns:=/a").LogLevel)
	assert.Equal(t, zapcore.ErrorLevel, parse(t, "--log-level a:=error --log-level warn -r __ns:=/a/b").LogLevel)
	args := parse(t, "--disable-rosout-logs --disable-stdout-logs --enable-stdout-logs --disable-external-lib-logs --log-config-file x -e /e")
	assert.True(t, args.NoRosoutLogs)
	assert.False(t, args.NoStdoutLogs)
	assert.Equal(t, "/e", args.Enclave)
}

func TestEveryProblemIsListed(t *testing.T) {
	path := writeFile(t, "a:\n  ros_parameters:\n    x: 1\nb:\n  ros__parameters:\n    mixed: [1, 2.0]\n    empty:\n"+
		"    one: &x 1\n    two: *x\nbad-name:\n  ros__parameters: {x: 1}\n")
	_, err := Parse(strings.Fields("--ros-args a:=b -r __ns:=r1 -r a=b -r 1a:=b -r /*:=b -p x:= -p x:=[[1]] --log-level loud"+
		" --params-file missing.yaml --params-file "+writeFile(t, "a: [")+" --params-file "+path+" -p"), "espalier")
	require.Error(t, err)
	want := []string{
		"put -r before", `absolute, as in "/r1"`, `no ":="`, `"1a" is not a ROS name`, "wildcards", "no value", "flat list", `level "loud"`,
		"no such file", "params.yaml:1: malformed YAML", path + ":3: a value outside ros__parameters", path + `:6: mixed: "1" and "2.0" differ`,
		path + ":7: empty: no value", path + ":9: two: ROS does not support YAML aliases", path + `:11: "/bad-name"`, "-p needs a value",
	}
	lines := strings.Split(err.Error(), "\n")
	require.Len(t, lines, len(want), err)
	for i, line := range lines {
		assert.Contains(t, line, want[i])
	}
}

func FuzzRulesAndFiles(f *testing.F) {
	f.Add("n:a:=[1, 2]", "/**/a:\n  ros__parameters: {a: {b: [1]}}")
	f.Add("__ns:=/a", "---\n---\n? [a]\n: 1")
	f.Fuzz(func(t *testing.T, rule, file string) {
		args, _ := Parse([]string{"--ros-args", "-r", rule, "-p", rule, "--log-level", rule}, "espalier")
		require.Regexp(t, nodeNamePattern, args.Name)
		require.Regexp(t, namespacePattern, args.Namespace)
		p := parser{args: args}
		p.readParamsYAML("fuzz.yaml", []byte(file))
		p.resolveParams()
		for _, param := range p.args.Params {
			require.NotNil(t, param.Value)
		}
	})
}

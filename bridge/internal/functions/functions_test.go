package functions

import (
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	bt "github.com/espalier-bt/espalier/executive"
)

func load(t testing.TB, source string) File {
	file, problems := Load("logic.star", []byte(source))
	require.Empty(t, problems)
	return file
}

// define makes a function of x, whose statements are given with | for a new line.
func define(t testing.TB, body string) *Function {
	return load(t, "def f(x=None):\n "+strings.ReplaceAll(body, " | ", "\n ")).Find("f")
}

func run(t testing.TB, body string, x bt.Value) (bt.Value, error) {
	return define(t, body).Call([]bt.Value{x})
}

func fields(pairs ...any) bt.Value {
	all := map[string]bt.Value{}
	for i := 0; i < len(pairs); i += 2 {
		all[pairs[i].(string)] = pairs[i+1].(bt.Value)
	}
	return bt.NewRecord(all)
}

// counting is the list 0, 1, 2 and so on.
type counting int

func (c counting) Len() int           { return int(c) }
func (counting) Index(i int) bt.Value { return bt.Int(int64(i)) }

func TestMeteredCodeMeansWhatItSays(t *testing.T) {
	x := fields("on", bt.Bool(true), "n", bt.Float(1), "list", bt.NewList(bt.Int(4), bt.Int(5)),
		"rooms", fields("101", bt.String("lab")), "grid", bt.ListValue(counting(4_000_000)))
	for body, want := range map[string]string{
		`return 1 + 2 * 3 - 4 % 3 + (1 << 3) + (1|2) + 7 // 2`:                                     "20",
		`return ["a" + "b", "a" * 2, 2 * "b", "%d%s" % (1, "c")]`:                                  "['ab', 'aa', 'bb', '1c']",
		`return [[1] + [2], (1,) * 2, {"a": 1}|{"b": 2}]`:                                          "[[1, 2], [1, 1], {a: 1, b: 2}]",
		`a = [1] | b = a | a += [2] | a += a | return b`:                                           "[1, 2, 1, 2]",
		`a = {} | b = a | a |= {"k": 1} | a["k"] *= 3 | return b`:                                  "{k: 3}",
		`a = [[1], [2]] | a[a.pop()[0] - 2] += [3] | return a`:                                     "[[1, 3]]",
		`s = "%d" | s %= 3 | s *= 2 | n = 1 | n <<= 2 | return s, n`:                               "['33', 4]",
		`return [2 in [1, 2.0], "b" not in "abc", 3 in range(5)]`:                                  "[1, 0, 1]",
		`return [x.on == True, x.n == 1, x.list == [4, 5.0], 1 < 2.5]`:                             "[1, 1, 1, 1]",
		`return [x.list[x.n], x.list[x.n:], len(range(x.n))]`:                                      "[5, [5], 1]",
		`return [x.rooms[101], x.rooms.get("2", 0), "101" in x.rooms]`:                             "['lab', 0, 1]",
		`return [x.rooms == {"101": "lab"}, x.rooms.items(), x["n"]]`:                              "[1, [['101', 'lab']], 1]",
		`return dict(x.rooms, a=1)|x.rooms`:                                                        "{101: 'lab', a: 1}",
		`return [len(x.grid), x.grid[3000000], x.grid[::-1][:3]]`:                                  "[4000000, 3000000, [3999999, 3999998, 3999997]]",
		`return [sum([1, 2.5, True]), round(2.5), round(0.126, 2)]`:                                "[4.5, 2, 0.13]",
		`return [min(3, 1), max([1, 3], key=lambda n: -n)]`:                                        "[1, 1]",
		`return sorted(["bb", "a", "ccc"], key=len, reverse=True)`:                                 "['ccc', 'bb', 'a']",
		`return ["-".join("a b".split()), "{}".format(1), "ab".elems()]`:                           "['a-b', '1', ['a', 'b']]",
		`return json.decode(json.encode({"a": [x.rooms, "[\"["]}))`:                                `{a: [{101: 'lab'}, '["[']}`,
		`return [math.isnan(float("nan")), math.isfinite(math.inf)]`:                               "[1, 0]",
		`return {(1, 2.0): "a"}[(1.0, 2)] + getattr("b", "upper")()`:                               "'aB'",
		`return (lambda *a, **k: [a, k])(*[1], **{"b": 2})`:                                        "[[1], {b: 2}]",
		`return [math.sqrt(4), max([0, 2], key=math.cos), math.sin(*[0])]`:                         "[2, 0, 0]",
		`math = {"sin": 1} | return math.get("sin")`:                                               "1",
		`return [1 <= 1, 2 >= 3, 1 != 2, "a" < "b", (1, 2) > (1, 1.5), [] == None, 1 << 60 > 0.5]`: "[1, 0, 1, 1, 1, 0, 1]",
		`return [{True: "a"}.get(x.on), dict([(True, "b")])[x.on], round(0.126, ndigits=2)]`:       "['a', 'b', 0.13]",
		`n = 0 | while n < 3: n += 1 | return n`:                                                   "3",
	} {
		got, err := run(t, body, x)
		if assert.NoError(t, err, body) {
			assert.Equal(t, want, got.String(), body)
		}
	}
}

// costly are bodies that would take much memory or time in few steps, and the error of each.
// Their x is a twentieth of the budget.
var costly = map[string]error{
	`while True: pass`:                                                             errSteps,
	`"x" * 1000000000`:                                                             errSteps,
	`1000000000 * b"x"`:                                                            errSteps,
	`[0] * 1000000000`:                                                             errSteps,
	`s = [0] | s *= 1000000000`:                                                    errSteps,
	`d = {"k": "x"} | d["k"] *= 1000000000`:                                        errSteps,
	`s = "x" | while True: s += s`:                                                 errSteps,
	`s = [0] | while True: s += s`:                                                 errSteps,
	`s = [0] | while True: s.extend(s)`:                                            errSteps,
	`s = "xx" | while True: s = s.replace("x", s)`:                                 errSteps,
	`s = "x" | while True: s = "%s%s" % (s, s)`:                                    errSteps,
	`s = "x" | while True: s = "{0}{0}".format(s)`:                                 errSteps,
	`s = "x" | while True: s = json.encode([s, s])`:                                errSteps,
	`s = "x" | while True: s = repr([s, s])`:                                       errSteps,
	`s = "x" * x | s.join([""] * x)`:                                               errSteps,
	`s = "x" * x | getattr("", "join")([s] * x)`:                                   errSteps,
	`s = "x" * x | "%(s)s" * x % {"s": s}`:                                         errSteps,
	`s = "é" * x | s.strip("à" * x + "é")`:                                         errSteps,
	`s = "x" * x | [s[::-1] for i in range(1000)]`:                                 errSteps,
	`s = "x" * x | [{}.get(s) for i in range(1000)]`:                               errSteps,
	`s = ("x" * x).codepoints() | [list(s) for i in range(1000)]`:                  errSteps,
	`s = [0] * x | for i in range(1000): 1 in s`:                                   errSteps,
	`s = [0] * x | for i in range(1000): s.insert(0, 0)`:                           errSteps,
	`list(range(1000000000))`:                                                      errSteps,
	`zip(range(1000000000), range(1000000000))`:                                    errSteps,
	`max(range(1 << 60))`:                                                          errSteps,
	`sorted(range(1000000000), key=abs)`:                                           errSteps,
	`sum(range(1 << 60))`:                                                          errSteps,
	`bytes(range(1000000000))`:                                                     errSteps,
	`(lambda *a: 0)(*range(1000000000))`:                                           errSteps,
	`[[{}, {}, {}, {}, {}, {}, {}, {}] for i in range(x // 10)]`:                   errSteps,
	`{i << 32: 0 for i in range(x // 4)}`:                                          errSteps,
	`t = (0,) | for i in range(60): t = (t, t) | {t: 0}`:                           errSteps,
	`t = [0] | for i in range(60): t = [t, t] | str(t)`:                            errSteps,
	`t = [0] | for i in range(9): t = [t] * 100 | t == t`:                          errSteps,
	`t = [0] | for i in range(9): t = [t] * 100 | [t].index(t)`:                    errSteps,
	`t = [0] | for i in range(9): t = [t] * 100 | sorted([1, 2], key=lambda n: t)`: errSteps,
	`t = [] | t.append(t) | fail(t)`:                                               errNesting,
	`json.decode("[" * x)`:                                                         errNesting,
	`n = 3 | while True: n *= n`:                                                   errHugeInt,
	`n = 3 | while True: n = n - -n`:                                               errHugeInt,
	`n = 3 | while True: n <<= 500`:                                                errHugeInt,
	`int("9" * x)`:                                                                 errHugeInt,
	`json.decode("9" * x)`:                                                         errHugeInt,
	`return range(1 << 60)`:                                                        errManyValues,
	`t = [0] | for i in range(60): t = [t, t] | return t`:                          errManyValues,
	`return ["x" * 1000] * 2000`:                                                   errMuchText,
	`t = [] | t.append(t) | return t`:                                              errDeepResult,
}

func TestACostlyCallEndsWithinItsMemory(t *testing.T) {
	// That is twice what they need, since the race detector empties pools at random.
	const budget, bytesPerStep = MaxSteps / 20, 128
	for body, want := range costly {
		f := define(t, body)
		f.meter.budget = budget
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := f.Call([]bt.Value{bt.Int(budget / 20)})
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, want.Error(), body)
		if !errors.Is(want, errManyValues) {
			assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(budget*bytesPerStep), body)
		}
	}
}

// BenchmarkCostlyCall gives the time after which each such call is stopped.
func BenchmarkCostlyCall(b *testing.B) {
	for body := range costly {
		f := define(b, body)
		b.Run(body, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := f.Call([]bt.Value{bt.Int(MaxSteps / 20)})
				require.Error(b, err)
			}
		})
	}
}

func TestAValueCannotGrowWithoutEndFromCallToCall(t *testing.T) {
	for body, want := range map[string]error{`return {"a": x, "b": x}`: errManyValues, `return {"a": x}`: errDeepResult} {
		x, err := bt.Int(0), error(nil)
		for i := 0; i < 100 && err == nil; i++ {
			x, err = run(t, body, x)
		}
		assert.ErrorContains(t, err, want.Error())
	}
}

func TestACallLeavesNothingForTheNext(t *testing.T) {
	file := load(t, `
seen = []
add = seen.extend
def global_list(): seen.append(1)
def bound_method(): add([1])
def default(memory={}): memory["k"] = 1
def spin(n):
    for i in range(n): pass
`)
	for _, name := range []string{"global_list", "bound_method", "default"} {
		_, err := file.Find(name).Call(nil)
		assert.ErrorContains(t, err, "frozen", name)
	}
	_, err := file.Find("spin").Call([]bt.Value{bt.Int(MaxSteps)})
	require.ErrorContains(t, err, errSteps.Error())
	_, err = file.Find("spin").Call([]bt.Value{bt.Int(10)})
	assert.NoError(t, err)
}

func TestAnErrorHasItsPlaceAndItsCallers(t *testing.T) {
	file := load(t, `def _speed(joint):
    return joint.speeed

def Fastest(joints):
    return max(joints, key=lambda j: _speed(j))
`)
	_, err := file.Find("Fastest").Call([]bt.Value{bt.NewList(fields("speed", bt.Int(1)))})
	assert.EqualError(t, err, "logic.star:2:17: in _speed: record has no .speeed field or method (did you mean .speed?) "+
		"(called from lambda at line 5, called from Fastest at line 5)")
	_, err = file.Find("Fastest").Call([]bt.Value{{}})
	assert.EqualError(t, err, "logic.star:4:1: in Fastest: joints has no value: set it first, or give it the default None")
}

func TestNoComparisonJudgesByNaN(t *testing.T) {
	for _, test := range []string{
		"x > 1", "1.5 <= x", "x == x", "x != 0", "[x] == [1]", "x in [1]", "max(x, 1) < 2", "min(x, 5) > 1", "min(5, x)",
	} {
		_, err := run(t, "return "+test, bt.Float(math.NaN()))
		assert.ErrorContains(t, err, errNaN.Error(), test)
	}
}

func TestABadFileIsRefusedWithItsLineAndAHint(t *testing.T) {
	for source, want := range map[string]string{
		"import math":                                 "1:1: got import, want primary expression (remove it: math, json and",
		"def f(x):\n  return x ** 2":                  "(write math.pow(x, y) in place of x ** y)",
		"def f(x):\n  return x is None":               "(write == or != in place of is)",
		"def f(x):\n  return 0 < x < 1":               "(write a < b and b < c in place of a < b < c)",
		"def f(x: int) -> int:\n  return x":           "(leave out type annotations)",
		"def f(x):\n  any(y for y in x)":              "(put brackets round the loop",
		"def f(x):\n  return true":                    "2:10: undefined: true (write True)",
		"def f(x):\n  return math.sine(x)":            `2:15: math has no sine (did you mean "sin"?)`,
		"def f(x):\n  print(x)":                       "2:8: a function has no output to print to",
		"def f(x):\n  x.y = 1":                        "2:3: only a variable or an item can be assigned to",
		"def f(): pass\ndef f(): pass":                "2:5: f is defined twice",
		"def f(): pass\nf = 1":                        "1:1: the name f is given to something else later",
		`load("other.star", "f")`:                     "1:1: a file of functions cannot load another",
		"def f(): return 1 // 0\nx = f()":             "1:19: in f: floored division by zero (called from <toplevel> at line 2)",
		"x = [0] * 1000000000":                        "1:9: in <toplevel>: it takes more than 1000000 steps",
		"x = 1" + strings.Repeat("+1", 2000):          "more than 1000 levels deep",
		"x = " + strings.Repeat("9", 50):              "an integer has more than 128 bits",
		"x = 1\n# caf\xe9":                            "logic.star:2: the text is not UTF-8",
		"x\x00 \x00":                                  "UTF-16 with no byte order mark",
		strings.Repeat("#", MaxSource+1):              "larger than 256 KiB",
		"def f():\n def g(): g()\n return g\nh = f()": "h: " + errNesting.Error(),
	} {
		_, problems := Load("logic.star", []byte(source))
		assert.ErrorContains(t, problems.Err(), want, "%.60s", source)
	}
}

func TestAFileLoadsHoweverItWasSaved(t *testing.T) {
	const source = "# café\ndef f():\n\treturn \"\"\"é\n\"\"\"  \n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(source)
	require.NoError(t, err)
	for _, saved := range []string{
		"\ufeff" + source, strings.ReplaceAll(source, "\n", "\r\n"), strings.ReplaceAll(source, "\n", "\r"), utf16,
	} {
		got, err := load(t, saved).Find("f").Call(nil)
		require.NoError(t, err)
		assert.Equal(t, bt.String("é\n"), got)
	}
}

func FuzzLoadAndCall(f *testing.F) {
	f.Add("def f(x, *a, y=1, **k):\n x = {'a': [x[0:1], -y]}\n x['a'] += [i for i in a if i]\n return x")
	f.Add("t = 'a,b'.split(',')\ndef f(x):\n return sorted(t, key=lambda s: s % x) if x in t else json.encode(x)")
	f.Fuzz(func(t *testing.T, source string) {
		file, problems := Load("logic.star", []byte(source))
		for _, problem := range problems {
			require.Equal(t, "logic.star", problem.File)
		}
		for _, function := range file.Functions {
			arguments := []bt.Value{bt.NewList(bt.Float(1), fields("a", bt.String("b")))}
			first, firstErr := function.Call(arguments)
			second, secondErr := function.Call(arguments)
			require.True(t, first.Equal(second))
			require.Equal(t, firstErr == nil, secondErr == nil)
		}
	})
}

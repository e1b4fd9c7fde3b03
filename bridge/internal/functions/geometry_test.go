package functions

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
)

// flat lists a pose's seven numbers, with the quaternion that has no negative w.
const flat = `
def flat(p):
    q, sign = p.orientation, -1 if p.orientation.w < 0 else 1
    return [p.position.x, p.position.y, p.position.z] + [sign * n for n in (q.x, q.y, q.z, q.w)]
`

func evaluate(t *testing.T, expression string) (bt.Value, error) {
	return load(t, flat+"g = geometry\ndef f(): return "+expression).Find("f").Call(nil)
}

func assertNumbers(t *testing.T, want []float64, expression string) {
	result, err := evaluate(t, expression)
	require.NoError(t, err, expression)
	list, _ := result.List()
	got := make([]float64, list.Len())
	for i := range got {
		got[i], _ = list.Index(i).Float()
	}
	assert.InDeltaSlice(t, want, got, 1e-9, expression)
}

func TestPosesAreThoseOfTF2(t *testing.T) {
	text, err := os.ReadFile("testdata/tf2-poses.txt")
	require.NoError(t, err)
	expressions := map[string][]string{
		"pose":    {"flat(g.pose(%[1]s))"},
		"compose": {"flat(g.compose(g.pose(%s), g.pose(%s)))", "flat(g.offset(g.pose(%s), %s))"},
		"invert":  {"flat(g.invert(g.pose(%[1]s)))"},
		"rpy":     {"g.rpy(g.offset(g.pose(%s), %s))"},
	}
	given, compared := map[string]string{}, 0
	for line := range strings.Lines(string(text)) {
		name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		given[name] = strings.ReplaceAll(rest, " ", ", ")
		var want []float64
		for _, word := range strings.Fields(rest) {
			x, _ := strconv.ParseFloat(word, 64)
			want = append(want, x)
		}
		if len(want) == 7 && want[6] < 0 {
			want[3], want[4], want[5], want[6] = -want[3], -want[4], -want[5], -want[6]
		}
		for _, expression := range expressions[name] {
			assertNumbers(t, want, fmt.Sprintf(expression, given["a"], given["b"]))
			compared++
		}
	}
	assert.Equal(t, 60, compared)
}

func TestAPoseIsReadInEachOfItsForms(t *testing.T) {
	const point, turn = `{"x": 1, "y": 2}`, `{"z": 3, "w": 4}`
	for _, form := range []string{
		`{"position": ` + point + `, "orientation": ` + turn + `}`,
		`{"transform": {"translation": ` + point + `, "rotation": ` + turn + `}}`,
		`{"pose": {"pose": {"position": ` + point + `, "orientation": {"yaw": 2 * math.atan2(3, 4)}}}}`,
		`{"x": 1, "y": 2, "yaw": 2 * math.atan2(3, 4)}`,
		`g.compose({"point": ` + point + `}, ` + turn + `)`,
		`g.shift(` + turn + `, x=1, y=2)`,
	} {
		assertNumbers(t, []float64{1, 2, 0, 0, 0, 0.6, 0.8}, "flat(g.offset("+form+"))")
	}
	assertNumbers(t, []float64{7, 5}, `[g.distance(g.pose(2, 3, 6)), g.distance(g.pose(4, 6), `+point+`)]`)
}

func TestAPoseKeepsItsFrameAndIsNeverGuessed(t *testing.T) {
	const inArm = `g.stamped(g.pose(), "arm")`
	for expression, want := range map[string]string{
		`g.shift(g.offset(g.compose(` + inArm + `, g.pose()))).header`:          "{frame_id: 'arm'}",
		`g.offset({"x": 0, "y": 0, "frame_id": "odom"}).header`:                 "{frame_id: 'odom'}",
		`g.distance(` + inArm + `, g.stamped(g.pose(), "map"))`:                 `one pose is in "arm" and the other in "map"`,
		`g.compose({"child_frame_id": "eye", "pose": g.pose()}, ` + inArm + `)`: `the first places the frame "eye"`,
		`g.invert({"x": 1, "y": 1, "yaww": 1})`:                                 `a pose has no "yaww"`,
		`g.invert({"position": {"x": "1"}})`:                                    "x: got string, want a number",
		`g.invert({"orientation": {"w": 0}})`:                                   "its quaternion is all zeros",
		`g.invert(None)`:                                                        "got a NoneType that is no pose",
		`g.pose(z=float("nan"))`:                                                "the pose is not finite",
	} {
		got, err := evaluate(t, expression)
		assert.Contains(t, fmt.Sprint(got, err), want, expression)
	}
}

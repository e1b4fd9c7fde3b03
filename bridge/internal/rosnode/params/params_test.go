package params

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rosargs"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rostest"
)

func declare(t *testing.T, line string, onSet func(any)) (*Set, error) {
	args, err := rosargs.Parse(strings.Fields("--ros-args "+line), "espalier")
	require.NoError(t, err)
	return New([]Declaration{
		{Name: "mission", Description: "the mission file", Default: "", ReadOnly: true},
		{Name: "limits.rate", Description: "ticks a second", Default: 50.0, OnSet: onSet, Check: func(v any) error {
			if v.(float64) <= 0 {
				return errors.New("it must be positive")
			}
			return nil
		}},
		{Name: "limits.deep.gains", Default: []float64{1}},
		{Name: "autostart", Default: true},
	}, args.Params)
}

func TestOverrides(t *testing.T) {
	s, err := declare(t, "-p mission:=a.yaml -p limits.rate:=10 -p limits.deep.gains:=[] -p autostrat:=no", func(any) { t.Error("OnSet at start-up") })
	require.NoError(t, err)
	assert.Equal(t, "a.yaml", Get[string](s, "mission"))
	assert.Equal(t, 10.0, Get[float64](s, "limits.rate"))
	assert.Empty(t, Get[[]float64](s, "limits.deep.gains"))
	assert.True(t, Get[bool](s, "autostart"))
	assert.Equal(t, []Unknown{{"autostrat", `-p autostrat:=no: unknown parameter "autostrat" (did you mean "autostart"?)`, false}}, s.Unknown())

	_, err = declare(t, "-p mission:=7 -p limits.rate:=0", nil)
	assert.EqualError(t, err, `-p limits.rate:=0: parameter "limits.rate": it must be positive (ticks a second)`+"\n"+
		`-p mission:=7: parameter "mission" takes a string, but 7 is an integer (the mission file)`)
}

func parameter(name string, value any) fields { return fields{"name": name, "value": toFields(value)} }

func TestEveryTypeSurvivesTheServices(t *testing.T) {
	rostest.Run(t, func(p rostest.Pair) {
		var declarations []Declaration
		values := []any{true, int64(-3), 0.5, "é", []byte{1}, []bool{true}, []int64{1, 2}, []float64{0.1}, []string{"a"}}
		for _, zero := range []any{false, int64(0), 0.0, "", []byte{}, []bool{}, []int64{}, []float64{}, []string{}} {
			declarations = append(declarations, Declaration{Name: typeOf(zero).field(), Default: zero})
		}
		s, err := New(declarations, nil)
		require.NoError(p, err)
		require.NoError(p, s.Serve(p.Node, nil))
		for i, value := range values {
			name := declarations[i].Name
			p.Call("set_parameters", "rcl_interfaces/SetParameters", fields{"parameters": []fields{parameter(name, value)}})
			got := p.Call("get_parameters", "rcl_interfaces/GetParameters", fields{"names": []string{name}}).Message("values[0]")
			assert.EqualValues(p, i+1, got.Uint("type"))
			assert.Equal(p, value, fromMessage(got))
		}
	})
}

func TestSettingIsCheckedAnnouncedAndAtomic(t *testing.T) {
	rostest.Run(t, func(p rostest.Pair) {
		var told []any
		s, err := declare(p.T, "", func(v any) { told = append(told, v) })
		require.NoError(p, err)
		require.NoError(p, s.Serve(p.Node, nil))
		events := p.Collect("/parameter_events", "rcl_interfaces/ParameterEvent")

		request := fields{"parameters": []fields{parameter("limits.rate", 20.0), parameter("mission", "b"), parameter("x", true), parameter("autostart", nil)}}
		assert.False(p, p.Call("set_parameters_atomically", "rcl_interfaces/SetParametersAtomically", request).Bool("result.successful"))
		assert.Equal(p, 50.0, Get[float64](s, "limits.rate"))
		assert.Empty(p, *events)

		results := p.Call("set_parameters", "rcl_interfaces/SetParameters", request)
		assert.True(p, results.Bool("results[0].successful"))
		assert.Contains(p, results.Text("results[1].reason"), "read-only")
		assert.Contains(p, results.Text("results[2].reason"), "unknown parameter")
		assert.Contains(p, results.Text("results[3].reason"), "cannot be unset")
		assert.Equal(p, []any{20.0}, told)
		require.Len(p, *events, 1)
		assert.Equal(p, "/r1/espalier", (*events)[0].Text("node"))
		assert.Equal(p, 20.0, (*events)[0].Float("changed_parameters[0].value.double_value"))
	})
}

func TestListingAndDescribing(t *testing.T) {
	rostest.Run(t, func(p rostest.Pair) {
		s, err := declare(p.T, "", nil)
		require.NoError(p, err)
		require.NoError(p, s.Serve(p.Node, nil))
		list := func(depth int, prefixes ...string) []string {
			return texts(p.Call("list_parameters", "rcl_interfaces/ListParameters", fields{"depth": depth, "prefixes": prefixes}), "result.names")
		}
		assert.Equal(p, []string{"autostart", "limits.deep.gains", "limits.rate", "mission"}, list(0))
		assert.Equal(p, []string{"autostart", "mission"}, list(1))
		assert.Equal(p, []string{"limits.rate", "mission"}, list(1, "limits", "mission", "auto"))

		names := fields{"names": []string{"mission", "nothing"}}
		assert.Equal(p, []byte{4, 0}, p.Call("get_parameter_types", "rcl_interfaces/GetParameterTypes", names).Bytes("types"))
		described := p.Call("describe_parameters", "rcl_interfaces/DescribeParameters", names)
		assert.Equal(p, "the mission file", described.Text("descriptors[0].description"))
		assert.True(p, described.Bool("descriptors[0].read_only"))
		assert.Equal(p, 2, described.Len("descriptors"))
	})
}

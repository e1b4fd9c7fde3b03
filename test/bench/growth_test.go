package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/internal/bench"
)

func writeTree(t testing.TB, body string) string {
	path := filepath.Join(t.TempDir(), "tree.xml")
	require.NoError(t, os.WriteFile(path, []byte(`<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">`+body+
		`</BehaviorTree><BehaviorTree ID="Step"><Script code="n := 1"/></BehaviorTree></root>`), 0o644))
	return path
}

// mixedTree has about that many nodes, all ticked, with a key and a timer for every ten.
func mixedTree(t testing.TB, nodes int) string {
	var body strings.Builder
	for i := range nodes / 10 {
		fmt.Fprintf(&body, `<Sequence><SubTree ID="Step" n="{k%d}"/><ScriptCondition code="k%[1]d > 0"/><Timeout msec="9"><AlwaysSuccess/></Timeout>
			<Fallback><AlwaysFailure/><Inverter><AlwaysFailure/></Inverter></Fallback></Sequence>`, i)
	}
	return writeTree(t, "<Sequence>"+body.String()+"</Sequence>")
}

// resumingTree is a Sequence of 10,001 whose child k runs.
func resumingTree(t testing.TB, k int) string {
	return writeTree(t, "<Sequence>"+strings.Repeat("<AlwaysSuccess/>", k)+`<Action ID="Busy"/>`+strings.Repeat("<AlwaysSuccess/>", 10_000-k)+"</Sequence>")
}

func bytesToLoad(t testing.TB, path string) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	load(t, path)
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestMemoryGrowsLinearly(t *testing.T) {
	assert.Less(t, bytesToLoad(t, mixedTree(t, 20_000))/20, 1.5*bytesToLoad(t, mixedTree(t, 1000)))
}

func TestResumingVisitsOnlyTheRunningChild(t *testing.T) {
	machine, _ := load(t, resumingTree(t, 10_000))
	for _, want := range []int{10_002, 2, 2} {
		_, visits, err := bench.Visits(machine)
		require.NoError(t, err)
		assert.Equal(t, want, visits)
	}
}

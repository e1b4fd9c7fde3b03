// Package bench_test measures the engine on the trees in testdata.
package bench_test

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
	"github.com/espalier-bt/espalier/internal/bench"
)

func forEachTree(b *testing.B, run func(b *testing.B, path string)) {
	paths, err := filepath.Glob("testdata/*.xml")
	require.NoError(b, err)
	for _, path := range paths {
		b.Run(strings.TrimSuffix(filepath.Base(path), ".xml"), func(b *testing.B) { run(b, path) })
	}
}

// load does what the peer's load does: it reads and builds a tree, and sets up no mission.
func load(t testing.TB, path string) (machine *executive.Machine, took time.Duration) {
	registry := nodes.NewRegistry()
	took, err := bench.Time(func() error {
		doc, err := executive.Load(path, executive.LoadOptions{})
		if err != nil {
			return err
		}
		for _, model := range doc.Declared() {
			bench.StandIn(registry, executive.Spec{ID: model.ID, Kind: model.Kind})
		}
		program, err := executive.Compile(doc, registry, executive.CompileOptions{})
		if err == nil {
			machine = program.NewMachine(nil)
		}
		return err
	})
	require.NoError(t, err)
	return machine, took
}

// The benchmarks mean something only if each tick does all its work.
func TestEveryNodeIsTickedWithoutAllocating(t *testing.T) {
	for name, want := range map[string]int{
		"single_leaf": 1, "reactive_guard_10": 13, "reactive_guard_100": 103, "reactive_guard_1000": 1003,
		"sequence_resume_1000": 3, "balanced_1000": 1000, "balanced_10000": 10000, "script_conditions_100": 104, "subtrees_50": 352,
	} {
		machine, _ := load(t, "testdata/"+name+".xml")
		assert.Zero(t, testing.AllocsPerRun(5, func() { _, _ = machine.Tick(0) }), name)
		result, visits, err := bench.Visits(machine)
		require.NoError(t, err)
		assert.NotEqual(t, executive.Failure, result, name)
		assert.Equal(t, want, visits, name)
	}
}

func BenchmarkTick(b *testing.B) {
	forEachTree(b, func(b *testing.B, path string) {
		machine, _ := load(b, path)
		b.ReportAllocs()
		for b.Loop() {
			if _, err := machine.Tick(0); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	forEachTree(b, func(b *testing.B, path string) {
		b.ReportAllocs()
		for b.Loop() {
			load(b, path)
		}
	})
}

// BenchmarkBesidePeer takes turns with another engine, and keeps the best batch
// of each. ESPALIER_PEER names a program that is given a tree's path. To each
// line "tick N" or "load N" it answers with the thread CPU time, in
// nanoseconds, of N ticks or N loads.
func BenchmarkBesidePeer(b *testing.B) {
	program := os.Getenv("ESPALIER_PEER")
	if program == "" {
		b.Skip("ESPALIER_PEER is not set")
	}
	forEachTree(b, func(b *testing.B, path string) {
		ask := startPeer(b, program, path)
		machine, _ := load(b, path)
		size, err := bench.BatchSize(machine, time.Millisecond)
		require.NoError(b, err)
		peerSize := max(size/10, 2)
		tick, peerTick, loading, peerLoading := math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1)
		for b.Loop() {
			took, err := bench.Ticks(machine, size)
			require.NoError(b, err)
			tick, peerTick = min(tick, float64(took)/float64(size)), min(peerTick, ask("tick", peerSize))
			_, took = load(b, path)
			loading, peerLoading = min(loading, float64(took)), min(peerLoading, ask("load", 1))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(tick, "ns/tick")
		b.ReportMetric(peerTick, "peer-ns/tick")
		b.ReportMetric(peerTick/tick, "times-faster")
		b.ReportMetric(loading/1e3, "us/load")
		b.ReportMetric(peerLoading/1e3, "peer-us/load")
	})
}

// startPeer returns a function that gives the peer's nanoseconds for one of n operations.
func startPeer(b *testing.B, program, path string) func(operation string, n int) float64 {
	peer := exec.Command(program, path)
	in, err := peer.StdinPipe()
	require.NoError(b, err)
	out, err := peer.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, peer.Start())
	b.Cleanup(func() {
		assert.NoError(b, in.Close())
		assert.NoError(b, peer.Wait())
	})
	answers := bufio.NewReader(out)
	return func(operation string, n int) (nanoseconds float64) {
		fmt.Fprintln(in, operation, n)
		_, err := fmt.Fscanln(answers, &nanoseconds)
		require.NoError(b, err)
		return nanoseconds / float64(n)
	}
}

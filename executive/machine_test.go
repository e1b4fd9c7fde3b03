package executive_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
)

func TestAFaultNamesItsNodeAndAHaltStillReachesEveryLeaf(t *testing.T) {
	for breaks, cause := range map[string]string{"panic": "panic: boom", "fault": "broken", "idle": "returned IDLE"} {
		w := returning(nil)
		m := compile(t, document(`<Parallel><Leaf name="A"/><SubTree ID="Sub" name="arm"/></Parallel>`,
			tree("Sub", "<Inverter>\n<Leaf name=\"B\" breaks=\""+breaks+"\"/></Inverter>"))).NewMachine(w)
		_, err := m.Tick(0)
		var fault *bt.Fault
		require.ErrorAs(t, err, &fault)
		assert.Equal(t, "arm/B", fault.Path)
		assert.ErrorContains(t, err, "t.xml:2:1: arm/B: ")
		assert.ErrorContains(t, err, cause)
		assert.Equal(t, breaks == "panic", fault.Stack != nil)

		_, again := m.Tick(0)
		assert.Same(t, err, again)
		require.NoError(t, m.Halt())
		require.NoError(t, m.Halt())
		assert.Equal(t, "A B !A !B", w.take())
	}
}

func TestAFailingHaltStopsNoOtherHalt(t *testing.T) {
	const leaves = `<Parallel><Leaf name="A" breaks="halt"/><Leaf name="B" _onHalted="missing += 1"/>
		<TryCatch catch_on_halt="true"><Leaf name="C" _onHalted="c := 1"/><Leaf name="D" breaks="panic"/></TryCatch><Leaf name="E"/></Parallel>`
	const halts = "!A !B !C D !D !E"
	t.Run("in Halt", func(t *testing.T) {
		w := returning(nil)
		m := compile(t, document(leaves)).NewMachine(w)
		tick(t, m, 0)
		w.take()
		require.ErrorIs(t, m.Halt(), errBroken)
		assert.Equal(t, halts, w.take())
	})
	for _, parent := range [][2]string{
		{`<Timeout msec="1">`, `</Timeout>`},
		{`<ReactiveSequence><ScriptCondition code="go"/>`, `</ReactiveSequence>`},
		{`<Inverter _while="go">`, `</Inverter>`},
	} {
		t.Run(parent[0], func(t *testing.T) {
			w := returning(nil)
			m := compile(t, document(parent[0]+leaves+parent[1])).NewMachine(w)
			require.NoError(t, m.Set("go", bt.Bool(true)))
			tick(t, m, 0)
			w.take()
			require.NoError(t, m.Set("go", bt.Bool(false)))
			_, err := m.Tick(time.Second)
			require.ErrorIs(t, err, errBroken)
			require.NoError(t, m.Halt())
			assert.Equal(t, halts, w.take())
		})
	}
}

func TestALeafThatIsNotRunningIsNotHaltedAfterItsConditionFaults(t *testing.T) {
	for attribute, want := range map[string]string{"_skipIf": "", "_onSuccess": "A"} {
		w := returning(map[string]bt.Status{"A": bt.Success})
		m := compile(t, document(`<Sequence><Leaf name="A" `+attribute+`="missing"/></Sequence>`)).NewMachine(w)
		_, err := m.Tick(0)
		require.ErrorContains(t, err, `A: in `+attribute+`="missing": "missing" is not on the blackboard`)
		require.NoError(t, m.Halt())
		assert.Equal(t, want, w.take())
	}
}

func TestALoopThatNeverYieldsIsAFault(t *testing.T) {
	registry := testRegistry(t)
	require.NoError(t, bt.Register(registry, bt.Spec{ID: "Spin", Kind: bt.Decorator}, func(*bt.Builder) bt.Behavior[bt.NoState] {
		return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			for {
				c.TickChild(0)
			}
		}}
	}))
	program, err := tryCompile(document(`<Spin><AlwaysSuccess/></Spin>`), registry, bt.CompileOptions{})
	require.NoError(t, err)
	_, err = program.NewMachine(nil).Tick(0)
	assert.ErrorContains(t, err, "a loop never yields")
}

func TestAnEndlessRepeatYieldsAndWakes(t *testing.T) {
	m := compile(t, document(`<Repeat num_cycles="-1"><AlwaysSuccess/></Repeat>`)).NewMachine(nil)
	assert.Equal(t, bt.Running, tick(t, m, 0))
	assert.True(t, m.Woken())
	key := m.AppendKey(nil)
	tick(t, m, time.Hour)
	assert.Equal(t, key, m.AppendKey(nil))
}

func TestTimers(t *testing.T) {
	w := returning(nil)
	m := compile(t, document(`<ParallelAll><Timeout msec="300"><Leaf name="A"/></Timeout>
		<Timeout msec="200"><Leaf name="B"/></Timeout><Timeout msec="9000"><Leaf name="C"/></Timeout></ParallelAll>`)).NewMachine(w)
	tick(t, m, time.Second)
	deadline, _ := m.NextDeadline()
	assert.Equal(t, 1200*time.Millisecond, deadline)
	tick(t, m, deadline-1)
	assert.Equal(t, "A B C A B C", w.take())
	tick(t, m, 1300*time.Millisecond)
	assert.Equal(t, "!B !A C", w.take(), "earliest deadline first, before the tick")

	pending := m.PendingTimers()
	require.Len(t, pending, 1)
	assert.Equal(t, bt.NodeID(5), pending[0].Node)
	m.Hasten(pending[0].Timer)
	assert.Equal(t, bt.Failure, tick(t, m, 1300*time.Millisecond))
	_, left := m.NextDeadline()
	assert.False(t, left)
}

func TestObserverOrder(t *testing.T) {
	results := map[string]bt.Status{"G": bt.Success}
	w := returning(results)
	program := compile(t, document(`<ReactiveSequence><Leaf name="G"/><Inverter><Leaf name="A"/></Inverter></ReactiveSequence>`))
	m := program.NewMachine(w)
	tick(t, m, 0)
	var seen []string
	m.Observe(&bt.Observer{
		Visited: func(node bt.NodeID, result bt.Status) { seen = append(seen, program.Path(node)+" "+result.String()) },
		Halted:  func(node bt.NodeID) { seen = append(seen, program.Path(node)+" halted") },
	})
	results["G"] = bt.Failure
	tick(t, m, 0)
	assert.Equal(t, []string{"G FAILURE", "A halted", "Inverter::3 halted", "ReactiveSequence::1 FAILURE"}, seen)
}

func TestTickDoesNotAllocate(t *testing.T) {
	program, err := tryCompile(document(`<ReactiveSequence>
		  <Script code="n = n > 16 ? 0 : n + 1"/>
		  <ScriptCondition code="n != 9 &amp;&amp; mode == 'auto' &amp;&amp; !any(scan.ranges[0:2] &lt; 0.5)"/>
		  <ParallelAll _onHalted="halts += 1">
		    <Repeat num_cycles="{n}"><Timeout msec="150"><Sleep msec="500" _onHalted="halts += 1"/></Timeout></Repeat>
		    <Switch2 variable="{n}" case_1="1" case_2="x"><Sleep msec="100"/><AlwaysFailure/><SubTree ID="Sub" k="{n}"/></Switch2>
		    <LoopString queue="a;b" value="{s}"><SetBlackboard value="{s}" output_key="copy" _post="done += 1"/></LoopString>
		    <TryCatch catch_on_halt="true"><Delay delay_msec="300"><AlwaysFailure/></Delay><Sleep msec="1"/></TryCatch>
		    <SkipUnlessUpdated entry="n"><RunOnce><AlwaysSuccess/></RunOnce></SkipUnlessUpdated>
		    <Parallel success_count="{one}"><Sleep msec="200"/><Sleep msec="900"/></Parallel>
		  </ParallelAll>
		</ReactiveSequence>`, tree("Sub", `<Precondition if="k > 3"><Sleep msec="250"/></Precondition>`)),
		testRegistry(t), bt.CompileOptions{Blackboard: map[string]bt.Value{
			"n": bt.Int(0), "halts": bt.Int(0), "done": bt.Int(0), "mode": bt.String("auto"), "one": bt.String("1"),
			"scan": bt.NewRecord(map[string]bt.Value{"ranges": bt.NewList(bt.Float(1), bt.Float(2), bt.Float(0))}),
		}})
	require.NoError(t, err)
	m, now := program.NewMachine(nil), time.Duration(0)
	// AllocsPerRun rounds down, so one run holds all the ticks.
	run := func() {
		for i := 0; i < 1000 && err == nil; i++ {
			now += period
			if _, err = m.Tick(now); err == nil && i%13 == 0 {
				err = m.Halt()
			}
		}
	}
	// The runtime fills its caches for type assertions at random moments, once.
	// An allocation of ours would be in every run.
	allocations := testing.AllocsPerRun(1, run)
	for tries := 0; allocations > 0 && tries < 20; tries++ {
		allocations = testing.AllocsPerRun(1, run)
	}
	require.NoError(t, err)
	assert.Zero(t, allocations)
	for _, key := range []string{"halts", "done"} {
		count, _ := m.Get(key).Int()
		assert.Greater(t, count, int64(100), key)
	}
}

func TestSnapshotBytes(t *testing.T) {
	text := document(`<LoopInt queue="{q}" value="{v}"><Sleep msec="5"/></LoopInt>`)
	m := compile(t, text).NewMachine(nil)
	message := bt.NewRecord(map[string]bt.Value{"id": bt.Uint(7)})
	require.NoError(t, m.Set("q", bt.NewList(bt.Int(1), bt.Int(2))))
	require.NoError(t, m.Set("message", message))
	tick(t, m, 0)
	codec := bt.Codec{
		Encode: func(v bt.Value) ([]byte, bool) { return []byte("ours"), v.Kind() == bt.KindRecord },
		Decode: func([]byte) (bt.Value, error) { return message, nil },
	}
	data := m.Snapshot().Encode(codec)
	assert.Contains(t, string(data), "ours")

	again := compile(t, text)
	snapshot, err := again.DecodeSnapshot(data, codec)
	require.NoError(t, err)
	restored := again.NewMachine(nil)
	require.NoError(t, restored.Restore(snapshot))
	assert.Equal(t, m.Blackboard(), restored.Blackboard())
	assert.Equal(t, m.AppendKey(nil), restored.AppendKey(nil))
	assert.ErrorContains(t, m.Restore(snapshot), "another program")

	_, err = again.DecodeSnapshot(data, bt.Codec{})
	assert.ErrorContains(t, err, "codec")
	_, err = compile(t, document(`<AlwaysSuccess/>`)).DecodeSnapshot(data, codec)
	assert.ErrorContains(t, err, "another tree")
	for length := range data {
		_, err = again.DecodeSnapshot(data[:length], codec)
		assert.Error(t, err, "cut to %d bytes", length)
	}
}

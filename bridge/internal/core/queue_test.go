package core_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

const jobBindings = `
conditions:
  HasJob: {topic: jobs, type: std_msgs/msg/Int32, when: data > 0, queue: 3, store: {data: "{job}"}}
  HasRecent: {topic: jobs, type: std_msgs/msg/Int32, when: "true", queue: 3, max_age: 1s, store: {data: "{job}"}}
  HasOver: {topic: jobs, type: std_msgs/msg/Int32, when: data > least, queue: 3, store: {data: "{job}"}}
  MayWork: {topic: may, type: std_msgs/msg/Bool, when: data}
publishers:
  Do: {topic: done, type: std_msgs/msg/Int32, message: {data: "{job}"}}
`

func worker(take string) string {
	return `<KeepRunningUntilFailure><Sequence><WaitUntil>` + take +
		`</WaitUntil><Do/><Sleep msec="1000"/></Sequence></KeepRunningUntilFailure>`
}

func (r *rig) offer(jobs ...int) {
	for _, job := range jobs {
		r.publish(0, map[string]any{"data": job})
	}
}

func (r *rig) done() (jobs []int) {
	for _, e := range r.effects {
		if e.Kind == core.Publish {
			jobs = append(jobs, int(e.Message.Int("data")))
		}
	}
	return jobs
}

func TestQueueGivesEachAcceptedSampleOnceAndInOrder(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		r := start(t, jobBindings, worker("<HasJob/>"))
		var accepted []int
		for job := 1; job < 30; job++ {
			if len(accepted)-len(r.done()) < 3 {
				accepted = append(accepted, job)
			}
			r.offer(job, -job)
			switch random.IntN(5) {
			case 0:
				r.apply(core.Pause{})
			case 1:
				r.apply(core.Resume{})
			case 2:
				r.run(time.Millisecond)
				saved := r.Snapshot()
				r.core = core.New(r.plan.Setup(), r.now)
				r.View = r.core.View()
				require.NoError(t, r.core.Restore(saved))
			default:
				r.run(time.Duration(random.IntN(1500)) * time.Millisecond)
			}
		}
		r.apply(core.Resume{})
		r.run(5 * time.Second)
		require.Equal(t, accepted, r.done(), "seed %d", seed)
	}
}

func TestQueueSaysWhyItDropsASample(t *testing.T) {
	r := start(t, jobBindings, worker("<HasJob/>"))
	r.offer(0, 1, 2, 3, 4)
	r.run(0)
	require.Subset(t, r.lines, []string{
		"HasJob: dropped {data: 0} from /jobs: when is false for it",
		"HasJob: dropped {data: 4} from /jobs: its queue of 3 is full",
		"HasJob: took {data: 1}, which leaves 2 in its queue",
	})

	r = start(t, jobBindings, worker("<HasRecent/>"))
	r.offer(1, 2)
	r.run(500 * time.Millisecond)
	r.offer(3)
	r.run(5 * time.Second)
	require.Equal(t, []int{1, 3}, r.done())
	require.Contains(t, r.lines, "HasRecent: dropped {data: 2} from /jobs: it has waited for longer than max_age")
}

func TestLeavesShareAQueueUnlessTheirAttributesDiffer(t *testing.T) {
	r := start(t, jobBindings, `<Sequence>
		<HasOver least="0"/><Do/> <HasOver least="0"/><Do/> <HasOver least="1"/><Do/> <HasOver least="0"/><Do/>
	</Sequence>`)
	r.offer(1, 2)
	r.run(time.Second)
	require.Equal(t, []int{1, 2, 2}, r.done())
	require.Equal(t, core.Failed, r.Phase())
}

func TestUsesOfASubtreeShareAQueueUnlessTheirPortsDiffer(t *testing.T) {
	for ports, want := range map[[2]string][]int{
		{`least="1"`, `least="0"`}:        {2, 1},
		{`least="{one}"`, `least="{no}"`}: {2, 1},
		{`least="0"`, `least="0"`}:        {1, 2},
		{`least="{no}"`, `least="{no}"`}:  {1, 2},
	} {
		r := start(t, jobBindings+"blackboard: {one: 1, no: 0}", "", "t.xml", `
			<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main"><Sequence>
			<SubTree ID="Work" `+ports[0]+`/><SubTree ID="Work" `+ports[1]+`/></Sequence></BehaviorTree>
			<BehaviorTree ID="Work"><Sequence><HasOver/><Do/></Sequence></BehaviorTree></root>`)
		r.offer(1, 2)
		r.run(time.Second)
		require.Equal(t, want, r.done(), ports)
	}
}

func TestQueueOutlastsItsTreeAndKnowsARepeatedSample(t *testing.T) {
	r := start(t, jobBindings, `<Sequence><HasJob/><Do/></Sequence>`)
	r.apply(core.PublisherJoined{Publisher: 1, Latched: true})
	for _, job := range []int{1, 2, 1, 2} {
		m, err := r.Endpoints().Topics[0].Type.New(map[string]any{"data": job})
		require.NoError(t, err)
		r.apply(core.Sample{Publisher: 1, Message: m, Sent: time.Duration(job), Arrived: epoch})
	}
	for range 3 {
		r.run(time.Second)
		r.apply(core.Start{Tree: r.tree})
	}
	require.Equal(t, []int{1, 2}, r.done())
}

func TestTickThatIsOutOfDateTakesNoSample(t *testing.T) {
	r := start(t, jobBindings, `<KeepRunningUntilFailure><ForceSuccess><Sequence>
		<Inverter><Inverter><MayWork/></Inverter></Inverter><HasJob/>
	</Sequence></ForceSuccess></KeepRunningUntilFailure>`)
	r.say(false)
	r.run(time.Second)
	r.publish(1, map[string]any{"data": 7})
	r.say(true)
	r.say(false)
	out := r.core.Step(r.now)
	require.True(t, out.Ticked)
	require.False(t, slices.ContainsFunc(out.Notices, func(n core.Notice) bool { return n.Kind == core.Taken }))
	require.Equal(t, []string{"HasJob"}, r.RunningLeaves())
}

func TestQueueRefusesWhatOnlyAGuardCanHave(t *testing.T) {
	_, err := load(`conditions: {J: {topic: j, type: std_msgs/msg/Bool, when: data, queue: 2, hold_for: 1s}}`, "<J/>")
	require.ErrorContains(t, err, "takes no hold_for")
	_, err = load(jobBindings+"invariants: [{while: Do, holds: HasJob}]", worker("<HasJob/>"))
	require.ErrorContains(t, err, "HasJob takes from a queue")
}

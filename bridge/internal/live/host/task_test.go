package host_test

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/leaf"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const workTimeout = 10 * time.Second

// registerWork adds the leaf Work, whose task is the rig's.
func (r *rig) registerWork(registry *executive.Registry) error {
	return leaf.RegisterService(registry, executive.Spec{ID: "Work"}, func(b *executive.Builder) (leaf.ServiceOptions, leaf.Steps) {
		t := leaf.ServiceType(b, "std_srvs/srv/SetBool")
		options := leaf.ServiceOptions{Name: "work", Type: t, ReplyTimeout: workTimeout}
		options.Task = func(ctx context.Context, request *msgs.Message) (*msgs.Message, error) { return r.work(ctx, request) }
		return options, leaf.Steps{
			Message:     func(c *executive.Context) *msgs.Message { return leaf.New(c, t.Request, map[string]any{"data": true}) },
			SuccessWhen: func(_ *executive.Context, answer *msgs.Message) bool { return answer.Bool("success") },
		}
	})
}

func TestASlowTaskAnswersItsLeafAndDelaysNoCancel(t *testing.T) {
	run(t, `<Parallel success_count="1"><Work/>`+guardedDrive+`</Parallel>`, func(r *rig) {
		r.work = func(_ context.Context, request *msgs.Message) (*msgs.Message, error) {
			time.Sleep(5 * time.Second)
			return r.plan.Services[0].Type.Response.New(map[string]any{"success": request.Bool("data")})
		}
		r.say("guard", true)
		r.pass(time.Second)
		r.say("guard", false)
		r.pass(2 * time.Millisecond)
		r.expect(canceled)
		r.pass(3 * time.Second)
		require.Equal(r.t, core.Running, r.View().Phase())
		r.pass(time.Second + period)
		require.Equal(r.t, core.Succeeded, r.View().Phase())
		require.Zero(r.t, r.Stats().Overruns)
		require.Zero(r.t, r.logged("no service server"))
	})
}

func TestATaskThatGivesNoResponseFailsItsLeaf(t *testing.T) {
	for want, work := range map[string]func(*msgs.Message) (*msgs.Message, error){
		"the disk is full":         func(m *msgs.Message) (*msgs.Message, error) { return m, errors.New("the disk is full") },
		"the task panicked: a bug": func(*msgs.Message) (*msgs.Message, error) { panic("a bug") },
		"the task gave neither":    func(*msgs.Message) (*msgs.Message, error) { return nil, nil },
		"the task gave a std_srvs": func(request *msgs.Message) (*msgs.Message, error) { return request, nil },
		"the task did not return": func(*msgs.Message) (*msgs.Message, error) {
			runtime.Goexit()
			return nil, nil
		},
	} {
		run(t, `<Work/>`, func(r *rig) {
			r.work = func(_ context.Context, request *msgs.Message) (*msgs.Message, error) { return work(request) }
			r.pass(period)
			require.Equal(r.t, core.Failed, r.View().Phase())
			require.Equal(r.t, 1, r.logged("Work failed (task_failed): "+want), "%v", r.logs.All())
		})
	}
}

func TestATasksContextEndsWhenItsCallIsNotAwaited(t *testing.T) {
	for name, end := range map[string]func(*rig){
		"halt":    func(r *rig) { r.say("guard", false); r.pass(period) },
		"timeout": func(r *rig) { r.pass(workTimeout) },
		"stop":    func(r *rig) { require.NoError(r.t, r.Finish("asked")) },
		"close":   func(r *rig) { require.NoError(r.t, r.Close()) },
	} {
		run(t, `<Parallel failure_count="2"><Sleep msec="99000"/><ReactiveSequence><Guard/><Work/></ReactiveSequence></Parallel>`, func(r *rig) {
			var running atomic.Int32
			r.work = func(ctx context.Context, _ *msgs.Message) (*msgs.Message, error) {
				running.Add(1)
				defer running.Add(-1)
				<-ctx.Done()
				return nil, ctx.Err()
			}
			r.say("guard", true)
			r.pass(time.Second)
			require.EqualValues(r.t, 1, running.Load(), name)
			end(r)
			synctest.Wait()
			require.Zero(r.t, running.Load(), name)
			require.Zero(r.t, r.logged("task_failed"), "%s: a late error reaches no leaf", name)
		})
	}
}

func TestATaskThatIgnoresItsContextDoesNotPileUp(t *testing.T) {
	run(t, `<KeepRunningUntilFailure><ForceSuccess><Timeout msec="10"><Work/></Timeout></ForceSuccess></KeepRunningUntilFailure>`, func(r *rig) {
		var runs atomic.Int32
		stuck := make(chan struct{})
		r.work = func(context.Context, *msgs.Message) (*msgs.Message, error) {
			runs.Add(1)
			<-stuck
			return nil, errors.New("late")
		}
		r.pass(3 * time.Second)
		require.EqualValues(r.t, 64, runs.Load())
		require.NotZero(r.t, r.logged("64 earlier runs of the task have not returned"))
		close(stuck)
		r.pass(time.Second)
		require.Greater(r.t, runs.Load(), int32(64))
	})
}

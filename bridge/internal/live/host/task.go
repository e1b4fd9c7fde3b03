package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/task"
	"github.com/espalier-bt/espalier/msgs"
)

// mostAbandoned bounds the runs of one task that go on after their context has ended.
const mostAbandoned = 64

// tasks runs the functions that answer calls in place of a server, each on a goroutine of its own.
type tasks struct {
	// reply is safe from any goroutine.
	reply   func(core.ServiceReply)
	running []runningTask
}

// runningTask is one that has not returned. Its cancel is nil once it has been called.
type runningTask struct {
	service int
	call    uint64
	cancel  context.CancelFunc
}

func (t *tasks) call(effect core.Effect, view core.View) error {
	t.cancelUnawaited(view)
	reply := core.ServiceReply{Service: effect.Endpoint, Call: effect.Call}
	if t.abandoned(effect.Endpoint) >= mostAbandoned {
		reply.Problem = fmt.Sprintf("%d earlier runs of the task have not returned: it must return when its context ends", mostAbandoned)
		t.reply(reply)
		return nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	t.running = append(t.running, runningTask{effect.Endpoint, effect.Call, cancel})
	service := view.Tree().Leaves[effect.Node].Service
	go func() {
		// This stands if the task ends its goroutine.
		reply.Problem = "the task did not return"
		defer func() { t.reply(reply) }()
		defer cancel()
		response, err := runTask(ctx, service.Task, effect.Message, service.Type.Response)
		reply.Response, reply.Problem = response, ""
		if err != nil {
			reply.Problem = err.Error()
		}
	}()
	return nil
}

func (h *Host) postReply(reply core.ServiceReply) {
	h.post(func() {
		h.tasks.forget(reply.Call)
		h.receive(reply)
	})
}

// runTask gives a response of the right type, or else an error.
func runTask(ctx context.Context, run task.Func, request *msgs.Message, want *msgs.Type) (_ *msgs.Message, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the task panicked: %v", cause)
		}
	}()
	response, err := run(ctx, request)
	switch {
	case err != nil:
		// Error is the task's code too, and so is called where a panic is caught.
		return nil, errors.New(err.Error())
	case response == nil:
		return nil, errors.New("the task gave neither a response nor an error")
	case response.Type().Name != want.Name:
		return nil, fmt.Errorf("the task gave a %s, and must give a %s", response.Type().Name, want.Name)
	}
	return response, nil
}

func (t *tasks) abandoned(service int) (count int) {
	for _, r := range t.running {
		if r.service == service && r.cancel == nil {
			count++
		}
	}
	return count
}

// cancelUnawaited ends the context of each task whose leaf was halted, or has timed out.
func (t *tasks) cancelUnawaited(view core.View) {
	for i := range t.running {
		if r := &t.running[i]; r.cancel != nil && !view.Awaits(r.call) {
			r.cancel()
			r.cancel = nil
		}
	}
}

func (t *tasks) cancelAll() {
	for _, r := range t.running {
		if r.cancel != nil {
			r.cancel()
		}
	}
}

// forget follows a task's return.
func (t *tasks) forget(call uint64) {
	t.running = slices.DeleteFunc(t.running, func(r runningTask) bool { return r.call == call })
}

// Close does nothing, as a task has no endpoint on the graph.
func (*tasks) Close() error { return nil }

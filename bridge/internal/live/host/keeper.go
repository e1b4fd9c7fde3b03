package host

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/live/outbox"
)

const (
	// saveDelay lets the end of one step share a write with the start of the next, which would else wait for two.
	saveDelay = 20 * time.Millisecond
	// Timers and feedback are written at about this many bytes a second, and no more often than leastRefresh.
	refreshRate  = 1 << 10
	leastRefresh = 8 * time.Second
	saveRetry    = 500 * time.Millisecond
	// DiskPatience is how long an effect may wait for the disk before the mission is given up.
	DiskPatience = 5 * time.Second
)

// Store keeps a mission's state. Write is called on another goroutine, one call at a time.
type Store interface {
	// Write returns once the checkpoint is on the disk, with the bytes that took. Nil stands for no mission.
	Write(*core.Checkpoint) (cost int, err error)
}

// keeper writes a host's state, and holds its effects until that is safe. With no store it does nothing.
type keeper struct {
	host   *Host
	store  Store
	outbox outbox.Outbox
	// released are messages that a new publisher still holds.
	released []core.Effect

	// These are steady times, or core.Never: of the next write, and since when an effect has waited in vain.
	saveAt, waitingSince time.Duration
	refreshAt, retryAt   time.Duration
	// failure is that of the last write.
	failure error

	// suspended, if set, is written in place of the mission's end. After abandoned is set, nothing is written.
	suspended *core.Checkpoint
	abandoned bool
}

func newKeeper(h *Host) keeper {
	return keeper{host: h, store: h.options.Store, saveAt: core.Never, waitingSince: core.Never}
}

func (k *keeper) active() bool { return k.store != nil && !k.abandoned }

func (k *keeper) saveIn(delay time.Duration) { k.saveAt = min(k.saveAt, k.host.clock.steady()+delay) }

// applied follows each event.
func (k *keeper) applied(event core.Event) {
	switch event.(type) {
	case core.Start, core.Restart:
		k.clear("the next one has started before its end could be written")
		k.suspended, k.abandoned, k.released, k.waitingSince = nil, false, nil, core.Never
		k.refreshAt = k.host.clock.steady() + leastRefresh
	case core.Pause:
		// A mission that a restart has left paused gives no notice of it.
		k.outbox.Change()
	case core.SetEntries:
		k.saveIn(saveDelay)
	}
}

// until bounds the wait of a turn.
func (k *keeper) until() time.Duration {
	if !k.active() || k.saveAt == core.Never {
		return core.Never
	}
	return k.saveAt - k.host.clock.steady()
}

// beforeStep keeps the core from taking the wait for the disk for a silent server.
func (k *keeper) beforeStep() {
	var held core.Held
	for _, e := range k.outbox.Held() {
		switch e.Kind {
		case core.SendGoal:
			held.Goals = append(held.Goals, e.Goal)
		case core.CallService:
			held.Calls = append(held.Calls, e.Call)
		}
	}
	if held.Goals != nil || held.Calls != nil {
		k.host.receive(held)
	}
}

// lets tells whether an effect may be done at once. The only messages of a mission that is abandoned are its halt's.
func (k *keeper) lets(e core.Effect) bool {
	return k.store == nil || k.abandoned && e.Kind == core.Publish || k.outbox.Take(e)
}

// afterStep follows the effects that did not have to wait.
func (k *keeper) afterStep(now time.Duration, notices []core.Notice) {
	if !k.active() {
		return
	}
	k.release()
	for i := range notices {
		switch notices[i].Kind {
		case core.MissionPaused, core.MissionEnded:
			k.outbox.Change()
		case core.MissionStarted, core.MissionResumed, core.Queued, core.Taken,
			core.GoalSucceeded, core.LeafFailed, core.GoalHalted, core.CallAnswered, core.CallHalted:
			k.saveIn(saveDelay)
		}
	}
	if now >= k.saveAt || now >= k.refreshAt && k.host.View().Phase() == core.Running {
		k.saveAt, k.refreshAt = core.Never, now+leastRefresh
		k.outbox.Change()
	}
	if !k.outbox.Waits() {
		k.waitingSince = core.Never
	} else if k.waitingSince == core.Never {
		k.waitingSince = now
	}
	if now >= k.retryAt && k.outbox.Begin() {
		k.write()
	}
}

func (k *keeper) release() {
	h, view := k.host, k.host.View()
	leaving, withdrawn := k.outbox.Release(func(e core.Effect) bool {
		if e.Kind == core.CallService {
			return !view.Awaits(e.Call)
		}
		g, tracked := view.Goal(e.Goal)
		return (e.Kind == core.SendGoal || e.Kind == core.StartStream) && (!tracked || g.Claim == goals.Halted)
	}, view.GuardsChanged())
	for _, e := range leaving {
		h.perform(e)
		if e.Kind == core.Publish {
			k.released = append(k.released, e)
		}
	}
	k.withdraw(withdrawn)
	k.released = slices.DeleteFunc(k.released, func(e core.Effect) bool {
		gone := len(h.connections.publishers[e.Endpoint].held) == 0
		if gone && view.Tree().Repeats(e.Node, core.PublisherLeaf) {
			k.saveIn(saveDelay)
		}
		return gone
	})
}

// clear withdraws all that waits for the disk.
func (k *keeper) clear(reason string) {
	withdrawn := k.outbox.Clear()
	k.withdraw(withdrawn)
	if slices.ContainsFunc(withdrawn, func(e core.Effect) bool { return e.Kind == core.Publish }) {
		k.host.log.Error("the mission's last messages were not published, as " + reason)
	}
}

// withdraw tells the core of goals that no server will ever have, so that it does not wait for their stop.
func (k *keeper) withdraw(effects []core.Effect) {
	for _, e := range effects {
		if e.Kind == core.SendGoal {
			rejection := core.GoalResponse{GoalRef: core.GoalRef{Action: e.Endpoint, Goal: e.Goal}}
			k.host.post(func() { k.host.receive(rejection) })
		}
	}
}

func (k *keeper) checkpoint() *core.Checkpoint {
	if k.suspended != nil {
		return k.suspended
	}
	return k.host.View().Checkpoint(slices.Concat(k.released, k.outbox.Held()))
}

func (k *keeper) write() {
	checkpoint := k.checkpoint()
	k.saveAt = core.Never
	go func() {
		cost, err := k.store.Write(checkpoint)
		k.host.post(func() { k.written(cost, err) })
	}()
}

func (k *keeper) written(cost int, err error) {
	now := k.host.clock.steady()
	k.outbox.End(err == nil)
	k.failure = err
	if err != nil {
		k.retryAt = now + saveRetry
		k.host.report.warn("state", "cannot write the mission's state, so nothing new starts: "+err.Error())
		return
	}
	k.waitingSince, k.refreshAt = core.Never, now+max(leastRefresh, time.Duration(cost/refreshRate)*time.Second)
}

// stuck says why the mission cannot go on, if an effect has waited too long.
func (k *keeper) stuck() (reason string) {
	if !k.active() || k.waitingSince == core.Never || k.host.clock.steady() < k.waitingSince+DiskPatience {
		return ""
	}
	if k.failure != nil {
		return "its state cannot be written: " + k.failure.Error()
	}
	return fmt.Sprintf("its state cannot be written: the disk has not answered for %v", DiskPatience)
}

// settled tells whether there is nothing more to wait for.
func (k *keeper) settled() bool {
	return !k.active() || len(k.outbox.Held()) == 0 && (k.outbox.Saved() || k.failure != nil)
}

// Unsaved is an error if the next start would not find what it should.
func (h *Host) Unsaved() error {
	k := &h.keeper
	if !k.active() || k.outbox.Saved() {
		return nil
	}
	return errors.Join(errors.New("the mission's last state was not written, so the next start finds an earlier one"),
		k.failure)
}

// Suspend has the next start take the mission up where it is now, although it is about to be stopped.
func (h *Host) Suspend() {
	if k := &h.keeper; k.active() && h.View().Phase().Live() {
		k.suspended = k.checkpoint()
		k.outbox.Change()
	}
}

// GiveUp has the next start begin afresh, even if the disk holds a mission that this
// host has suspended, broken off or never taken up. No tree may be live.
func (h *Host) GiveUp() {
	k := &h.keeper
	if k.store == nil {
		return
	}
	k.suspended, k.abandoned, k.failure, k.waitingSince = nil, false, nil, core.Never
	k.outbox.Change()
	if !h.ready && k.outbox.Begin() {
		// No step will write it. Nothing has started either, so no stop waits for this.
		k.written(k.store.Write(nil))
	}
}

// breakOff ends the mission for a fault of the machine. The disk keeps the last state
// that was safe, as after a loss of power, and what was decided since never leaves.
func (h *Host) breakOff(reason string) {
	k := &h.keeper
	k.clear(reason)
	k.abandoned = k.abandoned || h.View().Phase().Live()
	h.receive(core.Stop{Fault: true, Reason: reason})
}

package state

import (
	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

// This file models the executive's process: its tick, its link to the guardian and its journal.
// Each move reports whether it was possible.

func (w *world) startRun() {
	w.executive = executive{alive: true, run: w.executive.run + 1}
	w.heartbeat, w.lockOpen = Heartbeat{}, false
	var listed []journal.Entry
	for i := range w.plans {
		if w.leaves[i].onDisk {
			listed = append(listed, w.entry(i))
		}
	}
	w.executive.supervisor.Inherit(listed)
	w.executive.supervisor.SetUp(Message{Verb: AddLock, Lock: modelLock})
	w.guardian = guardianProcess{Guardian: *NewGuardian(modelTiming), alive: true}
}

// beat halts every leaf if the guardian has taken over.
func (w *world) beat() bool {
	if !w.executive.alive || w.executive.sending > 0 {
		return false
	}
	unseen := !w.heartbeat.Read().Aware
	takenOver := w.heartbeat.Beat()
	w.require(takenOver == unseen, "the executive is not told of a takeover exactly once")
	for i := range w.plans {
		if l := &w.leaves[i]; takenOver && w.own(i) && l.phase > idle && l.phase < ended {
			l.phase, l.takenOver = halted, true
		}
	}
	return true
}

// advance takes a leaf to its next phase, unless that needs a release.
func (w *world) advance(i int) bool {
	l, e := &w.leaves[i], &w.executive
	if !w.own(i) || e.sending > 0 || l.phase == registered || l.phase == forgotten {
		return false
	}
	switch l.phase {
	case idle:
		// Two streams on one topic do not run at once, and nothing is in grace by now.
		for j := range w.plans {
			other := w.leaves[j].phase
			if w.own(j) && w.plans[i].stream && w.plans[j].stream && other > idle && other < forgotten {
				return false
			}
		}
		for j := range w.plans {
			w.leaves[j].takenOver = false
		}
		w.heartbeat.Unmute()
		e.supervisor.Register(w.entry(i), !w.plans[i].shared, Never)
	case released:
		if !w.plans[i].stream {
			l.motion = onItsWay
		}
	case halted:
		if l.motion == onItsWay {
			return false
		}
		if l.motion == moving {
			l.motion = still
		}
	case ended:
		w.lockOpen, l.takenOver = false, false
		e.supervisor.Forget(w.entry(i).ID)
	}
	l.phase++
	return true
}

// haltUnstarted drops a leaf that has not moved.
func (w *world) haltUnstarted(i int) bool {
	l := &w.leaves[i]
	if !w.own(i) || w.executive.sending > 0 || l.phase != registered && l.phase != released {
		return false
	}
	l.phase = ended
	return true
}

// beginSend sets out to open the lock, and for a running stream to publish a moving command.
func (w *world) beginSend(i int) bool {
	l, e := &w.leaves[i], &w.executive
	if !w.own(i) || e.sending > 0 || l.phase != started && !l.takenOver {
		return false
	}
	e.sending, e.allowed = i+1, w.heartbeat.BeginSend()
	mayMove := w.heartbeat.Read().Aware && !l.takenOver
	w.require(!e.allowed || mayMove, "a message that lets the robot move leaves after a takeover")
	w.require(e.allowed || !mayMove, "a healthy executive's message is dropped")
	return true
}

func (w *world) endSend() bool {
	e := &w.executive
	if !e.alive || e.sending == 0 {
		return false
	}
	if e.allowed {
		w.publish()
	} else {
		w.heartbeat.EndSend()
		e.sending = 0
	}
	return true
}

func (w *world) publish() {
	e := &w.executive
	if w.plans[e.sending-1].stream {
		w.leaves[e.sending-1].motion = moving
	}
	w.lockOpen, e.allowed = true, false
}

func (w *world) tell() bool {
	if !w.executive.alive || w.guardian.lost {
		return false
	}
	orders := w.executive.supervisor.Orders()
	w.guardian.send(orders)
	return len(orders) > 0
}

func (g *guardianProcess) send(orders []Message) {
	g.orders = append(g.orders, orders...)
	for _, order := range orders {
		if order.Verb == Watch || order.Verb == Stop {
			g.told[leafOf(order.ID)] = true
		}
	}
}

func (w *world) readReport() bool {
	g := &w.guardian
	if !w.executive.alive || len(g.reports) == 0 {
		return false
	}
	report := g.reports[0]
	g.reports = g.reports[1:]
	w.progress(leafOf(report.ID), w.executive.supervisor.Report(report))
	return true
}

// progress holds the checks of what may start.
func (w *world) progress(i int, progress Progress) {
	l, g := &w.leaves[i], &w.guardian
	l.awaitsDisk = progress == AwaitsJournal || l.awaitsDisk && progress == Pending
	if progress != Released {
		return
	}
	w.require(l.phase != released && l.phase != started, "an entry is released twice")
	w.require(l.onDisk || l.unjournaled, "an entry is released before it is journaled")
	// A guardian's death cannot be known at once, but what it knew before counts until then.
	ready := g.serverReady
	if w.plans[i].stream {
		ready = g.heard()
	}
	w.require(!g.lost && (!g.alive || g.told[i] && ready), "an entry is released before the guardian can stop it")
	for j, plan := range w.plans {
		hadCancel := w.plans[i].shared && !plan.stream && (!g.alive || g.cancelling[j] && g.serverReady)
		w.require(w.own(j) || !w.moves(j) || hadCancel, "an entry is released before an earlier run's has stopped")
	}
	if l.phase == registered {
		l.phase = released
	}
}

// writeJournal takes the list of entries in one move, and has it on the disk in the next.
func (w *world) writeJournal() (changes bool) {
	e := &w.executive
	if !e.alive {
		return false
	}
	if e.writing {
		e.writing = false
		for i := range w.plans {
			w.leaves[i].onDisk, w.leaves[i].inWrite = w.leaves[i].inWrite, false
		}
		for i := range w.plans {
			if w.leaves[i].onDisk {
				progress, _ := e.supervisor.Journaled(w.entry(i).ID)
				w.progress(i, progress)
			}
		}
		return true
	}
	var listed [maxLeaves]bool
	for _, entry := range e.supervisor.Entries() {
		listed[leafOf(entry.ID)] = true
	}
	for i := range w.plans {
		e.writing = e.writing || listed[i] != w.leaves[i].onDisk
	}
	for i := range w.plans {
		w.leaves[i].inWrite = e.writing && listed[i]
	}
	return e.writing
}

func (w *world) giveUpOnDisk(i int) bool {
	l := &w.leaves[i]
	// Without the journal the next run has nothing to go by, so only the last run's disk is slow.
	if !w.own(i) || !l.awaitsDisk || w.plans[len(w.plans)-1].run != w.executive.run {
		return false
	}
	l.awaitsDisk, l.unjournaled = false, true
	progress, _ := w.executive.supervisor.Journaled(w.entry(i).ID)
	w.progress(i, progress)
	return true
}

func (w *world) noticeLoss() bool {
	g := &w.guardian
	if !w.executive.alive || g.alive || g.lost || len(g.reports) > 0 {
		return false
	}
	w.executive.supervisor.GuardianLost()
	g.lost = true
	return true
}

func (w *world) replaceGuardian() bool {
	if !w.executive.alive || !w.guardian.lost {
		return false
	}
	w.guardian = guardianProcess{Guardian: *NewGuardian(modelTiming), alive: true, replacement: true}
	return true
}

func (w *world) die() bool {
	if !w.executive.alive {
		return false
	}
	w.executive = executive{run: w.executive.run}
	w.guardian.reports = nil
	for i := range w.plans {
		if l := &w.leaves[i]; w.plans[i].run <= w.executive.run {
			*l = leaf{phase: forgotten, motion: l.motion, onDisk: l.onDisk, unjournaled: l.unjournaled}
		}
	}
	return true
}

// exit may leave entries behind, as when a goal has not stopped in time.
func (w *world) exit() bool {
	if !w.executive.alive || w.executive.sending > 0 {
		return false
	}
	orders, _ := w.executive.supervisor.LastOrders()
	w.guardian.send(orders)
	return w.die()
}

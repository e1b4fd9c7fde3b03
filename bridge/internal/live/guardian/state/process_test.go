package state

// This file models the guardian's process and the graph. Each move reports whether it was possible.

// turn is the driver's loop: it steps the guardian, and carries out the output.
func (w *world) turn() {
	g := &w.guardian
	if g.opened {
		g.Subscribers(w.now, modelTopic, g.matched)
	}
	out := g.Step(w.now, w.heartbeat.Read())
	if out.Frozen {
		w.heartbeat.TakeOver()
		w.takeovers++
	}
	for range out.Stops {
		w.deliverStop()
	}
	for _, taken := range out.Taken {
		i := leafOf(taken.ID)
		g.cancelling[i] = taken.Stream == nil
		w.require(!w.healthy(i), "a healthy executive's entry is stopped")
		w.require(taken.Stream == nil || len(out.Stops) > 0, "a stream's stop is not sent at once")
		w.require(taken.Stream == nil || len(out.Locks) == 0 || !out.Frozen, "the lock can overtake a stream's stop")
	}
	for range out.Locks {
		w.lockOpen, w.lockedAt = false, append(w.lockedAt, w.now)
		for i := range w.plans {
			w.require(!w.healthy(i) || g.replacement, "the guardian shuts a healthy executive's lock")
		}
	}
	w.report(out.Reports)
	if done, _ := g.Done(); done {
		*g = guardianProcess{}
	}
}

// healthy is a running leaf of an executive that has not been taken for frozen.
func (w *world) healthy(i int) bool {
	return w.own(i) && w.leaves[i].phase == started && w.heartbeat.Read().Aware
}

func (w *world) report(reports []Message) {
	if w.executive.alive {
		w.guardian.reports = append(w.guardian.reports, reports...)
	}
}

func (w *world) deliverStop() {
	if !w.guardian.heard() {
		return
	}
	if w.loseStop {
		w.loseStop = false
		return
	}
	for i, plan := range w.plans {
		w.require(!plan.stream || !w.healthy(i) || w.guardian.replacement, "the guardian's stop meets a healthy stream")
		if plan.stream && w.moves(i) {
			w.leaves[i].motion = still
		}
	}
}

func (w *world) readOrder() bool {
	g := &w.guardian
	switch {
	case !g.alive || g.ordersEnded || len(g.orders) == 0 && w.executive.alive:
		return false
	case len(g.orders) == 0:
		g.ordersEnded = true
		g.OrdersEnded()
	default:
		g.opened = g.opened || g.orders[0].Stream != nil
		g.Obey(g.orders[0])
		g.orders = g.orders[1:]
	}
	w.turn()
	return true
}

// passTime gives the guardian a turn only if it has asked for one.
func (w *world) passTime() bool {
	g := &w.guardian
	if !g.alive {
		return false
	}
	// The guardian assumes that discovery takes less than NoSubscriberTime.
	if g.age+1 >= modelTiming.NoSubscriberTime {
		w.findSubscriber()
	}
	w.now++
	if g.opened {
		g.age++
	}
	if g.alive && g.Deadline() <= w.now {
		w.turn()
	}
	return true
}

func (w *world) findSubscriber() bool {
	g := &w.guardian
	if !g.alive || !g.opened || g.matched {
		return false
	}
	g.matched, g.age = true, 0
	w.turn()
	return true
}

func (w *world) findServer() bool {
	g := &w.guardian
	if !g.alive || g.serverReady || w.plans[0].stream && w.plans[len(w.plans)-1].stream {
		return false
	}
	g.serverReady = true
	g.ServerReady(modelAction, true)
	w.turn()
	return true
}

// answerCancel is the server's answer to the guardian, which goes on cancelling until the goal has ended.
func (w *world) answerCancel(i int) bool {
	g, l := &w.guardian, &w.leaves[i]
	if !g.alive || !g.cancelling[i] || !g.serverReady {
		return false
	}
	news := Ended
	switch known := l.motion >= moving; {
	case !known && g.denied[i]:
		return false
	case !known:
		g.denied[i], news = true, ProbablyEnded
	case g.denied[i]:
		g.denied[i], news = false, Running
	default:
		l.motion, g.cancelling[i] = still, false
	}
	w.report(g.GoalIs(w.entry(i).ID, news))
	w.turn()
	return true
}

func (w *world) acceptGoal(i int) bool {
	if w.leaves[i].motion != onItsWay {
		return false
	}
	w.leaves[i].motion = moving
	return true
}

func (w *world) killGuardian() bool {
	if !w.guardian.alive || w.kills == 0 {
		return false
	}
	w.kills--
	w.guardian = guardianProcess{reports: w.guardian.reports}
	return true
}

// restart starts the next run. A guardian that is left does no more good, and must let go of the lock.
func (w *world) restart() bool {
	if w.executive.alive || w.plans[len(w.plans)-1].run == w.executive.run || w.guardian.alive && !w.guardian.ordersEnded {
		return false
	}
	if w.guardian.alive {
		old := w.clone()
		old.guardian.PublisherJoined(modelLock.Topic.Name)
		for range 2 * modelLock.Period {
			old.passTime()
		}
		w.require(len(old.lockedAt) == 0, "the old guardian contradicts the next executive's lock")
	}
	for i := range w.plans {
		w.acceptGoal(i)
	}
	w.startRun()
	return true
}

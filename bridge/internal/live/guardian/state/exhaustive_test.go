package state

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type move struct {
	name string
	make func(*world) bool
}

func allMoves(leaves int) []move {
	moves := []move{
		{"executive beats", (*world).beat}, {"executive goes on with its send", (*world).endSend},
		{"supervisor sends orders", (*world).tell}, {"supervisor reads a report", (*world).readReport},
		{"journal write goes on", (*world).writeJournal}, {"supervisor notices the loss", (*world).noticeLoss},
		{"another guardian starts", (*world).replaceGuardian}, {"executive dies", (*world).die},
		{"executive exits", (*world).exit}, {"executive restarts", (*world).restart},
		{"guardian reads an order", (*world).readOrder}, {"time passes", (*world).passTime},
		{"guardian finds the base", (*world).findSubscriber}, {"guardian finds the server", (*world).findServer},
		{"guardian is killed", (*world).killGuardian},
	}
	for i := range leaves {
		of := func(name string, make func(*world, int) bool) move {
			return move{fmt.Sprintf("leaf %d %s", i, name), func(w *world) bool { return make(w, i) }}
		}
		moves = append(moves, of("advances", (*world).advance), of("is halted unstarted", (*world).haltUnstarted),
			of("begins a send", (*world).beginSend), of("gives up on the disk", (*world).giveUpOnDisk),
			of("is accepted", (*world).acceptGoal), of("has its cancel answered", (*world).answerCancel))
	}
	return moves
}

// settleTime is longer than the guardian needs for anything but lingering.
const settleTime = 8

// runGuardian lets the guardian and the graph do all that they can, and then one step of time pass.
func (w *world) runGuardian() {
	for busy := true; busy; {
		busy = w.readOrder() || w.findServer() || w.findSubscriber()
		for i := range w.plans {
			busy = busy || w.answerCancel(i)
		}
	}
	w.passTime()
}

// checkAlone leaves the guardian alone with an executive that never moves again, be it frozen or dead.
func (w *world) checkAlone() {
	g := &w.guardian
	var covered []int
	for i := range w.plans {
		// A new guardian that the executive had no time to tell is the loss of both processes.
		if g.told[i] || !g.replacement && w.plans[i].run == w.executive.run {
			covered = append(covered, i)
		}
	}
	takesOver := g.executive == turning && slices.ContainsFunc(covered, w.healthy)
	dead, locked := !w.executive.alive, len(covered) > 0
	runsOut := g.executive == gone && g.goneAt+modelTiming.LingerTime <= w.now+settleTime
	w.loseStop = takesOver
	for step := range settleTime + 1 {
		for i := range w.plans {
			// A slow server accepts a goal long after it has called it unknown.
			if step == settleTime-2 {
				w.acceptGoal(i)
			}
		}
		w.runGuardian()
	}
	for _, i := range covered {
		w.require(!w.moves(i) || runsOut, "the guardian leaves the robot moving")
	}
	w.require(!w.lockOpen || !locked || g.replacement, "the guardian leaves the lock open")
	if takesOver && !dead {
		w.require(len(w.lockedAt) > 0 && w.lockedAt[len(w.lockedAt)-1] == w.now, "the guardian does not repeat the lock")
	}
	for step := 0; dead && g.alive; step++ {
		w.runGuardian()
		if step > int(modelTiming.LingerTime) {
			w.require(false, "the guardian never exits")
			return
		}
	}
}

// checkProgress lets a healthy executive carry on: what it has registered must be released.
func (w *world) checkProgress() {
	for w.endSend() {
	}
	for range settleTime {
		w.beat()
		for w.noticeLoss() || w.replaceGuardian() || w.tell() || w.readReport() || w.writeJournal() {
		}
		w.runGuardian()
	}
	w.require(w.takeovers == 0, "a turning executive is taken for frozen")
	w.require(len(w.guardian.locks) == 1 && !w.guardian.locks[0].held(), "the guardian lacks the lock, or keeps it")
	for i, plan := range w.plans {
		l := w.leaves[i]
		needed := w.own(i) && l.phase > idle && l.phase < forgotten
		w.require(l.phase != registered, "an entry is never released")
		w.require(!needed || w.guardian.told[i], "the guardian is never told of an entry")
		w.require(l.onDisk == needed, "the journal does not follow the entries")
		w.require(plan.run >= w.executive.run || !w.moves(i), "an earlier run's entry is never stopped")
		w.require(!w.own(i) || needed || !slices.ContainsFunc(w.guardian.entries, func(e guarded) bool {
			return leafOf(e.ID) == i
		}), "the guardian keeps a forgotten entry")
	}
}

// check gives what is wrong with a world, or with its future.
func (w *world) check() string {
	for i, l := range w.leaves[:len(w.plans)] {
		w.require(!w.moves(i) || l.onDisk || l.unjournaled, "the journal lacks an entry that moves the robot")
	}
	if w.violation == "" && w.guardian.alive {
		alone := w.clone()
		alone.checkAlone()
		w.require(alone.violation == "", "with no more of the executive, "+alone.violation)
	}
	if w.violation == "" && w.executive.alive {
		healthy := w.clone()
		healthy.checkProgress()
		w.require(healthy.violation == "", "with no more faults, "+healthy.violation)
	}
	return w.violation
}

// explore visits every world that the moves can reach, nearest first.
func explore(t *testing.T, faults faults, plans []leafPlan) {
	type visit struct {
		from *visit
		move string
	}
	type pending struct {
		*world
		*visit
	}
	first := &world{plans: plans, faults: faults}
	first.startRun()
	if faults.inherited {
		first.leaves[0] = leaf{phase: forgotten, motion: moving, onDisk: true}
		first.startRun()
	}
	moves, seen, queue := allMoves(len(plans)), map[string]bool{first.key(): true}, []pending{{first, nil}}
	for ; len(queue) > 0; queue = queue[1:] {
		next := queue[0].clone()
		for _, m := range moves {
			if !m.make(next) {
				continue
			}
			for !faults.slowDisk && next.writeJournal() {
			}
			if key := next.key(); !seen[key] || next.violation != "" {
				seen[key] = true
				path := &visit{queue[0].visit, m.name}
				if violation := next.check(); violation != "" {
					var steps []string
					for ; path != nil; path = path.from {
						steps = slices.Insert(steps, 0, path.move)
					}
					require.FailNow(t, violation, strings.Join(steps, "\n"))
				}
				if faults.death || next.executive.alive {
					queue = append(queue, pending{next, path})
				}
			}
			next = queue[0].clone()
		}
		queue[0] = pending{}
	}
	t.Logf("%d states", len(seen))
}

var (
	firstGoal    = leafPlan{run: 1}
	firstStream  = leafPlan{run: 1, stream: true}
	secondGoal   = leafPlan{run: 2}
	secondStream = leafPlan{run: 2, stream: true}
	secondShared = leafPlan{run: 2, shared: true}
)

func exploreAll(t *testing.T, faults faults, cases ...[]leafPlan) {
	for _, plans := range cases {
		t.Run(fmt.Sprint(plans), func(t *testing.T) { explore(t, faults, plans) })
	}
}

func TestEveryOrderOfOneEntry(t *testing.T) {
	exploreAll(t, faults{kills: 1, death: true, slowDisk: true}, []leafPlan{firstGoal}, []leafPlan{firstStream})
}

func TestEveryOrderAfterARestart(t *testing.T) {
	exploreAll(t, faults{kills: 1, inherited: true}, []leafPlan{firstGoal, secondGoal},
		[]leafPlan{firstGoal, secondShared}, []leafPlan{firstStream, secondShared}, []leafPlan{firstStream, secondStream})
}

func TestEveryOrderOfTwoStreamsInTurn(t *testing.T) {
	exploreAll(t, faults{}, []leafPlan{firstStream, firstStream})
}

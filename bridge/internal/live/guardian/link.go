package guardian

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/google/uuid"
)

const (
	// A guardian whose loop is seen still this many times, a second apart, is replaced.
	healthChecks = 5
	// Restarts are at once, and then ever slower up to longestRestartGap while the guardian keeps dying young.
	firstRestartGap   = 50 * time.Millisecond
	longestRestartGap = 5 * time.Second
	pipePatience      = 2 * time.Second
	exitPatience      = 2 * time.Second
)

// link is one guardian process, and what it has been told.
type link struct {
	process *os.Process
	orders  *os.File
	exited  chan struct{}

	matched int
	told    map[uuid.UUID]bool
}

func (s *Supervisor) spawn() (*link, error) {
	text, err := json.Marshal(s.settings)
	if err != nil {
		return nil, err
	}
	ordersOut, ordersIn, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	reportsOut, reportsIn, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, ordersOut.Close(), ordersIn.Close())
	}
	cmd := &exec.Cmd{
		// This path is the running program even after an upgrade has replaced its file.
		Path:        "/proc/self/exe",
		Args:        []string{"espalier-guardian"},
		Env:         append(os.Environ(), roleVariable+"="+string(text)),
		Stderr:      os.Stderr,
		ExtraFiles:  []*os.File{ordersOut, reportsIn, s.pulseFile},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := errors.Join(cmd.Start(), ordersOut.Close(), reportsIn.Close()); err != nil {
		return nil, errors.Join(err, ordersIn.Close(), reportsOut.Close())
	}
	l := &link{process: cmd.Process, orders: ordersIn, exited: make(chan struct{}), told: map[uuid.UUID]bool{}}
	go func() {
		s.readReports(reportsOut)
		// The guardian logs its own failures, and any exit is handled alike.
		_, _ = reportsOut.Close(), cmd.Wait()
		close(l.exited)
	}()
	return l, nil
}

func (s *Supervisor) readReports(pipe *os.File) {
	reports := json.NewDecoder(pipe)
	for report := (message{}); reports.Decode(&report) == nil; {
		if report.Verb == verbWatching {
			s.advance(report.Goal, func(g *goal) { g.watched = true })
			continue
		}
		s.change(func() {
			// Our own goals stay until our own tracker has seen them end.
			if s.goals[report.Goal].stale {
				delete(s.goals, report.Goal)
			}
		})
	}
}

// keepGuardian replaces the guardian whenever it dies or hangs, until Close.
func (s *Supervisor) keepGuardian(l *link) {
	defer close(s.linkDone)
	gap := time.Duration(0)
	for {
		began := time.Now()
		if l != nil {
			err := s.serve(l)
			if err == nil {
				s.dismiss(l)
				return
			}
			s.log.Error(fmt.Sprintf("the guardian %v: starting another", err))
			// Killed before its pipe closes, or it would cancel the goals of a live executive.
			_ = l.process.Kill()
			<-l.exited
			_ = l.orders.Close()
		}
		if time.Since(began) > longestRestartGap {
			gap = 0
		}
		select {
		case <-s.closing:
			return
		case <-time.After(gap):
		}
		gap = min(max(2*gap, firstRestartGap), longestRestartGap)
		var err error
		if l, err = s.spawn(); err != nil {
			s.log.Error(fmt.Sprintf("cannot start the guardian, so no new goal can be sent: %v", err))
		}
	}
}

// serve keeps a guardian up to date. It returns nil on Close.
func (s *Supervisor) serve(l *link) error {
	health := time.NewTicker(time.Second)
	defer health.Stop()
	lastTurn, stillChecks := s.pulse.guardian.Load(), 0
	for {
		if err := l.tell(s.wanted()); err != nil {
			return fmt.Errorf("takes no orders (%w)", err)
		}
		select {
		case <-s.linkNews:
		case <-s.closing:
			return nil
		case <-l.exited:
			return errors.New("has died")
		case <-health.C:
			if turn := s.pulse.guardian.Load(); turn != lastTurn {
				lastTurn, stillChecks = turn, 0
			} else if stillChecks++; stillChecks >= healthChecks {
				return errors.New("is frozen")
			}
		}
	}
}

// dismiss closes the pipe, which has the guardian cancel what it still holds and exit.
func (s *Supervisor) dismiss(l *link) {
	actions, goals := s.wanted()
	// A guardian that cannot be told cancels goals that have ended, which does no harm.
	_, _ = l.tell(actions, goals), l.orders.Close()
	if len(goals) > 0 {
		return
	}
	select {
	case <-l.exited:
	case <-time.After(exitPatience):
		_ = l.process.Kill()
		<-l.exited
	}
}

func (l *link) tell(actions []string, goals map[uuid.UUID]goal) error {
	var orders []message
	for ; l.matched < len(actions); l.matched++ {
		orders = append(orders, message{Verb: verbMatch, Action: actions[l.matched]})
	}
	for id := range l.told {
		if _, wanted := goals[id]; !wanted {
			delete(l.told, id)
			orders = append(orders, message{Verb: verbForget, Goal: id})
		}
	}
	// Stale goals go first, so that no new one is let through ahead of them.
	for _, v := range []verb{verbStop, verbWatch} {
		for id, g := range goals {
			if !l.told[id] && g.stale == (v == verbStop) {
				l.told[id] = true
				orders = append(orders, message{Verb: v, Goal: id, Action: g.action, Exclusive: g.exclusive})
			}
		}
	}
	if err := l.orders.SetWriteDeadline(time.Now().Add(pipePatience)); err != nil {
		return err
	}
	pipe := json.NewEncoder(l.orders)
	for _, order := range orders {
		if err := pipe.Encode(order); err != nil {
			return err
		}
	}
	return nil
}

package guardian

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/live/guardian/state"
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

// link is one guardian process.
type link struct {
	process *os.Process
	orders  *os.File
	exited  chan struct{}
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
		ExtraFiles:  []*os.File{ordersOut, reportsIn, s.heartbeat.file},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := errors.Join(cmd.Start(), ordersOut.Close(), reportsIn.Close()); err != nil {
		return nil, errors.Join(err, ordersIn.Close(), reportsOut.Close())
	}
	l := &link{process: cmd.Process, orders: ordersIn, exited: make(chan struct{})}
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
	for {
		var report state.Message
		if reports.Decode(&report) != nil {
			return
		}
		s.mu.Lock()
		progress := s.state.Report(report)
		s.mu.Unlock()
		s.advance(report.ID, progress)
		if report.Verb != state.Watching {
			wake(s.linkNews)
			wake(s.journalNews)
		}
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
			s.change(s.state.GuardianLost)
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
		l, err = s.spawn()
		if err != nil {
			s.log.Error(fmt.Sprintf("cannot start the guardian, so no goal or stream can start: %v", err))
		}
	}
}

// serve keeps a guardian up to date. It returns nil on Close.
func (s *Supervisor) serve(l *link) error {
	health := time.NewTicker(time.Second)
	defer health.Stop()
	lastTurn, stillChecks := s.heartbeat.GuardianTurns(), 0
	for {
		s.mu.Lock()
		orders := s.state.Orders()
		s.mu.Unlock()
		if err := l.tell(orders); err != nil {
			return fmt.Errorf("takes no orders (%w)", err)
		}
		select {
		case <-s.linkNews:
		case <-s.closing:
			return nil
		case <-l.exited:
			return errors.New("has died")
		case <-health.C:
			stillChecks++
			if turn := s.heartbeat.GuardianTurns(); turn != lastTurn {
				lastTurn, stillChecks = turn, 0
			}
			if stillChecks >= healthChecks {
				return errors.New("is frozen")
			}
		}
	}
}

// dismiss closes the pipe, which has the guardian stop what it still holds and exit.
func (s *Supervisor) dismiss(l *link) {
	s.mu.Lock()
	orders, stays := s.state.LastOrders()
	s.mu.Unlock()
	// A guardian that cannot be told cancels goals that have ended, which does no harm.
	_, _ = l.tell(orders), l.orders.Close()
	if stays {
		return
	}
	select {
	case <-l.exited:
	case <-time.After(exitPatience):
		_ = l.process.Kill()
		<-l.exited
	}
}

func (l *link) tell(orders []state.Message) error {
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

package demo

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/internal/sim/model"
)

const (
	redrawEvery = 50 * time.Millisecond
	robotStep   = 10 * time.Millisecond
	// A piped demo shows the tree and the map at its start, its end and its first few stops.
	stopsWithPanel = 2
)

// update is a report from the mission or from the robot.
type update struct {
	at       time.Time
	progress *bridge.Progress
	record   *model.Record
}

// screen shows a demo from a goroutine of its own, so that no reader delays a tick.
type screen struct {
	out      io.Writer
	terminal *os.File
	title    string
	began    time.Time

	mu         sync.Mutex
	queue      []update
	stop, done chan struct{}

	mission bridge.Progress
	topView topView
	lines   []string
	stops   int
	// drawn counts the terminal's lines that the next redraw replaces.
	drawn int
}

func newScreen(out io.Writer, title string) *screen {
	s := &screen{out: out, title: title, began: time.Now(), stop: make(chan struct{}), done: make(chan struct{})}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		s.terminal = file
	}
	go s.show()
	return s
}

func (s *screen) post(u update) {
	u.at = time.Now()
	if u.record != nil && u.record.Type == model.RecordEvent {
		// The mission may react to an event before its record arrives, so date the record one step back.
		u.at = u.at.Add(-robotStep)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, u)
}

func (s *screen) close() {
	close(s.stop)
	<-s.done
}

func (s *screen) show() {
	defer close(s.done)
	fmt.Fprintf(s.out, "%s\n\n", s.title)
	ticker := time.NewTicker(redrawEvery)
	defer ticker.Stop()
	for open := true; open; {
		select {
		case <-ticker.C:
		case <-s.stop:
			open = false
		}
		s.mu.Lock()
		updates := s.queue
		s.queue = nil
		s.mu.Unlock()
		slices.SortStableFunc(updates, func(a, b update) int { return a.at.Compare(b.at) })
		for _, u := range updates {
			s.take(u)
		}
		if s.terminal != nil {
			s.redraw(open)
		} else {
			s.flushLines()
		}
	}
}

func (s *screen) take(u update) {
	say := func(who, text string) {
		s.lines = append(s.lines, fmt.Sprintf("%6.2fs  %-7s  %s", u.at.Sub(s.began).Seconds(), who, text))
	}
	if u.progress != nil {
		first := s.mission.Nodes == nil
		s.mission = *u.progress
		if first {
			s.printPanel()
		}
		for _, event := range u.progress.Events {
			say("mission", event)
		}
		return
	}
	record := u.record
	s.topView.take(record)
	if who, text := describeRecord(record); text != "" {
		say(who, text)
	}
	stopped := record.Type == model.RecordGoalEnd && record.Status == model.Canceled
	if stopped {
		s.stops++
	}
	if stopped && s.stops <= stopsWithPanel || record.Summary != nil {
		s.printPanel()
	}
}

// printPanel puts the tree and the map among the lines of a piped demo.
func (s *screen) printPanel() {
	if s.terminal == nil {
		s.lines = append(append(append(s.lines, ""), s.panel(false, 1000)...), "")
	}
}

func (s *screen) panel(colour bool, rows int) []string {
	topView := s.topView.draw()
	if len(topView) > rows/2 {
		topView = topView[len(topView)-1:]
	}
	return append(append(drawTree(s.mission, colour, rows-len(topView)-1), ""), topView...)
}

func (s *screen) flushLines() {
	for _, line := range s.lines {
		fmt.Fprintln(s.out, line)
	}
	s.lines = nil
}

// redraw lets the lines scroll up as usual, and keeps the panel below them.
func (s *screen) redraw(more bool) {
	rows := 24
	if _, height, err := term.GetSize(int(s.terminal.Fd())); err == nil && height > 0 {
		rows = height
	}
	var frame strings.Builder
	if s.drawn > 0 {
		fmt.Fprintf(&frame, "\x1b[%dF", s.drawn)
	}
	frame.WriteString("\x1b[J")
	for _, line := range s.lines {
		frame.WriteString(line + "\n")
	}
	if more {
		// Room for the latest events.
		rows -= 4
	}
	panel := append([]string{""}, s.panel(os.Getenv("NO_COLOR") == "", rows-2)...)
	// With wrapping off, each line of the panel is one row.
	frame.WriteString("\x1b[?7l" + strings.Join(panel, "\n") + "\n\x1b[?7h")
	fmt.Fprint(s.out, frame.String())
	s.lines, s.drawn = nil, len(panel)
}

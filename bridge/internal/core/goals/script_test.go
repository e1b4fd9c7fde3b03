package goals_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/msgs"
)

var update = flag.Bool("update", false, "rewrite the output in testdata; review the difference")

// The scripts hold what the models leave open: when each thing happens, and what leaves and people are told.
// "#" starts a case. Each other line is a turn's inputs, and the indented lines under it are its output.
func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			require.NoError(t, err)
			s := &script{T: t}
			for line := range strings.Lines(string(want)) {
				s.read(line)
			}
			if *update {
				require.NoError(t, os.WriteFile(path, []byte(s.text.String()), 0o644))
			} else {
				require.Equal(t, string(want), s.text.String())
			}
		})
	}
}

type script struct {
	*testing.T
	tracker *goals.Tracker
	text    strings.Builder
}

func (s *script) read(line string) {
	if strings.HasPrefix(line, " ") {
		return
	}
	s.text.WriteString(line)
	switch {
	case line == "\n":
	case line[0] == '#':
		s.tracker = &goals.Tracker{}
		s.tracker.ServerReady(0, true)
		s.tracker.ServerReady(1, true)
	default:
		for command := range strings.SplitSeq(line, ";") {
			words := strings.Fields(command)
			s.obey(words[0], words[1:])
		}
		s.turn()
	}
}

func (s *script) obey(verb string, args []string) {
	switch t := s.tracker; verb {
	case "until":
		s.turn()
		for end := s.duration(args[0]); t.Now < end; s.turn() {
			require.Greater(s, t.Deadline(), t.Now)
			t.Now = min(end, t.Deadline())
		}
	case "stall":
		t.Now = s.duration(args[0])
	case "guarded":
		t.Guarded = true
	case "lock":
		t.AddLock(goals.LockRule{Resource: s.number(args[0]), Period: time.Second, Grace: s.duration(args[1])})
	case "interrupt":
		t.Interrupt()
	case "halt_all":
		t.HaltAll()
	case "orphan":
		r := s.request("0", args)
		t.TakeOver(goals.Orphan{Action: r.Action, Timeouts: r.Timeouts, AlsoCancel: r.AlsoCancel})
	case "start":
		t.Start(s.request(args[0], args[1:]))
	case "halt":
		t.Halt(goals.Owner(s.number(args[0])))
	case "finish":
		t.Finish(goals.Owner(s.number(args[0])))
	case "poll":
		p := t.Poll(goals.Owner(s.number(args[0])))
		s.print(slices.DeleteFunc([]string{
			when(p.Running, "running"), when(p.Started, "started"), when(p.Done, "done"), string(p.Reason),
			when(p.Feedback != nil, "feedback"), when(p.Result != nil, "result"),
			when(!p.Running && !p.Done, "no goal"),
		}, func(word string) bool { return word == "" }))
	case "server", "driven":
		s.serverNews(verb+" "+args[1], s.number(args[0]), args[2:])
	default:
		s.goalNews(verb, goals.ID(s.number(args[0])), args[1:])
	}
}

// request reads "action=1", "resource=-1", "also=0" and "stream".
func (s *script) request(leaf string, options []string) goals.Request {
	r := goals.Request{
		Owner:    goals.Owner(s.number(leaf)),
		Timeouts: goals.Timeouts{Server: 3 * time.Second, Accept: time.Second, Cancel: 2 * time.Second},
	}
	for _, option := range options {
		switch key, value, _ := strings.Cut(option, "="); key {
		case "action":
			r.Action = s.number(value)
		case "resource":
			r.Resource = s.number(value)
		case "also":
			r.AlsoCancel = r.AlsoCancel.With(s.number(value))
		default:
			require.Equal(s, "stream", key)
			r.Stream.Period = 100 * time.Millisecond
		}
	}
	return r
}

func (s *script) serverNews(news string, server int, ids []string) {
	switch t := s.tracker; news {
	case "server up", "server down":
		t.ServerReady(server, news == "server up")
	case "server changed":
		t.ServerChanged(server)
	case "driven up", "driven down":
		t.DrivenReady(server, news == "driven up")
	case "driven denies":
		t.DrivenUnknown(server, ids[0])
	default:
		require.Equal(s, "driven lists", news)
		t.DrivenGoals(server, ids)
	}
}

// goalNews comes from the goal's own server, unless it ends in "elsewhere".
func (s *script) goalNews(verb string, id goals.ID, args []string) {
	t, action := s.tracker, 0
	if g := t.Goal(id); g != nil {
		action = g.Action
	}
	if slices.Contains(args, "elsewhere") {
		action++
	}
	switch verb {
	case "registered":
		t.Registered(action, id)
	case "accept", "reject":
		t.Response(action, id, verb == "accept")
	case "feedback":
		t.Feedback(action, id, &msgs.Message{})
	case "status":
		t.Status(action, id, s.status(args[0]))
	case "result":
		t.Result(action, id, s.status(args[0]), &msgs.Message{})
	case "cancel_taken", "cancel_refused":
		t.CancelReply(action, id, goals.CancelNoError, verb == "cancel_taken")
	case "cancel_unknown":
		t.CancelReply(action, id, goals.CancelUnknownGoal, false)
	case "cancel_terminated":
		t.CancelReply(action, id, goals.CancelTerminated, false)
	default:
		require.Equal(s, "write_off", verb)
		t.WriteOff(id)
	}
}

var (
	effectWords = [...]string{
		goals.Cancel: "cancel", goals.AskResult: "ask", goals.Register: "register", goals.Send: "send",
		goals.Forget: "forget", goals.CancelDriven: "cancel", goals.PublishStream: "publish", goals.StopStream: "stop",
	}
	noticeWords = [...]string{
		goals.NoticeSent: "sent", goals.NoticeAccepted: "accepted", goals.NoticeSucceeded: "succeeded",
		goals.NoticeFailed: "failed", goals.NoticeReplaced: "replaced", goals.NoticeHalted: "halted",
		goals.NoticeRefused: "refused", goals.NoticeStopped: "stopped", goals.NoticeUnconfirmed: "unconfirmed",
		goals.NoticeWatched: "watched", goals.NoticeResurfaced: "resurfaced", goals.NoticeWrittenOff: "given up",
		goals.NoticeDriven: "drove",
	}
)

// turn prints a wish for a tick, then the effects, and then the notices in brackets.
func (s *script) turn() {
	var out goals.Output
	var words []string
	s.tracker.Expire()
	if s.tracker.WantsTick {
		words = append(words, "tick")
	}
	s.tracker.Flush(true, &out)
	s.tracker.WantsTick = false
	for _, e := range out.Effects {
		switch e.Kind {
		case goals.PublishLock:
			words = append(words, fmt.Sprintf("lock %d %s", e.Resource, when(e.Open, "open")+when(!e.Open, "shut")))
		case goals.CancelDriven:
			words = append(words, fmt.Sprintf("cancel %s on %d", e.Foreign, e.Action))
		default:
			words = append(words, fmt.Sprint(effectWords[e.Kind], " ", e.Goal))
		}
	}
	for _, n := range out.Notices {
		words = append(words, fmt.Sprintf("[%d %s%s%s%s%s]", n.Goal, noticeWords[n.Kind],
			when(n.Reason != "", " "+string(n.Reason)), when(n.Foreign != "", " "+n.Foreign),
			when(n.Status.Final(), " "+n.Status.String()), when(n.Took != 0, " after "+n.Took.String())))
	}
	s.print(words)
}

func (s *script) print(words []string) {
	if len(words) > 0 {
		fmt.Fprintf(&s.text, "    %v: %s\n", s.tracker.Now, strings.Join(words, ", "))
	}
}

func when(holds bool, word string) string {
	if holds {
		return word
	}
	return ""
}

func (s *script) number(word string) int {
	n, err := strconv.Atoi(word)
	require.NoError(s, err)
	return n
}

func (s *script) duration(word string) time.Duration {
	d, err := time.ParseDuration(word)
	require.NoError(s, err)
	return d
}

func (s *script) status(word string) goals.Status {
	for status := range goals.StatusAborted + 1 {
		if status.String() == word {
			return status
		}
	}
	return goals.Status(s.number(word))
}

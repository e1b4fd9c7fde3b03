package view

import (
	"fmt"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// formatVersion is the version of the stream, and so of an export. web/types.d.ts mirrors its types.
const formatVersion = 1

// header is the first line of a stream. Each later line is a frame.
type header struct {
	Version int    `json:"version"`
	Title   string `json:"title"`
	// Run tells this run from another on the same address.
	Run  string `json:"run"`
	Live bool   `json:"live"`
	// Verdict is a scenario's, and Warnings say what a recording lacks.
	Verdict  *verdict `json:"verdict,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Trimmed says that the start of the run has been dropped.
	Trimmed bool `json:"trimmed"`
}

// verdict is how a scenario went. It passed if it has no failures.
type verdict struct {
	Failures []*stop `json:"failures,omitempty"`
}

// frame is what has changed since the last one. Times are in microseconds from the start.
type frame struct {
	Time int64 `json:"t"`
	// World is the time by which samples age.
	World int64 `json:"w"`
	// Tick counts the ticks so far. Quiet says how long before this frame each came that changed nothing.
	Tick  uint64  `json:"k"`
	Quiet []int64 `json:"q,omitempty"`
	// Marks holds pairs of a node and its mark.
	Marks []int32 `json:"m,omitempty"`
	// Set holds values that never change once given. Nil removes a key.
	Set    map[string]any `json:"s,omitempty"`
	Events []event        `json:"e,omitempty"`
	// Past holds the simulator's news, which may belong before earlier frames. Only its Time, Set and Events count.
	Past []frame `json:"p,omitempty"`
}

// The keys of frame.Set. Those that end in a slash are followed by a number or a name.
const (
	treeKey      = "tree"
	phaseKey     = "phase"
	stopKey      = "stop"
	nowKey       = "now"
	epochKey     = "epoch"
	restartKey   = "restart"
	endKey       = "end"
	worldKey     = "world"
	robotKey     = "robot"
	collisionKey = "collision"
	conditionKey = "c/"
	groundsKey   = "x/"
	decidedKey   = "p/"
	topicKey     = "t/"
	lockKey      = "l/"
	receivedKey  = "r/"
	messageKey   = "m/"
	entryKey     = "b/"
	obstacleKey  = "o/"
)

func (f *frame) set(key string, value any) {
	if f.Set == nil {
		f.Set = map[string]any{}
	}
	f.Set[key] = value
}

func (f *frame) isEmpty() bool {
	return f.Marks == nil && f.Set == nil && f.Events == nil && f.Past == nil
}

// maxEvents bounds the events of one frame.
const maxEvents = 1000

func (f *frame) addEvent(e event) {
	if len(f.Events) == maxEvents-1 {
		e = event{Text: lazyText{plain("too much happened at once: some events are left out")}, Level: core.Warning, Node: executive.NoNode}
	}
	if len(f.Events) < maxEvents {
		f.Events = append(f.Events, e)
	}
}

// event is one line of the log, and perhaps a step in a goal's life.
type event struct {
	Text  lazyText         `json:"text"`
	Level core.Severity    `json:"level"`
	Node  executive.NodeID `json:"node"`
	Goal  *goalStep        `json:"goal,omitempty"`
}

type goalStep struct {
	ID       goals.ID `json:"id"`
	Step     string   `json:"step"`
	Leaf     string   `json:"leaf"`
	Endpoint string   `json:"endpoint"`
	// Detail is the goal when it is sent, and the final status or the reason when it ends.
	Detail lazyText `json:"detail"`
	// Took is the time since the cancel.
	Took   int64 `json:"took"`
	Stream bool  `json:"stream,omitempty"`
	// Early is set if the step came before the first frame that is kept.
	Early bool `json:"early,omitempty"`
}

func (s *goalStep) isLast() bool {
	return slices.Contains([]string{"succeeded", "failed", "replaced", "stopped", "watched"}, s.Step)
}

// eventOfOpen tells of a goal that is already out where a recording begins.
func eventOfOpen(c core.View, g *goals.Goal) event {
	step := "sent"
	switch {
	case g.Unconfirmed:
		step = "unconfirmed"
	case g.Refused:
		step = "refused"
	case g.Claim == goals.Halted:
		step = "halted"
	case g.Phase == goals.Active && !g.IsStream():
		step = "accepted"
	}
	return event{Text: lazyText{plain("")}, Node: executive.NodeID(g.Owner), Goal: &goalStep{
		ID: g.ID, Step: step, Leaf: g.Name, Endpoint: c.Endpoints().DestinationOf(g.Request),
		Detail: lazyText{g.Message}, Stream: g.IsStream(), Early: true,
	}}
}

func eventOf(n core.Notice) event {
	e := event{Text: lazyText{n}, Level: n.Severity(), Node: n.Node}
	steps := [...]string{
		core.GoalSent: "sent", core.GoalAccepted: "accepted", core.GoalSucceeded: "succeeded", core.LeafFailed: "failed",
		core.GoalReplaced: "replaced", core.GoalHalted: "halted", core.CancelRefused: "refused", core.GoalStopped: "stopped",
		core.StopUnconfirmed: "unconfirmed", core.GoalWatched: "watched", core.GoalResurfaced: "resurfaced",
		core.GoalWrittenOff: "watched",
	}
	if int(n.Kind) >= len(steps) || n.Goal == 0 {
		return e
	}
	e.Goal = &goalStep{ID: n.Goal, Step: steps[n.Kind], Leaf: n.Leaf, Endpoint: n.Endpoint, Took: micros(n.Took), Detail: lazyText{plain(n.Reason)}}
	e.Goal.Stream = n.OfStream
	switch {
	case n.OfStream && n.Kind == core.GoalStopped && n.Status == goals.StatusSucceeded:
		// A stream that has run for its duration stays a success.
		e.Goal = nil
	case n.Kind == core.GoalSent:
		e.Goal.Detail = lazyText{n.Message}
	case n.Kind == core.GoalStopped && n.Status.Final():
		e.Goal.Detail = lazyText{n.Status}
	}
	return e
}

// maxText bounds the characters of one value or sentence.
const maxText = 2000

// lazyText is text that is only put together when it is encoded, off the tick's goroutine.
type lazyText struct{ of fmt.Stringer }

func (l lazyText) MarshalText() ([]byte, error) {
	text := l.of.String()
	if len(text) > maxText {
		return fmt.Appendf(nil, "%.*s...", maxText, text), nil
	}
	return []byte(text), nil
}

type plain string

func (p plain) String() string { return string(p) }

func micros(d time.Duration) int64 { return d.Microseconds() }

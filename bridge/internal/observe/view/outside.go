package view

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/timeline"
	"github.com/espalier-bt/espalier/executive"
)

// Judge gives a scenario its verdict: it has passed if there are no failures. It must come before the view is read.
func (v *View) Judge(failures []timeline.Failure) {
	v.header.Verdict = &verdict{}
	for _, failure := range failures {
		text := fmt.Sprintf("The scenario failed at %.3f s: %s.", failure.At.Seconds(), failure.Text)
		stop := alarm(failedExpectation, micros(failure.At), text)
		v.header.Verdict.Failures = append(v.header.Verdict.Failures, stop)
	}
}

// Warn says what a recording lacks. It must come before the view is read.
func (v *View) Warn(warning string) { v.header.Warnings = append(v.header.Warnings, warning) }

// Alarm shows a sentence about the recording as the reason for a stop.
func (v *View) Alarm(text string) { v.post(func(f *frame) { putAlarm(text, f) }) }

// BreakOff finishes a view whose run went on, and says why nothing more is known.
func (v *View) BreakOff(why string) {
	v.Finish()
	v.post(func(f *frame) {
		putAlarm(why, f)
		f.set(endKey, "cut")
	})
}

func putAlarm(text string, f *frame) {
	stop := alarm(recordingLacks, f.Time, text)
	stop.Tick = f.Tick
	f.set(stopKey, stop)
	f.addEvent(remark(core.Error, text))
}

func alarm(kind string, at int64, text string) *stop {
	return &stop{Time: at, Kind: kind, Text: text, Level: core.Error, Node: executive.NoNode, Cause: executive.NoNode}
}

func remark(level core.Severity, text string) event {
	return event{Text: lazyText{plain(text)}, Level: level, Node: executive.NoNode}
}

// Simulator takes a line of `espalier sim --json`.
func (v *View) Simulator(line []byte) error {
	var record struct {
		Type, Name, Do, Obstacle string
		Wall                     time.Time
		World, State             json.RawMessage
	}
	if err := json.Unmarshal(line, &record); err != nil {
		return err
	}
	var news frame
	if record.World != nil {
		news.set(worldKey, record.World)
	}
	if record.State != nil {
		news.set(robotKey, record.State)
	}
	if record.Obstacle != "" {
		news.set(obstacleKey+record.Obstacle, record.Do == "add_obstacle")
	}
	switch record.Type {
	case "event":
		news.addEvent(remark(core.Info, strings.TrimSpace("world: "+record.Do+" "+record.Obstacle)))
	case "collision":
		news.set(collisionKey, record.Name)
		news.addEvent(remark(core.Error, "world: the robot hit the "+record.Name))
	}
	if news.isEmpty() {
		return nil
	}
	// The line comes through a pipe, and the halt that it caused may have overtaken it.
	v.post(func(f *frame) {
		news.Time = f.Time
		if !record.Wall.IsZero() && v.tap.epoch != 0 {
			news.Time = min(f.Time, record.Wall.UnixMicro()-v.tap.epoch)
		}
		f.Past = append(f.Past, news)
	})
	return nil
}

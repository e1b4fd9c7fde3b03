package trace

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/internal/spelling"
)

// WriteJSON runs the trace and writes one object per tick. The blackboard is left out while it stays the same.
func (t *Trace) WriteJSON(ctx context.Context, w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	before := t.blackboard()
	return t.Run(ctx, func(tick Tick) error {
		line := struct {
			Status     string         `json:"status"`
			Events     []string       `json:"events"`
			Blackboard map[string]any `json:"blackboard,omitzero"`
			HaltEvents []string       `json:"halt_events,omitzero"`
		}{Status: tick.Status.String(), Events: words(tick.Events)}
		if !maps.EqualFunc(before, tick.Blackboard, executive.Value.Equal) {
			line.Blackboard = map[string]any{}
			for key, v := range tick.Blackboard {
				line.Blackboard[key] = jsonOf(v)
			}
		}
		if tick.Halted {
			line.HaltEvents = words(tick.HaltEvents)
		}
		before = tick.Blackboard
		return encoder.Encode(line)
	})
}

func words(events []Event) []string {
	list := make([]string, len(events))
	for i, event := range events {
		list[i] = event.String()
	}
	return list
}

// jsonOf writes a number that JSON lacks as a string: NaN, +Inf or -Inf.
func jsonOf(v executive.Value) any {
	if text, ok := v.Text(); ok {
		return text
	}
	if record, ok := v.Record(); ok {
		fields := map[string]any{}
		for _, name := range record.Names() {
			field, _ := record.Field(name)
			fields[name] = jsonOf(field)
		}
		return fields
	}
	if list, ok := v.List(); ok {
		items := make([]any, list.Len())
		for i := range items {
			items[i] = jsonOf(list.Index(i))
		}
		return items
	}
	switch x, isNumber := v.Float(); {
	case !isNumber:
		return nil
	case math.IsNaN(x) || math.IsInf(x, 0):
		return v.String()
	}
	return json.Number(v.String())
}

// WriteTable runs the trace and writes a row for each tick and each halt.
func (t *Trace) WriteTable(ctx context.Context, w io.Writer) error {
	// The table holds its rows back to align them, so a long one goes out in pages.
	const page = 1000
	out := bufio.NewWriter(w)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TICK\tTIME\tROOT\tLEAVES, IN ORDER")
	before := t.blackboard()
	err := t.Run(ctx, func(tick Tick) error {
		fmt.Fprintf(table, "%d\t%v\t%v\t%s%s\n", tick.Number, tick.Time, tick.Status, listEvents(tick.Events),
			listChanges(before, tick.Blackboard))
		if tick.Halted {
			fmt.Fprintf(table, "\t\thalt\t%s\n", listEvents(tick.HaltEvents))
		}
		before = tick.Blackboard
		if tick.Number%page == 0 {
			return table.Flush()
		}
		return nil
	})
	return errors.Join(err, table.Flush(), out.Flush())
}

func listEvents(events []Event) string {
	if len(events) == 0 {
		return "-"
	}
	return spelling.Printable(strings.Join(words(events), ", "))
}

func listChanges(before, after map[string]executive.Value) string {
	var changes []string
	for key, v := range after {
		if !v.Equal(before[key]) {
			changes = append(changes, fmt.Sprintf("%s = %v", key, v))
		}
	}
	for key, v := range before {
		if after[key].IsNone() && !v.IsNone() {
			changes = append(changes, key+" unset")
		}
	}
	if len(changes) == 0 {
		return ""
	}
	slices.Sort(changes)
	return "  [" + spelling.Printable(strings.Join(changes, ", ")) + "]"
}

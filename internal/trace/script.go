package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/internal/files"
)

const (
	maxScriptBytes = 16 << 20
	maxTicks       = 1_000_000
	maxPeriodMS    = 3_600_000
	scriptShape    = `a script looks like {"ticks": 3, "period_ms": 100, "leaves": {"Walk": ["RUNNING", "SUCCESS"]}}`
)

// Script says how often to tick a tree and what its leaves return.
type Script struct {
	file      string
	ticks     int
	periodMS  float64
	leaves    map[string][]executive.Status
	haltAfter map[int]bool
	// text is kept to find lines in.
	text       []byte
	blackboard map[string]executive.Value
}

type scriptJSON struct {
	Version    *int                `json:"version"`
	Ticks      int                 `json:"ticks"`
	PeriodMS   float64             `json:"period_ms"`
	Leaves     map[string][]string `json:"leaves"`
	HaltAfter  []int               `json:"halt_after"`
	Blackboard map[string]any      `json:"blackboard"`
}

// LoadScript is ParseScript for a file.
func LoadScript(path string) (*Script, error) {
	data, err := files.ReadLimited(path, maxScriptBytes)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // The diagnostic names the file.
	}
	if len(data) > maxScriptBytes {
		err = fmt.Errorf("it is larger than %d MiB", maxScriptBytes>>20)
	}
	if err != nil {
		return nil, executive.Diagnostics{{File: path, Message: "cannot read the script: " + err.Error(),
			Hint: "give the path of a JSON file"}}
	}
	return ParseScript(path, data)
}

// ParseScript reads a script's JSON. Its error is an executive.Diagnostics.
func ParseScript(file string, data []byte) (*Script, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	raw := scriptJSON{PeriodMS: 100}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if err == nil {
		err = decoder.Decode(&raw)
	}
	if err != nil {
		return nil, executive.Diagnostics{diagnoseJSON(file, data, err)}
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, executive.Diagnostics{{File: file, Line: lineAt(data, decoder.InputOffset()),
			Message: "there is text after the script", Hint: scriptShape}}
	}
	return raw.check(file, data)
}

func lineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(max(offset, 0), int64(len(data)))], []byte("\n"))
}

// lineOf finds where a key is first written, or gives line 1.
func lineOf(data []byte, key string) int {
	return lineAt(data, int64(bytes.Index(data, []byte(`"`+key+`"`))))
}

func diagnoseJSON(file string, data []byte, err error) executive.Diagnostic {
	d := executive.Diagnostic{File: file,
		Message: "cannot read the script as JSON: " + strings.TrimPrefix(err.Error(), "json: "), Hint: scriptShape}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		d.Line = lineAt(data, syntax.Offset)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		d.Line, d.Message = lineAt(data, wrong.Offset), fmt.Sprintf("%q cannot be this %s",
			cmp.Or(wrong.Field, "the script"), wrong.Value)
	}
	// The decoder has no type for this error.
	if key, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		key = strings.Trim(key, `"`)
		d.Line = lineOf(data, key)
		d.Hint = cmp.Or(executive.Suggest(key, []string{"ticks", "period_ms", "leaves", "halt_after", "blackboard"}), d.Hint)
	}
	if errors.Is(err, io.EOF) {
		d.Message = "the script is empty"
	}
	return d
}

func (raw scriptJSON) check(file string, data []byte) (*Script, error) {
	s := &Script{file: file, text: data, ticks: raw.Ticks, periodMS: raw.PeriodMS, leaves: map[string][]executive.Status{},
		haltAfter: map[int]bool{}}
	var problems executive.Diagnostics
	complain := func(key, hint, format string, args ...any) {
		problems = append(problems, executive.Diagnostic{
			File: file, Line: lineOf(data, key), Message: fmt.Sprintf(format, args...), Hint: hint,
		})
	}
	if raw.Version != nil && *raw.Version != 1 {
		complain("version", "this program reads version 1", "the script is of version %d", *raw.Version)
	}
	if raw.Ticks < 1 || raw.Ticks > maxTicks {
		complain("ticks", scriptShape, `"ticks" must be from 1 to %d`, maxTicks)
	}
	if raw.PeriodMS < 0 || raw.PeriodMS > maxPeriodMS {
		complain("period_ms", "", `"period_ms" must be from 0 to %d`, maxPeriodMS)
	}
	for _, key := range slices.Sorted(maps.Keys(raw.Leaves)) {
		if len(raw.Leaves[key]) == 0 {
			complain(key, "its last status repeats, so one is enough", "the leaf %q has no status", key)
		}
		for _, word := range raw.Leaves[key] {
			status, _ := executive.ParseStatus(word)
			if status == executive.Idle {
				complain(key, "write SUCCESS, FAILURE, RUNNING or SKIPPED", "the leaf %q cannot return %q", key, word)
			}
			s.leaves[key] = append(s.leaves[key], status)
		}
	}
	for _, tick := range raw.HaltAfter {
		if tick < 1 {
			complain("halt_after", "ticks count from 1", "there is no tick %d to halt after", tick)
		}
		s.haltAfter[tick] = true
	}
	s.blackboard = fieldsOf(raw.Blackboard)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

func fieldsOf(object map[string]any) map[string]executive.Value {
	fields := map[string]executive.Value{}
	for name, v := range object {
		fields[name] = valueOf(v)
	}
	return fields
}

// valueOf keeps the spelling of a number: 3 is an integer and 3.0 a real.
func valueOf(v any) executive.Value {
	switch v := v.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return executive.Int(n)
		}
		x, _ := v.Float64() // Beyond the range of a real it is an infinity.
		return executive.Float(x)
	case bool:
		return executive.Bool(v)
	case string:
		return executive.String(v)
	case map[string]any:
		return executive.NewRecord(fieldsOf(v))
	case []any:
		items := make([]executive.Value, len(v))
		for i := range v {
			items[i] = valueOf(v[i])
		}
		return executive.NewList(items...)
	}
	return executive.Value{}
}

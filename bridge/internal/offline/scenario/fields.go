package scenario

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// tolerance lets a number as people write it equal a float32, or the result of a little arithmetic.
const tolerance = 1e-6

// fields is a message as a scenario writes it: only the fields that matter.
type fields struct {
	template mission.Template
	value    executive.Value
}

// readFields gives nil for an absent value, or where the type is not known.
func readFields(n yamlfile.Node, t *msgs.Type) *fields {
	if !n.Present() || t == nil {
		return nil
	}
	f := &fields{template: mission.ReadTemplate(n, t)}
	f.value = f.template.Fill(func(key *mission.Template) executive.Value {
		n.Errorf("write the value itself", "a scenario cannot read the key {%s}", key.Key.Value)
		return executive.Value{}
	})
	return f
}

// readMessage reads a message that is the same whenever it is sent.
func readMessage(n yamlfile.Node, t *msgs.Type) *msgs.Message {
	f := readFields(n, t)
	if f == nil {
		return nil
	}
	// ReadTemplate has reported whatever keeps it from being built.
	message, _ := values.Build(t, f.value, replay.Epoch)
	return message
}

// match tells whether a message has these fields at a ROS time. Nil fields match every message.
func (f *fields) match(message *msgs.Message, now time.Duration) bool {
	return f == nil || message != nil && matches(&f.template, values.Of(message), now)
}

func matches(want *mission.Template, got executive.Value, now time.Duration) bool {
	switch {
	case !want.Literal.IsNone():
		converted, err := values.Convert(want.Field, want.Literal, now)
		return err == nil && near(values.Of(converted), got)
	case want.IsList:
		items, ok := got.List()
		ok = ok && items.Len() == len(want.Parts)
		for i := 0; ok && i < len(want.Parts); i++ {
			ok = matches(&want.Parts[i], items.Index(i), now)
		}
		return ok
	}
	message, ok := values.Message(got)
	for i := 0; ok && i < len(want.Parts); i++ {
		field, found := message.Get(want.Names[i])
		if !found {
			field = planarField(message, want.Names[i], &want.Parts[i])
		}
		ok = matches(&want.Parts[i], values.Of(field), now)
	}
	return ok
}

// planarField reads x, y, yaw or frame_id from a pose.
func planarField(m *msgs.Message, name string, want *mission.Template) any {
	if name == "frame_id" {
		return m.Text("header.frame_id")
	}
	if pose := m.Message("pose"); pose != nil {
		m = pose
	}
	if name != "yaw" {
		return m.Float("position." + name)
	}
	if orientation := m.Message("orientation"); orientation != nil {
		m = orientation
	}
	x, y, z, w := m.Float("x"), m.Float("y"), m.Float("z"), m.Float("w")
	yaw := math.Atan2(2*(w*z+x*y), 1-2*(y*y+z*z))
	// Headings that differ by whole turns are the same.
	wanted, _ := want.Literal.Float()
	return wanted + math.Remainder(yaw-wanted, 2*math.Pi)
}

// near compares values, of which a record may leave fields out.
func near(want, got executive.Value) bool {
	if record, ok := want.Record(); ok {
		other, ok := got.Record()
		for _, name := range record.Names() {
			if ok {
				wantField, _ := record.Field(name)
				gotField, _ := other.Field(name)
				ok = near(wantField, gotField)
			}
		}
		return ok
	}
	if list, ok := want.List(); ok {
		other, ok := got.List()
		ok = ok && list.Len() == other.Len()
		for i := 0; ok && i < list.Len(); i++ {
			ok = near(list.Index(i), other.Index(i))
		}
		return ok
	}
	x, _ := want.Float()
	y, _ := got.Float()
	switch {
	case !want.IsNumber() || !got.IsNumber():
		return want.Equal(got)
	case want.Kind() != executive.KindFloat && got.Kind() != executive.KindFloat:
		return want.String() == got.String()
	case math.IsInf(x, 0) || math.IsNaN(x):
		return x == y || math.IsNaN(x) && math.IsNaN(y)
	}
	return math.Abs(x-y) <= tolerance*max(1, math.Abs(x))
}

// shown gives the part of a message that these fields speak of, for a failure to quote.
func shown(want *mission.Template, got executive.Value) string {
	message, ok := values.Message(got)
	if !ok || len(want.Names) == 0 {
		return inWords(want.Field, got)
	}
	parts := make([]string, len(want.Names))
	for i, name := range want.Names {
		field, found := message.Get(name)
		if !found {
			field = planarField(message, name, &want.Parts[i])
		}
		parts[i] = name + ": " + shown(&want.Parts[i], values.Of(field))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// String gives the fields as they are written.
func (f *fields) String() string { return written(&f.template) }

func written(t *mission.Template) string {
	if t.Written != "" {
		return t.Written
	}
	if !t.Literal.IsNone() {
		return inWords(t.Field, t.Literal)
	}
	parts := make([]string, len(t.Parts))
	for i := range t.Parts {
		if parts[i] = written(&t.Parts[i]); !t.IsList {
			parts[i] = t.Names[i] + ": " + parts[i]
		}
	}
	if t.IsList {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// inWords spells a bool out, which as a value is a number.
func inWords(field msgs.Field, v executive.Value) string {
	if n, ok := v.Int(); ok && field.Kind == msgs.KindBool {
		return strconv.FormatBool(n != 0)
	}
	return v.String()
}

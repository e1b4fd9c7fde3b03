package values

import (
	"fmt"
	"math"
	"time"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	timeType     = "builtin_interfaces/msg/Time"
	durationType = "builtin_interfaces/msg/Duration"
)

// Whole describes a whole message as if it were a field.
func Whole(t *msgs.Type) msgs.Field {
	return msgs.Field{Name: t.Name, Kind: msgs.KindMessage, Type: t}
}

// Build makes a message of a value. A stamp may be "now", which is the ROS time now.
func Build(t *msgs.Type, v executive.Value, now time.Duration) (*msgs.Message, error) {
	built, err := Convert(Whole(t), v, now)
	if err != nil {
		return nil, err
	}
	return built.(*msgs.Message), nil
}

// Convert gives what a field reads as once it holds v. Nothing is truncated.
func Convert(f msgs.Field, v executive.Value, now time.Duration) (any, error) {
	if m, ok := Message(v); ok && f.Shape == msgs.Scalar && f.Type != nil && m.Type().Name == f.Type.Name {
		if same, err := f.Convert(m); err == nil {
			return same, nil
		}
	}
	v, err := Spelled(f, v)
	if err != nil {
		return nil, err
	}
	if fields, ok := v.Record(); ok {
		return convertRecord(f, fields, now)
	}
	if items, ok := v.List(); ok {
		return convertList(f, items, now)
	}
	switch {
	case v.IsNone():
		return nil, fmt.Errorf("%s has no value", f.Name)
	case f.Type != nil && f.Shape == msgs.Scalar:
		return convertShortForm(f, v, now)
	}
	if text, ok := v.Text(); ok {
		return parse(f, text)
	}
	if n, ok := v.Int(); ok && f.Kind == msgs.KindBool && (n == 0 || n == 1) {
		// Scripts have no booleans.
		return f.Convert(n == 1)
	}
	if f.Kind.IsText() {
		return f.Convert(v.String())
	}
	if n, ok := v.Int(); ok && v.Kind() == executive.KindInt {
		return f.Convert(n)
	}
	if n, ok := v.Uint(); ok && v.Kind() == executive.KindUint {
		return f.Convert(n)
	}
	x, _ := v.Float()
	return f.Convert(x)
}

func parse(f msgs.Field, text string) (any, error) {
	parsed, err := f.Parse(text)
	if err == nil || f.Shape != msgs.Scalar || f.Kind == msgs.KindBool || f.Kind.IsText() {
		return parsed, err
	}
	if hint := executive.NumberHint(text); hint != "" {
		return nil, &msgs.Error{Cause: fmt.Sprintf("%s is a %s, and '%.80s' is not one", f.Name, f.TypeName(), text), Hint: hint}
	}
	return nil, err
}

func convertList(f msgs.Field, items executive.List, now time.Duration) (any, error) {
	if f.Shape == msgs.Scalar {
		return nil, fmt.Errorf("%s is a %s, not a list", f.Name, f.TypeName())
	}
	converted := make([]any, items.Len())
	for i := range converted {
		var err error
		if converted[i], err = Convert(f.Element(), items.Index(i), now); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return f.Convert(converted)
}

func convertRecord(f msgs.Field, fields executive.Record, now time.Duration) (any, error) {
	names := fields.Names()
	converted := make(map[string]any, len(names))
	for _, name := range names {
		member, err := Member(f, name, names)
		if err != nil {
			return nil, err
		}
		value, _ := fields.Field(name)
		if converted[name], err = Convert(member, value, now); err != nil {
			return nil, err
		}
	}
	if isPlanar(f, names) {
		converted = expandPlanar(f.Type, converted)
	}
	return f.Convert(converted)
}

// Member describes the field that a key stands for, among the keys given for f.
func Member(f msgs.Field, name string, given []string) (msgs.Field, error) {
	switch {
	case f.Type == nil || f.Shape != msgs.Scalar:
		return msgs.Field{}, fmt.Errorf("%s is a %s, and has no field %q", f.Name, f.TypeName(), name)
	case isPlanar(f, given):
		return planarMember(f.Type, name)
	}
	if index := f.Type.Index(name); index >= 0 {
		return f.Type.Fields[index], nil
	}
	return msgs.Field{}, noField(f.Type.Name, name, FieldNames(f.Type))
}

// convertShortForm reads a message that is written as one word or number.
func convertShortForm(f msgs.Field, v executive.Value, now time.Duration) (any, error) {
	text, isText := v.Text()
	seconds, isNumber := v.Float()
	if isText {
		seconds, isNumber = executive.ParseNumber(text)
	}
	switch name := f.Type.Name; {
	case name == timeType && text == "now":
		return f.Convert(time.Unix(0, int64(now)))
	case (name == timeType || name == durationType) && isNumber:
		if !(math.Abs(seconds) <= math.MaxInt32) {
			return nil, fmt.Errorf("%s cannot hold %v seconds: the most is %d", f.Name, seconds, math.MaxInt32)
		}
		whole, fraction := math.Modf(seconds)
		return f.Convert(time.Duration(whole)*time.Second + time.Duration(math.Round(fraction*1e9)))
	case name == timeType:
		return nil, fmt.Errorf("%s is a time: write now, or a number of seconds such as 1.5", f.Name)
	case name == durationType:
		d, err := time.ParseDuration(text)
		if err != nil {
			return nil, fmt.Errorf("%s is a duration: write it as in 500ms or 1.5s, or as a number of seconds", f.Name)
		}
		return f.Convert(d)
	}
	if pose, ok := parsePlanar(f, text); ok {
		return Convert(f, pose, now)
	}
	if len(planarKeys(f.Type)) > 1 && isText {
		return nil, &msgs.Error{Cause: fmt.Sprintf("%s is a %s, not %v", f.Name, f.TypeName(), v), Hint: "give its fields, or x;y;yaw as in 1.5;2;0"}
	}
	return nil, fmt.Errorf("%s is a %s, not %v: give its fields", f.Name, f.TypeName(), v)
}

package values

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	goalsType = "nav_msgs/msg/Goals"
	pathType  = "nav_msgs/msg/Path"
	// A pose in Nav2's trees is a header of two parts, a position and a quaternion.
	headerParts, poseParts = 2, 9
)

type fieldValues = map[string]executive.Value

// Spelled gives a value in the shape of a field, if it is in one of the forms that Nav2's trees use: parts
// separated by ";", JSON with or without "json:", or a list of poses for a nav_msgs/Goals and the reverse.
// Any other is unchanged.
func Spelled(f msgs.Field, v executive.Value) (executive.Value, error) {
	if f.Type == nil && f.Shape == msgs.Scalar {
		return v, nil
	}
	if text, isText := v.Text(); isText {
		var err error
		if v, err = parseSpelling(f, strings.TrimSpace(text), v); err != nil {
			return v, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	if f.Type == nil {
		return v, nil
	}
	if record, isRecord := v.Record(); isRecord && f.Shape != msgs.Scalar && f.Type.Name == poseStampedType {
		if goals, found := record.Field("goals"); found {
			return goals, nil
		}
	}
	if list, isList := v.List(); isList && f.Shape == msgs.Scalar && f.Type.Name == goalsType {
		fields := fieldValues{"goals": v}
		if list.Len() > 0 {
			if first, ok := Message(list.Index(0)); ok && first.Type().Name == poseStampedType {
				fields["header"] = Of(first.Message("header"))
			}
		}
		return executive.NewRecord(fields), nil
	}
	return v, nil
}

func parseSpelling(f msgs.Field, text string, otherwise executive.Value) (executive.Value, error) {
	document, isJSON := strings.CutPrefix(text, "json:")
	if isJSON || f.Type != nil && strings.IndexAny(text, "{[") == 0 {
		var decoded any
		if err := json.Unmarshal([]byte(document), &decoded); err != nil {
			return otherwise, fmt.Errorf("the text cannot be read as JSON: %w", err)
		}
		return ofJSON(decoded), nil
	}
	if f.Type == nil {
		return parseItems(text, otherwise), nil
	}
	parts, name := strings.Split(text, ";"), f.Type.Name
	isPoses := name == poseStampedType && f.Shape != msgs.Scalar || name == goalsType
	switch n := len(parts); {
	case isPoses && n%poseParts == 0:
		return parsePoses(parts)
	case (isPoses || name == pathType) && n%poseParts == headerParts && (n > headerParts || f.Shape == msgs.Scalar):
		header, err := parseHeader(parts)
		if err != nil {
			return otherwise, err
		}
		poses, err := parsePoses(parts[headerParts:])
		if name == pathType {
			return executive.NewRecord(fieldValues{"header": header, "poses": poses}), err
		}
		return executive.NewRecord(fieldValues{"header": header, "goals": poses}), err
	case name == poseStampedType && n == poseParts:
		return parsePose(parts)
	case name == "geometry_msgs/msg/Point" && n == 3, name == quaternionType && n == 4:
		return coordinates(parts), nil
	}
	return otherwise, nil
}

// parseItems reads a list as BehaviorTree.CPP writes one. A list in brackets is left to package msgs,
// which also refuses "a, b": that could be one item or two.
func parseItems(text string, otherwise executive.Value) executive.Value {
	if text == "" || text[0] == '[' || strings.Contains(text, ",") && !strings.Contains(text, ";") {
		return otherwise
	}
	var items []executive.Value
	for text != "" {
		var item string
		item, text, _ = strings.Cut(text, ";")
		items = append(items, executive.String(strings.TrimSpace(item)))
	}
	return executive.NewList(items...)
}

func parsePoses(parts []string) (executive.Value, error) {
	var poses []executive.Value
	for one := range slices.Chunk(parts, poseParts) {
		pose, err := parsePose(one)
		if err != nil {
			return executive.Value{}, err
		}
		poses = append(poses, pose)
	}
	return executive.NewList(poses...), nil
}

func parsePose(parts []string) (executive.Value, error) {
	header, err := parseHeader(parts)
	pose := fieldValues{"position": coordinates(parts[2:5]), "orientation": coordinates(parts[5:])}
	return executive.NewRecord(fieldValues{"header": header, "pose": executive.NewRecord(pose)}), err
}

func parseHeader(parts []string) (executive.Value, error) {
	stamp, err := strconv.ParseInt(strings.TrimSpace(parts[0]), 10, 64)
	if err != nil || stamp < 0 {
		return executive.Value{}, fmt.Errorf("the stamp %.40q is not a count of nanoseconds", parts[0])
	}
	return executive.NewRecord(fieldValues{
		"stamp":    executive.NewRecord(fieldValues{"sec": executive.Int(stamp / 1e9), "nanosec": executive.Int(stamp % 1e9)}),
		"frame_id": executive.String(strings.TrimSpace(parts[1])),
	}), nil
}

func coordinates(parts []string) executive.Value {
	fields := fieldValues{}
	for i, part := range parts {
		fields["xyzw"[i:i+1]] = executive.String(strings.TrimSpace(part))
	}
	return executive.NewRecord(fields)
}

func ofJSON(decoded any) executive.Value {
	switch decoded := decoded.(type) {
	case map[string]any:
		fields := fieldValues{}
		for name, field := range decoded {
			fields[name] = ofJSON(field)
		}
		// BehaviorTree.CPP adds the name of the C++ type.
		delete(fields, "__type")
		return executive.NewRecord(fields)
	case []any:
		items := make([]executive.Value, len(decoded))
		for i, item := range decoded {
			items[i] = ofJSON(item)
		}
		return executive.NewList(items...)
	}
	return Of(decoded)
}

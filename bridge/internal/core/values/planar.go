package values

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// A pose on the floor can be written as x, y and yaw, in place of a position and a quaternion.

const (
	quaternionType  = "geometry_msgs/msg/Quaternion"
	poseType        = "geometry_msgs/msg/Pose"
	poseStampedType = "geometry_msgs/msg/PoseStamped"
	defaultFrame    = "map"
)

func planarKeys(t *msgs.Type) []string {
	switch t.Name {
	case quaternionType:
		return []string{"yaw"}
	case poseType:
		return []string{"x", "y", "yaw"}
	case poseStampedType:
		return []string{"x", "y", "yaw", "frame_id"}
	}
	return nil
}

func isPlanar(f msgs.Field, given []string) bool {
	if f.Type == nil {
		return false
	}
	keys := planarKeys(f.Type)
	return keys != nil && slices.ContainsFunc(given, func(name string) bool { return slices.Contains(keys, name) })
}

func planarMember(t *msgs.Type, name string) (msgs.Field, error) {
	switch keys := planarKeys(t); {
	case !slices.Contains(keys, name):
		return msgs.Field{}, noField("the short form of "+t.Name, name, keys)
	case name == "frame_id":
		return msgs.Field{Name: name, Kind: msgs.KindString}, nil
	}
	return msgs.Field{Name: name, Kind: msgs.KindFloat64}, nil
}

func expandPlanar(t *msgs.Type, short map[string]any) map[string]any {
	x, _ := short["x"].(float64)
	y, _ := short["y"].(float64)
	yaw, _ := short["yaw"].(float64)
	frame, _ := short["frame_id"].(string)
	orientation := map[string]any{"z": math.Sin(yaw / 2), "w": math.Cos(yaw / 2)}
	pose := map[string]any{"position": map[string]any{"x": x, "y": y}, "orientation": orientation}
	switch t.Name {
	case quaternionType:
		return orientation
	case poseType:
		return pose
	}
	return map[string]any{"header": map[string]any{"frame_id": cmp.Or(frame, defaultFrame)}, "pose": pose}
}

// parsePlanar reads "x;y" or "x;y;yaw", as an XML attribute can give a pose.
func parsePlanar(f msgs.Field, text string) (executive.Value, bool) {
	keys, parts := planarKeys(f.Type), strings.Split(text, ";")
	if len(parts) < 2 || len(parts) > len(keys) {
		return executive.Value{}, false
	}
	fields := map[string]executive.Value{}
	for i, part := range parts {
		fields[keys[i]] = executive.String(strings.TrimSpace(part))
	}
	return executive.NewRecord(fields), true
}

func noField(owner, name string, fields []string) error {
	hint := "it has no fields"
	if len(fields) > 0 {
		hint = cmp.Or(executive.Suggest(name, fields), "it has "+strings.Join(fields, ", "))
	}
	return &msgs.Error{Cause: owner + ` has no field "` + name + `"`, Hint: hint}
}

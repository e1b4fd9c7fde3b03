package navigator

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// The navigator's own error codes, by the names that a result has for them from Kilted on.
const (
	unknownError = "UNKNOWN"
	badTree      = "FAILED_TO_LOAD_BEHAVIOR_TREE"
	badTransform = "TF_ERROR"
)

var errTransform = errors.New("the pose cannot be transformed")

// result reaches the client only where the action has fields for it.
type result struct {
	code      uint16
	reason    string
	waypoints []*msgs.Message
}

// code is 0 where the action has no such constant.
func (s *server) code(name string) uint16 {
	for _, constant := range s.action.Result.Constants {
		if code, _ := values.Of(constant.Value).Int(); constant.Name == name {
			return uint16(code)
		}
	}
	return 0
}

func (v *Navigator) finish(s *server, goal *ros.ServerGoal, status ros.GoalStatus, r result) {
	message, err := fit(s.action.Result, map[string]any{
		"error_code": r.code, "error_msg": node.Text(r.reason), "waypoint_statuses": r.waypoints,
	})
	v.node.WarnUnsent(errors.Join(err, goal.Finish(status, message)))
}

func (nav *navigation) resultOf(outcome node.Outcome, status ros.GoalStatus) (r result) {
	left := "FAILED"
	if status == ros.GoalSucceeded {
		left = "COMPLETED"
	}
	for _, waypoint := range nav.waypoints() {
		if waypoint.Int("waypoint_status") == 0 {
			waypoint, _ = waypoint.With("waypoint_status", left) // waypoints gives only WaypointStatus messages.
		}
		r.waypoints = append(r.waypoints, waypoint)
	}
	if status != ros.GoalAborted {
		return r
	}
	r.reason = outcome.Message()
	switch {
	case outcome.Refused != nil:
		r.code = nav.server.code(badTree)
	case outcome.Phase == core.Failed:
		var cause string
		r.code, cause = nav.lowestError()
		if cause != "" {
			outcome.Reason = cause
			r.reason = outcome.Message()
		}
	}
	r.code = cmp.Or(r.code, nav.server.code(unknownError))
	return r
}

// entry reads the tree's blackboard, or the goal's own entries if its tree is not the core's.
func (nav *navigation) entry(key string) executive.Value {
	if nav.running != nav || nav.node.Host == nil || nav.node.Host.View().Tree() != nav.tree {
		return nav.entries[key]
	}
	return nav.node.Host.View().Machine().Get(key)
}

func (nav *navigation) waypoints() (statuses []*msgs.Message) {
	list, isList := nav.entry(nav.key(nav.server, waypointsKey)).List()
	for i := 0; isList && i < list.Len(); i++ {
		if status, ok := values.Message(list.Index(i)); ok && status.Type().Name == waypointType {
			statuses = append(statuses, status)
		}
	}
	return statuses
}

// lowestError gives the lowest code that is not 0, and what the leaf that wrote it said.
func (nav *navigation) lowestError() (lowest uint16, cause string) {
	const suffix = "_error_code"
	keys := slices.Clone(params.Get[[]string](nav.node.Params, errorKeys))
	for _, prefix := range params.Get[[]string](nav.node.Params, errorPrefixes) {
		keys = append(keys, prefix+suffix)
	}
	for _, key := range keys {
		code, _ := nav.entry(key).Int()
		if code > 0 && code <= math.MaxUint16 && (lowest == 0 || uint16(code) < lowest) {
			written, _ := nav.entry(strings.TrimSuffix(key, suffix) + "_error_msg").Text()
			lowest, cause = uint16(code), cmp.Or(nav.failures[key], written, key+" is set")
		}
	}
	return lowest, cause
}

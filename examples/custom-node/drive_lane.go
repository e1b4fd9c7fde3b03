package main

import (
	"github.com/espalier-bt/espalier/bridge/leaf"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

var driveLane = executive.Spec{ID: "DriveLane", Doc: "Drives along a lane to its far end. A halt cancels the goal."}

func buildDriveLane(b *executive.Builder) (leaf.ActionOptions, leaf.Steps) {
	navigate := leaf.ActionType(b, "nav2_msgs/action/NavigateToPose")
	y := executive.Required[float64](b, "y", "the middle of the lane, in metres")
	length := executive.In(b, "length", 3.0, "the length of the aisle, in metres")
	left := executive.Out[float64](b, "left", "the distance that is left, in metres")
	// Nav2 passes the goal on to these, and can lose a cancel on the way.
	driven := []string{"follow_path", "spin", "backup"}
	return leaf.ActionOptions{Name: "navigate_to_pose", Type: navigate, AlsoCancel: driven}, leaf.Steps{
		Message: func(c *executive.Context) *msgs.Message {
			return leaf.New(c, navigate.Goal, map[string]any{"pose": map[string]any{
				"header": map[string]any{"frame_id": "map"},
				"pose":   map[string]any{"position": map[string]any{"x": length.Get(c), "y": y.Get(c)}},
			}})
		},
		Feedback: func(c *executive.Context, feedback *msgs.Message) {
			left.Set(c, feedback.Float("distance_remaining"))
		},
	}
}

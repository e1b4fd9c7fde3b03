package demo

import (
	"fmt"
	"strings"

	"github.com/espalier-bt/espalier/internal/sim/model"
)

// describeRecord tells what the simulator saw, or gives no text for what is not worth a line.
func describeRecord(r *model.Record) (who, text string) {
	place := ""
	if r.State != nil {
		place = fmt.Sprintf("x=%.2f y=%.2f", r.State.Pose.X, r.State.Pose.Y)
	}
	switch r.Type {
	case model.RecordEvent:
		return "world", strings.TrimSpace(strings.ReplaceAll(string(r.Do), "_", " ") + " " + r.Obstacle)
	case model.RecordGoalCancel:
		return "robot", fmt.Sprintf("got the cancel for %s at %s, %.2f m/s", r.Name, place, r.State.Speed)
	case model.RecordGoalEnd:
		if r.Status == model.Canceled {
			return "robot", "stopped at " + place
		}
	case model.RecordBaseStop:
		// The end of a goal has lines of its own.
		if r.Text != model.StopByCancel && r.Text != model.StopByGoalEnd {
			return "robot", fmt.Sprintf("is stopped by %s at %s, %.2f m/s", r.Text, place, r.State.Speed)
		}
	case model.RecordNotify:
		return "robot", fmt.Sprintf("was notified: %q", r.Text)
	case model.RecordCollision:
		return "robot", fmt.Sprintf("COLLISION with the %s at %s", r.Name, place)
	case model.RecordSummary:
		return "robot", fmt.Sprintf("drove %.1f m; goals cancelled: %d; collisions: %d", r.Summary.Distance,
			r.Summary.Canceled, r.Summary.Collisions)
	}
	return "", ""
}

package bridge

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/observe/runs"
)

// RecordedRun is one of the recordings in a RunOptions.Record folder.
type RecordedRun struct {
	// Path is the run's own bag.
	Path string
	// Start is the ROS time of the oldest moment that is kept.
	Start time.Time
	// Size is the bytes that it takes on the disk.
	Size int64
}

// ListRuns lists the recordings in a folder, the oldest first. Given the folder, Replay and OpenView take the last.
func ListRuns(folder string) (list []RecordedRun) {
	for _, run := range runs.List(folder) {
		list = append(list, RecordedRun{run.Folder, time.Unix(0, run.Start()), run.Size()})
	}
	return list
}

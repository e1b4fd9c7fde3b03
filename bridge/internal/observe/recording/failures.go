package recording

import (
	"encoding/json"
	"fmt"

	"github.com/espalier-bt/espalier/bridge/internal/observe/timeline"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
)

// failuresTopic ends the recording of a scenario that failed.
const failuresTopic = "/espalier/recording/failures"

// NoteFailures records how a scenario failed. It is for an Offline recorder, after the last step.
func (r *Recorder) NoteFailures(failures []timeline.Failure) {
	s := r.sink
	s.topics[failuresTopic] = s.addTopic(bag.NewTopic(failuresTopic, s.format.text))
	text, err := json.Marshal(failures)
	s.putText(failuresTopic, text, err)
}

// Failures gives those of the scenario that was recorded, and nil for any other run.
func (r *Recording) Failures() (failures []timeline.Failure, err error) {
	if r.reader.Topic(failuresTopic) == nil {
		return nil, nil
	}
	for m, err := range r.reader.Messages(bag.Query{Topics: []string{failuresTopic}, AsWritten: true}) {
		var text []byte
		if err == nil {
			text, err = r.readText(m.Data)
		}
		if err == nil {
			err = json.Unmarshal(text, &failures)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: the scenario's failures are damaged: %w", r.path, err)
		}
	}
	return failures, nil
}

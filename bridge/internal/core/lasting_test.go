package core

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/internal/core/conditions"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// A new field of the core's state fails this test until someone has thought about what a restart does to it. If
// another process needs it, put it in Lasting, take it up in Restart, and list it as kept. If that process
// learns it again or does without, list it as afresh, and have Core.die forget it if that makes a difference.
func TestEachPieceOfStateIsKeptOrKnownToStartAfresh(t *testing.T) {
	for _, state := range []struct {
		of           any
		kept, afresh string
	}{
		{Core{}, "tree machine run queues inputs tracker calls restart",
			"setup endpoints observer supposed supposedName explored clock world schedule locks waitNotices " +
				"out goalsOut notices publishes halts successes judging lastChanged reads"},
		{readings{}, "Inputs", "core"},
		{queues{}, "all", "core"},
		{tickReads{}, "", "core read reread stale resumed newGoal unrepeatable"},
		{Restarted{}, "Unsent AwaitsResume", "At Unticked ResumeBy"},
		{Inputs{}, "Conditions", "Topics AnyChanged ReviewAt Frames Odometry"},
		{TopicState{}, "", "Topic QuietUntil"},
		{ConditionState{}, "Shown WasShown", "Condition Stored Disagreeing Named"},
		{conditions.Condition{}, "", "Topic Settled Forced ForcedTruth Latest Holding TrueSince Changes Wait"},
		{goals.State{}, "Goals Outcomes", "Guarded Now Last Servers WantsTick DrivenServers Locks"},
		{goals.Outcome{}, "Owner Reason Feedback Result", "Action"},
		{Calls{}, "Open", "Ready Last"},
		{Call{}, "Node Done Reason Response", "Service Request ID ReplyTimeout Deadline"},
	} {
		of := reflect.TypeOf(state.of)
		var fields []string
		for field := range of.Fields() {
			fields = append(fields, field.Name)
		}
		assert.ElementsMatch(t, strings.Fields(state.kept+" "+state.afresh), fields, "the fields of %v", of)
	}
}

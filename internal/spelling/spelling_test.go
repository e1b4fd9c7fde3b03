package spelling

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHintNamesTheNearestCandidateInAnyOrder(t *testing.T) {
	long := strings.Repeat("a", longestWord+1)
	for word, want := range map[string]string{
		"atempts": `did you mean "attempts"?`,
		"TOPIC":   `did you mean "topic"?`,
		"tipe":    `did you mean "time"?`,
		"banana":  "",
		"y":       "",
		long:      "",
	} {
		assert.Equal(t, want, Hint(word, []string{"attempts", "topic", "time", "type", "x", long + "b"}), word)
		assert.Equal(t, want, Hint(word, []string{long + "b", "x", "type", "time", "topic", "attempts"}), word)
	}
}

func TestWithinCountsEditsAndIgnoresCase(t *testing.T) {
	assert.True(t, Within("Goal", "goal", 0))
	assert.True(t, Within("goal", "gaol", 2))
	assert.False(t, Within("goal", "gaol", 1))
	assert.False(t, Within("goal", "goal_pose", 2))
}

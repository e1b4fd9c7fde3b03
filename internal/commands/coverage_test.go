package commands

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMinCoverageFailsBelowItsShare(t *testing.T) {
	// Three of the four nodes are reached, and one of the two outcomes if the condition is bound.
	runOnTree(t, `<Fallback><AlwaysFailure/><Is/><AlwaysSuccess/></Fallback>`, "", "--version")
	const mission = "version: 1\ntree: tree.xml\nconditions: {Is: {topic: is, type: std_msgs/msg/Bool, when: data}}"
	require.NoError(t, os.WriteFile("m.yaml", []byte(mission), 0o644))
	require.NoError(t, os.WriteFile("s.yaml", []byte("version: 1\nmission: m.yaml\nevents: [{condition: Is, is: true}]"), 0o644))
	for _, c := range []struct {
		share  string
		code   int
		stderr string
	}{
		{"50", 0, "^$"}, {"50%", 0, "^$"}, {"0.5", 0, "^$"}, {"1%", 0, "^$"},
		{"75", exitFailed, "^the scenarios reach 50.0% of the outcomes, and --min-coverage asks for 75%"},
		{"1", exitFailed, "75.0% of the nodes"},
		{"101", exitBadInput, "80% or 0.8"}, {"0,8", exitBadInput, "80% or 0.8"}, {"NaN", exitBadInput, "80% or 0.8"},
	} {
		var stdout, stderr strings.Builder
		assert.Equal(t, c.code, execute(t.Context(), []string{"test", "s.yaml", "--min-coverage", c.share}, &stdout, &stderr), c)
		assert.Regexp(t, c.stderr, stderr.String())
	}
}

package commands

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSimListsAllBadInputBeforeItStarts(t *testing.T) {
	var stdout, stderr bytes.Buffer
	code := execute(t.Context(), []string{"sim", "missing.yaml", "--ros-args", "-r", "__ns:=r1", "--", "--speed", "100", "--loopback"}, &stdout, &stderr)
	assert.Equal(t, exitBadInput, code)
	assert.Empty(t, stdout.String())
	for _, cause := range []string{"missing.yaml", "must be absolute", "the speed is 100"} {
		assert.Contains(t, stderr.String(), cause)
	}
}

func TestSimHelp(t *testing.T) {
	var stdout bytes.Buffer
	assert.Zero(t, execute(t.Context(), []string{"sim", "--help"}, &stdout, &stdout))
	assert.Contains(t, stdout.String(), "--exit-on-eof")
}

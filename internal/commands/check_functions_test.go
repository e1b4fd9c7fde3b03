package commands

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCheckReadsAFileOfFunctionsAloneOrWithItsMission(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("../../config")))
	functions, mission := filepath.Join(folder, "functions/pick.star"), filepath.Join(folder, "missions/pick.yaml")
	code, stdout, _ := commandLine(t, "check", functions)
	assert.Zero(t, code, stdout)
	replaceIn(t, functions, "math.pi", "math.pie")
	for _, paths := range [][]string{{functions}, {mission}, {functions, mission}} {
		_, stdout, _ := commandLine(t, append([]string{"check"}, paths...)...)
		assert.Regexp(t, `(?s)pick.star:\d+:\d+: error: math has no pie.*\n1 error,`, stdout)
	}
}

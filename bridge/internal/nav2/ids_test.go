package nav2_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A tool that knows a node by its ID overlooks a user's node that behaves the same.
func TestToolsReadTraitsAndMatchNoNodeID(t *testing.T) {
	ids := allIDs()
	require.Subset(t, ids, []string{"PipelineSequence", "FollowPath", "GoalUpdated"})
	// The families Switch2 to Switch6 and LoopInt to LoopString can be matched by a prefix.
	ids = append(ids, "Switch", "Loop")
	// A suggested rewrite has to spell the nodes that it adds.
	suggested := map[string][]string{"guards.go": {"ReactiveSequence", "ReactiveFallback"}, "rewrite.go": {"Inverter"}}
	files := 0
	for _, folder := range []string{"../../../executive/lint", ".."} {
		require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.Name() == "nav2" || entry.Name() == "node_modules":
				return fs.SkipDir
			case filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go"):
				return nil
			}
			files++
			for _, text := range stringLiterals(t, path) {
				if slices.Contains(ids, text) && !slices.Contains(suggested[entry.Name()], text) {
					assert.Failf(t, "a node is named by its ID", "%s has %q: read the node's Traits", path, text)
				}
			}
			return nil
		}))
	}
	assert.Greater(t, files, 100)
}

func stringLiterals(t *testing.T, path string) (texts []string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	require.NoError(t, err)
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value)
			texts = append(texts, text)
		}
	}
	return texts
}

package commands

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/executive/nodes"
)

var update = flag.Bool("update", false, "rewrite the command reference")

const referenceIntroduction = `# Commands

This page is made from ` + "`--help`" + `. Results go to standard output, and logs to standard error.

| Exit code | Means |
|---|---|
| 0 | Success, or a clean stop on SIGINT or SIGTERM |
| 1 | Mission FAILURE, a fault, an unconfirmed stop, a failed test, or a finding of error rank |
| 2 | Input that cannot be used. Nothing has moved. |
| 3 | ` + "`verify`" + ` is inconclusive |
`

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/commands.md"
	var page strings.Builder
	page.WriteString(referenceIntroduction)
	for _, cmd := range espalier.newRootCommand(nodes.NewRegistry()).Commands() {
		fmt.Fprintf(&page, "\n## %s\n\n```text\n%s\n\nUsage:\n  %s\n\nExamples:\n%s\n", cmd.Name(), strings.TrimSpace(cmd.Long), cmd.UseLine(), cmd.Example)
		if flags := cmd.Flags().FlagUsages(); flags != "" {
			fmt.Fprintf(&page, "\nFlags:\n%s", flags)
		}
		page.WriteString("```\n")
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page.String()), 0o644))
	}
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, page.String(), string(stored), "run: go test ./internal/commands -run Reference -update")
}

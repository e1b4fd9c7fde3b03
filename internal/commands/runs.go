package commands

import (
	"fmt"
	"io"
	"time"

	"github.com/espalier-bt/espalier/bridge"
)

// listedRuns is how many of a folder's runs are named.
const listedRuns = 20

// listRuns says which run is taken from a folder that has several.
func listRuns(w io.Writer, folder string) {
	runs := bridge.ListRuns(folder)
	if len(runs) < 2 {
		return
	}
	fmt.Fprintf(w, "%s has %d runs. Taking the latest; for another, name its folder:\n",
		escapeControls(folder), len(runs))
	if earlier := len(runs) - listedRuns; earlier > 0 {
		fmt.Fprintf(w, "  (%d earlier, from %s)\n", earlier, escapeControls(runs[0].Path))
		runs = runs[earlier:]
	}
	for _, run := range runs {
		fmt.Fprintf(w, "  %s  %s  %6.1f MiB\n",
			escapeControls(run.Path), run.Start.Format(time.DateTime), float64(run.Size)/(1<<20))
	}
}

package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive/lint"
)

// mergeCauses keeps one finding of each cause, which lists where the others are.
// It comes after the silences, so that silencing one finding cannot hide another.
func mergeCauses(findings []lint.Finding) (merged []lint.Finding) {
	groups, best := map[string][]int{}, map[string]int{}
	for i, f := range findings {
		if groups[f.Cause] == nil || weight(f) > weight(findings[best[f.Cause]]) {
			best[f.Cause] = i
		}
		groups[f.Cause] = append(groups[f.Cause], i)
	}
	for i, f := range findings {
		if f.Cause == "" {
			merged = append(merged, f)
		} else if best[f.Cause] == i {
			f.Message += elsewhere(f, findings, groups[f.Cause])
			merged = append(merged, f)
		}
	}
	return merged
}

// weight prefers a warning to a note, and then a finding that shows its fix.
func weight(f lint.Finding) int {
	if f.Note {
		return min(len(f.Rewrite), 1)
	}
	return 2 + min(len(f.Rewrite), 1)
}

func elsewhere(kept lint.Finding, findings []lint.Finding, group []int) string {
	const mostShown = 5
	var places []string
	for _, i := range group {
		if f := findings[i]; f.File != kept.File {
			places = append(places, fmt.Sprintf("%s:%d", f.File, f.Line))
		} else if f.Line != kept.Line {
			places = append(places, fmt.Sprint("line ", f.Line))
		}
	}
	if places = slices.Compact(places); len(places) == 0 {
		return ""
	}
	if len(places) > mostShown {
		places = append(places[:mostShown], fmt.Sprintf("and %d more", len(places)-mostShown))
	}
	return "; likewise " + strings.Join(places, ", ")
}

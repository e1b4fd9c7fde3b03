// Package spelling finds the name that a user probably meant. Any package may import it.
package spelling

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A hint is not worth a slow search.
const longestWord, mostCandidates = 128, 5000

// Hint returns `did you mean "x"?` for the candidate nearest to word, or "" if none is near.
func Hint(word string, candidates []string) string {
	best, nearest := "", min(len(word)/3+2, 4, len(word))
	for _, candidate := range candidates[:min(len(candidates), mostCandidates)] {
		if edits := distance(word, candidate, nearest); edits < nearest || edits == nearest && candidate < best {
			best, nearest = candidate, edits
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("did you mean %q?", best)
}

// Within tells whether that many edits, or fewer, turn word into other. Case does not count.
func Within(word, other string, edits int) bool { return distance(word, other, edits) <= edits }

// distance is exact only up to limit.
func distance(word, other string, limit int) int {
	if len(word) > longestWord || max(len(word)-len(other), len(other)-len(word)) > limit {
		return limit + 1
	}
	return levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(other))
}

package executive_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
)

// randomClaim gives an expression with its value: 1 for true, -1 for false and 0 for neither.
func randomClaim(random *rand.Rand, depth int) (string, int) {
	if depth == 0 {
		names := []string{"Yes", "No", "Unknown", "(n > 1)", "(n > 5)", "(empty > 1)"}
		at := random.IntN(len(names))
		return names[at], []int{1, -1, 0}[at%3]
	}
	left, a := randomClaim(random, random.IntN(depth))
	right, b := randomClaim(random, random.IntN(depth))
	switch random.IntN(3) {
	case 0:
		return "(" + left + " && " + right + ")", min(a, b)
	case 1:
		return "(" + left + " || " + right + ")", max(a, b)
	}
	return "!" + left, -a
}

func TestClaimHoldsOnlyWhateverItsUnknownPartsAre(t *testing.T) {
	options := bt.CompileOptions{Blackboard: map[string]bt.Value{"n": bt.Int(3), "empty": {}}}
	program, err := tryCompile(document(`<AlwaysSuccess/>`), testRegistry(t), options)
	require.NoError(t, err)
	m, random := program.NewMachine(nil), rand.New(rand.NewPCG(1, 1))
	for range 500 {
		source, want := randomClaim(random, 4)
		claim, err := program.Claim(source, []string{"Yes", "No", "Unknown"})
		require.NoError(t, err, source)
		is := func(fact int, truth bool) bool {
			return claim.Facts()[fact] == map[bool]string{true: "Yes", false: "No"}[truth]
		}
		require.Equal(t, want == 1, claim.Holds(m, is), source)
	}
}

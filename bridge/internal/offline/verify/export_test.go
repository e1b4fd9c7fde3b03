package verify

import (
	"context"

	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

// ProveInParts tells what slices alone prove. In Run, a sample run could mend a wrong proof of theirs unnoticed.
func ProveInParts(ctx context.Context, p *plan.Plan, tree *plan.Tree, loose bool) (holds []bool, faultFree bool) {
	options := Options{MaxStates: 3000, Timeout: DefaultTimeout}
	prover := newProver(subject{Plan: p, Tree: tree}, newBudget(ctx, options))
	prover.alwaysLoose = loose
	prover.proveInParts()
	return prover.holds, prover.faultFree
}

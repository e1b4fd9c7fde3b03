package executive

// The limits of docs/trees.md, beside those of packages script and xmltree.
const (
	maxFileBytes     = 16 << 20
	maxTotalBytes    = 32 << 20
	maxFiles         = 1000
	maxNodes         = 250_000
	maxExpandedBytes = 32 << 20
	maxScriptTerms   = 2_000_000
	maxDepth         = 5000
	maxLateEntries   = 10_000
	maxSteps         = 5_000_000
	maxDiagnostics   = 200
)

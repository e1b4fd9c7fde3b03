//go:build !soak

package nav2_test

// Kilted's trees differ little from these, and Humble's from Jazzy's.
var simulatedDistros = []string{"jazzy", "lyrical"}

//go:build soak

package campaign

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

// release is the binary of an earlier version, with a folder for its files.
type release struct {
	*testing.T
	binary, folder string
}

func (r release) run(m mission, arguments ...string) (output string, succeeded bool) {
	for name, file := range m.files() {
		require.NoError(r, os.WriteFile(filepath.Join(r.folder, name), file.Data, 0o600))
	}
	command := exec.CommandContext(r.Context(), r.binary, arguments...)
	command.Dir = r.folder
	out, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(r, err)
	}
	return string(out), err == nil
}

func (r release) proves(m mission) bool {
	_, proved := r.run(m, "verify", "--max-states", strconv.Itoa(maxStates), "mission.yaml")
	return proved
}

// confirms tells whether the release's own test command fails on today's counterexample.
func (r release) confirms(m mission) bool {
	result, err := verify.Run(r.Context(), "mission.yaml", verify.Options{Options: reading(m.files())})
	require.NoError(r, err)
	if result.Verdict != verify.Refuted {
		return false
	}
	scenario := result.Counterexample.Scenario("mission.yaml")
	require.NoError(r, os.WriteFile(filepath.Join(r.folder, "scenario.yaml"), scenario, 0o600))
	out, _ := r.run(m, "test", "scenario.yaml")
	isFault := result.Counterexample.Invariant == nil
	return strings.Contains(out, "invariant broken") || isFault && strings.Contains(out, "FAULT")
}

// brokenIn gives what random runs break. There are no pauses, which the first release's proofs left out.
func brokenIn(m mission, runs int) map[int]uint64 {
	p, err := plan.Load("mission.yaml", reading(m.files()))
	if err != nil {
		return nil
	}
	tree, _ := p.Tree("") // It was compiled at load.
	player := newPlayer(m, p, tree)
	for seed := range uint64(runs) {
		player.play(seed, false, nil)
	}
	return player.broke
}

// The campaign is worth something only if it finds the proofs that are known to have been wrong.
func TestSoakRandomRunsBreakProofsOfTheFirstRelease(t *testing.T) {
	binary := os.Getenv("ESPALIER_FIRST_RELEASE")
	if binary == "" {
		t.Skip("set ESPALIER_FIRST_RELEASE to the full path of a binary built from commit c85184f")
	}
	r, sum := release{t, binary, t.TempDir()}, tally{}
	first, count := seeds(t)
	for seed := first; seed < first+count; seed++ {
		m := grow(seed)
		if !m.classic {
			continue
		}
		sum["missions"]++
		for question := range brokenIn(m, runs) {
			// The release gives one verdict for all invariants, so it is asked about one at a time.
			alone, kind := m, "false proofs"
			alone.invariants = m.invariants[max(question, 0):][:1]
			if question < 0 {
				kind = "proofs of a mission that faults"
			}
			if !r.proves(alone) {
				continue
			}
			sum[kind]++
			sum.addIf(r.confirms(alone), kind+", shown by the release's own test command")
			if question >= 0 {
				t.Logf("seed %d:\n%v", seed, shrink(alone, func(m mission) bool {
					_, broken := brokenIn(m, runs)[0]
					return broken && r.proves(m)
				}))
			}
		}
	}
	t.Logf("\n%v", sum)
	require.Positive(t, sum["false proofs"])
}

package host

import (
	"encoding/binary"

	"github.com/google/uuid"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// goalIDs turns the core's goal numbers into UUIDs, under a random prefix so that no restart repeats one.
type goalIDs struct{ prefix [prefixLength]byte }

const prefixLength = 10

func newGoalIDs() goalIDs {
	// A version 4 UUID has fixed bits in its prefix, so no ID is all zero.
	random := uuid.New()
	return goalIDs{[prefixLength]byte(random[:])}
}

func (g goalIDs) of(number goals.ID) (id uuid.UUID) {
	binary.BigEndian.PutUint64(id[8:], uint64(number))
	copy(id[:], g.prefix[:])
	return id
}

// number reports false for another client's goal.
func (g goalIDs) number(id uuid.UUID) (goals.ID, bool) {
	const numberBits = 8 * (len(id) - prefixLength)
	return goals.ID(binary.BigEndian.Uint64(id[8:]) & (1<<numberBits - 1)), [prefixLength]byte(id[:]) == g.prefix
}

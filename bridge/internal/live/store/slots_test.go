package store

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sectorSize = 512

// cachedFile has what was written, and what of that is on the disk.
type cachedFile struct {
	cache, disk []byte
	// flushing, if set, is called in place of a flush.
	flushing func() error
}

func (f *cachedFile) WriteAt(text []byte, at int64) (int, error) {
	f.cache = append(f.cache, make([]byte, max(0, int(at)+len(text)-len(f.cache)))...)
	return copy(f.cache[at:], text), nil
}

func (f *cachedFile) Sync() error {
	if f.flushing != nil {
		return f.flushing()
	}
	f.disk = slices.Clone(f.cache)
	return nil
}

// torn is the file after a loss of power, if these of its first sectors had been written.
func (f *cachedFile) torn(sectors int) []byte {
	text := append(slices.Clone(f.disk), make([]byte, len(f.cache)-len(f.disk))...)
	for i := 0; i*sectorSize < len(f.cache); i++ {
		if sectors>>i&1 == 1 {
			copy(text[i*sectorSize:], f.cache[i*sectorSize:][:sectorSize])
		}
	}
	return text
}

func newSlots() (*slots, [2]*cachedFile) {
	first := formatSlot(1, nil)
	files := [2]*cachedFile{{cache: first, disk: slices.Clone(first)}, {}}
	return &slots{files: [2]file{files[0], files[1]}, sequence: 1}, files
}

func body(letter byte, sectors int) []byte { return bytes.Repeat([]byte{letter}, sectors*sectorSize) }

func TestALossOfPowerLeavesTheOldStateOrTheNew(t *testing.T) {
	s, files := newSlots()
	old := []byte{}
	for i, next := range [][]byte{body('a', 3), body('b', 1), body('c', 4), {}, body('d', 2)} {
		check := func(allowed ...[]byte) {
			for sectors := range 1 << 6 {
				// The file that is not being written has at most its mark to lose.
				written := [2]int{sectors >> 5, sectors >> 5}
				written[(i+1)%2] = sectors
				found, err := new(slots).read([2][]byte{files[0].torn(written[0]), files[1].torn(written[1])})
				require.NoError(t, err)
				require.Contains(t, allowed, found)
			}
		}
		files[(i+1)%2].flushing = func() error {
			check(old, next)
			return errors.New("the disk has failed")
		}
		_, err := s.write(next)
		require.Error(t, err)
		check(old, next)

		files[(i+1)%2].flushing = nil
		_, err = s.write(next)
		require.NoError(t, err)
		check(next)
		old = next
	}
}

func TestDamageToTheNewStateNeverBringsBackTheOld(t *testing.T) {
	s, files := newSlots()
	for _, text := range []string{"the locker is shut", "the locker has been opened"} {
		_, err := s.write([]byte(text))
		require.NoError(t, err)
	}
	newest := bytes.TrimRight(files[0].cache, " \n")
	for at := range newest {
		flipped := slices.Clone(newest)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{flipped, newest[:at]} {
			_, err := new(slots).read([2][]byte{damaged, files[1].cache})
			require.Error(t, err, "%q", damaged)
		}
	}
	_, err := new(slots).read([2][]byte{nil, files[1].cache})
	assert.ErrorContains(t, err, "mission.0.state is missing")
	_, err = new(slots).read([2][]byte{bytes.Replace(newest, []byte("version 1"), []byte("version 2"), 1), nil})
	assert.ErrorContains(t, err, `it has version "2"`)
}

func FuzzASlotIsReadAsItWasWrittenOrNotAtAll(f *testing.F) {
	f.Add(formatSlot(7, []byte("{}\n"))[:80])
	f.Fuzz(func(t *testing.T, text []byte) {
		s := parseSlot(text)
		require.True(t, s.whole || s.body == nil)
		require.Equal(t, string(text), string(parseSlot(formatSlot(1, text)).body))
	})
}

package tf_test

import (
	"errors"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/msgs"
)

func linkAt(t *testing.T, parent, child string, pose tf.Transform, stamp time.Duration) *msgs.Message {
	m, err := link(t, parent, child, pose, 0).With("transforms[0].header.stamp", stamp)
	require.NoError(t, err)
	return m
}

// assertSamePose takes a quaternion and its negative for the same.
func assertSamePose(t *testing.T, want, got tf.Transform) {
	t.Helper()
	if want.QX*got.QX+want.QY*got.QY+want.QZ*got.QZ+want.QW*got.QW < 0 {
		got.QX, got.QY, got.QZ, got.QW = -got.QX, -got.QY, -got.QZ, -got.QW
	}
	assertNear(t, want, got)
}

func TestALookupAtAStampGivesWhatTF2Does(t *testing.T) {
	text, err := os.ReadFile("testdata/tf2-lookups.txt")
	require.NoError(t, err)
	var b tf.Buffer
	outcomes := map[string]int{}
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		n := make([]float64, len(words))
		for i, word := range words {
			n[i], _ = strconv.ParseFloat(word, 64)
		}
		stamp := func(i int) time.Duration { return time.Duration(n[i]) * time.Millisecond }
		pose := func(p []float64) tf.Transform {
			return tf.Transform{X: p[0], Y: p[1], Z: p[2], QX: p[3], QY: p[4], QZ: p[5], QW: p[6]}
		}
		switch words[0] {
		case "static":
			b.Add(linkAt(t, words[1], words[2], pose(n[4:]), stamp(3)), 0, true)
		case "link":
			b.Remember(linkAt(t, words[1], words[2], pose(n[4:]), stamp(3)), 0)
		case "lookup":
			got, at, err := b.At(tf.Pair{Of: words[2], In: words[1]}, stamp(3))
			outcomes[strings.Trim(words[4], "0123456789")]++
			switch words[4] {
			case "extrapolation":
				assert.True(t, errors.Is(err, tf.ErrNotYet) || errors.Is(err, tf.ErrForgotten), "%s: %v", line, err)
			case "unconnected":
				assert.ErrorContains(t, err, "does not connect", line)
			default:
				require.NoError(t, err, line)
				assert.Equal(t, stamp(4), at, line)
				assertSamePose(t, pose(n[5:]), got)
			}
		}
	}
	assert.Len(t, outcomes, 3)
}

func TestACloneKeepsItsPastWhateverComesLater(t *testing.T) {
	var b tf.Buffer
	move := func(b *tf.Buffer, x float64, stamp time.Duration) {
		b.Remember(linkAt(t, "map", "base", tf.Planar(x, 0, 0), stamp*time.Second), 0)
	}
	x := func(b tf.Buffer, stamp time.Duration) float64 {
		pose, _, err := b.At(tf.Pair{Of: "base", In: "map"}, stamp*time.Second)
		require.NoError(t, err)
		return pose.X
	}
	move(&b, 1, 1)
	move(&b, 3, 3)
	move(&b, 5, 5)
	clone := b.Clone()
	move(&b, 7, 7)
	move(&clone, -1, 7)
	assert.Equal(t, []float64{6, 2}, []float64{x(b, 6), x(clone, 6)})
	clone = b.Clone()
	move(&b, 0, 2)
	move(&b, 0, 3)
	assert.Equal(t, []float64{0, 0, 2, 3}, []float64{x(b, 2), x(b, 3), x(clone, 2), x(clone, 3)})
}

func TestThePastIsBoundedAndEndsWithItsPublishersClock(t *testing.T) {
	var b tf.Buffer
	pair := tf.Pair{Of: "base", In: "map"}
	for i := range time.Duration(2100) {
		b.Remember(linkAt(t, "map", "base", tf.Planar(0, 0, 0), 5*time.Second+i*time.Microsecond), 0)
	}
	assert.Len(t, b[0].Past, 2000)
	b.Remember(linkAt(t, "map", "base", tf.Planar(1, 0, 0), time.Second), 2*time.Second)
	_, _, err := b.At(pair, 3*time.Second)
	assert.ErrorIs(t, err, tf.ErrNotYet)
}

func TestRollPitchAndYawGiveTheSameRotationBack(t *testing.T) {
	for _, pitch := range []float64{0, 1, -3, math.Pi / 2, -math.Pi / 2, math.Pi/2 - 1e-5} {
		for _, angles := range [][2]float64{{0, 0}, {1, 2}, {math.Pi, -0.5}, {-3, 3}} {
			turned := tf.Turned(angles[0], pitch, angles[1])
			assertSamePose(t, turned, tf.Turned(turned.RPY()))
		}
	}
}

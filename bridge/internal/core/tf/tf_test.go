package tf_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/msgs"
)

type fields = map[string]any

var types = msgs.Builtin("")

func link(t *testing.T, parent, child string, pose tf.Transform, stamp int) *msgs.Message {
	kind, err := types.Message(tf.MessageType)
	require.NoError(t, err)
	m, err := kind.New(fields{"transforms": []fields{{
		"header": fields{"frame_id": parent, "stamp": fields{"sec": stamp}}, "child_frame_id": child, "transform": pose.TransformFields(),
	}}})
	require.NoError(t, err)
	return m
}

func assertNear(t *testing.T, want, got tf.Transform) {
	t.Helper()
	list := func(p tf.Transform) []float64 { return []float64{p.X, p.Y, p.Z, p.QX, p.QY, p.QZ, p.QW} }
	assert.InDeltaSlice(t, list(want), list(got), 1e-9)
}

func TestApplyRotatesAboutEachAxis(t *testing.T) {
	h := math.Sqrt2 / 2
	point := tf.Transform{X: 1, Y: 2, Z: 3, QW: 1}
	assertNear(t, tf.Transform{X: 1, Y: -3, Z: 2, QX: h, QW: h}, tf.Transform{QX: h, QW: h}.Apply(point))
	assertNear(t, tf.Transform{X: 3, Y: 2, Z: -1, QY: h, QW: h}, tf.Transform{QY: h, QW: h}.Apply(point))
	assertNear(t, tf.Transform{X: 8, Y: 1, Z: 3, QZ: h, QW: h}, tf.Planar(10, 0, math.Pi/2).Apply(point))
	assert.InDelta(t, -3, tf.Planar(0, 0, -3).Yaw(), 1e-9)
}

func TestTransformsFormAGroup(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() tf.Transform {
		n := random.NormFloat64
		x, y, z, w := n(), n(), n(), n()
		length := math.Sqrt(x*x + y*y + z*z + w*w)
		return tf.Transform{X: n(), Y: n(), Z: n(), QX: x / length, QY: y / length, QZ: z / length, QW: w / length}
	}
	for range 200 {
		a, b, c := pick(), pick(), pick()
		assertNear(t, a.Apply(b).Apply(c), a.Apply(b.Apply(c)))
		assertNear(t, b, a.Inverse().Apply(a.Apply(b)))
	}
}

func TestLookupIsAsOldAsItsStalestLink(t *testing.T) {
	var b tf.Buffer
	b.Add(link(t, "/map", "odom", tf.Planar(1, 0, math.Pi/2), 0), time.Second, false)
	b.Add(link(t, "odom", "base", tf.Planar(2, 0, 0), 0), 5*time.Second, false)
	b.Add(link(t, "odom", "dock", tf.Planar(3, 1, 0), 0), 0, true)
	const now = 6 * time.Second
	for pair, want := range map[tf.Pair]struct {
		pose tf.Transform
		at   time.Duration
	}{
		{Of: "base", In: "map"}:  {tf.Planar(1, 2, math.Pi/2), time.Second},
		{Of: "dock", In: "base"}: {tf.Planar(1, 1, 0), 5 * time.Second},
		{Of: "odom", In: "dock"}: {tf.Planar(-3, -1, 0), now},
		{Of: "any", In: "/any"}:  {tf.Planar(0, 0, 0), now},
	} {
		pose, at, err := b.Lookup(pair, now)
		require.NoError(t, err)
		assertNear(t, want.pose, pose)
		assert.Equal(t, want.at, at, pair)
	}
	_, err := b.Recent(tf.Pair{Of: "base", In: "map"}, now, 4*time.Second)
	require.ErrorIs(t, err, tf.ErrTooOld)

	b.KeepStatic()
	_, _, err = b.Lookup(tf.Pair{Of: "base", In: "odom"}, now)
	assert.EqualError(t, err, `TF does not connect "base" to "odom"`)
}

func TestBadTransformsArePassedOver(t *testing.T) {
	var b tf.Buffer
	good := tf.Planar(1, 0, 0)
	b.Add(link(t, "map", "base", good, 9), 0, false)
	for _, bad := range []*msgs.Message{
		link(t, "map", "base", tf.Planar(math.NaN(), 0, 0), 10), link(t, "map", "base", tf.Planar(0, math.Inf(1), 0), 10),
		link(t, "map", "base", tf.Planar(0, 0, math.NaN()), 10), link(t, "map", "base", tf.Transform{}, 10),
		link(t, "base", "base", good, 10), link(t, "", "base", good, 10), link(t, "map", "base", tf.Planar(2, 0, 0), 8),
	} {
		b.Add(bad, time.Second, false)
		require.Equal(t, tf.Buffer{{Child: "base", Parent: "map", Transform: good, Stamp: 9 * time.Second}}, b)
	}
	// A publisher that has restarted with an earlier clock is heard again.
	b.Add(link(t, "map", "base", good, 0), 2*time.Second, false)
	assert.Equal(t, 2*time.Second, b[0].ReceivedAt)

	b.Add(link(t, "base", "map", good, 0), 0, false)
	_, _, err := b.Lookup(tf.Pair{Of: "base", In: "map"}, 0)
	assert.Error(t, err, "a loop of frames")
}
